// The command line of `assay`.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/guard.h"

namespace assay::cli {
namespace {

CLI::Validator at_least(int64_t least) {
  return CLI::Range(least, std::numeric_limits<int64_t>::max()).description("");
}

CLI::App& add_model_command(CLI::App& app, const std::string& name, const std::string& description,
                            ModelArguments& model) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("MODEL", model.model, "A .tosa file, a desc.json, or a folder that holds one")
      ->required();
  command.add_flag("--json", model.json, "Print one JSON object");
  command.add_option("--shape", model.shapes, "Fix the dynamic dimensions of an input")
      ->type_name("NAME=1,224,224,3")
      ->allow_extra_args(false);
  command
      .add_option("--max-memory", model.options.max_memory,
                  "Most memory for tensors, such as 512MB (default: this machine's)")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  command
      .add_option("--max-iterations", model.options.max_iterations,
                  "Most rounds of all loops together")
      ->check(at_least(0))
      ->capture_default_str();
  return command;
}

void add_level(CLI::App& command, Options& options) {
  command
      .add_option_function<std::string>(
          "--level",
          [&](const std::string& name) { options.level = name == "8k" ? level_8k : level_none; },
          "The level to check against (default: none)")
      ->transform(CLI::IsMember({"none", "8k"}, CLI::ignore_case));
}

void add_run_options(CLI::App& command, RunArguments& run, Options& options) {
  command
      .add_option("-i,--input", run.inputs, "A .npy file for an input; unnamed ones go in order")
      ->type_name("[NAME=]FILE")
      ->allow_extra_args(false);
  command.add_option("-o,--output", run.output_directory, "Where outputs go (default: here)")
      ->type_name("DIR");
  command.add_option("--random-inputs", run.seed, "Make up the inputs that -i does not give")
      ->type_name("SEED");
  command
      .add_option("--variables", run.variable_directory,
                  "Keep the variables here from one run to the next")
      ->type_name("DIR");
  command.add_option("--dump", run.dump_directory, "Write every intermediate, with a manifest")
      ->type_name("DIR");
  command.add_flag("--profile", run.profile, "Print the time that each operator takes");
  command.add_option("--repeat", run.repeat, "Evaluate this many times, and report the fastest")
      ->check(at_least(1));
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

Status dispatch(int argc, char** argv) {
  CLI::App app("Assay runs TOSA graphs exactly, and explains what is wrong with them.", "assay");
  app.set_version_flag("--version", "assay " ASSAY_VERSION);
  app.require_subcommand(0, 1);

  ModelArguments model;
  RunArguments run_arguments;
  CLI::App& run_command = add_model_command(app, "run", "Evaluate a graph", model);
  add_level(run_command, model.options);
  add_run_options(run_command, run_arguments, model.options);

  std::string target;
  CLI::App& check_command = add_model_command(
      app, "check", "List a graph's static violations, and what it needs of a device", model);
  add_level(check_command, model.options);
  check_command.add_option("--target", target, "A device, such as TOSA-1.0+INT+int16+8k");

  bool list_operators = false;
  CLI::App& inspect_command =
      add_model_command(app, "inspect", "Show a graph's inputs, outputs and operators", model);
  inspect_command.add_flag("--operators", list_operators, "List every operator");

  std::string name;
  bool markdown = false;
  CLI::App& ops_command = *app.add_subcommand("ops", "Describe the operators, or one of them");
  CLI::Option* const name_option = ops_command.add_option("NAME", name, "Such as CONV2D");
  CLI::Option* const json_flag =
      ops_command.add_flag("--json", model.json, "Print one JSON object");
  ops_command.add_flag("--markdown", markdown, "Print the table in docs/operators.md")
      ->excludes(name_option, json_flag);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Status::Valid;
  } catch (const CLI::ParseError& error) {
    throw unusable("", "{}; see --help", error.what());
  }

  if (run_command) return run(model, run_arguments);
  if (check_command) return check(model, target);
  if (inspect_command) return inspect(model, list_operators);
  if (!ops_command) throw unusable("", "give a command: run, check, inspect or ops; see --help");
  if (markdown) return ops(name, OpsFormat::Markdown);
  return ops(name, model.json ? OpsFormat::Json : OpsFormat::Text);
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  using namespace assay::cli;
  // Even a command line that does not parse gets its answer as JSON.
  const bool json = std::count(argv, argv + argc, std::string_view("--json")) > 0;
  return guarded([&] { return dispatch(argc, argv); }, json ? print_failure_as_json : nullptr);
}
