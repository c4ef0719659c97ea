// A front that takes the flags of Arm's tosa_reference_model, and gives its exit codes.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "assay/custom.h"
#include "cli/guard.h"
#include "cli/tensor_files.h"
#include "io/formats.h"
#include "io/npy.h"
#include "verif/accuracy/precise.h"
#include "verif/descriptor/test_case.h"

namespace assay::cli {
namespace {

struct Flags {
  std::string test_desc;
  std::optional<std::string> flatbuffer_dir;
  std::optional<std::string> output_dir;
  Descriptor overrides;
  std::string level = "EIGHTK";
  bool eval = true;
  bool validate_only = false;
  bool output_tensors = true;
  bool dump_intermediates = false;
  bool precise_mode = false;
  bool read_variables = false;
  std::string logfile;
  std::string custom_op_lib_path;
};

// --dump_intermediates prints text; `assay run --dump` writes arrays.
struct TextDump final : Observer {
  std::string text;

  bool wants(const std::string& /*tensor*/) const override { return true; }

  void computed(const OperatorLabel& by, const std::string& tensor, const Tensor& value) override {
    text += fmt::format("{} {} {}:", by.op, printable(tensor), to_string(value.type()));
    for (int64_t i = 0, size = value.size(); i < size; ++i) {
      fmt::format_to(std::back_inserter(text), " {}", value.number(i));
    }
    text += '\n';
  }
};

void add_flags(CLI::App& app, Flags& flags) {
  app.set_version_flag("-v,--version", "tosa_reference_model (Assay " ASSAY_VERSION ")");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("--test_desc", flags.test_desc, "The test's desc.json");
  app.add_option("--flatbuffer_dir", flags.flatbuffer_dir,
                 "Where the graph, inputs and variables are (default: beside the descriptor)");
  app.add_option("--output_dir", flags.output_dir,
                 "Where outputs go (default: beside the descriptor)");
  app.add_option("--tosa_file", flags.overrides.tosa_file, "Replaces the descriptor's graph");
  for (FileList* list : flags.overrides.lists()) {
    for (auto [suffix, values] : {std::pair{"_name", &list->names}, {"_file", &list->files}}) {
      app.add_option("--" + list->key + suffix, *values, "Replaces the descriptor's list")
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
          ->delimiter(',');
    }
  }
  app.add_option("--tosa_level", flags.level, "The level to check against")
      ->check(CLI::IsMember({"EIGHTK", "NONE"}))
      ->capture_default_str();
  app.add_option("--eval", flags.eval, "0 reads the inputs, but does not evaluate");
  app.add_option("--validate_only", flags.validate_only, "1 checks the graph, and stops");
  app.add_option("--output_tensors", flags.output_tensors, "0 writes no files");
  app.add_option("--dump_intermediates", flags.dump_intermediates, "1 prints every intermediate");
  app.add_option("-o,--logfile", flags.logfile, "Takes what --dump_intermediates prints");
  app.add_option("--initialize_variable_tensor_from_numpy", flags.read_variables,
                 "1 starts the variables from their files");
  app.add_option("-p,--precise_mode", flags.precise_mode,
                 "1 computes floats in fp64, and writes bounds if the test asks");
  app.add_option("--custom_op_lib_path", flags.custom_op_lib_path,
                 "A library of CUSTOM operators, with Assay's C interface");

  app.option_defaults()->group("Accepted, with no effect");
  app.add_flag("--terminate_early");
  for (const char* name : {"--operator_fbs", "--fp_format", "-i,--input_tensor_file",
                           "-l,--loglevel", "-d,--debugmask"}) {
    app.add_option(name)->expected(1);
  }
}

Descriptor merged_descriptor(Flags& flags) {
  Descriptor descriptor = flags.test_desc.empty() ? Descriptor{} : read_descriptor(flags.test_desc);
  if (!flags.overrides.tosa_file.empty()) descriptor.tosa_file = flags.overrides.tosa_file;
  for (size_t i = 0; i < descriptor.lists().size(); ++i) {
    const FileList& given = *flags.overrides.lists()[i];
    if (!given.names.empty()) descriptor.lists()[i]->names = given.names;
    if (given.files.empty()) continue;
    descriptor.lists()[i]->files = given.files;
    descriptor.lists()[i]->is_described = false;
  }
  if (descriptor.tosa_file.empty()) {
    throw unusable(descriptor.path, "no graph is named: give --test_desc or --tosa_file");
  }
  return descriptor;
}

Status run(Flags& flags) {
  Descriptor descriptor = merged_descriptor(flags);
  const Path output_directory = flags.output_dir.value_or(descriptor.directory);
  descriptor.directory = flags.flatbuffer_dir.value_or(descriptor.directory);
  const TestCase test(descriptor);

  TextDump dump;
  Observer* const observer = flags.dump_intermediates ? &dump : nullptr;
  Options options{.level = flags.level == "NONE" ? level_none : level_8k, .arm_bounds = true};
  if (!flags.custom_op_lib_path.empty()) {
    options.custom_operators = load_custom_operators({flags.custom_op_lib_path});
  }
  std::optional<Session> native;
  std::optional<PreciseSession> precise;
  Session& session =
      flags.precise_mode
          ? precise.emplace(read_graph(descriptor.graph_path()), options, observer).session()
          : native.emplace(read_graph(descriptor.graph_path()), options, observer);
  if (flags.validate_only) {
    session.prepare({});
    return Status::Valid;
  }

  const auto targets = descriptor.targets(descriptor.outputs, output_directory);
  const auto state = descriptor.targets(descriptor.variables, descriptor.directory);
  const std::vector<Tensor> inputs = test.inputs(session.graph());
  session.prepare_for(inputs);
  const std::vector<size_t> positions = find_outputs(session, targets);
  const std::vector<size_t> variables = find_variables(session, state);
  for (size_t i = 0; flags.read_variables && i < state.size(); ++i) {
    read_variable(session, variables[i], state[i].file);
  }
  if (!flags.eval) return Status::Valid;

  std::vector<Expectation> results;
  if (precise) {
    results = precise->run(inputs, test.wants_bounds());
  } else {
    for (const Tensor& output : session.run(inputs)) results.push_back({.reference = output});
  }

  // Arm's CONST tests read and write one tensor through one file, which thus keeps its values.
  auto sources = descriptor.resolve(descriptor.inputs, descriptor.directory);
  std::erase_if(sources, [&](const NamedFile& source) {
    return std::ranges::any_of(targets, [&](const NamedFile& target) {
      return target.name == source.name && target.file == source.file;
    });
  });
  OutputFiles files;
  protect_sources(files, descriptor, sources);
  if (flags.logfile.empty()) {
    fmt::print(stderr, "{}", dump.text);
  } else {
    files.write(flags.logfile, {dump.text});
  }
  for (size_t i = 0; flags.output_tensors && i < targets.size(); ++i) {
    const Expectation& result = results[positions[i]];
    const Path& file = targets[i].file;
    write_npy(files, file, result.reference);
    if (test.wants_bounds() && result.bounds.has_data()) {
      write_npy(files, file.parent_path() / bounds_file(file.filename()), result.bounds);
    }
  }
  if (flags.output_tensors) write_variables(session, state, files);
  files.commit();
  return Status::Valid;
}

Status parse_and_run(int argc, char** argv) {
  CLI::App app("Runs a TOSA graph with Assay, taking the flags of Arm's reference model.",
               "tosa_reference_model");
  Flags flags;
  add_flags(app, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    // Arm's program exits with 1 for a bad flag.
    return app.exit(error) == 0 ? Status::Valid : Status::Unpredictable;
  }
  return run(flags);
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  return assay::cli::guarded([&] { return assay::cli::parse_and_run(argc, argv); });
}
