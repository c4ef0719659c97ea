#include "verif/compare/crop_rules.h"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "kernels/window.h"
#include "verif/explain/settings.h"

namespace assay {
namespace {

using Integers = std::vector<int64_t>;

Span between(int64_t first, int64_t last) { return {first, last - first + 1}; }

// What a part of an axis of `size` is, on a coarser axis.
Span in_proportion(const Span& part, int64_t size, int64_t coarser) {
  return between(part.first * coarser / size, part.last() * coarser / size);
}

// The names in "[N,H,C]"; none for a whole shape. In "N...,H,C", the leading axes are numbered from
// the last, as they broadcast.
std::vector<std::string> axis_names(std::string_view shape, int64_t rank) {
  std::vector<std::string> names;
  if (shape.starts_with("N...,")) {
    for (int64_t axis = rank - 2; axis > 0; --axis) names.push_back(fmt::format("N{}", axis));
    shape.remove_prefix(5);
  } else if (shape.starts_with('[')) {
    shape = shape.substr(1, shape.size() - 2);
  } else {
    return names;
  }
  std::istringstream list{std::string(shape)};
  for (std::string name; std::getline(list, name, ',');) names.push_back(name);
  return names;
}

struct WindowPart {
  Span image;
  int64_t pad_before;
  int64_t pad_after;
};

// Outputs that see only padding get the nearest pixel beside them, and one more output for it.
WindowPart part_of_window(const WindowAxis& axis, const Span& taps, const Span& outputs) {
  const Span reach =
      between(outputs.first * axis.stride - axis.pad_before + taps.first * axis.dilation,
              outputs.last() * axis.stride - axis.pad_before + taps.last() * axis.dilation);
  if (reach.last() < 0) return {{0, 1}, reach.count, axis.stride - 1};
  if (reach.first >= axis.input) return {{axis.input - 1, 1}, axis.stride - 1, reach.count};
  const Span image =
      between(std::max<int64_t>(reach.first, 0), std::min(reach.last(), axis.input - 1));
  return {image, image.first - reach.first, reach.last() - image.last()};
}

WindowPart part_of_transposed(const WindowAxis& axis, const Span& taps, const Span& outputs) {
  const int64_t first = ceil_divide(outputs.first - axis.pad_before - taps.last(), axis.stride);
  const int64_t last = floor_divide(outputs.last() - axis.pad_before - taps.first, axis.stride);
  const Span image = between(std::max<int64_t>(first, 0), std::min(last, axis.input - 1));
  if (image.count < 1) return {{0, 1}, outputs.count, 0};
  return {image, image.first * axis.stride + axis.pad_before + taps.first - outputs.first,
          outputs.last() - (image.last() * axis.stride + axis.pad_before + taps.last())};
}

class OperatorCropper {
 public:
  using Inner = FunctionRef<Span(const std::string&, int64_t)>;

  OperatorCropper(const Trace& trace, size_t step, const Box& output, Inner inner)
      : trace_(trace),
        op_(trace.op(step)),
        shape_(trace.values()[op_.outputs[0]].shape()),
        inner_(inner),
        result_{.output = output, .attributes = trace.source(step).attributes} {}

  std::optional<CroppedOperator> crop() && {
    if (!op_.subgraphs.empty()) return std::nullopt;
    const std::string_view name = op_.declaration->name;
    if (name == "DEPTHWISE_CONV2D") keep_whole_multiples();
    for (size_t i = 0; i < op_.inputs.size(); ++i)
      result_.inputs.push_back(whole_box(input(i).shape()));

    if (!list("stride").empty()) window();
    const auto rule = special_rule(name);
    for (size_t i = rule != nullptr ? 1 : 0; i < op_.inputs.size(); ++i) {
      if (input(i).dtype() != DType::Shape) crop_by_declaration(i);
    }
    if (rule != nullptr && !(this->*rule)()) return std::nullopt;
    const int64_t count = std::ssize(op_.inputs);
    result_.operands = name == "CONCAT" ? inner_("inputs", count) : Span{0, count};
    return std::move(result_);
  }

 private:
  using SpecialRule = bool (OperatorCropper::*)();

  // These decide the first input's box themselves.
  static SpecialRule special_rule(std::string_view name) {
    static const std::map<std::string_view, SpecialRule> rules{
        {"PAD", &OperatorCropper::pad},
        {"RESHAPE", &OperatorCropper::reshape},
        {"RESIZE", &OperatorCropper::resize},
        {"REVERSE", &OperatorCropper::reverse},
        {"SLICE", &OperatorCropper::slice},
        {"TILE", &OperatorCropper::tile},
        {"TRANSPOSE", &OperatorCropper::transpose}};
    const auto entry = rules.find(name);
    return entry != rules.end() ? entry->second : nullptr;
  }

  const Tensor& input(size_t i) const { return trace_.values()[op_.inputs[i]]; }
  Span& out(size_t axis) { return result_.output[axis]; }
  Span& in(size_t axis) { return result_.inputs[0][axis]; }

  Integers list(const std::string& name) const {
    return setting_of(
        *op_.declaration, result_.attributes, [&](size_t i) -> const Tensor& { return input(i); },
        name);
  }

  void set_list(const std::string& name, const Integers& values) {
    if (const auto position = shape_operand_named(*op_.declaration, name)) {
      result_.shapes[*position] = values;
    } else {
      result_.attributes[name] = values;
    }
  }

  std::vector<std::string> names_of(size_t i) const {
    return axis_names(operand_at(op_.declaration->inputs, i, op_.inputs.size())->shape,
                      input(i).rank());
  }

  std::optional<size_t> axis_attribute() const {
    const auto entry = result_.attributes.find("axis");
    if (entry == result_.attributes.end()) return std::nullopt;
    return std::get<int64_t>(entry->second);
  }

  void keep_whole_multiples() {
    const int64_t multiple = input(1).dim(3);
    out(3) = between(out(3).first / multiple * multiple, round_up(out(3).last() + 1, multiple) - 1);
    named_["C"] = {{out(3).first / multiple, out(3).count / multiple}, shape_[3] / multiple};
    named_["M"] = {{0, multiple}, multiple};
  }

  void crop_by_declaration(size_t i) {
    const Shape& shape = input(i).shape();
    const std::vector<std::string> names = names_of(i);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) continue;
      result_.inputs[i][axis] =
          names.size() == shape.size() ? by_name(names[axis], shape[axis]) : by_position(i, axis);
    }
  }

  Span by_name(const std::string& name, int64_t size) {
    if (name == "BC" || name == "NC") return result_.output.back();  // biases and scales
    if (name == "TABLE_SIZE") return {0, size};

    // An axis such as C/block_size follows C.
    const std::string base = name.substr(0, name.find('/'));
    const auto outputs = axis_names(op_.declaration->outputs[0].shape, std::ssize(shape_));
    const size_t axis = std::ranges::find(outputs, base == "D" ? "N" : base) - outputs.begin();
    if (axis < outputs.size()) return in_proportion(out(axis), shape_[axis], size);
    if (!named_.contains(base)) named_[base] = {inner_(base, size), size};
    return in_proportion(named_[base].first, named_[base].second, size);
  }

  // Axes correspond from the left, but for one that the operator removes.
  Span by_position(size_t i, size_t axis) {
    const int64_t size = input(i).dim(static_cast<int64_t>(axis));
    const auto own = axis_attribute();
    const bool removes = own && input(i).shape().size() == shape_.size() + 1;
    const size_t other = removes && axis > *own ? axis - 1 : axis;
    if (axis != own && other < shape_.size() &&
        (shape_[other] == size || shape_[other] == size * scale_block_size)) {
      return in_proportion(out(other), shape_[other], size);
    }
    return inner_(fmt::format("{}.{}", i, axis), size);
  }

  // The part of the kernel to keep, along the image's axis of a name such as "IH".
  Span kept_taps(const std::string& image_axis) {
    const std::string name = "K" + image_axis.substr(1);
    for (size_t i = 0; i < op_.inputs.size(); ++i) {
      const std::vector<std::string> names = names_of(i);
      const auto axis = std::ranges::find(names, name);
      if (axis != names.end()) return by_name(name, input(i).dim(axis - names.begin()));
    }
    return {0, 1};
  }

  void window() {
    const bool is_transposed = !list("out_pad").empty();
    const Integers strides = list("stride");
    const Integers dilations = list("dilation");
    Integers pads = list(is_transposed ? "out_pad" : "pad");
    Integers kernel = list("kernel");
    for (size_t i = 0; i < strides.size(); ++i) {
      const std::string name = names_of(0)[i + 1];
      const Span taps = kernel.empty() ? kept_taps(name) : inner_("kernel " + name, kernel[i]);
      if (!kernel.empty()) kernel[i] = taps.count;
      const WindowAxis axis{.input = in(i + 1).count,
                            .stride = strides[i],
                            .dilation = dilations.empty() ? 1 : dilations[i],
                            .pad_before = pads[2 * i]};
      const WindowPart part =
          (is_transposed ? part_of_transposed : part_of_window)(axis, taps, out(i + 1));
      in(i + 1) = part.image;
      named_[name] = {part.image, axis.input};
      pads[2 * i] = part.pad_before;
      pads[2 * i + 1] = part.pad_after;
    }
    set_list(is_transposed ? "out_pad" : "pad", pads);
    if (!kernel.empty()) set_list("kernel", kernel);
  }

  // A box that lies wholly in the padding keeps one element of the input beside it.
  bool pad() {
    Integers padding = input(1).integers();
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      const Span wanted{out(axis).first - padding[2 * axis], out(axis).count};
      const int64_t last = in(axis).last();
      in(axis) = between(std::clamp<int64_t>(wanted.first, 0, last),
                         std::clamp<int64_t>(wanted.last(), 0, last));
      padding[2 * axis] = std::clamp<int64_t>(-wanted.first, 0, wanted.count);
      padding[2 * axis + 1] = std::clamp<int64_t>(wanted.last() - last, 0, wanted.count);
    }
    result_.shapes[1] = padding;
    return true;
  }

  // The box must also be one in the input's shape.
  bool reshape() {
    const Shape strides = strides_of(shape_);
    Integers counts;
    int64_t first = 0;
    int64_t last = 0;
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      first += out(axis).first * strides[axis];
      last += out(axis).last() * strides[axis];
      counts.push_back(out(axis).count);
    }
    const Shape from = index_of(input(0).shape(), first);
    const Shape to = index_of(input(0).shape(), last);
    int64_t size = 1;
    for (size_t axis = 0; axis < from.size(); ++axis) {
      in(axis) = between(from[axis], to[axis]);
      size *= std::max<int64_t>(in(axis).count, 0);
    }
    result_.shapes[1] = counts;
    return size == element_count(counts);
  }

  bool resize() {
    Integers offsets = input(2).integers();
    Integers borders = input(3).integers();
    in(0) = out(0);
    in(3) = out(3);
    for (const size_t i : {0, 1}) {
      const int64_t unit = input(1).integers()[2 * i];
      const int64_t step = input(1).integers()[2 * i + 1];
      const int64_t first = out(i + 1).first * step + offsets[i];
      const int64_t last = out(i + 1).last() * step + offsets[i];
      const int64_t end = in(i + 1).last();
      in(i + 1) = between(std::clamp<int64_t>(floor_divide(first, unit), 0, end),
                          std::clamp<int64_t>(floor_divide(last, unit) + 1, 0, end));
      offsets[i] = first - in(i + 1).first * unit;
      borders[i] = last - in(i + 1).last() * unit;
    }
    result_.shapes = {{2, offsets}, {3, borders}};
    return true;
  }

  bool reverse() {
    const size_t axis = axis_attribute().value_or(0);
    result_.inputs[0] = result_.output;
    in(axis).first = shape_[axis] - 1 - out(axis).last();
    return true;
  }

  // One element stays on each side that the slice cuts, so that it still cuts there.
  bool slice() {
    Integers start = input(1).integers();
    Integers size;
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      const Span wanted{start[axis] + out(axis).first, out(axis).count};
      const bool cuts_end = start[axis] + shape_[axis] < in(axis).count;
      start[axis] = std::min<int64_t>(start[axis], 1);
      in(axis) = between(wanted.first - start[axis], wanted.last() + (cuts_end ? 1 : 0));
      size.push_back(wanted.count);
    }
    result_.shapes = {{1, start}, {2, size}};
    return true;
  }

  bool tile() {
    Integers multiples = input(1).integers();
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      in(axis) = by_position(0, axis);
      multiples[axis] = inner_(fmt::format("multiple{}", axis), multiples[axis]).count;
    }
    result_.shapes[1] = multiples;
    return true;
  }

  bool transpose() {
    for (size_t axis = 0; axis < shape_.size(); ++axis) in(list("perms")[axis]) = out(axis);
    return true;
  }

  const Trace& trace_;
  const CheckedOperator& op_;
  const Shape& shape_;  // of the output
  Inner inner_;
  CroppedOperator result_;
  std::map<std::string, std::pair<Span, int64_t>> named_;  // what is kept, of how many
};

}  // namespace

Box whole_box(const Shape& shape) {
  Box box;
  for (const int64_t size : shape) box.push_back({0, size});
  return box;
}

std::optional<CroppedOperator> crop_operator(
    const Trace& trace, size_t step, const Box& output,
    FunctionRef<Span(const std::string& name, int64_t size)> inner) {
  return OperatorCropper(trace, step, output, inner).crop();
}

}  // namespace assay
