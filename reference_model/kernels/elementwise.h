// Elementwise operators: a scalar definition becomes a vectorised rank-1 Eigen expression.
#pragma once

#include <span>
#include <tuple>
#include <utility>

#include "kernels/broadcast.h"
#include "kernels/view.h"
#include "numeric/isa.h"

namespace assay {
namespace detail {

template <class Functor, class A>
auto map_expression(const Functor& functor, const A& a) {
  return a.unaryExpr(functor);
}

template <class Functor, class A, class B>
auto map_expression(const Functor& functor, const A& a, const B& b) {
  return a.binaryExpr(b, functor);
}

template <class Functor, class A, class B, class C>
auto map_expression(const Functor& functor, const A& a, const B& b, const C& c) {
  return Eigen::TensorCwiseTernaryOp<Functor, const A, const B, const C>(a, b, c, functor);
}

template <class Out, class... In, class Definition, size_t... I>
void map_elements(Context& context, std::span<const Tensor* const> inputs, Tensor& output,
                  const Definition& definition, std::index_sequence<I...> /*positions*/) {
  const auto compute = [&](const Chunk& chunk) {
    return vectorised(context.isa(), [chunk, definition] {
      Screen screen;
      const auto functor = [&screen, definition](Storage<In>... elements) -> Storage<Out> {
        return Out::store(definition(In::load(elements)..., screen));
      };
      View<Storage<Out>, 1>(static_cast<Storage<Out>*>(chunk.output), chunk.size) = map_expression(
          functor, ConstView<Storage<In>, 1>(static_cast<const Storage<In>*>(chunk.inputs[I]),
                                             chunk.size)...);
      return screen.passed();
    });
  };
  const auto explain = [&](const Chunk& chunk, Witness& witness) {
    for (int64_t i = 0; i < chunk.size; ++i) {
      witness.turn_to(chunk.first + i);
      definition(In::load(static_cast<const Storage<In>*>(chunk.inputs[I])[i])..., witness);
    }
  };
  const NarrowFloats narrow =
      (Out::is_float || ... || In::is_float) ? NarrowFloats::AsFloats : NarrowFloats::AsStored;
  for_each_chunk(context, inputs, output, narrow, 2, compute, explain);
}

}  // namespace detail

// output = definition(inputs..., check), with broadcasting. The definition takes one Value of each
// format in `In`, returns a Value of `Out`, and must not branch on them. Fp32 stands for any
// narrower type too, and the result is then rounded to it.
template <class Out, class... In, class Definition>
void map_elements(Context& context, std::span<const Tensor* const> inputs, Tensor& output,
                  const Definition& definition) {
  detail::map_elements<InFloat<Out>, InFloat<In>...>(context, inputs, output, definition,
                                                     std::index_sequence_for<In...>{});
}

// The same, over the first inputs of a call.
template <class Out, class... In, class Definition>
void map_elements(const Call& call, const Definition& definition) {
  map_elements<Out, In...>(call.context, call.inputs.first(sizeof...(In)), call.output(),
                           definition);
}

}  // namespace assay
