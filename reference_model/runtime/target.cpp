#include "runtime/target.h"

#include <fmt/format.h>

#include <sstream>

#include "core/text.h"
#include "ops/general_rules.h"

namespace assay {

Target Target::parse(std::string_view text) {
  std::istringstream parts(lower_case(text));
  std::string part;
  std::getline(parts, part, '+');

  Target target;
  const auto is_version = [&](const std::string& version) {
    return part == version || part.starts_with(version + ".");
  };
  if (!is_version("tosa-1.0") && !is_version("tosa-1.1")) {
    throw unusable("", R"(the target "{}" must start with TOSA-1.0 or TOSA-1.1)", text);
  }
  target.minor = is_version("tosa-1.1") ? 1 : 0;
  while (std::getline(parts, part, '+')) {
    if (part == level_8k.name) {
      target.level = level_8k;
    } else if (const auto feature = feature_named(part == "cf" ? "controlflow" : part)) {
      target.features |= *feature;
    } else {
      throw unusable("", R"(the target's "{}" is not 8k or one of {})", part,
                     fmt::format("{}", fmt::join(names_of(~Features{}), ", ")));
    }
  }
  if ((target.features & profiles) == 0) {
    throw unusable("", R"(the target "{}" must have a profile: +INT, +FP or both)", text);
  }
  return target;
}

std::vector<Diagnostic> beyond_target(const Analysis& analysis, const Target& target) {
  std::vector<Diagnostic> found;
  for (const CheckedBlock& block : analysis.blocks) {
    for (const CheckedOperator& op : block.operators) {
      std::vector<std::string_view> missing =
          names_of(with_profiles(op.needs).all & ~target.features);
      if (op.needs.since_minor() > target.minor) missing.insert(missing.begin(), "TOSA 1.1");
      if (missing.empty()) continue;
      found.push_back(
          Diagnostic::of(rule::target, fmt::format("it lacks {}", fmt::join(missing, " and "))));
      found.back().where = block.label(op.index);
    }
  }
  return found;
}

}  // namespace assay
