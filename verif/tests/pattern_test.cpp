#include "verif/compare/pattern.h"

#include "testing/support.h"

namespace assay::testing {
namespace {

// `wrong` gives the vendor's element from its index and the right tensor.
std::string patterns_when(
    FunctionRef<double(const Shape& at, const Tensor& right, int64_t offset)> wrong) {
  const Tensor right = Random(1).tensor(int8, {1, 6, 7, 5}, -100, 100);
  Tensor actual = right.clone();
  for (int64_t i = 0; i < right.size(); ++i)
    actual.set_number(i, wrong(index_of(right.shape(), i), right, i));
  std::string text;
  for (const Pattern& pattern : patterns_of({"t", actual, right, {.reference = right}}))
    text += fmt::format("{}{}", text.empty() ? "" : "; ", pattern.text);
  return text;
}

// An error of no particular size.
double noisy(const Tensor& right, int64_t i) {
  return right.number(i) + 2 + static_cast<double>(i * i % 11);
}

TEST_CASE("where the wrong elements lie is described") {
  CHECK(patterns_when([](const Shape& at, const Tensor& right, int64_t i) {
          return at[1] % 5 == 0 || at[2] % 6 == 0 ? noisy(right, i) : right.number(i);
        }) == "only at the borders of axes 1 and 2, 1 deep");
  CHECK(patterns_when([](const Shape& at, const Tensor& right, int64_t i) {
          return at[3] == 3 ? noisy(right, i) : right.number(i);
        }) == "only one channel: 3, of the 5 on axis 3");
  CHECK(patterns_when([](const Shape& at, const Tensor& right, int64_t i) {
          return at[3] >= 3 ? right.number(i) - 1 : right.number(i);
        }) == "only channels 3 to 4, of the 5 on axis 3; off by one, too low");
}

TEST_CASE("the right values in the wrong places are recognised") {
  // As NCHW: offset i holds channel i / 42 of pixel i % 42.
  check_contains(
      patterns_when([](const Shape&, const Tensor& right, int64_t i) {
        return right.number(i % 42 * 5 + i / 42);
      }),
      "transposed layout: the right values, stored with the axes in the order [0,3,1,2]");
  CHECK(patterns_when([](const Shape& at, const Tensor& right, int64_t i) {
          return at[2] > 0 ? right.number(i - 5) : 0;
        }) == "the right values, shifted by +1 along axis 2");
}

TEST_CASE("what the wrong values have in common is described") {
  CHECK(patterns_when([](const Shape&, const Tensor& right, int64_t i) {
          return right.number(i) > 50 ? 127 : right.number(i);
        }) == "saturated at 127, the limit of the type");
  CHECK(patterns_when([](const Shape&, const Tensor& right, int64_t i) {
          return std::clamp(right.number(i), -64.0, 63.0);
        }) == "saturated: cut off to [-64, 63]");
  CHECK(patterns_when([](const Shape&, const Tensor& right, int64_t i) {
          return -right.number(i);
        }) == "the sign is flipped");
}

TEST_CASE("scattered errors, and a single one, get no pattern") {
  CHECK(patterns_when([](const Shape&, const Tensor& right, int64_t i) {
          return i % 11 == 0 || i % 13 == 0 ? noisy(right, i) : right.number(i);
        }).empty());
  CHECK(patterns_when([](const Shape&, const Tensor& right, int64_t i) {
          return i == 0 ? noisy(right, i) : right.number(i);
        }).empty());
}

}  // namespace
}  // namespace assay::testing
