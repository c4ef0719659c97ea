#include "cli/commands/recorder.h"

#include <algorithm>

#include "io/npy.h"

namespace assay::cli {

void Dump::add(const OperatorLabel& by, const std::string& tensor, const Tensor& value) {
  // The number keeps files in order, and apart when a loop computes a tensor again.
  const std::string file =
      fmt::format("{:04}-{}.npy", tensors_.size(), FileNamer().stem_for(tensor));
  write_npy(files_, directory_ / file, value);
  Json entry = cli::to_json(by);
  entry.update(cli::to_json(tensor, value.type()));
  entry["file"] = file;
  tensors_.push_back(std::move(entry));
}

void Dump::finish(Status status) {
  Json manifest = json_report(status);
  manifest["tensors"] = std::move(tensors_);
  files_.write(directory_ / "manifest.json", {to_text(manifest)});
  files_.commit();
}

void Profile::add(const OperatorLabel& step, double seconds) {
  steps_.try_emplace({step.block, step.index}, Step{step}).first->second.seconds += seconds;
}

std::vector<Profile::Step> Profile::slowest_first() const {
  std::vector<Step> steps;
  steps.reserve(steps_.size());
  for (const auto& entry : steps_) steps.push_back(entry.second);
  std::ranges::stable_sort(steps, std::greater<>(), &Step::seconds);
  return steps;
}

Json Profile::to_json() const {
  Json steps = Json::array();
  for (const Step& step : slowest_first()) {
    steps.push_back(cli::to_json(step.label));
    steps.back()["seconds"] = step.seconds;
  }
  return steps;
}

void Profile::print() const {
  struct Kind {
    std::string op;
    int count = 0;
    double seconds = 0;
  };
  const std::vector<Step> steps = slowest_first();
  std::vector<Kind> kinds;
  double total = 0;
  for (const Step& step : steps) {
    auto kind = std::ranges::find(kinds, step.label.op, &Kind::op);
    if (kind == kinds.end()) kind = kinds.insert(kind, {step.label.op});
    ++kind->count;
    kind->seconds += step.seconds;
    total += step.seconds;
  }
  std::ranges::stable_sort(kinds, std::greater<>(), &Kind::seconds);

  const auto line = [&](double seconds, const std::string& text) {
    fmt::print("{:10.3f} {:5.1f}%  {}\n", seconds * 1e3, 100 * seconds / total, printable(text));
  };
  fmt::print("\n{:>10} {:>6}  by operator\n", "ms", "share");
  for (const Kind& kind : kinds) line(kind.seconds, fmt::format("{} x {}", kind.op, kind.count));
  fmt::print("\n{:>10} {:>6}  slowest steps\n", "ms", "share");
  for (const Step& step : std::span{steps}.first(std::min<size_t>(steps.size(), 10))) {
    line(step.seconds, fmt::format("{} \"{}\"", step.label.op, step.label.name));
  }
}

}  // namespace assay::cli
