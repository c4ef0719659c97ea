#include "core/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "core/diagnostic.h"

namespace assay {
namespace {

std::vector<std::string> with_aliases(std::vector<std::string> names, const Aliases& aliases) {
  for (const auto& alias : aliases) names.push_back(alias.first);
  return names;
}

std::optional<size_t> find_name(const std::string& name, const std::vector<std::string>& names,
                                const Aliases& aliases) {
  if (const auto own = std::ranges::find(names, name); own != names.end()) {
    return own - names.begin();
  }
  if (const auto alias = aliases.find(name); alias != aliases.end()) return alias->second;
  return std::nullopt;
}

}  // namespace

std::string to_string(const Version& version) {
  return fmt::format("{}.{}.{}{}", version.major, version.minor, version.patch,
                     version.draft ? " draft" : "");
}

std::optional<Version> version_named(std::string_view name) {
  if (name == "1.0") return Version{};
  if (name == "1.1") return newest_version;
  Version version{.draft = name.ends_with(" draft")};
  version.minor = name.starts_with("1.1.") ? 1 : 0;
  const std::string_view patch = name.substr(std::min<size_t>(name.size(), 4));
  std::from_chars(patch.data(), patch.data() + patch.size(), version.patch);
  return to_string(version) == name ? std::optional(version) : std::nullopt;
}

std::vector<const TensorDeclaration*> Block::find(const std::vector<std::string>& names) const {
  std::unordered_map<std::string_view, const TensorDeclaration*> wanted;
  for (const std::string& name : names) wanted[name] = nullptr;
  for (const TensorDeclaration& tensor : tensors) {
    if (const auto slot = wanted.find(tensor.name); slot != wanted.end()) slot->second = &tensor;
  }
  std::vector<const TensorDeclaration*> found;
  found.reserve(names.size());
  for (const std::string& name : names) found.push_back(wanted[name]);
  return found;
}

const Block& Graph::entry() const {
  auto block = std::ranges::find(blocks, "main", &Block::name);
  if (block == blocks.end()) block = std::ranges::find(blocks, "main", &Block::region);
  return block == blocks.end() ? blocks.front() : *block;
}

std::optional<size_t> Graph::find_input(const std::string& name) const {
  return find_name(name, entry().inputs, input_aliases);
}

std::optional<size_t> Graph::find_output(const std::string& name) const {
  return find_name(name, entry().outputs, output_aliases);
}

size_t Graph::input_position(const std::string& name) const {
  if (const auto position = find_input(name)) return *position;
  throw unknown_name(name, with_aliases(entry().inputs, input_aliases), "input", file);
}

size_t Graph::output_position(const std::string& name) const {
  if (const auto position = find_output(name)) return *position;
  throw unknown_name(name, with_aliases(entry().outputs, output_aliases), "output", file);
}

}  // namespace assay
