// Composites that take each element from one tensor, another, or somewhere between.
#include <cmath>

#include "builder/composites/steps.h"
#include "builder/literals.h"

namespace assay {

// As in PyTorch, the arithmetic is in fp32 and starts from the nearer end. That end is given as it
// is when there is no distance to go, so even an infinite difference leaves it exact.
Symbol Builder::lerp(const Symbol& input, const Argument& end, const Argument& weight) {
  const DType dtype = input.dtype();
  const Symbol last = symbol_from(*this, end, dtype);
  const Symbol share = symbol_from(*this, weight, DType::Fp32);
  if (!info(dtype).is_float || last.dtype() != dtype || !info(share.dtype()).is_float) {
    throw mistake("the ends need one floating-point type and the weight any, not {}, {} and {}",
                  name_of(dtype), name_of(last.dtype()), name_of(share.dtype()));
  }
  const Shape shape = broadcast_shape({input, last, share});
  const Symbol from = converted(input, DType::Fp32);
  const Symbol to = converted(last, DType::Fp32);
  const auto moved = [&](const Symbol& base, const Argument& distance) {
    return op("ADD", {base, op("MUL", {op("SUB", {to, from}), distance})});
  };

  if (share.size() == 1 && share.value().has_data()) {
    const auto w = static_cast<float>(share.value().number());
    if (w == 0 || w == 1) return broadcast_to(w == 0 ? input : last, shape);
    const Symbol result = std::abs(w) < 0.5F ? moved(from, w) : moved(to, w - 1);
    return with_shape(converted(result, dtype), shape);
  }
  const Symbol w = converted(share, DType::Fp32);
  const Symbol is_near = op("GREATER", {0.5, op("ABS", {w})});
  const Symbol base = select(is_near, from, to);
  const Symbol distance = select(is_near, w, op("SUB", {w, 1}));
  return converted(select(op("EQUAL", {distance, 0}), base, moved(base, distance)), dtype);
}

// SELECT has no rows for fp8, whose values pass through fp32 unchanged.
Symbol Builder::select(const Argument& condition, const Argument& on_true,
                       const Argument& on_false) {
  const std::optional<DType> dtype =
      fixed_type(on_true) ? fixed_type(on_true) : fixed_type(on_false);
  if (dtype) {
    const DType working = working_type(*this, "SELECT", *dtype);
    const Symbol yes = symbol_from(*this, on_true, *dtype);
    const Symbol no = symbol_from(*this, on_false, *dtype);
    if (working != *dtype && yes.dtype() == no.dtype()) {
      return converted(op("SELECT", {condition, converted(yes, working), converted(no, working)}),
                       *dtype);
    }
  }
  return op("SELECT", {condition, on_true, on_false});
}

}  // namespace assay
