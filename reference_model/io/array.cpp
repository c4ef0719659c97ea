#include "io/array.h"

#include <cstring>

#include "core/diagnostic.h"
#include "core/packing.h"
#include "numeric/formats.h"

namespace assay {
namespace {

using Kind = Array::Kind;

template <class T>
T element(const Array& array, int64_t i) {
  T value{};
  std::memcpy(&value, array.elements.data() + i * sizeof value, sizeof value);
  return value;
}

template <class Unsigned>
long double integer_at(const Array& array, int64_t i) {
  if (array.kind == Kind::Signed) return element<std::make_signed_t<Unsigned>>(array, i);
  return element<Unsigned>(array, i);
}

// A long double holds every 64-bit integer and every double.
long double number_at(const Array& array, int64_t i) {
  const bool is_float = array.kind == Kind::Float;
  switch (array.width) {
    case 1:
      return integer_at<uint8_t>(array, i);
    case 2:
      return is_float ? Fp16::load(element<uint16_t>(array, i)) : integer_at<uint16_t>(array, i);
    case 4:
      return is_float ? element<float>(array, i) : integer_at<uint32_t>(array, i);
    default:
      return is_float ? element<double>(array, i) : integer_at<uint64_t>(array, i);
  }
}

// Whether the stored bits are the tensor's own.
bool is_same_format(const Array& array, DType dtype, bool is_unsigned) {
  if (array.width != info(dtype).size) return false;
  switch (dtype) {
    case DType::Int8:
    case DType::Int16:
      return array.kind == Kind::Signed || array.kind == Kind::Unsigned;
    case DType::Int32:
    case DType::Int64:
      return array.kind == Kind::Signed || (is_unsigned && array.kind == Kind::Unsigned);
    case DType::Fp16:
    case DType::Fp32:
    case DType::Fp64:
      return array.kind == Kind::Float;
    case DType::Fp8E5M2:
      if (array.kind == Kind::Float) return true;  // as ml_dtypes saves it
      [[fallthrough]];
    case DType::Bf16:
    case DType::Fp8E4M3:
    case DType::Fp8UE8M0:
      return array.kind == Kind::Raw || array.kind == Kind::Unsigned;
    case DType::MxInt8:
      return array.kind != Kind::Bool && array.kind != Kind::Float;
    case DType::Fp6E2M3:
    case DType::Fp6E3M2:
    case DType::Fp4E2M1:
      return (array.kind == Kind::Raw || array.kind == Kind::Unsigned) &&
             std::ranges::all_of(array.elements.text(), [bits = info(dtype).bits](uint8_t code) {
               return code >> bits == 0;
             });
    default:
      return false;  // Its range is narrower than its storage, so each value needs a look.
  }
}

bool holds_numbers_for(const Array& array, DType dtype) {
  if (info(dtype).is_float) return array.kind == Kind::Float && array.width > 1;
  if (array.kind == Kind::Bool) return dtype == DType::Bool && array.width == 1;
  return array.kind == Kind::Signed || array.kind == Kind::Unsigned;
}

template <class T>
std::optional<Storage<T>> exactly(long double value, bool is_unsigned) {
  if constexpr (T::is_float) {
    const Storage<T> stored = T::store(static_cast<Value<T>>(value));
    if (T::load(stored) == value || std::isnan(value)) return stored;
  } else if (is_unsigned) {
    const long double count = 2.0L * T::highest + 2;
    if (value >= 0 && value < count) {
      return static_cast<Storage<T>>(value > T::highest ? value - count : value);
    }
  } else if (value >= T::lowest && value <= T::highest) {
    return static_cast<Storage<T>>(value);
  }
  return std::nullopt;
}

// Bytes that hold fp4 or fp6 packed along their last axis, with one element in each byte instead.
std::optional<Array> unpacked(Array array, const TensorType& wanted) {
  const int bits = info(wanted.dtype).bits;
  if (!info(wanted.dtype).is_float || bits >= 8 || array.kind != Kind::Unsigned ||
      array.width != 1 || array.shape.empty() || array.shape.back() * 8 % bits != 0) {
    return std::nullopt;
  }
  array.shape.back() = array.shape.back() * 8 / bits;
  if (!wanted.admits(array.shape)) return std::nullopt;
  array.elements = unpack_bits(array.elements, element_count(array.shape), bits);
  array.kind = Kind::Raw;
  return array;
}

}  // namespace

std::string Array::description() const {
  std::string type = "bool";
  if (kind == Kind::Signed) type = fmt::format("int{}", 8 * width);
  if (kind == Kind::Unsigned) type = fmt::format("uint{}", 8 * width);
  if (kind == Kind::Float) type = fmt::format("float{}", 8 * width);
  if (kind == Kind::Raw) type = fmt::format("void{}", 8 * width);
  return type + to_string(shape);
}

Tensor to_tensor(const Array& array, const TensorType& wanted, const std::string& role,
                 bool is_unsigned) {
  if (const auto codes = unpacked(array, wanted)) return to_tensor(*codes, wanted, role);
  TensorType type{wanted.dtype, array.shape};
  // Many writers cannot save rank 0.
  if (array.shape == Shape{1} && wanted.is_static() && wanted.shape.empty()) type.shape.clear();

  const std::string mismatch =
      fmt::format("{} must be {}{}, but {} {}", role, is_unsigned ? "u" : "", to_string(wanted),
                  array.file.empty() ? "is" : "the file holds", array.description());
  if (!wanted.admits(type) || !type.holds_elements()) throw unusable(array.file, "{}", mismatch);
  if (is_block_scaled(type.dtype)) throw unusable(array.file, "{}, without scales", mismatch);
  if (is_same_format(array, type.dtype, is_unsigned))
    return Tensor::from_bytes(type, array.elements);
  if (!has_format(type.dtype) || !holds_numbers_for(array, type.dtype)) {
    throw unusable(array.file, "{}", mismatch);
  }

  Tensor tensor = Tensor::uninitialised(type);
  visit_format(type.dtype, [&]<class T>(T) {
    for (int64_t i = 0, size = type.size(); i < size; ++i) {
      const long double value = number_at(array, i);
      const auto stored =
          exactly<T>(array.kind == Kind::Bool && value != 0 ? 1 : value, is_unsigned);
      if (!stored) {
        throw unusable(array.file, "{}, and its element {} = {} would change", mismatch,
                       to_string(index_of(array.shape, i)), static_cast<double>(value));
      }
      tensor.data<Storage<T>>()[i] = *stored;
    }
  });
  return tensor;
}

}  // namespace assay
