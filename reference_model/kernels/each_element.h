// The specification's for_each over an output: one independent definition of each element.
#pragma once

#include "kernels/call.h"
#include "kernels/checks.h"
#include "kernels/view.h"

namespace assay {

// output[index] = definition(index, check), where `cost` is that of one element.
template <class Out, int Rank, class Definition>
void compute_each_element(const Call& call, int64_t cost, const Definition& definition) {
  auto output = mutable_view<Out, Rank>(call.output());
  const auto index_at = [&](int64_t offset) {
    Index<Rank> index{};
    for (int axis = Rank - 1; axis >= 0; offset /= output.dimension(axis--)) {
      index[axis] = offset % output.dimension(axis);
    }
    return index;
  };
  const auto compute = [&](int64_t first, int64_t last) {
    Screen screen;
    for (int64_t i = first; i < last; ++i) {
      output.data()[i] = Out::store(definition(index_at(i), screen));
    }
    return screen.passed();
  };
  if (call.context.pool().for_ranges(output.size(), cost, compute)) return;

  Witness witness;
  for (int64_t i = 0; i < output.size(); ++i) {
    witness.turn_to(i);
    definition(index_at(i), witness);
  }
  witness.report(call.output().shape());
}

}  // namespace assay
