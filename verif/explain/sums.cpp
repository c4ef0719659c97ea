// Steps for operators whose element combines many: convolutions, products, pools and
// reductions. Terms come in the specification's order, and each is rounded as it says.
#include <bit>
#include <cmath>

#include "kernels/arithmetic.h"
#include "ops/tensor/window_checks.h"
#include "verif/explain/worksheet.h"

namespace assay {
namespace {

using Visitor = FunctionRef<void(const Shape& at)>;

// An operand's element less its zero point, which only integers have.
struct Centred {
  Centred(const Worksheet& sheet, size_t input, const Shape& at, std::optional<size_t> zero_point)
      : stored(element_of(sheet.input(input), at)), value(stored) {
    if (!zero_point || !std::holds_alternative<int64_t>(stored)) return;
    zero = sheet.input(*zero_point).integer();
    value = whole(stored) - zero;
  }

  std::string text() const {
    return zero == 0 ? term(stored) : fmt::format("({} - {})", to_string(stored), term(zero));
  }

  Number stored;
  Number value;
  int64_t zero = 0;
};

// Sums the products of the first two operands.
class DotProduct {
 public:
  DotProduct(Worksheet& sheet, size_t first_zero_point)
      : sheet_(sheet), zero_point_(first_zero_point), in_{sheet.accumulator()}, sum_(in_.zero()) {}

  void add(const Shape& left, const Shape& right) {
    const Centred a(sheet_, 0, left, zero_point_);
    const Centred b(sheet_, 1, right, zero_point_ + 1);
    const Number product = in_.multiply(in_.load(a.value), in_.load(b.value));
    sum_ = in_.add(sum_, product);
    const auto expression = [&] {
      return fmt::format("{} * {} = {} * {}", sheet_.cite(0, left), sheet_.cite(1, right), a.text(),
                         b.text());
    };
    sheet_.add_term(expression, product, sum_);
    ++count_;
  }

  Number finish(const std::string& name) {
    return sheet_.step(
        name, fmt::format("the {} terms, added in order in {}", count_, name_of(in_.dtype)), sum_);
  }

 private:
  Worksheet& sheet_;
  size_t zero_point_;
  Arithmetic in_;
  Number sum_;
  int64_t count_ = 0;
};

// Visits each position of the window that falls on the input, and says how many do not.
void for_each_tap(Worksheet& sheet, const Shape& kernel,
                  FunctionRef<void(Shape at, const Shape& tap)> visit) {
  const bool is_transposed = !sheet.setting("out_pad").empty();
  const Window window = make_window(sheet.input().shape(), kernel,
                                    {sheet.setting(is_transposed ? "out_pad" : "pad"),
                                     sheet.setting("stride"), sheet.setting("dilation")},
                                    is_transposed);
  const size_t axes = kernel.size();
  const Taps d = window.depth.taps(axes == 3 ? sheet.index[1] : 0);
  const Taps y = window.height.taps(sheet.index[axes - 1]);
  const Taps x = window.width.taps(sheet.index[axes]);
  const int64_t count = d.count * y.count * x.count;
  sheet.step("window",
             fmt::format("how many of the kernel's {} positions fall on the input", window.taps()),
             count);
  for (int64_t i = 0; i < count; ++i) {
    const Shape n = index_of({d.count, y.count, x.count}, i);
    Shape at{sheet.index[0], d.input(n[0]), y.input(n[1]), x.input(n[2]), sheet.index.back()};
    Shape tap{d.tap(n[0]), y.tap(n[1]), x.tap(n[2])};
    if (axes == 2) at.erase(at.begin() + 1);
    if (axes == 2) tap.erase(tap.begin());
    visit(at, tap);
  }
}

void add_bias(Worksheet& sheet, const Number& sum, size_t input) {
  const Number bias = sheet.take(input);
  sheet.step("result", fmt::format("sum + bias = {} + {}", to_string(sum), term(bias)),
             Arithmetic{sheet.output.dtype()}.add(sum, bias));
}

void explain_convolution(Worksheet& sheet) {
  const bool is_depthwise = sheet.op.op == "DEPTHWISE_CONV2D";
  const Shape& weights = sheet.input(1).shape();
  const int64_t channel = sheet.index.back();
  DotProduct product(sheet, 3);
  const auto first = weights.begin() + (is_depthwise ? 0 : 1);
  for_each_tap(sheet, {first, first + std::ssize(weights) - 2}, [&](Shape at, Shape tap) {
    if (is_depthwise) {
      at.back() = channel / weights[3];
      return product.add(at, {tap[0], tap[1], at.back(), channel % weights[3]});
    }
    tap.insert(tap.begin(), channel);
    tap.push_back(0);
    for (at.back() = 0; at.back() < weights.back(); tap.back() = ++at.back()) product.add(at, tap);
  });
  Number sum = product.finish("sum");
  const DType out = sheet.output.dtype();
  if (sheet.accumulator() != out)
    sum = sheet.step("narrowed", fmt::format("the sum rounded to {}", name_of(out)),
                     rounded(out, real(sum)));
  add_bias(sheet, sum, 2);
}

void explain_matmul(Worksheet& sheet) {
  // The leading axes broadcast.
  const auto in_batch = [&](size_t input, int64_t row, int64_t column) {
    Shape at = sheet.broadcast_index(input);
    at.end()[-2] = row;
    at.back() = column;
    return at;
  };
  DotProduct product(sheet, 2);
  const int64_t h = sheet.index.end()[-2];
  const int64_t w = sheet.index.back();
  for (int64_t c = 0; c < sheet.input().shape().back(); ++c)
    product.add(in_batch(0, h, c), sheet.op.op == "MATMUL" ? in_batch(1, c, w) : in_batch(1, w, c));
  product.finish("result");
}

// Adds a term for each block of two rows, whose scales are the operands after them.
Number add_blocks(Worksheet& sheet, Number sum, Shape left, Shape right) {
  const Arithmetic in{sheet.output.dtype()};
  const auto product_at = [&](size_t part, int64_t position) {
    left.back() = right.back() = position;
    return in.multiply(element_of(sheet.input(part), left),
                       element_of(sheet.input(part + 2), right));
  };
  for (int64_t block = 0; block < sheet.input(1).shape().back(); ++block) {
    Number products = in.zero();
    for (int64_t i = 0; i < scale_block_size; ++i)
      products = in.add(products, product_at(0, block * scale_block_size + i));
    const Number scale = product_at(1, block);
    const Number scaled = in.multiply(products, scale);
    sum = in.add(sum, scaled);
    const auto expression = [&] {
      return fmt::format("the block's products * ({} * {}) = {} * {}", sheet.cite(1, left),
                         sheet.cite(3, right), term(products), term(scale));
    };
    sheet.add_term(expression, scaled, sum);
  }
  return sum;
}

void explain_scaled_matmul(Worksheet& sheet) {
  const Shape& at = sheet.index;
  sheet.step("result", "the blocks, added in order",
             add_blocks(sheet, 0.0, {at[0], at[1], 0},
                        {sheet.input(2).dim(0) == 1 ? 0 : at[0], at[2], 0}));
}

void explain_scaled_convolution(Worksheet& sheet) {
  Number sum = 0.0;
  for_each_tap(sheet, {sheet.input(2).dim(1), sheet.input(2).dim(2)},
               [&](const Shape& at, const Shape& tap) {
                 sum = add_blocks(sheet, sum, at, {sheet.index[3], tap[0], tap[1], 0});
               });
  add_bias(sheet, sheet.step("sum", "the blocks, added in order", sum), 4);
}

// The elements that a pool or a reduction folds.
void for_each_folded(Worksheet& sheet, Visitor visit) {
  if (const Shape kernel = sheet.setting("kernel"); !kernel.empty()) {
    return for_each_tap(sheet, kernel, [&](const Shape& at, const Shape&) { visit(at); });
  }
  const int64_t axis = sheet.attribute<int64_t>("axis");
  Shape at = sheet.index;
  if (std::ssize(at) < sheet.input().rank()) at.insert(at.begin() + axis, 0);
  for (; at[axis] < sheet.input().dim(axis); ++at[axis]) visit(at);
}

struct Folded {
  Number total;
  int64_t count = 0;
};

// With no `start`, the first element is it.
Folded fold(Worksheet& sheet, std::optional<Number> start,
            FunctionRef<Number(const Number&, const Number&)> combine,
            std::optional<size_t> zero_point = std::nullopt) {
  int64_t count = 0;
  for_each_folded(sheet, [&](const Shape& at) {
    const Centred element(sheet, 0, at, zero_point);
    start = start ? combine(*start, element.value) : element.value;
    const auto expression = [&] {
      return sheet.cite(0, at) + (element.zero != 0 ? " = " + element.text() : "");
    };
    sheet.add_term(expression, element.value, *start);
    ++count;
  });
  return {start.value_or(Number()), count};
}

Folded sum_of(Worksheet& sheet, std::optional<size_t> zero_point = std::nullopt) {
  const Arithmetic in{sheet.accumulator()};
  const Folded sum = fold(
      sheet, in.zero(), [&](const Number& a, const Number& b) { return in.add(a, b); }, zero_point);
  sheet.step("sum", fmt::format("the {} terms, added in order in {}", sum.count, name_of(in.dtype)),
             sum.total);
  return sum;
}

void explain_reduce_sum(Worksheet& sheet) {
  const Number sum = sum_of(sheet).total;
  if (sheet.accumulator() != sheet.output.dtype()) sheet.round(real(sum));
}

void explain_reduce_product(Worksheet& sheet) {
  const Arithmetic in{sheet.output.dtype()};
  const Folded product =
      fold(sheet, 1.0, [&](const Number& a, const Number& b) { return in.multiply(a, b); });
  sheet.step("result", fmt::format("the {} terms, multiplied in order", product.count),
             product.total);
}

void explain_average(Worksheet& sheet) {
  const auto [sum, count] = sum_of(sheet, 1);
  if (sheet.is_float()) {
    const DType in = sheet.accumulator();
    return sheet.round(
        real(sheet.step("mean", fmt::format("sum / {}, in {}", count, name_of(in)),
                        rounded(in, real(sum) / rounded(in, static_cast<double>(count))))));
  }
  const auto k = static_cast<int>(std::bit_width(static_cast<uint64_t>(count - 1)));
  const int64_t multiplier =
      sheet.integer_step("multiplier", fmt::format("(((1 << 30) + 1) << {}) / {}", k, count),
                         (((int64_t{1} << 30) + 1) << k) / count);
  const int64_t mean = sheet.integer_step(
      "mean", fmt::format("(sum * multiplier + (1 << {})) >> {}", 29 + k, 30 + k),
      apply_scale(whole(sum), multiplier, 30 + k));
  const int64_t zero = whole(sheet.take(2));
  sheet.saturate(sheet.integer_step(
      "offset", fmt::format("mean + output_zp = {} + {}", mean, term(zero)), mean + zero));
}

Number extreme(const Worksheet& sheet, bool is_max, const Number& a, const Number& b) {
  const NanMode mode = sheet.has("nan_mode", "IGNORE") ? NanMode::Ignore : NanMode::Propagate;
  const auto pick = [&](auto x, auto y) {
    return Number(is_max ? apply_max(x, y, mode) : apply_min(x, y, mode));
  };
  return std::holds_alternative<double>(a) ? pick(real(a), real(b)) : pick(whole(a), whole(b));
}

// For booleans, these are REDUCE_ANY and REDUCE_ALL.
template <bool IsMax>
void explain_extreme(Worksheet& sheet) {
  const Folded best = fold(sheet, std::nullopt, [&](const Number& a, const Number& b) {
    return extreme(sheet, IsMax, a, b);
  });
  sheet.step("result",
             fmt::format("the {} of the {} terms", IsMax ? "greatest" : "least", best.count),
             best.total);
}

template <bool IsMax>
void explain_position(Worksheet& sheet) {
  int64_t position = 0;
  int64_t winner = 0;
  const Folded best = fold(sheet, std::nullopt, [&](const Number& a, const Number& b) {
    const Number better = extreme(sheet, IsMax, a, b);
    ++position;
    if (better != a && !(std::isnan(real(better)) && std::isnan(real(a)))) winner = position;
    return better;
  });
  sheet.step("result", fmt::format("the first position that holds {}", to_string(best.total)),
             winner);
}

}  // namespace

Explainers sum_explainers() {
  return {{"ARGMAX", explain_position<true>},
          {"ARGMIN", explain_position<false>},
          {"AVG_POOL2D", explain_average},
          {"AVG_POOL2D_ADAPTIVE", explain_average},
          {"CONV2D", explain_convolution},
          {"CONV2D_BLOCK_SCALED", explain_scaled_convolution},
          {"CONV3D", explain_convolution},
          {"DEPTHWISE_CONV2D", explain_convolution},
          {"MATMUL", explain_matmul},
          {"MATMUL_T", explain_matmul},
          {"MATMUL_T_BLOCK_SCALED", explain_scaled_matmul},
          {"MAX_POOL2D", explain_extreme<true>},
          {"MAX_POOL2D_ADAPTIVE", explain_extreme<true>},
          {"REDUCE_ALL", explain_extreme<false>},
          {"REDUCE_ANY", explain_extreme<true>},
          {"REDUCE_MAX", explain_extreme<true>},
          {"REDUCE_MIN", explain_extreme<false>},
          {"REDUCE_PRODUCT", explain_reduce_product},
          {"REDUCE_SUM", explain_reduce_sum},
          {"RESIZE", explain_resize},
          {"TRANSPOSE_CONV2D", explain_convolution}};
}

}  // namespace assay
