// What the builder's composites lower to: the patterns that frameworks send to vendors.
#include <algorithm>

#include "verif/generate/cases.h"

namespace assay {
namespace {

struct CompositeCall {
  std::string composite;
  std::string label;
  std::vector<Shape> inputs;  // the first arguments
  Arguments rest;
};

std::vector<CompositeCall> composite_calls() {
  const Argument strided{-1, Slice{5, 0, -2}, Slice{}, Slice{1, {}, 4}};
  const Argument inner{Ellipsis{}, Slice{1, -1}, 2};
  const Shape source{3, 7, 2, 10};
  std::vector<CompositeCall> calls{
      {"add_axes", "ends", {{3, 5}}, {{0, -1}}},
      {"broadcast_to", "rank_6", {{3, 1, 5}}, {{2, 1, 2, 3, 4, 5}}},
      {"broadcast_to", "scalar", {{}}, {{4, 9}}},
      {"concat", "last_axis", {{2, 3, 1}, {2, 3, 17}, {2, 3, 4}}, {-1}},
      {"concat", "beyond_max_list", std::vector<Shape>(70, {1, 3}), {0}},
      {"dimshuffle", "add_and_drop", {{3, 1, 5, 7}}, {{3, -1, 0, 2}}},
      {"incr_subtensor", "strided", {source, {3, 2, 3}}, {strided}},
      {"incr_subtensor", "broadcast", {{4, 6, 5}, {4}}, {inner}},
      {"index_at", "two_axes", {source}, {{{1, -2}, {3, 4}}}},
      {"lerp", "near_start", {{5, 33}, {5, 33}}, {0.25}},
      {"lerp", "near_end", {{5, 33}, {33}}, {0.875}},
      {"lerp", "tensor_weight", {{4, 1, 9}, {1, 5, 9}, {5, 1}}},
      {"param_pack_concat", "aligned", {{2, 3}, {}, {5}}, {{0, 6, 8, 9, 16, 21}}},
      {"param_pack_split", "aligned", {{21}}, {{0, 6, 8, 9, 16, 21}, {{2, 3}, Ints{}, Ints{5}}}},
      {"remove_axes", "ends", {{1, 3, 5, 1}}, {{0, -1}}},
      {"reshape", "flatten", {{2, 3, 5, 7}}, {{2, -1}}},
      {"select", "broadcast", {{3, 1, 5}, {4, 1}, {}}},
      {"select", "rank_0", {{}, {}, {}}},
      {"set_subtensor", "strided", {source, {3, 2, 3}}, {strided}},
      {"set_subtensor", "broadcast", {{4, 6, 5}, {4}}, {inner}},
      {"shape_of", "broadcast", {{3, 1, 5}, {4, 1}}},
      {"split", "uneven", {{4, 11}}, {3, -1}},
      {"split", "sizes", {{9, 5}}, {{1, 6, 2}}},
      {"subtensor", "strided", {source}, {strided}},
      {"subtensor", "rank_6", {{3, 2, 5, 2, 4, 7}}, {Argument(Arguments(6, Slice{{}, {}, -2}))}},
      {"swap_axes", "outer", {{3, 5, 2, 17}}, {0, -1}},
      {"swap_axes_backward", "inner", {{3, 5, 2, 17}}, {1, 2}}};

  for (const char* mode : {"constant", "reflect", "replicate"}) {
    const Argument pairs{{0, 0}, {2, 1}, {3, 4}, {0, 0}};
    calls.push_back({"pad", mode, {{1, 5, 6, 3}}, {pairs, mode}});
    calls.push_back({"pad_backward", mode, {{1, 8, 13, 3}}, {pairs, mode}});
  }
  const std::vector<std::pair<std::string, Shape>> layouts{{"nchw", {2, 8, 3, 5}},
                                                           {"nchw4", {2, 2, 3, 5, 4}},
                                                           {"chwn4", {2, 3, 5, 2, 4}},
                                                           {"nchw8", {2, 2, 3, 5, 8}},
                                                           {"nhwc", {2, 3, 5, 6}}};
  for (size_t i = 0; i < layouts.size(); ++i) {
    for (const size_t ahead : {1, 3}) {
      const auto& [from, shape] = layouts[i];
      const std::string& to = layouts[(i + ahead) % layouts.size()].first;
      calls.push_back({"relayout", fmt::format("{}_to_{}", from, to), {shape}, {from, to}});
    }
  }
  return calls;
}

// The last one that does more than rename its operand, if there is one.
std::string main_operator(const Graph& graph) {
  const std::vector<Operator>& all = graph.entry().operators;
  const auto last = std::find_if(all.rbegin(), all.rend(), [](const Operator& op) {
    return op.op != "RESHAPE" && op.op != "CAST" && !op.op.starts_with("CONST");
  });
  return last != all.rend() ? last->op : all.back().op;
}

}  // namespace

std::vector<GraphCase> composite_cases(DataSource& source, const Version& version) {
  std::vector<GraphCase> cases;
  for (const CompositeCall& call : composite_calls()) {
    const bool adds = call.composite == "incr_subtensor" || call.composite == "pad_backward";
    for (const DType dtype : {DType::Bool, DType::Int8, DType::Int16, DType::Int32, DType::Fp8E4M3,
                              DType::Fp16, DType::Bf16, DType::Fp32}) {
      if (call.composite == "lerp" ? !info(dtype).is_float : adds && dtype == DType::Bool) continue;
      Builder g(version);
      Arguments arguments;
      for (const Shape& shape : call.inputs) {
        const bool is_condition = call.composite == "select" && arguments.empty();
        arguments.emplace_back(
            g.input(source.everyday({is_condition ? DType::Bool : dtype, shape})));
      }
      // An index comes between the tensor and its new value.
      arguments.insert(
          call.composite.ends_with("_subtensor") ? arguments.end() - 1 : arguments.end(),
          call.rest.begin(), call.rest.end());
      for (const Symbol& result : g.call(call.composite, arguments)) g.output(result);

      GraphCase& test = cases.emplace_back(
          fmt::format("{}_{}_{}", call.composite, call.label, name_of(dtype)), "", g);
      test.operator_name = main_operator(test.graph);
      test.folder = call.composite;
    }
  }
  return cases;
}

}  // namespace assay
