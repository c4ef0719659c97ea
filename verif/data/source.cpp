#include "verif/data/source.h"

#include <algorithm>
#include <unordered_map>

#include "numeric/formats.h"
#include "numeric/precision.h"

namespace assay {

Interval Interval::of(DType dtype) {
  if (is_block_scaled(dtype)) return of(DType::Fp32);
  if (info(dtype).is_float) {
    const Precision p = Precision::of(dtype);
    return {dtype == DType::Fp8UE8M0 ? p.normal_min : p.normal_lowest, p.normal_max};
  }
  return visit_format(dtype, []<class T>(T) {
    // Beyond this a double is not exact.
    return Interval{std::max(static_cast<double>(T::lowest), -0x1p53),
                    std::min(static_cast<double>(T::highest), 0x1p53)};
  });
}

int64_t DataSource::integer(int64_t low, int64_t high) {
  __extension__ using Wide = unsigned __int128;
  const uint64_t count = static_cast<uint64_t>(high) - static_cast<uint64_t>(low) + 1;
  return low + static_cast<int64_t>(Wide{engine_()} * count >> 64);
}

double DataSource::real(double low, double high) {
  return low + (high - low) * (static_cast<double>(engine_()) * 0x1p-64);
}

// A third of the values are below 1, a third below 1,000, and a third have any exponent.
double DataSource::any_magnitude(Interval interval) {
  const int top = std::ilogb(std::max(-interval.low, interval.high));
  const int64_t kind = integer(0, 2);
  const double scale = kind == 2 ? std::ldexp(1.0, static_cast<int>(integer(-top, top)) + 1)
                                 : (kind == 0 ? 1 : 1000);
  const double low = std::max(interval.low, -scale);
  const double high = std::min(interval.high, scale);
  return low < high ? real(low, high) : real(interval.low, interval.high);
}

Tensor DataSource::tensor(const TensorType& type, Interval interval) {
  if (is_block_scaled(type.dtype)) {
    return tensor({DType::Fp32, type.shape}, interval).converted(type.dtype);
  }
  if (type.dtype == DType::Fp8UE8M0) interval.low = std::max(interval.low, 0x1p-127);
  Tensor result = Tensor::uninitialised(type);
  const bool is_wide = interval.high - interval.low > 3000;
  visit_format(type.dtype, [&]<class T>(T) {
    for (Storage<T>& element : std::span(result.data<Storage<T>>(), type.size())) {
      if constexpr (T::is_float) {
        const double value = is_wide ? any_magnitude(interval) : real(interval.low, interval.high);
        element = T::store(static_cast<float>(value));
      } else {
        element = static_cast<Storage<T>>(
            integer(static_cast<int64_t>(interval.low), static_cast<int64_t>(interval.high)));
      }
    }
  });
  return result;
}

Tensor DataSource::everyday(const TensorType& type) {
  const Interval range = Interval::of(info(type.dtype).size > 2 ? DType::Int16 : type.dtype);
  return tensor(type, info(type.dtype).is_float ? Interval{-1, 1} : range);
}

Tensor DataSource::distinct_indices(const TensorType& type, int64_t high) {
  Tensor result = Tensor::uninitialised(type);
  const int64_t length = type.shape.empty() ? 1 : type.shape.back();
  // A shuffle of 0 to `high`, of which only the places that have changed are stored.
  std::unordered_map<int64_t, int64_t> pool;
  const auto at = [&](int64_t place) -> int64_t& {
    return pool.try_emplace(place, place).first->second;
  };
  for (int64_t i = 0, size = type.size(); i < size; ++i) {
    std::swap(at(i % length), at(integer(i % length, std::max(high, length - 1))));
    result.set_integer(i, at(i % length));
  }
  return result;
}

Tensor full_range(const TensorType& type, int64_t start) {
  if (is_block_scaled(type.dtype)) {
    return Tensor::with_scales(full_range(type.values(), start), full_range(type.scales(), start));
  }
  Tensor result = Tensor::uninitialised(type);
  // Some types have fewer values than their storage.
  const int bits = type.dtype == DType::Bool ? 1 : info(type.dtype).bits;
  const bool is_int4 = type.dtype == DType::Int4;
  const int64_t count = is_int4 ? 15 : bits < 8 ? 1 << bits : INT64_MAX;
  for (int64_t i = 0, size = type.size(); i < size; ++i) {
    result.set_integer(i, (start + i) % count - (is_int4 ? 7 : 0));
  }
  return result;
}

}  // namespace assay
