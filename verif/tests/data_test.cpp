#include <nlohmann/json.hpp>

#include "testing/support.h"
#include "verif/data/dot_product_sets.h"
#include "verif/data/source.h"
#include "verif/descriptor/json_fields.h"

namespace assay::testing {
namespace {

using nlohmann::json;

TEST_CASE("random data depends only on the standard's engine") {
  // The C++ standard gives 0x8a8592f5817ed872 as the 10,000th draw from the default seed.
  const auto last_of = [](DType type) {
    return DataSource(5489).everyday({type, {10'000}}).number(9'999);
  };
  CHECK(last_of(int8) == 0x8a - 128);
  CHECK(last_of(int32) == 0x8a85 - 32768);
  CHECK(last_of(fp32) == static_cast<float>(0x8a8592f5817ed8p-55 - 1));
}

TEST_CASE("the dot-product sets follow Appendix A") {
  // For set 0 the first value of r is 0x705A5E76, and its sign bit is clear.
  CHECK(set_data(0, 1)[0] == static_cast<float>(0x705A5E76) / 0x1p31F);

  const auto operands = [](int number) {
    const DotProductSet set{number, "MATMUL", 8, fp16, fp16};
    return std::array{set.operand(0, {fp16, {1, 1, 8}}), set.operand(1, {fp16, {1, 8, 1}})};
  };
  for (int64_t k = 0; k < 8; ++k) {
    const auto product = [&](int number) {
      return operands(number)[0].number(k) * operands(number)[1].number(k);
    };
    CHECK(product(0) == 0);
    CHECK(
        (std::abs(operands(1)[0].number(k)) >= 255.875 / 6 && std::abs(product(1)) <= 65504.0 / 9));
    CHECK((k == 0 ? product(2) == 1 : std::abs(product(2)) <= 1.0 / 8));
    CHECK((k == 0) == (std::abs(product(3)) == 256));
    CHECK(product(4) == (k == 4 ? -0.25 : 0));
  }
}

TEST_CASE("recipes make their tensors, or say what is wrong with them") {
  const auto made = [](const std::string& fields, DType type = int8) {
    json recipe =
        json::parse(R"({"data_type": "INT8", "shape": [4], "op": "SCATTER", "input_pos": 1})");
    recipe.update(json::parse("{" + fields + "}"));
    return generate_tensor({{"x", recipe}}, "x", {type, {4}});
  };
  check_same_bits(made(R"("generator": "FULL_RANGE", "full_range_info": {"start_val": 126})"),
                  vector(int8, {126, 127, -128, -127}));
  check_same_bits(made(R"("generator": "FIXED_DATA", "fixed_data_info": {"data": [200, 1]})"),
                  vector(int8, {-56, 1, -56, 1}));
  check_same_bits(
      made(
          R"("generator": "SPECIAL", "special_info": {"special_test_set": "FIRST_MAX_THEN_MINUS_ONES"})"),
      vector(int8, {127, -1, -1, -1}));
  const Ints indices =
      made(
          R"("generator": "PSEUDO_RANDOM", "pseudo_random_info": {"rng_seed": 1, "range": ["0", "3"]})")
          .integers();
  CHECK(std::ranges::is_permutation(indices, Ints{0, 1, 2, 3}));
  check_contains(failure_of([&] { made(R"("generator": "MAGIC")"); }).message,
                 "no data generator MAGIC");
  check_contains(failure_of([&] { made(R"("generator": "SPECIAL")", int16); }).message,
                 "its recipe makes int8[4]");

  const auto refusal = [&](const std::string& fields) {
    return failure_of([&] { made(fields); }).message;
  };
  check_contains(refusal(R"("generator": "SPECIAL", "data_type": "FP64")"), "of type FP64");
  check_contains(refusal(R"("generator": "SPECIAL", "input_pos": 1e99)"), "out of range");
  check_contains(refusal(R"("generator": "SPECIAL", "shape": [-1e99])"), "out of range");
}

TEST_CASE("rules are written with the fields that descriptors have, and read back") {
  for (
      const char* text :
      {R"({"mode": "EXACT"})", R"({"mode": "PRECOMPUTED"})", R"({"mode": "FP_SPECIAL"})",
       R"({"mode": "ULP", "ulp_info": {"ulp": 0.5, "ulp_lower": 1}})",
       R"({"mode": "ABS_ERROR", "abs_error_info": {"base_bound": 2, "lower_bound": 0.5, "normal_divisor": 2, "bound_as_magnitude": true, "max_compare": 0.25}})",
       R"({"mode": "DOT_PRODUCT", "dot_product_info": {"s": 3, "ksb": 6, "abs_bound": 36, "variance_error_bound": 9.6}})",
       R"({"mode": "REDUCE_PRODUCT", "reduce_product_info": {"n": 20}})",
       R"({"mode": "MAX_RELATIVE", "max_relative_info": {"max": 3.5, "scale": 0.006, "ulp_bound": 20}})",
       R"({"mode": "RESCALE_INEXACT", "rescale_inexact_info": {"unsigned_data": true}})"}) {
    CHECK(rule_to_json(rule_from_json(json::parse(text))).dump() == json::parse(text).dump());
  }
  const accuracy::Rule bare = rule_from_json(
      json::parse(R"({"mode": "DOT_PRODUCT", "dot_product_info": {"s": -1, "ksb": 5}})"));
  CHECK(std::get<accuracy::DotProduct>(bare).abs_bound == 10);
}

}  // namespace
}  // namespace assay::testing
