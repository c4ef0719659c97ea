#include "python/bindings/arrays.h"

#include "api/elements.h"
#include "core/diagnostic.h"
#include "io/array.h"

namespace assay::python {
namespace {

py::object numpy_function(const char* name) { return py::module_::import("numpy").attr(name); }

Shape shape_of(const py::array& array) { return {array.shape(), array.shape() + array.ndim()}; }

bool is_dense(const py::array& array) {
  return (array.flags() & py::array::c_style) != 0 && array.dtype().byteorder() != '>' &&
         reinterpret_cast<uintptr_t>(array.data()) % std::max<ssize_t>(array.itemsize(), 1) == 0;
}

// The others, such as those of ml_dtypes, have the same letters for their kinds.
bool is_numpys_own(const py::dtype& type) {
  constexpr int first_foreign_number = 24;
  return type.num() >= 0 && type.num() < first_foreign_number && !type.has_fields();
}

bool holds_bits_of(const py::array& array, DType dtype, bool is_unsigned) {
  const py::dtype type = array.dtype();
  const bool holds_codes = element_type(dtype).code_name != nullptr && is_numpys_own(type) &&
                           (type.kind() == 'u' || type.kind() == 'V');
  if (holds_codes) return type.itemsize() == static_cast<ssize_t>(info(dtype).size);
  const py::dtype own = numpy_type(dtype, is_unsigned);
  return type.is(own) || type.equal(own);
}

bool is_python_number_or_list(py::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()) ||
         PyFloat_CheckExact(object.ptr()) || PyLong_Check(object.ptr());
}

py::array dense_array(py::handle object, DType wanted) {
  py::array array = array_over(object);
  if (is_python_number_or_list(object) && info(wanted).is_float && wanted != DType::MxInt8 &&
      std::string_view("if").find(array.dtype().kind()) != std::string_view::npos) {
    return array.attr("astype")(numpy_type(wanted), "C");
  }
  if (!is_numpys_own(array.dtype()) && dtype_for(array.dtype()) == DType::Int4) {
    return array.attr("astype")("int8", "C");
  }
  if (is_dense(array)) return array;
  py::object type = array.dtype();
  if (array.dtype().byteorder() == '>') type = type.attr("newbyteorder")("=");
  return array.attr("astype")(type, "C");
}

Buffer elements_of(const py::array& array) {
  return {Buffer(), static_cast<std::byte*>(const_cast<void*>(array.data()))};
}

Error mismatch(const py::array& array, const TensorType& wanted, const std::string& role) {
  return unusable("", "{} must be {}, but is {}{}", role, to_string(wanted),
                  std::string(py::str(array.dtype())), to_string(shape_of(array)));
}

std::pair<py::object, py::object> parts_of(py::handle object, const TensorType& type,
                                           const std::string& role) {
  if (!(PyTuple_Check(object.ptr()) || PyList_Check(object.ptr())) || py::len(object) != 2) {
    throw unusable("", "{} is {}, so it takes a pair of arrays: the values and the scales", role,
                   to_string(type));
  }
  return {object[py::int_(0)], object[py::int_(1)]};
}

template <class TypeFor>
py::object arrays_over(const Tensor& tensor, const TypeFor& type_for) {
  if (is_block_scaled(tensor.dtype())) {
    return py::make_tuple(arrays_over(tensor.values(), type_for),
                          arrays_over(tensor.scales(), type_for));
  }
  const py::capsule owner(new Buffer(tensor.buffer()),
                          [](void* buffer) { delete static_cast<Buffer*>(buffer); });
  return py::array(type_for(tensor.dtype()), tensor.shape(), tensor.data(), owner);
}

}  // namespace

Tensor Loans::tensor(py::handle object, const TensorType& wanted, const std::string& role,
                     bool is_unsigned) {
  if (is_block_scaled(wanted.dtype)) {
    const auto [first, second] = parts_of(object, wanted, role);
    const Tensor values = tensor(first, wanted.values(), role);
    if (values.rank() == 0 || values.shape().back() % scale_block_size != 0) {
      throw unusable("", "the last dimension of {} must be a multiple of {}, but its shape is {}",
                     role, scale_block_size, to_string(values.shape()));
    }
    const TensorType scales = TensorType{wanted.dtype, values.shape()}.scales();
    return Tensor::with_scales(values, tensor(second, scales, "the scales of " + role));
  }

  const py::array array = dense_array(object, wanted.dtype);
  arrays_.push_back(array);
  TensorType type{wanted.dtype, shape_of(array)};
  if (holds_bits_of(array, wanted.dtype, is_unsigned)) {
    // As for a .npy file, whose writer may not have had rank 0.
    if (wanted.shape.empty() && !wanted.unranked && type.shape == Shape{1}) type.shape.clear();
    if (!wanted.admits(type) || !type.holds_elements()) throw mismatch(array, wanted, role);
    return {std::move(type), elements_of(array)};
  }
  const py::dtype given = array.dtype();
  const bool holds_numbers = is_numpys_own(given) && given.itemsize() <= 8 &&
                             std::string_view("biuf").find(given.kind()) != std::string_view::npos;
  if (!holds_numbers) throw mismatch(array, wanted, role);
  return to_tensor({static_cast<Array::Kind>(given.kind()), static_cast<size_t>(given.itemsize()),
                    type.shape, Bytes(nullptr, array.data(), array.nbytes())},
                   wanted, role, is_unsigned);
}

Tensor Loans::place(py::handle object, const TensorType& type, const std::string& role,
                    bool is_unsigned) {
  if (is_block_scaled(type.dtype)) {
    const auto [values, scales] = parts_of(object, type, role);
    place(values, type.values(), role, false);
    place(scales, type.scales(), "the scales of " + role, false);
    return {};
  }
  if (!py::isinstance<py::array>(object) && !py::hasattr(object, "__dlpack__")) {
    throw unusable("", "{} must be an array", role);
  }
  const py::array array = array_over(object);
  arrays_.push_back(array);
  TensorType given{type.dtype, shape_of(array)};
  if (!holds_bits_of(array, type.dtype, is_unsigned) || !type.admits(given)) {
    throw mismatch(array, type, role);
  }
  if (!array.writeable()) throw unusable("", "{} is read-only", role);
  return is_dense(array) ? Tensor(std::move(given), elements_of(array)) : Tensor();
}

void copy_to_place(py::handle object, const Tensor& tensor, const std::string& role) {
  if (is_block_scaled(tensor.dtype())) {
    const auto [values, scales] = parts_of(object, tensor.type(), role);
    copy_to_place(values, tensor.values(), role);
    return copy_to_place(scales, tensor.scales(), "the scales of " + role);
  }
  const py::array array = array_over(object);
  if (shape_of(array) != tensor.shape()) throw mismatch(array, tensor.type(), role);
  numpy_function("copyto")(array, arrays_over(tensor, [&](DType) { return array.dtype(); }));
}

Tensor tensor_from(py::handle object, const TensorType& wanted, const std::string& role) {
  Tensor tensor = Loans().tensor(object, wanted, role).clone();
  check_elements(tensor, role);
  return tensor;
}

Tensor tensor_from(py::handle object) {
  const py::array array = array_over(object);
  const DType dtype = dtype_for(array.dtype());
  if (dtype == DType::Unknown) {
    throw unusable("", "TOSA has no type for an array of {}", std::string(py::str(array.dtype())));
  }
  return tensor_from(array, {dtype, shape_of(array)}, "the array");
}

py::object array_from(const Tensor& tensor, bool is_unsigned) {
  return arrays_over(tensor, [=](DType dtype) { return numpy_type(dtype, is_unsigned); });
}

py::object codes_from(const Tensor& tensor) {
  return arrays_over(tensor, [](DType dtype) {
    const char* const name = element_type(dtype).code_name;
    return name != nullptr ? py::dtype(name) : numpy_type(dtype);
  });
}

}  // namespace assay::python
