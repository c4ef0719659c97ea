// What tests of every layer share.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "builder/builder.h"
#include "builder/values.h"
#include "core/diagnostic.h"
#include "core/function_ref.h"
#include "core/tensor.h"

namespace assay::testing {

// Short names for the element types.
constexpr DType boolean = DType::Bool, int4 = DType::Int4, int8 = DType::Int8, int16 = DType::Int16,
                int32 = DType::Int32, int48 = DType::Int48, int64 = DType::Int64,
                fp8e4m3 = DType::Fp8E4M3, fp8e5m2 = DType::Fp8E5M2, fp16 = DType::Fp16,
                bf16 = DType::Bf16, fp32 = DType::Fp32, fp64 = DType::Fp64;

constexpr double inf = HUGE_VAL;
constexpr double nan = NAN;
constexpr double int32_max = 2147483647;
constexpr double int32_min = -2147483648.0;

// `values` repeat to fill the shape. Throws unless the type holds each of them exactly.
Tensor tensor(DType dtype, Shape shape, const std::vector<double>& values = {0});
Tensor vector(DType dtype, const std::vector<double>& values);
Tensor shape(const std::vector<double>& values);

// The type and the elements; the signs of zeros and the bits of NaNs show.
std::string describe(const Tensor& tensor);
void check_same_bits(const Tensor& actual, const Tensor& expected);

// The diagnostic that `action` throws. The test fails if there is none.
Diagnostic failure_of(FunctionRef<void()> action);
void check_contains(const std::string& text, const std::string& part);

// Seeded, and the same on every host.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  int64_t between(int64_t low, int64_t high);
  bool chance(int64_t one_in = 2) { return between(1, one_in) == 1; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  // Uniform over the part of [low, high] that the type has.
  Tensor tensor(DType dtype, Shape shape, double low = -inf, double high = inf);

 private:
  std::mt19937_64 engine_;
};

// A folder that exists for as long as this object does.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::filesystem::path write(const std::string& name, std::string_view contents) const;
  std::vector<std::string> files() const;  // sorted

 private:
  std::filesystem::path path_;
};

}  // namespace assay::testing
