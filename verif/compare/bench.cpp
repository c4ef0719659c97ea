#include "verif/compare/bench.h"

#include <array>
#include <chrono>

#include "ops/registry.h"

namespace assay {
namespace {

// A vendor in the same process may give anything.
std::optional<std::string> misfit(const Block& entry, const std::vector<Tensor>& outputs) {
  if (outputs.size() != entry.outputs.size())
    return fmt::format("it gave {} outputs, for {}", outputs.size(), entry.outputs.size());
  const std::vector<const TensorDeclaration*> declared = entry.find(entry.outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].has_data() && outputs[i].type() == declared[i]->type) continue;
    return fmt::format("output \"{}\" must be {}, but is {}", declared[i]->name,
                       to_string(declared[i]->type), to_string(outputs[i].type()));
  }
  return std::nullopt;
}

}  // namespace

Failure Failure::of(const Response& response) {
  constexpr std::array kinds{Crash, Hang, NoOutput};
  return {response.status == Status::Illegal ? Rejection : kinds.at(response.mishap),
          response.message};
}

Failure Failure::of(Mismatch mismatch, std::vector<Tensor> outputs) {
  std::string message = mismatch.verdict.text();
  return {Wrong, std::move(message), std::move(mismatch), std::move(outputs)};
}

std::string_view name_of(Failure::Kind kind) {
  constexpr std::array names{"wrong", "crash", "hang", "rejected", "no-output"};
  return names.at(kind);
}

size_t computing_operators(const Graph& graph) {
  size_t count = 0;
  for (const Block& block : graph.blocks) {
    for (const Operator& op : block.operators) {
      const Declaration* declaration = find_operator(op.op);
      count += declaration == nullptr || declaration->role != Role::Constant ? 1 : 0;
    }
  }
  return count;
}

Response Bench::run(const Specimen& specimen, const std::string& purpose) {
  if (announce_) announce_(runs_.size() + 1, purpose);
  const auto start = std::chrono::steady_clock::now();
  Response response = vendor_(specimen.graph, specimen.inputs);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  runs_.push_back({purpose, computing_operators(specimen.graph), "right",
                   response.seconds > 0 ? response.seconds : elapsed.count()});
  if (response.status == Status::Valid) {
    if (const auto reason = misfit(specimen.graph.entry(), response.outputs))
      response = {Status::Unusable, {}, *reason, Response::NoOutput};
  }
  if (response.status != Status::Valid)
    note_outcome(std::string(name_of(Failure::of(response).kind)));
  has_answered_ |= response.status == Status::Valid;
  return response;
}

std::optional<Failure> Bench::judge(const Specimen& specimen, const Response& response) {
  if (response.status != Status::Valid) return Failure::of(response);
  std::optional<Mismatch> mismatch = find_mismatch(specimen, response.outputs, options_);
  if (!mismatch) return std::nullopt;
  note_outcome(mismatch->may_be_drift ? "drift" : "wrong");
  return Failure::of(*std::move(mismatch), response.outputs);
}

}  // namespace assay
