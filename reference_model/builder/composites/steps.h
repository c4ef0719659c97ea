// The small steps that composites are made of. Each adds nothing if it would change nothing, and
// none needs a higher rank than 3 or than its operands have.
#pragma once

#include "builder/builder.h"

namespace assay {

// Plain numbers become a constant of this type.
Symbol symbol_from(Builder& builder, const Argument& value, DType dtype);

// These share elements with `x`. A constant gives another constant.
Symbol with_shape(const Symbol& x, const Shape& shape);
Symbol with_rank(const Symbol& x, int64_t rank);  // adds leading axes

// As [before, axis, after].
Symbol around_axis(const Symbol& x, int64_t axis);

Shape with_size(Shape shape, int64_t axis, int64_t size);

Symbol boxed(const Symbol& x, const Ints& start, const Ints& size);
Symbol sliced(const Symbol& x, int64_t axis, int64_t start, int64_t size);
Symbol reversed(const Symbol& x, int64_t axis);
Symbol zero_extended(const Symbol& x, int64_t axis, int64_t size);

// Only reshapes, if just axes of size 1 move.
Symbol transposed(const Symbol& x, const Ints& order);

// NumPy's rule. Throws if the shapes do not broadcast.
Shape broadcast_shape(const Symbols& tensors);

Symbol converted(const Symbol& x, DType dtype);

// `dtype` if the operator has a row for it, and otherwise int32 or fp32, which hold its values.
DType working_type(const Builder& builder, const std::string& op, DType dtype);

}  // namespace assay
