// Faults that no single operator shows: wrong optimisations, and wrong control flow.
#include <algorithm>
#include <map>

#include "builder/values.h"
#include "core/packing.h"
#include "verif/catalogue/catalogue.h"

namespace assay {
namespace {

// Calls `visit(writer, reader)` for each operator whose first input another one writes.
void for_each_link(Block& block, FunctionRef<void(const Operator&, Operator&)> visit) {
  std::map<std::string, const Operator*> writers;
  for (Operator& op : block.operators) {
    const auto writer = op.inputs.empty() ? writers.end() : writers.find(op.inputs[0]);
    if (writer != writers.end()) visit(*writer->second, op);
    for (const std::string& output : op.outputs) writers[output] = &op;
  }
}

void fold_pad_into_pool(Block& block) {
  for_each_link(block, [&](const Operator& pad, Operator& pool) {
    if (pad.op != "PAD" || !pool.op.ends_with("POOL2D") || pad.inputs.size() != 3) return;
    const TensorDeclaration* amounts = block.find({pad.inputs[1]}).front();
    if (amounts == nullptr || amounts->type.size() != 8 ||
        packing_fault(amounts->type, amounts->data))
      return;
    const Ints padding = unpack(amounts->type, amounts->data).integers();
    const Ints kernel = std::get<Ints>(pool.attributes.at("kernel"));
    Ints merged = std::get<Ints>(pool.attributes.at("pad"));
    bool is_legal = padding[0] + padding[1] + padding[6] + padding[7] == 0;
    for (size_t i = 0; i < merged.size(); ++i)
      is_legal &= (merged[i] += padding.at(i + 2)) < kernel.at(i / 2);
    if (!is_legal) return;
    pool.attributes["pad"] = merged;
    pool.inputs[0] = pad.inputs[0];
  });
}

void clamp_in_place(Block& block) {
  std::map<std::string, std::string> overwritten;
  for (Operator& op : block.operators) {
    for (std::string& input : op.inputs) {
      if (const auto entry = overwritten.find(input); entry != overwritten.end())
        input = entry->second;
    }
    if (op.op == "CLAMP" && op.inputs.size() == 1 && op.outputs.size() == 1)
      overwritten[op.inputs[0]] = op.outputs[0];
  }
}

void drop_round_trip_casts(Block& block) {
  for_each_link(block, [&](const Operator& there, Operator& back) {
    if (there.op != "CAST" || back.op != "CAST") return;
    const auto ends = block.find({there.inputs.at(0), back.outputs.at(0)});
    if (ends[0] != nullptr && ends[1] != nullptr && ends[0]->type == ends[1]->type) {
      back = {"IDENTITY", there.inputs, back.outputs};
    }
  });
}

void hoist_reads(Block& block) {
  std::stable_partition(block.operators.begin(), block.operators.end(),
                        [](const Operator& op) { return op.op == "VARIABLE_READ"; });
}

void stop_looping_early(FaultyCall& f) {
  std::vector<Tensor> list = f.inputs;
  for (int round = 0; round < 10'000 && f.call.subgraphs[0]->run(list).front().number() != 0;
       ++round) {
    list = f.call.subgraphs[1]->run(list);
  }
  for (size_t i = 0; i < list.size(); ++i) f.call.output(i).copy_from(list[i]);
}

}  // namespace

std::vector<Fault> graph_faults() {
  return {
      {"while-stops-early",
       Fault::Observed,
       {"WHILE_LOOP"},
       "A loop ends silently after 10,000 rounds",
       stop_looping_early},
      {"pad-folded-into-pool",
       Fault::Typical,
       {"PAD"},
       "A PAD becomes the next pool's padding, which has no value and does not count",
       nullptr,
       fold_pad_into_pool},
      {"clamp-in-place",
       Fault::Typical,
       {"CLAMP"},
       "CLAMP overwrites its input, which a later operator still reads",
       nullptr,
       clamp_in_place},
      {"casts-cancelled",
       Fault::Typical,
       {"CAST"},
       "A CAST and one back again are dropped, though the first loses bits",
       nullptr,
       drop_round_trip_casts},
      {"variable-read-hoisted",
       Fault::Typical,
       {"VARIABLE_READ"},
       "A read moves ahead of the write before it",
       nullptr,
       hoist_reads},
  };
}

}  // namespace assay
