// Arithmetic on shapes. Their values are usually known before the graph runs, so the REQUIREs are
// among the checks, and instantiate() computes the results.
#include <bit>

#include "numeric/integer.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

struct ShapeOperator : OperatorDefaults {
  static constexpr std::array<const char*, 0> types{};
  static constexpr std::array outputs{Operand{"output", "shape", "[length]"}};
  using Rows = Row<ext_shape>;

  static constexpr Rule max_length{Rule::LevelCheck, "level.shape_length",
                                   "a shape must not be longer than MAX_SHAPE_LEN"};
  static constexpr std::array rules{&max_length};

  static constexpr Operand shape_input(std::string_view name,
                                       std::string_view length = "[length]") {
    return {name, "shape", length, Operand::Constant};
  }

  static void check_length(Site& site, int64_t length) {
    site.level_check(length, &Level::max_shape_length, max_length, "the length");
  }
};

// output[i] = Op::apply(input[i]), once Op::check_entry(site, input[i]) has passed.
template <class Op>
struct UnaryShape : ShapeOperator {
  static constexpr std::array inputs{shape_input("input")};

  static void check(Site& site, const Attributes&) {
    check_length(site, site.input().size());
    for (const int64_t value : site.input().integers()) Op::check_entry(site, value);
  }

  static void eval(const Call& call, const Attributes&) {
    std::ranges::transform(call.input().integers(), call.output().data<int64_t>(), Op::apply);
  }
};

// The same for two shapes of one length.
template <class Op>
struct BinaryShape : ShapeOperator {
  static constexpr std::array inputs{shape_input("input1"), shape_input("input2")};

  static void check_entry(Site& /*site*/, int64_t /*a*/, int64_t /*b*/) {}

  static void check(Site& site, const Attributes&) {
    check_length(site, site.input().size());
    for (int64_t i = 0; i < site.input().size(); ++i) {
      Op::check_entry(site, site.input(0).integer(i), site.input(1).integer(i));
    }
  }

  static void eval(const Call& call, const Attributes&) {
    std::ranges::transform(call.input(0).integers(), call.input(1).integers(),
                           call.output().data<int64_t>(), Op::apply);
  }
};

constexpr Rule shape_overflow{Rule::Require, "shape.overflow", "the result must fit in 64 bits"};

struct AddShape : BinaryShape<AddShape> {
  static constexpr auto name = "ADD_SHAPE";
  static constexpr auto summary = "input1 + input2";
  static constexpr auto rules = also(ShapeOperator::rules, &shape_overflow);

  static void check_entry(Site& site, int64_t a, int64_t b) {
    apply_add<Int64>(a, b, site, shape_overflow);
  }
  static int64_t apply(int64_t a, int64_t b) { return a + b; }
};

struct SubShape : BinaryShape<SubShape> {
  static constexpr auto name = "SUB_SHAPE";
  static constexpr auto summary = "input1 - input2";
  static constexpr auto rules = also(ShapeOperator::rules, &shape_overflow);

  static void check_entry(Site& site, int64_t a, int64_t b) {
    apply_sub<Int64>(a, b, site, shape_overflow);
  }
  static int64_t apply(int64_t a, int64_t b) { return a - b; }
};

struct MulShape : BinaryShape<MulShape> {
  static constexpr auto name = "MUL_SHAPE";
  static constexpr auto summary = "input1 * input2";
  static int64_t apply(int64_t a, int64_t b) { return apply_mul<Int64>(a, b); }
};

struct MaxShape : BinaryShape<MaxShape> {
  static constexpr auto name = "MAX_SHAPE";
  static constexpr auto summary = "The greater of input1 and input2";
  static int64_t apply(int64_t a, int64_t b) { return apply_max(a, b); }
};

struct MinShape : BinaryShape<MinShape> {
  static constexpr auto name = "MIN_SHAPE";
  static constexpr auto summary = "The lesser of input1 and input2";
  static int64_t apply(int64_t a, int64_t b) { return apply_min(a, b); }
};

constexpr Rule shape_division{Rule::Require, "shape.division",
                              "the dividend must be at least 0, and the divisor at least 1"};

template <class Op>
struct DividingShape : BinaryShape<Op> {
  static constexpr auto rules = also(ShapeOperator::rules, &shape_division);

  static void check_entry(Site& site, int64_t a, int64_t b) {
    site.require(a >= 0 && b >= 1, shape_division, "{} / {}", a, b);
  }
};

struct DivCeilShape : DividingShape<DivCeilShape> {
  static constexpr auto name = "DIV_CEIL_SHAPE";
  static constexpr auto summary = "input1 / input2, rounded up";
  static int64_t apply(int64_t a, int64_t b) { return ceil_divide(a, b); }
};

struct DivFloorShape : DividingShape<DivFloorShape> {
  static constexpr auto name = "DIV_FLOOR_SHAPE";
  static constexpr auto summary = "input1 / input2, rounded down";
  static int64_t apply(int64_t a, int64_t b) { return a / b; }
};

struct ModShape : DividingShape<ModShape> {
  static constexpr auto name = "MOD_SHAPE";
  static constexpr auto summary = "The remainder of input1 / input2";
  static int64_t apply(int64_t a, int64_t b) { return a % b; }
};

struct Exp2Shape : UnaryShape<Exp2Shape> {
  static constexpr auto name = "EXP2_SHAPE";
  static constexpr auto summary = "2 to the power of each entry";

  static constexpr Rule range{Rule::Require, "exp2_shape.range",
                              "an exponent must be at least 0, and below MAX_LOG2_SIZE"};
  static constexpr auto rules = also(ShapeOperator::rules, &range);

  static void check_entry(Site& site, int64_t value) {
    if (!site.require(0 <= value && value < 63, range, "it is {}", value)) return;
    site.level_check(apply(value), &Level::max_tensor_bytes, range, "the power");
  }
  static int64_t apply(int64_t value) { return int64_t{1} << value; }
};

constexpr Rule shape_logarithm{Rule::Require, "shape.logarithm", "each entry must be at least 1"};

template <class Op>
struct LogarithmShape : UnaryShape<Op> {
  static constexpr auto rules = also(ShapeOperator::rules, &shape_logarithm);

  static void check_entry(Site& site, int64_t value) {
    site.require(value >= 1, shape_logarithm, "one is {}", value);
  }
  static int64_t bits_of(int64_t value) {
    return 64 - std::countl_zero(static_cast<uint64_t>(value));
  }
};

struct Log2CeilShape : LogarithmShape<Log2CeilShape> {
  static constexpr auto name = "LOG2_CEIL_SHAPE";
  static constexpr auto summary = "The logarithm to base 2, rounded up";
  static int64_t apply(int64_t value) { return bits_of(value - 1); }
};

struct Log2FloorShape : LogarithmShape<Log2FloorShape> {
  static constexpr auto name = "LOG2_FLOOR_SHAPE";
  static constexpr auto summary = "The logarithm to base 2, rounded down";
  static int64_t apply(int64_t value) { return bits_of(value) - 1; }
};

struct AssertEqualShape : ShapeOperator {
  static constexpr auto name = "ASSERT_EQUAL_SHAPE";
  static constexpr auto summary = "Makes the graph illegal unless two shapes agree";
  static constexpr std::array inputs{shape_input("input1"), shape_input("input2")};
  static constexpr std::array<Operand, 0> outputs{};

  struct Attributes {
    bool allow_broadcast;

    void bind(AttributeBinder& bind) { bind("allow_broadcast", allow_broadcast); }
  };

  static constexpr Rule equal{Rule::ErrorIf, "assert_equal_shape.equal",
                              "the entries must be equal or, with allow_broadcast, 1"};
  static constexpr auto rules = also(ShapeOperator::rules, &equal);

  static void check(Site& site, const Attributes& attributes) {
    const Shape first = site.input(0).integers();
    const Shape second = site.input(1).integers();
    check_length(site, std::ssize(first));
    const auto agree = [&](int64_t a, int64_t b) {
      return a == b || (attributes.allow_broadcast && (a == 1 || b == 1));
    };
    site.error_if(!std::ranges::equal(first, second, agree), equal, "{} against {}",
                  to_string(first), to_string(second));
  }

  static void eval(const Call&, const Attributes&) {}
};

struct ConcatShape : ShapeOperator {
  static constexpr auto name = "CONCAT_SHAPE";
  static constexpr auto summary = "Joins shapes";
  static constexpr std::array inputs{Operand{"input", "shape", "shapes", Operand::List}};

  static constexpr Rule not_empty{Rule::ErrorIf, "concat_shape.not_empty",
                                  "there must be at least one shape, and none may be empty"};
  static constexpr auto rules = also(ShapeOperator::rules, &not_empty, &rule::output_shape);

  static void check(Site& site, const Attributes&) {
    site.error_if(site.inputs.empty(), not_empty, "there are none");
    int64_t length = 0;
    for (size_t i = 0; i < site.inputs.size(); ++i) {
      site.error_if(site.input(i).size() == 0, not_empty, "input {} is", i);
      length += site.input(i).size();
    }
    check_length(site, length);
    site.expect_output({length}, rule::output_shape);
  }

  static void eval(const Call& call, const Attributes&) {
    auto* next = call.output().data<int64_t>();
    for (const Tensor* input : call.inputs)
      next = std::copy_n(input->data<int64_t>(), input->size(), next);
  }
};

struct SliceShape : ShapeOperator {
  static constexpr auto name = "SLICE_SHAPE";
  static constexpr auto summary = "Takes size entries of a shape, from start on";
  static constexpr std::array inputs{shape_input("input", "[input_length]"),
                                     Operand{"start", "int32", "[1]", Operand::Constant},
                                     Operand{"size", "int32", "[1]", Operand::Constant}};

  static constexpr Rule inside{Rule::ErrorIf, "slice_shape.inside",
                               "the slice must lie inside the shape, and not be empty"};
  static constexpr auto rules = also(ShapeOperator::rules, &inside, &rule::output_shape);

  static void check(Site& site, const Attributes&) {
    const int64_t length = site.input().size();
    check_length(site, length);
    if (!site.input(1).has_data() || !site.input(2).has_data()) return;
    const int64_t start = site.input(1).integer();
    const int64_t size = site.input(2).integer();
    if (!site.error_if(size <= 0 || start < 0 || start + size > length, inside,
                       "it has {} entries, and {} are taken from {}", length, size, start)) {
      site.expect_output({size}, rule::output_shape);
    }
  }

  static void eval(const Call& call, const Attributes&) {
    std::copy_n(call.input().data<int64_t>() + call.input(1).integer(), call.output().size(),
                call.output().data<int64_t>());
  }
};

struct Dim : OperatorDefaults {
  static constexpr auto name = "DIM";
  static constexpr auto summary = "The size of a tensor along an axis";
  static constexpr Needs needs = ext_shape;
  static constexpr std::array types{"in_t"};
  static constexpr std::array inputs{Operand{"input1", "in_t", "shape1", Operand::Plain, 1}};
  static constexpr std::array outputs{Operand{"output", "shape", "[1]"}};
  using Rows = TypeRows<MovableRows, Row<deduce_ext, AnyOf<block_part_types | block_scaled_types>>>;
  using Attributes = AxisAttribute;
  static constexpr std::array rules{&rule::axis};

  static void check(Site& site, const Attributes& a) { check_axis(site, a.axis); }

  static void eval(const Call& call, const Attributes& a) {
    call.output().set_integer(0, call.input().dim(a.axis));
  }
};

}  // namespace

std::vector<Declaration> family::shape() {
  return declare<AddShape, SubShape, MulShape, MaxShape, MinShape, DivCeilShape, DivFloorShape,
                 ModShape, Exp2Shape, Log2CeilShape, Log2FloorShape, AssertEqualShape, ConcatShape,
                 SliceShape, Dim>();
}

}  // namespace assay
