// assay run
#include <algorithm>
#include <chrono>

#include "cli/commands/model.h"
#include "cli/commands/recorder.h"
#include "cli/tensor_files.h"
#include "io/npy.h"
#include "numeric/formats.h"
#include "verif/data/random.h"

namespace assay::cli {
namespace {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Both names and paths may hold '=', so the graph's names decide where an argument splits.
std::optional<NamedFile> named_input(const std::string& argument, const Graph& graph) {
  const std::vector<std::string>& names = graph.entry().inputs;
  for (const std::string& name : names) {
    if (argument.starts_with(name + "=")) return NamedFile{name, argument.substr(name.size() + 1)};
  }
  const size_t equals = argument.find('=');
  std::error_code failure;
  if (equals == std::string::npos || std::filesystem::exists(argument, failure))
    return std::nullopt;
  return NamedFile{argument.substr(0, equals), argument.substr(equals + 1)};
}

// Files without a name go, in order, to the inputs that no argument names. The descriptor gives the
// rest, unless they are to be random.
std::vector<NamedFile> input_files(const Graph& graph, const Descriptor& descriptor,
                                   const RunArguments& arguments) {
  std::vector<NamedFile> files;
  std::vector<Path> unnamed;
  for (const std::string& argument : arguments.inputs) {
    if (auto named = named_input(argument, graph)) {
      files.push_back(*std::move(named));
    } else {
      unnamed.emplace_back(argument);
    }
  }
  const auto is_given = [&](const std::string& name) {
    return std::ranges::count(files, name, &NamedFile::name) > 0;
  };
  auto next = unnamed.begin();
  for (const std::string& name : graph.entry().inputs) {
    if (next != unnamed.end() && !is_given(name)) files.push_back({name, *next++});
  }
  if (next != unnamed.end()) {
    throw unusable(graph.file, "{} input files are given, but the graph takes {}",
                   arguments.inputs.size(), graph.entry().inputs.size());
  }
  if (arguments.seed) return files;

  std::vector<NamedFile> described = descriptor.resolve(descriptor.inputs, descriptor.directory);
  std::erase_if(described, [&](const NamedFile& file) { return is_given(file.name); });
  files.insert(files.end(), described.begin(), described.end());
  return files;
}

void fill_randomly(const Session& session, std::vector<Tensor>& inputs, uint64_t seed,
                   int64_t max_memory) {
  std::mt19937_64 engine(seed);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorDeclaration& input = *session.inputs()[i];
    if (inputs[i].has_data()) continue;
    if (!input.type.holds_elements() || !has_format(input.type.dtype)) {
      throw unusable(session.graph().file, "input \"{}\" is {}; give its shape with --shape",
                     input.name, to_string(input.type));
    }
    if ((max_memory -= input.type.bytes()) < 0) {
      throw Error(Context::memory_limit,
                  fmt::format("input \"{}\" is {}", input.name, to_string(input.type)));
    }
    inputs[i] = random_tensor(input.type, engine);
  }
}

std::vector<NamedFile> files_named_after(const std::vector<std::string>& names,
                                         const Path& directory) {
  FileNamer namer;
  std::vector<NamedFile> files;
  files.reserve(names.size());
  for (const std::string& name : names) {
    files.push_back({name, directory / (namer.stem_for(name) + ".npy")});
  }
  return files;
}

struct Evaluation {
  std::vector<Tensor> outputs;
  double seconds = HUGE_VAL;  // of the fastest
  std::optional<Profile> profile;
};

// Every repetition starts from the same variables, and so gives the same outputs.
Evaluation evaluate(Session& session, const std::vector<Tensor>& inputs, Recorder& recorder,
                    const RunArguments& arguments) {
  const Variables before = session.variables();
  Evaluation best;
  for (int i = 0; i < arguments.repeat; ++i) {
    best.outputs.clear();
    session.variables().restore(before);
    if (arguments.profile) recorder.profile.emplace();
    const Stopwatch stopwatch;
    try {
      best.outputs = session.run(inputs);
    } catch (const Error& error) {
      const Status status = error.diagnostic().status;
      if (recorder.dump && status != Status::Unusable) recorder.dump->finish(status);
      throw;
    }
    if (const double seconds = stopwatch.seconds(); seconds < best.seconds) {
      best.seconds = seconds;
      best.profile = recorder.profile;
    }
    if (recorder.dump) recorder.dump->finish(Status::Valid);
    recorder.dump.reset();
  }
  return best;
}

}  // namespace

Status run(const RunArguments& arguments) {
  const Stopwatch loading;
  Recorder recorder;
  if (!arguments.dump_directory.empty()) recorder.dump.emplace(arguments.dump_directory);
  const Descriptor descriptor = describe_model(arguments.model);
  Session session(load_graph(descriptor, arguments), arguments.options, &recorder);

  const std::vector<NamedFile> sources = input_files(session.graph(), descriptor, arguments);
  std::vector<Tensor> inputs = read_inputs(session, sources);
  if (arguments.seed) fill_randomly(session, inputs, *arguments.seed, arguments.options.max_memory);
  require_all_inputs(session, inputs, "use -i FILE or --random-inputs SEED");
  session.prepare_for(inputs);

  std::vector<NamedFile> targets =
      descriptor.resolve(descriptor.outputs, arguments.output_directory);
  if (targets.empty())
    targets = files_named_after(session.output_names(), arguments.output_directory);
  const std::vector<size_t> positions = find_outputs(session, targets);

  std::vector<NamedFile> state =
      descriptor.resolve(descriptor.variables, arguments.output_directory);
  if (!arguments.variable_directory.empty()) {
    state = files_named_after(session.variables().names(), arguments.variable_directory);
    for (size_t i = 0; i < state.size(); ++i) {
      if (std::filesystem::exists(state[i].file)) read_variable(session, i, state[i].file);
    }
  }
  OutputFiles files;
  protect_sources(files, descriptor, sources);
  if (recorder.dump) protect_sources(recorder.dump->files(), descriptor, sources);
  const double load_seconds = loading.seconds();

  const Evaluation result = evaluate(session, inputs, recorder, arguments);

  Json report = json_report(Status::Valid);
  report["load_seconds"] = load_seconds;
  report["run_seconds"] = result.seconds;
  report["outputs"] = Json::array();
  std::string summary;
  for (size_t i = 0; i < targets.size(); ++i) {
    const Tensor& output = result.outputs[positions[i]];
    write_npy(files, targets[i].file, output);
    report["outputs"].push_back(to_json(targets[i].name, output.type()));
    report["outputs"].back()["file"] = targets[i].file.string();
    summary += printable(fmt::format("{}  {}  -> {}", targets[i].name, to_string(output.type()),
                                     targets[i].file.string())) +
               "\n";
  }
  write_variables(session, state, files);
  files.commit();

  if (arguments.json) {
    if (result.profile) report["profile"] = result.profile->to_json();
    print(report);
  } else {
    fmt::print("{}valid: loaded in {:.2f} ms, ran in {:.3f} ms\n", summary, load_seconds * 1e3,
               result.seconds * 1e3);
    if (result.profile) result.profile->print();
  }
  return Status::Valid;
}

}  // namespace assay::cli
