#include "verif/descriptor/test_case.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/formats.h"
#include "numeric/formats.h"
#include "verif/descriptor/json_fields.h"

namespace assay {
namespace {

using nlohmann::json;

// Gives the file's name to whatever goes wrong in reading its JSON.
template <class Reader>
auto reading(const Path& file, const Reader& reader) {
  try {
    return reader();
  } catch (const json::exception& error) {
    const std::string_view reason = error.what();
    throw unusable(file, "{}", reason.substr(reason.find("] ") + 2));
  } catch (const Error& error) {
    Diagnostic named = error.diagnostic();
    if (named.file.empty()) named.file = file;
    throw Error(std::move(named));
  }
}

// Null if any step of the way is absent.
const json& find(const json& root, std::initializer_list<std::string> keys) {
  static const json absent;
  const json* value = &root;
  for (const std::string& key : keys) value = value->contains(key) ? &(*value)[key] : &absent;
  return *value;
}

}  // namespace

TestCase::TestCase(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  const Path& path = descriptor_.path;
  if (!descriptor_.contents) descriptor_.contents = std::make_shared<json>(json::object());
  reading(path, [&] {
    const json& name = find(*descriptor_.contents, {"test_details", "operator"});
    if (!name.is_null()) operator_name_ = name;
    wants_bounds_ =
        find(*descriptor_.contents, {"test_requirements", "bounds_file_required"}) == true;
    // Such tests are written for level 8K, and some break only that.
    if (descriptor_.contents->value("expected_failure", false)) {
      status_ = Status::Illegal;
      level_ = level_8k;
    }
  });

  const Path facts_file = descriptor_.directory / "case.json";
  if (path.empty() || !std::filesystem::exists(facts_file)) return;
  reading(facts_file, [&] {
    const json facts = read_json(facts_file);
    for (const Status status : {Status::Valid, Status::Unpredictable, Status::Illegal}) {
      if (facts.at("status") == name_of(status)) status_ = status;
    }
    level_ = facts.value("level", "NONE") == "EIGHTK" ? level_8k : level_none;
    if (operator_name_.empty()) operator_name_ = facts.value("operator", "");
  });
}

bool TestCase::suits(Features device) const {
  const auto has = [&](const json& name) {
    return name.is_string() && (feature_named(name.get<std::string>()).value_or(0) & device) != 0;
  };
  const json& any = find(*descriptor_.contents, {"test_requirements", "profiles_supported"});
  const json& all = find(*descriptor_.contents, {"test_requirements", "extensions_required"});
  return (any.empty() || std::any_of(any.begin(), any.end(), has)) &&
         std::all_of(all.begin(), all.end(), has);
}

std::optional<Tensor> TestCase::generated_input(const NamedFile& input,
                                                const TensorType& type) const {
  const json& recipes = find(*descriptor_.contents, {"meta", "data_gen", "tensors"});
  if (!recipes.contains(input.name) || std::filesystem::exists(input.file)) return std::nullopt;
  return reading(descriptor_.path, [&] { return generate_tensor(recipes, input.name, type); });
}

std::vector<Tensor> TestCase::inputs(const Graph& graph) const {
  const std::vector<std::string>& names = graph.entry().inputs;
  const std::vector<const TensorDeclaration*> declared = graph.entry().find(names);
  std::vector<Tensor> tensors(names.size());
  for (const NamedFile& file : descriptor_.resolve(descriptor_.inputs, descriptor_.directory)) {
    const size_t i = graph.input_position(file.name);
    if (tensors[i].has_data()) throw unusable(file.file, "input \"{}\" is given twice", file.name);
    if (declared[i] == nullptr)
      throw unusable(graph.file, "input \"{}\" is not declared", file.name);
    const std::optional<Tensor> generated = generated_input(file, declared[i]->type);
    tensors[i] =
        generated ? *generated
                  : read_tensor(file.file, declared[i]->type,
                                fmt::format("input \"{}\"", file.name), declared[i]->is_unsigned);
  }
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i].has_data())
      throw unusable(graph.file, "input \"{}\" is not given; list it in ifm_name and ifm_file",
                     names[i]);
  }
  return tensors;
}

std::optional<StatedRule> TestCase::stated_rule(const std::string& output) const {
  const json& entry = find(*descriptor_.contents, {"meta", "compliance", "tensors", output});
  if (entry.is_null()) return std::nullopt;
  const json& tags = find(*descriptor_.contents, {"tag"});
  return reading(descriptor_.path, [&] {
    const std::string type = entry.at("data_type");
    const std::optional<DType> dtype = dtype_named(type);
    if (!dtype || !has_format(*dtype) || dtype == DType::Fp64)
      throw unusable("", "Assay cannot judge results of type {}", type);
    StatedRule stated{rule_from_json(entry),
                      std::count(tags.begin(), tags.end(), tolerance_tag(output)) > 0, *dtype,
                      entry.value("scale_tensor_name", "")};
    // Scales that are not an output of their own are part of this one.
    if (!stated.scales_output.empty() &&
        std::ranges::count(descriptor_.outputs.names, stated.scales_output) == 0) {
      stated.scales_output.clear();
      stated.dtype = block_scaled_type(*dtype);
      if (stated.dtype == DType::Unknown)
        throw unusable("", "results of type {} have no scales", type);
    }
    return stated;
  });
}

}  // namespace assay
