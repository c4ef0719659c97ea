// The steps of RESIZE.
#include <array>

#include "numeric/integer.h"
#include "verif/explain/worksheet.h"

namespace assay {
namespace {

// Where an output row or column falls between two of the input's.
struct Between {
  std::array<int64_t, 2> positions;
  int64_t remainder;
  int64_t unit;
};

Between sample_axis(Worksheet& sheet, int64_t axis) {
  const char name = axis == 0 ? 'y' : 'x';
  const int64_t unit = sheet.input(1).integer(2 * axis);
  const int64_t step = sheet.input(1).integer(2 * axis + 1);
  const int64_t offset = sheet.input(2).integer(axis);
  const int64_t at =
      sheet.integer_step({name},
                         fmt::format("o{0} * scale_{0}_d + offset_{0} = {1} * {2} + {3}", name,
                                     sheet.index[axis + 1], step, term(offset)),
                         sheet.index[axis + 1] * step + offset);
  const int64_t before = sheet.integer_step({'i', name}, fmt::format("floor({} / {})", at, unit),
                                            floor_divide(at, unit));
  return {{std::max<int64_t>(before, 0), std::min(before + 1, sheet.input().dim(axis + 1) - 1)},
          sheet.integer_step({'r', name}, fmt::format("the remainder, in units of 1/{}", unit),
                             at - before * unit),
          unit};
}

}  // namespace

void explain_resize(Worksheet& sheet) {
  const Between y = sample_axis(sheet, 0);
  const Between x = sample_axis(sheet, 1);
  const auto pixel = [&](bool below, bool right) {
    return Shape{sheet.index[0], y.positions.at(below ? 1 : 0), x.positions.at(right ? 1 : 0),
                 sheet.index[3]};
  };
  if (sheet.has("mode", "NEAREST")) {
    const Shape at = pixel(2 * y.remainder >= y.unit, 2 * x.remainder >= x.unit);
    sheet.step("result", "the nearest pixel, " + sheet.cite(0, at), sheet.take(0, at));
    return;
  }
  const Arithmetic in{sheet.is_float() ? sheet.type_of("resize_t") : sheet.output.dtype()};
  const auto weight = [&](const Between& sample, bool after) -> Number {
    if (!in.is_float()) return after ? sample.remainder : sample.unit - sample.remainder;
    const auto narrow = [&](int64_t value) {
      return rounded(in.dtype, static_cast<double>(value));
    };
    const double fraction = rounded(in.dtype, narrow(sample.remainder) / narrow(sample.unit));
    return after ? fraction : rounded(in.dtype, 1 - fraction);
  };
  Number sum;
  for (int corner = 0; corner < 4; ++corner) {
    const Shape at = pixel(corner >= 2, corner % 2 == 1);
    const Number value = element_of(sheet.input(), at);
    const Number dy = weight(y, corner >= 2);
    const Number dx = weight(x, corner % 2 == 1);
    const Number product = in.multiply(in.multiply(value, dy), dx);
    sum = corner == 0 ? product : in.add(sum, product);
    const auto expression = [&] {
      return fmt::format("{} * its weights = {} * {} * {}", sheet.cite(0, at), term(value),
                         term(dy), term(dx));
    };
    sheet.add_term(expression, product, sum);
  }
  const bool narrows = in.dtype != sheet.output.dtype();
  sheet.step(narrows ? "sum" : "result", "the 4 terms, added in order", sum);
  if (narrows) sheet.round(real(sum));
}

}  // namespace assay
