// assay run
#include <algorithm>
#include <chrono>

#include "cli/commands/model.h"
#include "cli/commands/recorder.h"
#include "cli/commands/samples.h"
#include "cli/progress.h"
#include "cli/tensor_files.h"
#include "io/npy.h"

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

// What is printed once every file is in place.
struct Report {
  Json json = json_report(Status::Valid);
  std::string summary;
  double load_seconds = 0;
  Evaluation result;
};

class Runner {
 public:
  explicit Runner(const RunArguments& arguments)
      : arguments_(arguments),
        recorder_(recorder_for(arguments)),
        descriptor_(describe_model(arguments.model)),
        session_(load_graph(descriptor_, arguments), arguments.options, recorder_.get()),
        samples_(find_samples(session_, descriptor_, arguments)),

        outputs_(session_.graph().entry().find(session_.output_names())) {
    protect_sources(files_, descriptor_, samples_.files);
    if (recorder_->dump) protect_sources(recorder_->dump->files(), descriptor_, samples_.files);
  }

  Report run() {
    Report report = samples_.each.empty() ? run_once() : run_samples();
    files_.commit();
    return report;
  }

 private:
  static std::unique_ptr<Recorder> recorder_for(const RunArguments& arguments) {
    auto recorder = std::make_unique<Recorder>();
    if (!arguments.dump_directory.empty()) recorder->dump.emplace(arguments.dump_directory);
    return recorder;
  }

  std::vector<NamedFile> targets_in(const Path& directory) const {
    const std::vector<NamedFile> described = descriptor_.targets(descriptor_.outputs, directory);
    return described.empty() ? files_named_after(session_.output_names(), directory) : described;
  }

  // Describes each file, as JSON and as a line of `summary`.
  Json write_outputs(const std::vector<NamedFile>& targets, const std::vector<Tensor>& values,
                     std::string& summary) {
    const std::vector<size_t> positions = find_outputs(session_, targets);
    Json list = Json::array();
    for (size_t i = 0; i < targets.size(); ++i) {
      const auto& [name, file] = targets[i];
      const Tensor& value = values[positions[i]];
      const bool is_unsigned = outputs_[positions[i]]->is_unsigned;
      write_npy(files_, file, value, is_unsigned);
      list.push_back(cli::to_json(name, value.type()));
      if (is_unsigned) list.back()["unsigned"] = true;
      list.back()["file"] = file.string();
      summary += printable(fmt::format("{}  {}{}  -> {}", name, is_unsigned ? "u" : "",
                                       to_string(value.type()), file.string()));
      summary += '\n';
    }
    return list;
  }

  Report run_once() {
    const std::vector<Tensor> inputs = inputs_of(session_, samples_, {}, arguments_);
    const std::vector<NamedFile> targets = targets_in(arguments_.output_directory);
    find_outputs(session_, targets);  // A wrong name should not wait for the evaluation.

    std::vector<NamedFile> state =
        descriptor_.targets(descriptor_.variables, arguments_.output_directory);
    if (!arguments_.variable_directory.empty()) {
      state = files_named_after(session_.variables().names(), arguments_.variable_directory);
      for (size_t i = 0; i < state.size(); ++i) {
        if (std::filesystem::exists(state[i].file)) read_variable(session_, i, state[i].file);
      }
    }
    Report report{.load_seconds = loading_.seconds()};
    report.result = evaluate(session_, inputs, *recorder_, arguments_);
    report.json["outputs"] = write_outputs(targets, report.result.outputs, report.summary);
    write_variables(session_, state, files_);
    return report;
  }

  // Each sample starts from the same variables, so its outputs do not depend on the others.
  Report run_samples() {
    if (recorder_->dump || arguments_.profile || !arguments_.variable_directory.empty()) {
      throw unusable("", "--dump, --profile and --variables take one sample, but there are {}",
                     samples_.each.size());
    }
    Report report{.load_seconds = loading_.seconds(), .result{.seconds = 0}};
    const Variables initial = session_.variables();
    const Path directory = arguments_.output_directory;
    Progress progress(samples_.each.size(), "samples");
    FileNamer namer;
    for (const Sample& sample : samples_.each) {
      naming_sample(sample, [&] {
        session_.variables().restore(initial);
        const Evaluation result = evaluate(
            session_, inputs_of(session_, samples_, sample, arguments_), *recorder_, arguments_);
        report.result.seconds += result.seconds;
        std::string unused;
        const auto targets = targets_in(directory / namer.stem_for(sample.name));
        report.json["samples"].push_back(
            {{"name", sample.name}, {"outputs", write_outputs(targets, result.outputs, unused)}});
      });
      progress.advance();
    }
    report.summary = fmt::format("{} sample{}  -> {}\n", samples_.each.size(),
                                 samples_.each.size() == 1 ? "" : "s",
                                 printable((directory / "<sample>" / "").string()));
    return report;
  }

  const Stopwatch loading_;
  const RunArguments& arguments_;
  std::unique_ptr<Recorder> recorder_;
  Descriptor descriptor_;
  Session session_;
  Samples samples_;

  std::vector<const TensorDeclaration*> outputs_;
  OutputFiles files_;
};

}  // namespace

Status run(const RunArguments& arguments) {
  Runner runner(arguments);
  Report report = runner.run();
  const Evaluation& result = report.result;
  if (arguments.json) {
    report.json["load_seconds"] = report.load_seconds;
    report.json["run_seconds"] = result.seconds;
    if (result.profile) report.json["profile"] = result.profile->to_json();
    print(report.json);
  } else {
    fmt::print("{}valid: loaded in {:.2f} ms, ran in {:.3f} ms\n", report.summary,
               report.load_seconds * 1e3, result.seconds * 1e3);
    if (result.profile) result.profile->print();
  }
  return Status::Valid;
}

}  // namespace assay::cli
