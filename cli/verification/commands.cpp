#include "cli/verification/commands.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "ops/registry.h"

namespace assay::cli {
namespace {

// The draft's extensions have the bits from EXT-INT64's on.
Features extensions_of(const Version& version) {
  return (version.minor > 0 ? ~Features{0} : ext_int64.all - 1) & ~profiles;
}

Features features_named(const std::vector<std::string>& names, Features kind,
                        std::string_view option) {
  Features features = 0;
  for (const std::string& name : names) {
    const Features named = name == "all" ? kind : feature_named(name).value_or(0) & kind;
    if (named == 0 && name != "none") {
      throw unusable("", R"({} takes all, none or one of {}, not "{}")", option,
                     fmt::format("{}", fmt::join(names_of(kind), ", ")), name);
    }
    features |= named;
  }
  return features;
}

void add_scope(CLI::App& command, Scope& scope) {
  command.add_option("--profile", scope.profiles, "INT, FP or both (default: both)")
      ->delimiter(',');
  command
      .add_option("--extension", scope.extensions,
                  "Such as int16, or all (default: all, but none with --profile)")
      ->delimiter(',');
  command.add_option("--operators", scope.operators, "Only these")->delimiter(',');
}

void add_json(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON object");
}

// MODEL, and the options that say how to evaluate it and on what.
void add_evaluation(CLI::App& command, RunArguments& arguments, const std::string& about_inputs) {
  add_model_options(command, arguments);
  add_level(command, arguments.options);
  add_engine_options(command, arguments.options);
  command.add_option("-i,--input", arguments.inputs, about_inputs)
      ->type_name("[NAME=]FILE")
      ->allow_extra_args(false);
  command
      .add_option("--random-inputs,--seed", arguments.seed,
                  "Make up the inputs that -i does not give")
      ->type_name("SEED");
}

void add_timeout(CLI::App& command, double& seconds) {
  command.add_option("--timeout", seconds, "Seconds that the vendor has for one graph")
      ->check(CLI::PositiveNumber.description(""))
      ->capture_default_str();
}

void add_golden(CommandLine& line) {
  const auto [command, golden] = line.add(
      "golden", "Write a self-contained test of a graph, with its golden outputs", cli::golden);
  add_evaluation(command, golden, "As for run; a folder of samples gives a test for each");
  command.add_option("-o,--output", golden.output_directory, "The test's folder")
      ->required()
      ->type_name("DIR");
}

void add_verify(CommandLine& line) {
  const auto [command, verify] =
      line.add("verify", "Judge an implementation's outputs for one test", cli::verify);
  command.add_option("TEST", verify.test, "A desc.json, or a folder that holds one")->required();
  command
      .add_option("--result", verify.results,
                  ".npy or raw .bin files, in order or by name; or their folder")
      ->required()
      ->type_name("[NAME=]FILE");
  add_json(command, verify.json);
  add_limits(command, verify.options);
}

void add_generate(CommandLine& line) {
  const auto [command, generate] =
      line.add("generate", "Write a conformance suite, with inputs and goldens", cli::generate);
  command.add_option("-o,--output", generate.folder, "The suite's folder")
      ->required()
      ->type_name("DIR");
  add_scope(command, generate);
  add_version(command, generate.version, "The version to cover (default: 1.0)");
  command.add_option("--seed", generate.seed, "Chooses the data and some of the shapes")
      ->capture_default_str();
  command.add_option("--threads", generate.threads, "Default: one for each processor")
      ->check(CLI::Range(1, 1024));
  add_json(command, generate.json);
}

void add_suite(CommandLine& line) {
  const auto [command, suite] = line.add("suite", "Run and judge a folder of tests", cli::suite);
  command.add_option("DIR", suite.folder, "Every desc.json under it is a test")->required();
  CLI::Option* const vendor = command
                                  .add_option("--vendor", suite.vendor,
                                              "The program to examine, with {desc}, {tosa}, "
                                              "{mlir}, {inputs} or {out} (default: Assay)")
                                  ->type_name("CMD");
  command.add_option("--fault", suite.fault, "Examine Assay with this fault from the catalogue")
      ->excludes(vendor);
  add_scope(command, suite);
  command
      .add_option("--filter", suite.filters,
                  "Only tests whose path holds this text, or matches this pattern")
      ->allow_extra_args(false);
  command.add_option("--shard", suite.shard, "Only every Nth test, from the Kth")->type_name("K/N");
  add_timeout(command, suite.timeout);
  CLI::Option* const journal =
      command.add_option("--journal", suite.journal, "Record each result here as it comes")
          ->type_name("FILE");
  command.add_flag("--resume", suite.resume, "Keep the journal's results, and run the other tests")
      ->needs(journal);
  command.add_option("--junit", suite.junit, "Write the results as JUnit XML")->type_name("FILE");
  command.add_option("--html,--report", suite.html, "Write the results as a page")
      ->type_name("FILE");
  add_json(command, suite.json);
  add_limits(command, suite.options);
  add_engine_options(command, suite.options);
}

void add_catalogue(CommandLine& line) {
  const auto [command, catalogue] =
      line.add("catalogue", "List known faults, and which of them a suite catches", cli::catalogue);
  command.add_option("DIR", catalogue.suite, "A suite to try each fault on");
  add_json(command, catalogue.json);
}

void add_compare(CommandLine& line) {
  const auto [command, compare] =
      line.add("compare", "Find the operator that a vendor gets wrong, the cause, and a reproducer",
               cli::compare);
  add_evaluation(command, compare, "As for run");
  CLI::Option* const vendor =
      command
          .add_option("--vendor", compare.vendor,
                      "The program to examine, with {desc}, {tosa}, {mlir}, {inputs} or {out}")
          ->type_name("CMD");
  CLI::Option* const dump =
      command
          .add_option("--vendor-dump", compare.dump,
                      "Examine tensors that were captured on a device instead")
          ->type_name("DIR")
          ->excludes(vendor);
  command.add_option("--fault", compare.fault, "Examine Assay with this fault from the catalogue")
      ->type_name("NAME")
      ->excludes(vendor, dump);
  command
      .add_option("-o,--output", compare.output_directory, "Where the report and the reproducer go")
      ->type_name("DIR")
      ->default_val("assay-compare");
  command.add_flag("--all", compare.all, "List every faulty operator, not just the first");
  command
      .add_option("--runs", compare.runs,
                  "Stop improving a small reproducer after this many vendor runs in all")
      ->check(at_least(0))
      ->capture_default_str();
  add_timeout(command, compare.timeout);
}

void add_explain(CommandLine& line) {
  const auto [command, explain] =
      line.add("explain", "Show the arithmetic behind one element", cli::explain);
  add_evaluation(command, explain, "As for run");
  command.add_option("ELEMENT", explain.element, "Such as 'conv1[0,3,4,12]'")->required();
  command.add_flag("--all", explain.every_term, "Show every term of a long sum");
}

void add_plant(CommandLine& line) {
  const auto [command, plant] = line.add(
      "plant", "Run a test with a fault from the catalogue, as a faulty vendor would", cli::plant);
  command.add_option("FAULT", plant.fault, "Such as rescale-rounds-once")->required();
  command.add_option("TEST", plant.test, "A desc.json, or a folder that holds one")->required();
  command.add_option("-o,--output", plant.folder, "Where outputs go")->required()->type_name("DIR");
  add_json(command, plant.json);
  add_limits(command, plant.options);
}

}  // namespace

Features Scope::device(const Version& version) const {
  const Features named = features_named(profiles, assay::profiles, "--profile");
  const bool everything = profiles.empty() && extensions.empty();
  return (profiles.empty() ? assay::profiles : named) |
         (everything ? extensions_of(version)
                     : features_named(extensions, extensions_of(version), "--extension"));
}

std::vector<std::string> Scope::operator_names() const {
  std::vector<std::string> names;
  names.reserve(operators.size());
  for (const std::string& name : operators) names.emplace_back(operator_named(name).name);
  return names;
}

void add_verification_commands(CommandLine& line) {
  for (const auto add : {add_golden, add_verify, add_generate, add_suite, add_compare, add_explain,
                         add_catalogue, add_plant})
    add(line);
}

}  // namespace assay::cli
