#include "verif/descriptor/write_test.h"

#include <nlohmann/json.hpp>

#include "builder/values.h"
#include "core/text.h"
#include "io/npy.h"
#include "io/tosa_file.h"
#include "verif/accuracy/blocks.h"
#include "verif/descriptor/json_fields.h"
#include "verif/descriptor/test_case.h"

namespace assay {
namespace {

using nlohmann::json;

json descriptor_names(Features features) {
  json names = json::array();
  for (const std::string_view name : names_of(features))
    names.push_back("tosa-" + lower_case(name));
  return names;
}

std::string text_of(const json& value, const Path& folder) {
  try {
    return value.dump(2) + "\n";
  } catch (const json::type_error&) {
    throw unusable(folder, "a descriptor cannot name an input or output whose name is not UTF-8");
  }
}

}  // namespace

void write_test(const TestToWrite& test, const Path& folder, OutputFiles& files) {
  const Block& entry = test.graph.entry();
  const Features own_profiles = test.needs.all & profiles;
  json descriptor{{"version", "1.2"},
                  {"tosa_file", "test.tosa"},
                  {"ifm_name", entry.inputs},
                  {"ifm_file", json::array()},
                  {"ofm_name", entry.outputs},
                  {"ofm_file", json::array()},
                  {"expected_failure", test.broken_rule != nullptr},
                  {"tag", descriptor_names(test.needs.all & ~profiles)}};
  json& requirements = descriptor["test_requirements"];
  requirements = {
      {"profiles_supported", descriptor_names(own_profiles != 0 ? own_profiles : profiles)},
      {"extensions_required", descriptor["tag"]},
      {"bounds_file_required", false}};
  json& details = descriptor["test_details"];
  details = {{"operator", test.operator_name},
             {"output_types", json::array()},
             {"output_shapes", json::array()}};
  if (test.broken_rule != nullptr) {
    descriptor["expected_failure_desc"] = test.broken_rule->text;
    details["ERRORIF"] = test.broken_rule->id;
  }

  files.write(folder / "test.tosa", {serialise_tosa(test.graph).text()});
  for (size_t i = 0; i < test.inputs.size(); ++i) {
    const std::string file = fmt::format("input-{}.npy", i);
    descriptor["ifm_file"].push_back(file);
    write_npy(files, folder / file, test.inputs[i]);
  }
  for (size_t i = 0; i < entry.outputs.size(); ++i) {
    const std::string file = fmt::format("output-{}.npy", i);
    descriptor["ofm_file"].push_back(file);
    if (test.goldens.empty()) continue;

    const auto& [value, expectation] = test.goldens[i];
    json rule = rule_to_json(expectation.rule);
    rule["data_type"] = schema_name(value.values().dtype());
    rule["shape"] = value.shape();
    details["output_types"].push_back(rule["data_type"]);
    details["output_shapes"].push_back(rule["shape"]);
    if (is_block_scaled(value.dtype()) || expectation.scales) {
      std::string scales = entry.outputs[expectation.scales ? expectation.scales->output : i];
      while (!expectation.scales && test.graph.find_output(scales)) scales += "_scale";
      rule["block_size"] = scale_block_size;
      if (!expectation.scales) {
        json& of_scales = descriptor["meta"]["compliance"]["tensors"][scales] = rule;
        of_scales["data_type"] = schema_name(value.scales().dtype());
        of_scales["shape"] = value.scales().shape();
      }
      rule["scale_tensor_name"] = scales;
      if (rule.contains("ulp_info"))
        rule["ulp_info"]["ulp"] = block_value_ulps(value.values().dtype());
    }
    descriptor["meta"]["compliance"]["version"] = "1.2";
    descriptor["meta"]["compliance"]["tensors"][entry.outputs[i]] = std::move(rule);
    if (expectation.is_tolerance) descriptor["tag"].push_back(tolerance_tag(entry.outputs[i]));

    write_npy(files, folder / golden_file(file), value);
    if (std::holds_alternative<accuracy::Exact>(expectation.rule)) continue;
    write_npy(files, folder / precise_file(file), expectation.reference);
    if (!has_bounds(expectation.rule)) continue;
    write_npy(files, folder / precise_file(bounds_file(file)), expectation.bounds);
    descriptor["test_requirements"]["bounds_file_required"] = true;
  }

  const json facts{
      {"status", name_of(test.broken_rule != nullptr ? Status::Illegal : Status::Valid)},
      {"level", test.fits_8k ? "EIGHTK" : "NONE"}};
  files.write(folder / "case.json", {text_of(facts, folder)});
  // This goes last, as it is what marks a folder as a test.
  files.write(folder / "desc.json", {text_of(descriptor, folder)});
}

}  // namespace assay
