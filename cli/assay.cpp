// The command line of `assay`.
#include <algorithm>

#include "cli/guard.h"
#include "cli/options.h"
#include "cli/verification/commands.h"

namespace assay::cli {
namespace {

void add_run(CommandLine& line) {
  const auto [command, run] = line.add("run", "Evaluate a graph", cli::run);
  add_model_options(command, run);
  add_level(command, run.options);
  add_engine_options(command, run.options);
  command.add_flag("--precise", run.options.precise, "Compute floating-point tensors in fp64");
  command
      .add_option("-i,--input", run.inputs,
                  "A .npy, .npz or .bin file, or a folder of samples; unnamed ones go in order")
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
}

void add_check(CommandLine& line) {
  const auto [command, check] = line.add(
      "check", "List a graph's static violations, and what it needs of a device", cli::check);
  add_model_options(command, check);
  add_level(command, check.options);
  command.add_option("--target", check.target, "A device, such as TOSA-1.0+INT+int16+8k");
}

void add_inspect(CommandLine& line) {
  const auto [command, inspect] =
      line.add("inspect", "Show a graph's inputs, outputs and operators", cli::inspect);
  add_model_options(command, inspect);
  command.add_flag("--operators", inspect.list_operators, "List every operator");
}

void add_convert(CommandLine& line) {
  const auto [command, convert] =
      line.add("convert", "Write a graph as .tosa, .json or .mlir", cli::convert);
  add_model_options(command, convert);
  command.add_option("OUT", convert.output, "Its extension chooses the format")->required();
}

void add_ops(CommandLine& line) {
  const auto [command, ops] = line.add("ops", "Describe the operators, or one of them", cli::ops);
  CLI::Option* const name = command.add_option("NAME", ops.name, "Such as CONV2D");
  CLI::Option* const json = command.add_flag("--json", ops.json, "Print one JSON object");
  command.add_flag("--markdown", ops.markdown, "Print the table in docs/operators.md")
      ->excludes(name, json);
}

Status dispatch(int argc, char** argv) {
  CommandLine line;
  line.app.set_version_flag("--version", "assay " ASSAY_VERSION);
  line.app.require_subcommand(0, 1);
  for (const auto add :
       {add_run, add_check, add_inspect, add_convert, add_ops, add_verification_commands})
    add(line);
  try {
    line.app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    line.app.exit(request);
    return Status::Valid;
  } catch (const CLI::ParseError& error) {
    throw unusable("", "{}; see --help", error.what());
  }
  if (!line.action) throw unusable("", "give a command, such as run; see --help");
  return line.action();
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  using namespace assay::cli;
  // Even a command line that does not parse gets its answer as JSON.
  const bool json = std::count(argv, argv + argc, std::string_view("--json")) > 0;
  return guarded([&] { return dispatch(argc, argv); }, json ? print_failure_as_json : nullptr);
}
