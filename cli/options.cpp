#include "cli/options.h"

#include "assay/custom.h"

namespace assay::cli {

CLI::Validator at_least(int64_t least) {
  return CLI::Range(least, std::numeric_limits<int64_t>::max()).description("");
}

void add_version(CLI::App& command, std::optional<Version>& version, const std::string& help) {
  command
      .add_option_function<std::string>(
          "--tosa-version",
          [&](const std::string& name) {
            version = version_named(name);
            if (!version) throw CLI::ValidationError("--tosa-version takes 1.0 or 1.1");
          },
          help)
      ->type_name("1.0|1.1");
}

void add_model_options(CLI::App& command, ModelArguments& model) {
  command
      .add_option("MODEL", model.model,
                  "A graph (.tosa, .json or .mlir), a desc.json, or a folder with one")
      ->required();
  command.add_flag("--json", model.json, "Print one JSON object");
  command.add_option("--shape", model.shapes, "Fix the dynamic dimensions of an input")
      ->type_name("NAME=1,224,224,3")
      ->allow_extra_args(false);
  add_version(command, model.version, "The rules to apply (default: the file's; for MLIR, 1.1)");
  add_limits(command, model.options);
}

void add_level(CLI::App& command, Options& options) {
  command
      .add_option_function<std::string>(
          "--level",
          [&](const std::string& name) { options.level = name == "8k" ? level_8k : level_none; },
          "The level to check against (default: none)")
      ->transform(CLI::IsMember({"none", "8k"}, CLI::ignore_case));
}

void add_limits(CLI::App& command, Options& options) {
  command
      .add_option("--max-memory", options.max_memory,
                  "Most memory for tensors, such as 512MB (default: all that is usable)")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  command
      .add_option("--max-iterations", options.max_iterations, "Most rounds of all loops together")
      ->check(at_least(0))
      ->capture_default_str();
  command
      .add_option_function<std::vector<std::string>>(
          "--custom-ops",
          [&](const std::vector<std::string>& libraries) {
            options.custom_operators = load_custom_operators({libraries.begin(), libraries.end()});
          },
          "Load this shared library, which implements CUSTOM operators")
      ->type_name("LIBRARY")
      ->allow_extra_args(false);
}

void add_engine_options(CLI::App& command, Options& options) {
  command.add_option("--threads", options.threads, "Default: one for each processor")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--plain", options.plain, "Use no tuned kernels and no fusion");

  std::map<std::string, Isa> isas;
  for (const Isa isa : {Isa::Portable, Isa::Neon, Isa::Avx2, Isa::Avx512}) {
    isas.emplace(name_of(isa), isa);
  }
  command
      .add_option_function<std::string>(
          "--isa", [&options, isas](const std::string& name) { options.isa = isas.at(name); },
          fmt::format("The instruction set (default here: {})", name_of(options.isa)))
      ->transform(CLI::IsMember(isas, CLI::ignore_case));
}

}  // namespace assay::cli
