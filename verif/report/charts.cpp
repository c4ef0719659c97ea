#include "verif/report/charts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "numeric/integer.h"
#include "verif/report/markup.h"
#include "verif/report/words.h"

namespace assay {
namespace {

class Drawing {
 public:
  // `hint` is plain text.
  void box(std::string_view kind, double x, double y, double width, double height,
           const std::string& hint, double opacity = 1) {
    marks_ +=
        fmt::format(
            R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.2f}" height="{:.2f}"{}><title>{}</title></rect>)",
            kind, x, y, width, height,
            opacity < 1 ? fmt::format(R"( opacity="{:.2f}")", opacity) : "", escaped(hint)) +
        "\n";
  }
  void dot(std::string_view kind, double x, double y, double radius, const std::string& hint) {
    marks_ += fmt::format(
                  R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)",
                  kind, x, y, radius, escaped(hint)) +
              "\n";
  }
  void line(std::string_view kind, double x1, double y1, double x2, double y2) {
    marks_ += fmt::format(R"(<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)",
                          kind, x1, y1, x2, y2) +
              "\n";
  }
  void label(double x, double y, std::string_view anchor, const std::string& text) {
    marks_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                          escaped(text)) +
              "\n";
  }

  std::string figure(std::string_view name, double width, double height,
                     const std::string& caption) const {
    return fmt::format(
        "<figure><svg role=\"img\" aria-label=\"{}\" viewBox=\"0 0 {:.0f} {:.0f}\">\n{}</svg>"
        "<figcaption>{}</figcaption></figure>\n",
        name, width, height, marks_, escaped(caption));
  }

 private:
  std::string marks_;
};

constexpr double full_width = 960;
constexpr double half_width = 464;
constexpr double axis_width = 72;

// As a power of ten, and as a share of the tensor's largest magnitude.
double relative_error(const Distance& distance) {
  return std::clamp(
      std::log10(distance.largest / (distance.magnitude > 0 ? distance.magnitude : 1)), -12.0, 1.0);
}

std::string station_hint(const Station& station) {
  constexpr std::array standings{"not judged", "compliant", "faulty",
                                 "looks wrong, but was not run alone"};
  std::string hint =
      fmt::format("{} \"{}\": {}", station.op.op, station.op.name, standings.at(station.standing));
  if (!station.distance) return hint;
  return hint + fmt::format("; {} of {} differ, by at most {:.6g}",
                            with_commas(station.distance->differing),
                            counted(station.elements, "element"), station.distance->largest);
}

// Counts of wrong elements on a grid, with neighbours merged until it is small enough to draw.
class HeatGrid {
 public:
  // With no `row_name`, the columns are wrapped into rows.
  HeatGrid(int64_t rows, int64_t columns, std::string row_name, std::string column_name)
      : row_name_(std::move(row_name)),
        column_name_(std::move(column_name)),
        sizes_{rows, columns},
        merged_{ceil_divide(rows, 64), ceil_divide(columns, row_name_.empty() ? 1024 : 64)},
        cells_{ceil_divide(rows, merged_[0]), ceil_divide(columns, merged_[1])},
        counts_(cells_[0] * cells_[1]) {}

  void add(int64_t row, int64_t column) {
    ++counts_[row / merged_[0] * cells_[1] + column / merged_[1]];
  }

  std::string figure(std::string_view name, const std::string& caption) const {
    const int64_t across =
        row_name_.empty() ? std::min<int64_t>(cells_[1], cells_[1] > 256 ? 32 : 16) : cells_[1];
    const int64_t down = ceil_divide(std::ssize(counts_), across);
    constexpr double left = 40;
    constexpr double top = 18;
    const double size = std::min({(half_width - left) / static_cast<double>(across),
                                  340.0 / static_cast<double>(down), 36.0});
    const double inner = size - (size > 6 ? 1 : 0.3);
    const auto place = [&](int64_t cells) { return static_cast<double>(cells) * size; };
    const auto most = static_cast<double>(std::ranges::max(counts_));
    Drawing drawing;
    for (int64_t i = 0; i < std::ssize(counts_); ++i) {
      const std::string where =
          (row_name_.empty() ? "" : span(0, row_name_, i / cells_[1]) + ", ") +
          span(1, column_name_, i % cells_[1]);
      drawing.box(counts_[i] > 0 ? "faulty" : "clean", left + place(i % across),
                  top + place(i / across), inner, inner,
                  fmt::format("{}: {} wrong", where, counts_[i]),
                  counts_[i] > 0 ? 0.3 + 0.7 * static_cast<double>(counts_[i]) / most : 0.6);
    }
    const auto stride = static_cast<int64_t>(std::ceil(32 / size));
    for (int64_t i = 0; i < across; i += stride)
      drawing.label(left + place(i) + size / 2, 12, "middle", fmt::format("{}", i * merged_[1]));
    for (int64_t i = 0; i < down; i += ceil_divide(stride, 2)) {
      drawing.label(
          left - 6, top + place(i) + size / 2 + 4, "end",
          fmt::format("{}", row_name_.empty() ? i * across * merged_[1] : i * merged_[0]));
    }
    return drawing.figure(
        name, half_width, top + place(down) + 6,
        fmt::format("{} Grey has none wrong; the strongest red has {:.0f}.", caption, most));
  }

 private:
  std::string span(size_t axis, const std::string& name, int64_t cell) const {
    const int64_t first = cell * merged_.at(axis);
    const int64_t last = std::min(first + merged_.at(axis), sizes_.at(axis)) - 1;
    return first == last ? fmt::format("{} {}", name, first)
                         : fmt::format("{}s {} to {}", name, first, last);
  }

  std::string row_name_;
  std::string column_name_;
  std::array<int64_t, 2> sizes_;
  std::array<int64_t, 2> merged_;  // how many make a cell
  std::array<int64_t, 2> cells_;
  std::vector<int64_t> counts_;
};

// Bins of differences: by sign, and by power of two for integers or of ten for floats.
struct Bin {
  int sign;  // 2 for NaN and infinity
  int power;

  std::pair<int, int> order() const { return {sign, sign * power}; }
  bool operator<(const Bin& other) const { return order() < other.order(); }

  std::string name(bool is_float) const {
    if (sign == 0 || sign == 2) return sign == 0 ? "0" : "not finite";
    const char mark = sign < 0 ? '-' : '+';
    if (is_float) return fmt::format("{}1e{}", mark, power);
    return power < 10 ? fmt::format("{}{}", mark, 1 << power) : fmt::format("{}2^{}", mark, power);
  }
};

Bin bin_of(double actual, double expected, bool is_float) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return {0, 0};
  const double error = actual - expected;
  if (!std::isfinite(error)) return {2, 0};
  return {error < 0 ? -1 : 1,
          is_float ? static_cast<int>(std::floor(std::log10(std::abs(error)))) : std::ilogb(error)};
}

}  // namespace

std::string network_plot(const Comparison& comparison) {
  const std::vector<Station>& network = comparison.network;
  double lowest = -1;
  double highest = 0;
  for (const Station& station : network) {
    if (!station.distance || station.distance->differing == 0) continue;
    lowest = std::min(lowest, std::floor(relative_error(*station.distance)));
    highest = std::max(highest, std::ceil(relative_error(*station.distance)));
  }
  constexpr double top = 24;
  constexpr double bottom = 174;
  constexpr double identical = 200;
  const auto height_of = [&](double power) {
    return bottom - (power - lowest) / (highest - lowest) * (bottom - top);
  };
  const double pitch =
      (full_width - axis_width) / static_cast<double>(std::max<size_t>(network.size(), 1));
  const auto middle_of = [&](size_t i) {
    return axis_width + (static_cast<double>(i) + 0.5) * pitch;
  };

  Drawing drawing;
  const auto rule = [&](double y, const std::string& text) {
    drawing.line("grid", axis_width, y, full_width, y);
    drawing.label(axis_width - 8, y + 4, "end", text);
  };
  for (auto power = static_cast<int>(highest); power >= lowest;
       power -= highest - lowest > 8 ? 2 : 1)
    rule(height_of(power),
         power < -2 ? fmt::format("1e{}", power) : fmt::format("{:g}", std::pow(10, power)));
  rule(identical, "identical");
  drawing.label(axis_width - 8, 227, "end", "verdict");
  if (!comparison.findings.empty() && !network.empty()) {
    const double x = middle_of(comparison.findings[0].station);
    drawing.line("marker", x, 4, x, 216);
    const bool is_left = x < full_width / 2;
    drawing.label(x + (is_left ? 6 : -6), 14, is_left ? "start" : "end",
                  "first fault: " + comparison.findings[0].where.op);
  }

  constexpr std::array kinds{"unexamined", "compliant", "faulty", "suspected"};
  std::optional<std::pair<double, double>> previous;
  for (size_t i = 0; i < network.size(); ++i) {
    const Station& station = network[i];
    const std::string hint = station_hint(station);
    drawing.box(kinds.at(station.standing), middle_of(i) - pitch / 2, 216,
                pitch > 4 ? pitch - 1 : pitch, 14, hint);
    if (i % static_cast<size_t>(std::ceil(80 / pitch)) == 0 && middle_of(i) < full_width - 20)
      drawing.label(middle_of(i), 246, "middle",
                    pitch >= 80 ? station.op.op.substr(0, static_cast<size_t>(pitch / 9))
                                : fmt::format("{}", station.op.index));
    if (!station.distance) continue;
    const double y =
        station.distance->differing > 0 ? height_of(relative_error(*station.distance)) : identical;
    if (previous) drawing.line("trend", previous->first, previous->second, middle_of(i), y);
    previous = {middle_of(i), y};
    const bool is_faulty = station.standing == Station::Faulty;
    drawing.dot(is_faulty ? "faulty" : "plain", middle_of(i), y, is_faulty ? 4 : 2.5, hint);
  }
  return drawing.figure(
      "Error along the network", full_width, 252,
      "Each point is an operator, in running order: the vendor's largest error in its result, as a "
      "share of the result's largest value. That includes what earlier operators passed on. The "
      "strip judges each operator by its own work: green is compliant, red faulty, amber "
      "suspected, and grey not judged.");
}

std::string heat_maps(const WrongElements& wrong) {
  const Shape shape = wrong.shape.empty() ? Shape{1} : wrong.shape;
  const size_t rank = shape.size();
  const int64_t channels = shape.back();
  const int64_t columns = rank >= 2 ? shape[rank - 2] : 1;
  const int64_t rows = rank >= 3 ? shape[rank - 3] : 1;
  HeatGrid positions(rows, columns, rows > 1 ? "row" : "", rows > 1 ? "column" : "position");
  HeatGrid by_channel(1, channels, "", "channel");
  for (const int64_t i : wrong.failing) {
    positions.add(i / channels / columns % rows, i / channels % columns);
    by_channel.add(0, i % channels);
  }
  std::string caption = "By position: the tensor has only one.";
  if (rank >= 2) caption = fmt::format("By position on axis {}.", rank - 2);
  if (rows > 1)
    caption = fmt::format("By position: axis {} down, and axis {} across.", rank - 3, rank - 2);
  return fmt::format("<div class=\"pair\">\n{}{}</div>\n",
                     positions.figure("Heat map by position", caption),
                     by_channel.figure("Heat map by channel", "By channel: the last axis."));
}

std::string error_histogram(const WrongElements& wrong) {
  const bool is_float = info(wrong.dtype).is_float;
  std::map<Bin, std::array<int64_t, 2>> bins;  // how many pass, and how many fail
  if (!is_float) bins = {{{-1, 0}, {}}, {{0, 0}, {}}, {{1, 0}, {}}};
  auto next = wrong.failing.begin();
  for (int64_t i = 0; i < std::ssize(wrong.actual); ++i) {
    const bool fails = next != wrong.failing.end() && *next == i;
    next += fails ? 1 : 0;
    ++bins[bin_of(wrong.actual[i], wrong.expected[i], is_float)].at(fails ? 1 : 0);
  }

  constexpr double base = 140;
  const double pitch =
      std::min(110.0, (full_width - axis_width) / static_cast<double>(bins.size()));
  const auto height_of = [&](int64_t count) {
    return 120 * std::log1p(static_cast<double>(count)) /
           std::log1p(static_cast<double>(wrong.actual.size()));
  };
  Drawing drawing;
  drawing.line("grid", axis_width, base, axis_width + pitch * static_cast<double>(bins.size()),
               base);
  drawing.label(axis_width - 8, base + 16, "end", "difference");
  int64_t position = 0;
  for (const auto& [bin, counts] : bins) {
    const double x = axis_width + pitch * static_cast<double>(position);
    const int64_t total = counts[0] + counts[1];
    const std::string hint =
        fmt::format("{}: {} pass, and {} fail", bin.name(is_float), counts[0], counts[1]);
    drawing.box("plain", x + pitch * 0.1, base - height_of(total), pitch * 0.8, height_of(total),
                hint);
    drawing.box("faulty", x + pitch * 0.1, base - height_of(counts[1]), pitch * 0.8,
                height_of(counts[1]), hint);
    if (position++ % static_cast<int64_t>(std::ceil(38 / pitch)) != 0) continue;
    drawing.label(x + pitch / 2, base - height_of(total) - 4, "middle", with_commas(total));
    drawing.label(x + pitch / 2, base + 16, "middle", bin.name(is_float));
  }
  return drawing.figure("Histogram of the errors", full_width, 164,
                        fmt::format("Histogram of the vendor's value less Assay's, on a "
                                    "logarithmic scale; red elements fail. "
                                    "A bar holds differences from its label up to {} times that.",
                                    is_float ? 10 : 2));
}

}  // namespace assay
