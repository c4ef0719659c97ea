// An array as a user saved it, and how it becomes the tensor that a graph asks for.
#pragma once

#include <string>

#include "core/tensor.h"

namespace assay {

struct Array {
  // NumPy's letters. Raw is what it writes for types that it has no name for, such as bfloat16.
  enum class Kind : char { Bool = 'b', Signed = 'i', Unsigned = 'u', Float = 'f', Raw = 'V' };

  Kind kind;
  size_t width;  // of an element, in bytes
  Shape shape;
  Bytes elements;    // row-major and little-endian
  std::string file;  // for messages

  // Such as "float64[1,10]".
  std::string description() const;
};

// Never changes a value: another width is accepted only if every element is kept exactly. TOSA's
// integers have no sign of their own, so an unsigned array of the same width gives its bits.
// uint8 for fp4 or fp6 is taken to be packed if its shape fits that, and else to hold codes.
// `role` names the tensor in messages, as in `input "x"`. If the graph says that the tensor
// `is_unsigned`, other widths must keep to the unsigned range.
Tensor to_tensor(const Array& array, const TensorType& wanted, const std::string& role,
                 bool is_unsigned = false);

}  // namespace assay
