#include "io/mlir/numbers.h"

#include <charconv>
#include <cstring>

#include "io/scanner.h"
#include "numeric/formats.h"

namespace assay::mlir {
namespace {

std::optional<uint64_t> read_decimal_float(std::string_view literal, DType dtype) {
  double value = 0;
  const char* const end = literal.data() + literal.size();
  const auto result = std::from_chars(literal.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) return std::nullopt;
  return visit_format(dtype, [&]<class T>(T) {
    uint64_t bits = 0;
    if constexpr (T::is_float) {
      const Storage<T> stored = T::store(T::narrow(value));
      std::memcpy(&bits, &stored, sizeof stored);
    }
    return bits;
  });
}

double float_of(uint64_t bits, DType dtype) {
  return visit_format(dtype, [&]<class T>(T) {
    Storage<T> stored{};
    std::memcpy(&stored, &bits, sizeof stored);
    return static_cast<double>(T::load(stored));
  });
}

}  // namespace

std::optional<uint64_t> read_number(std::string_view literal, DType dtype) {
  if (!has_format(dtype)) return std::nullopt;
  const DTypeInfo& type = info(dtype);
  const bool is_float = type.is_float && dtype != DType::MxInt8;  // MLIR spells its codes.
  if (is_float && !literal.starts_with("0x")) return read_decimal_float(literal, dtype);
  if (dtype == DType::Bool && (literal == "true" || literal == "false")) return literal == "true";

  // An integer has no sign of its own, so i8 takes -128 to 255.
  const bool is_negative = literal.starts_with('-');
  const auto magnitude = parse_unsigned(literal.substr(is_negative ? 1 : 0));
  const uint64_t ones = dtype == DType::Bool ? 1 : UINT64_MAX >> (64 - type.bits);
  if (!magnitude || *magnitude > (is_negative ? ones / 2 + 1 : ones)) return std::nullopt;
  return (is_negative ? 0 - *magnitude : *magnitude) & ones;
}

std::string write_number(uint64_t bits, DType dtype, bool is_unsigned) {
  if (dtype == DType::Bool) return bits != 0 ? "true" : "false";
  if (!info(dtype).is_float) {
    const int unused = 64 - info(dtype).bits;
    return is_unsigned ? std::to_string(bits)
                       : std::to_string(static_cast<int64_t>(bits << unused) >> unused);
  }
  const double value = has_format(dtype) ? float_of(bits, dtype) : NAN;
  if (!std::isfinite(value)) return fmt::format("0x{:X}", bits);
  // Nine digits tell any two floats apart, and MLIR needs the point.
  const std::string brief = fmt::format("{:.1e}", value);
  return read_decimal_float(brief, DType::Fp64) == std::bit_cast<uint64_t>(value)
             ? brief
             : fmt::format("{:.8e}", value);
}

}  // namespace assay::mlir
