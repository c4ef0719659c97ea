// Converts between Python's arrays and tensors. A block-scaled tensor is a pair of arrays: its
// values and its scales.
#pragma once

#include <pybind11/numpy.h>

#include <string>
#include <vector>

#include "core/graph.h"
#include "core/tensor.h"

namespace assay::python {

namespace py = pybind11;

// How each element type appears in Python. element_types.cpp has the table.
struct ElementType {
  DType dtype;
  const char* numpy_name;  // in NumPy, or else in ml_dtypes
  int dlpack_code;
  // Set for the types that NumPy lacks, which may also be given as unsigned or void codes. Arm's
  // module gives them in this form.
  const char* code_name = nullptr;
};

const ElementType& element_type(DType dtype);

// The type in which a tensor's elements, or its values if it is block-scaled, are given.
py::dtype numpy_type(DType dtype, bool is_unsigned = false);

// Unknown if TOSA has none.
DType dtype_for(const py::dtype& type);

// Shares the elements of a NumPy array or of a DLPack producer.
py::array array_over(py::handle object);

// Tensors that share arrays' elements wherever they can. They are valid while this object lives.
class Loans {
 public:
  // Never changes a value: an array of another width is taken only if each element is kept exactly.
  // Python's own floats are rounded. `role` is such as `input "x"`.
  Tensor tensor(py::handle object, const TensorType& wanted, const std::string& role,
                bool is_unsigned = false);

  // An array to take an output. The result has no elements if it cannot be written in place.
  Tensor place(py::handle object, const TensorType& type, const std::string& role,
               bool is_unsigned);

 private:
  std::vector<py::object> arrays_;
};

// These own a copy of the elements. `wanted` may be dynamic or unranked.
Tensor tensor_from(py::handle object, const TensorType& wanted, const std::string& role);
Tensor tensor_from(py::handle object);

// The result shares the tensor's elements, which must be its own to write.
py::object array_from(const Tensor& tensor, bool is_unsigned = false);
py::object codes_from(const Tensor& tensor);  // as Arm's module gives them

// For a place that could not be written directly.
void copy_to_place(py::handle object, const Tensor& tensor, const std::string& role);

}  // namespace assay::python
