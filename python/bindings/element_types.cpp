// The element types of NumPy, ml_dtypes and DLPack that stand for TOSA's.
#include <algorithm>
#include <array>

#include "core/diagnostic.h"
#include "python/bindings/arrays.h"

namespace assay::python {
namespace {

enum DLPackCode { Int = 0, UInt = 1, Float = 2, BFloat = 4, Boolean = 6 };

// Where types share a NumPy type, the first is the one that such an array stands for.
constexpr auto element_types = std::to_array<ElementType>({
    {DType::Bool, "bool", Boolean},
    {DType::Int8, "int8", Int},
    {DType::Int16, "int16", Int},
    {DType::Int32, "int32", Int},
    {DType::Int64, "int64", Int},
    {DType::Fp16, "float16", Float},
    {DType::Fp32, "float32", Float},
    {DType::Fp64, "float64", Float},
    {DType::Int4, "int8", Int},
    {DType::Int48, "int64", Int},
    {DType::Shape, "int64", Int},
    {DType::MxInt8, "int8", Int, "uint8"},
    {DType::Bf16, "bfloat16", BFloat, "V2"},
    {DType::Fp8E4M3, "float8_e4m3fn", 10, "V1"},
    {DType::Fp8E5M2, "float8_e5m2", 12, "V1"},
    {DType::Fp8UE8M0, "float8_e8m0fnu", 14, "V1"},
    {DType::Fp6E2M3, "float6_e2m3fn", 15, "uint8"},
    {DType::Fp6E3M2, "float6_e3m2fn", 16, "uint8"},
    {DType::Fp4E2M1, "float4_e2m1fn", 17, "uint8"},
});

// The start of DLPack's DLManagedTensor.
struct DLTensor {
  std::byte* data;
  int32_t device_type;
  int32_t device_id;
  int32_t rank;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t* shape;
  const int64_t* strides;  // in elements; null if row-major
  uint64_t byte_offset;
};

py::dtype numpy_type_of(const DLTensor& tensor) {
  for (const ElementType& type : element_types) {
    const bool is_unsigned = tensor.code == UInt;
    if (type.dlpack_code == (is_unsigned ? int{Int} : tensor.code) && tensor.lanes == 1 &&
        tensor.bits == 8 * info(type.dtype).size) {
      return numpy_type(type.dtype, is_unsigned);
    }
  }
  throw unusable("", "TOSA has no type for DLPack's code {} with {} lanes of {} bits", tensor.code,
                 tensor.lanes, tensor.bits);
}

// NumPy's own from_dlpack knows neither bf16 nor fp8.
py::array array_from_dlpack(py::handle producer) {
  constexpr std::array in_main_memory{1, 3, 11, 13};  // the CPU's, pinned, or managed
  // The capsule is not marked as used, so it frees the tensor when the array lets go of it.
  const py::object capsule = producer.attr("__dlpack__")();
  const auto* tensor = static_cast<DLTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (tensor == nullptr) throw py::error_already_set();
  if (std::ranges::count(in_main_memory, tensor->device_type) == 0) {
    throw unusable("", "an array is on another device; copy it to the CPU");
  }
  const Shape shape(tensor->shape, tensor->shape + tensor->rank);
  Shape strides = tensor->strides != nullptr
                      ? Shape(tensor->strides, tensor->strides + tensor->rank)
                      : strides_of(shape);
  for (int64_t& stride : strides) stride *= tensor->bits / 8;
  return {numpy_type_of(*tensor), shape, strides, tensor->data + tensor->byte_offset, capsule};
}

}  // namespace

const ElementType& element_type(DType dtype) {
  const DType values = TensorType{dtype}.values().dtype;
  const auto* row = std::ranges::find(element_types, values, &ElementType::dtype);
  if (row == element_types.end()) throw unusable("", "no array holds the type {}", name_of(dtype));
  return *row;
}

py::dtype numpy_type(DType dtype, bool is_unsigned) {
  const ElementType& type = element_type(dtype);
  // int4 and int48 are held with their sign extended, so they stay signed.
  const bool fills_storage = info(dtype).bits == static_cast<int>(8 * info(dtype).size);
  if (is_unsigned && type.dlpack_code == Int && fills_storage) {
    return py::dtype(std::string("u") + type.numpy_name);
  }
  // These are never freed, as the interpreter ends before static objects do.
  static std::array<py::handle, element_types.size()> known;
  py::handle& slot = known[&type - element_types.data()];
  if (!slot) {
    if (type.code_name != nullptr) py::module_::import("ml_dtypes");
    slot = py::dtype(type.numpy_name).release();
  }
  return py::reinterpret_borrow<py::dtype>(slot);
}

DType dtype_for(const py::dtype& type) {
  const std::string name = py::str(type.attr("name"));
  if (name == "int4") return DType::Int4;
  const auto* row = std::ranges::find(element_types, name, &ElementType::numpy_name);
  return row != element_types.end() ? row->dtype : DType::Unknown;
}

py::array array_over(py::handle object) {
  if (py::isinstance<py::array>(object)) return py::reinterpret_borrow<py::array>(object);
  if (py::hasattr(object, "__dlpack__")) return array_from_dlpack(object);
  return py::module_::import("numpy").attr("asarray")(object);
}

}  // namespace assay::python
