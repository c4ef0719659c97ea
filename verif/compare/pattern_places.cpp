// Patterns in where the wrong elements lie.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "verif/compare/pattern.h"

namespace assay {
namespace {

constexpr size_t most_permuted_axes = 5;
constexpr int64_t widest_border = 4;

// Whether `count` elements would hardly all fall by chance in one of `choices` regions, each of
// which is `share` of the tensor.
bool is_no_accident(double share, double choices, size_t count) {
  return choices * std::pow(share, static_cast<double>(count)) < 0.05;
}

// Whether each element is the expected one from the offset that `source` gives, if it gives any.
bool is_moved(const WrongElements& wrong, FunctionRef<int64_t(int64_t)> source) {
  const auto matches = [&](int64_t i) {
    const int64_t from = source(i);
    return from < 0 || wrong.actual[i] == wrong.expected[from] ||
           std::abs(wrong.actual[i] - wrong.expected[from]) <= 2 * wrong.allowed ||
           (std::isnan(wrong.actual[i]) && std::isnan(wrong.expected[from]));
  };
  if (!std::ranges::all_of(wrong.failing, matches)) return false;
  for (int64_t i = 0; i < std::ssize(wrong.actual); ++i) {
    if (!matches(i)) return false;
  }
  return std::ranges::count_if(wrong.failing, [&](int64_t i) { return source(i) >= 0; }) >= 4;
}

// Where element `offset` of a tensor's transpose is in the tensor.
int64_t before_transposing(const Shape& shape, const Shape& strides, const Shape& perms,
                           int64_t offset) {
  int64_t source = 0;
  for (size_t i = perms.size(); i-- > 0;) {
    source += offset % shape[perms[i]] * strides[perms[i]];
    offset /= shape[perms[i]];
  }
  return source;
}

std::optional<Pattern> transposed(const WrongElements& wrong) {
  Shape long_axes;
  for (int64_t axis = 0; axis < std::ssize(wrong.shape); ++axis) {
    if (wrong.shape[axis] > 1) long_axes.push_back(axis);
  }
  if (long_axes.size() > most_permuted_axes) return std::nullopt;
  const Shape strides = strides_of(wrong.shape);
  for (Shape order = long_axes; std::ranges::next_permutation(order).found;) {
    Shape perms(wrong.shape.size());
    std::iota(perms.begin(), perms.end(), 0);
    for (size_t i = 0; i < order.size(); ++i) perms[long_axes[i]] = order[i];
    if (is_moved(wrong,
                 [&](int64_t i) { return before_transposing(wrong.shape, strides, perms, i); })) {
      return Pattern{
          "transposed",
          fmt::format("transposed layout: the right values, stored with the axes in the order {}",
                      to_string(perms))};
    }
    // The vendor took the right result to be in another layout, and converted it from that.
    Shape stored(perms.size());
    for (size_t i = 0; i < perms.size(); ++i) stored[perms[i]] = wrong.shape[i];
    const Shape stored_strides = strides_of(stored);
    if (is_moved(wrong,
                 [&](int64_t i) { return before_transposing(stored, stored_strides, perms, i); })) {
      return Pattern{
          "transposed",
          fmt::format("transposed layout: the right values, read as {} and transposed by {}",
                      to_string(stored), to_string(perms))};
    }
  }
  return std::nullopt;
}

// The failing elements lie within a few positions of the ends of `axes`.
std::optional<Pattern> borders(const WrongElements& wrong, const std::vector<size_t>& axes) {
  const Shape strides = strides_of(wrong.shape);
  int64_t width = 0;
  for (const int64_t i : wrong.failing) {
    int64_t depth = widest_border;
    for (const size_t axis : axes) {
      const int64_t at = i / strides[axis] % wrong.shape[axis];
      if (wrong.shape[axis] > 1) depth = std::min({depth, at, wrong.shape[axis] - 1 - at});
    }
    width = std::max(width, depth + 1);
  }
  double inside = 1;
  for (const size_t axis : axes) {
    const auto size = static_cast<double>(wrong.shape[axis]);
    if (size > 1) inside *= std::max(size - 2 * static_cast<double>(width), 0.0) / size;
  }
  if (width > widest_border || !is_no_accident(1 - inside, 1, wrong.failing.size()))
    return std::nullopt;
  return Pattern{"borders", fmt::format("only at the borders of axes {}, {} deep",
                                        fmt::join(axes, " and "), width)};
}

std::optional<Pattern> confined(const WrongElements& wrong, size_t axis) {
  const int64_t stride = strides_of(wrong.shape)[axis];
  const int64_t size = wrong.shape[axis];
  std::vector<bool> is_hit(size);
  for (const int64_t i : wrong.failing) is_hit[i / stride % size] = true;
  Shape hit;
  for (int64_t at = 0; at < size; ++at) {
    if (is_hit[at]) hit.push_back(at);
  }
  const auto choices = static_cast<double>(size);
  const auto is_telling = [&](int64_t positions, double regions) {
    return is_no_accident(static_cast<double>(positions) / choices, regions, wrong.failing.size());
  };
  const std::string_view name = name_of_axis(axis, wrong.shape.size());
  const std::string where = fmt::format("of the {} on axis {}", size, axis);
  if (hit.size() == 1 && is_telling(1, choices)) {
    return Pattern{axis + 1 == wrong.shape.size() ? "one-channel" : "one-position",
                   fmt::format("only one {}: {}, {}", name, hit[0], where)};
  }
  const std::string_view kind = axis + 1 == wrong.shape.size() ? "channels" : "positions";
  const int64_t span = hit.back() - hit.front() + 1;
  if (span == std::ssize(hit) && is_telling(span, choices))
    return Pattern{kind,
                   fmt::format("only {}s {} to {}, {}", name, hit.front(), hit.back(), where)};
  if (hit.size() <= 6 && 2 * std::ssize(hit) <= size &&
      is_telling(std::ssize(hit), std::pow(choices, static_cast<double>(hit.size())))) {
    return Pattern{kind, fmt::format("only {}s {}, {}", name, fmt::join(hit, ", "), where)};
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of_axis(size_t axis, size_t rank) {
  constexpr std::array of_images{"image", "row", "column"};
  if (axis + 1 == rank) return "channel";
  return rank == 4 ? of_images.at(axis) : "position";
}

std::optional<Pattern> layout_pattern(const WrongElements& wrong) {
  if (auto pattern = transposed(wrong)) return pattern;
  const Shape strides = strides_of(wrong.shape);
  for (size_t axis = 0; axis < wrong.shape.size(); ++axis) {
    const int64_t size = wrong.shape[axis];
    const auto from = [&](int64_t i, int64_t position) {
      if (position < 0 || position >= size) return int64_t{-1};
      return i + (position - i / strides[axis] % size) * strides[axis];
    };
    const auto at = [&](int64_t i) { return i / strides[axis] % size; };
    if (is_moved(wrong, [&](int64_t i) { return from(i, size - 1 - at(i)); }))
      return Pattern{"reversed", fmt::format("the right values, reversed along axis {}", axis)};
    for (const int64_t by : {1, -1}) {
      if (is_moved(wrong, [&](int64_t i) { return from(i, at(i) - by); }))
        return Pattern{"shifted",
                       fmt::format("the right values, shifted by {:+} along axis {}", by, axis)};
    }
  }
  return std::nullopt;
}

std::vector<Pattern> place_patterns(const WrongElements& wrong) {
  const size_t rank = wrong.shape.size();
  std::vector<Pattern> patterns;
  std::vector<size_t> spatial;
  for (size_t axis = 1; rank >= 4 && axis + 1 < rank; ++axis) spatial.push_back(axis);
  std::optional<Pattern> border = borders(wrong, spatial);
  if (border) patterns.push_back(*border);
  for (size_t axis = 0; axis < rank; ++axis) {
    if (auto pattern = confined(wrong, axis)) patterns.push_back(*std::move(pattern));
  }
  // With the channels first, as PyTorch has them, the image is the last two axes.
  if (patterns.empty() && rank >= 2) {
    if (auto pattern = borders(wrong, {rank - 2, rank - 1}))
      patterns.push_back(*std::move(pattern));
  }
  return patterns;
}

}  // namespace assay
