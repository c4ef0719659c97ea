// The specification's for_each over an output: one independent definition of each element.
#pragma once

#include "kernels/call.h"
#include "kernels/checks.h"
#include "kernels/view.h"

namespace assay {

// output[offset] = definition(offset, check), where `cost` is that of one element.
template <class Out, class Definition>
void compute_each_offset(const Call& call, int64_t cost, const Definition& definition) {
  auto* const output = call.output().data<Storage<Out>>();
  const int64_t size = call.output().size();
  const auto compute = [&](int64_t first, int64_t last) {
    Screen screen;
    for (int64_t i = first; i < last; ++i) output[i] = Out::store(definition(i, screen));
    return screen.passed();
  };
  if (call.context.pool().for_ranges(size, cost, compute)) return;

  Witness witness;
  for (int64_t i = 0; i < size; ++i) {
    witness.turn_to(i);
    definition(i, witness);
  }
  witness.report(call.output().shape());
}

// The same, by the element's index.
template <class Out, int Rank, class Definition>
void compute_each_element(const Call& call, int64_t cost, const Definition& definition) {
  const Index<Rank> sizes = dimensions<Rank>(call.output());
  compute_each_offset<Out>(call, cost, [&](int64_t offset, auto& check) {
    Index<Rank> index{};
    for (int axis = Rank - 1; axis >= 0; offset /= sizes[axis--])
      index[axis] = offset % sizes[axis];
    return definition(index, check);
  });
}

}  // namespace assay
