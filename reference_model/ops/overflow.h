// A message names the type that a result overflows, so int64 has rules of its own.
#pragma once

#include <concepts>

#include "core/diagnostic.h"
#include "numeric/formats.h"

namespace assay {

template <class T>
constexpr const Rule& by_width(const Rule& for_int32, const Rule& for_int64) {
  return std::same_as<T, Int64> ? for_int64 : for_int32;
}

}  // namespace assay
