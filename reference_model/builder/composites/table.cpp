#include "builder/composites/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "builder/composites/steps.h"
#include "builder/literals.h"

namespace assay {

// The arguments of a call, by position.
class Composite::Given {
 public:
  Given(Builder& builder, const Composite& composite, const Arguments& positional,
        const NamedArguments& named)
      : builder_(builder) {
    for (const std::string_view parameter : composite.parameters) {
      names_.push_back(parameter.substr(0, parameter.find('=')));
    }
    arguments_ = match_arguments(
        names_, names_[0] == "tensors" ? with_list_at(0, positional) : positional, named);
    for (size_t i = 0; i < names_.size(); ++i) {
      // As an index, None is a new axis.
      const bool may_be_empty = names_[i] != composite.parameters[i] || names_[i] == "index";
      if (arguments_[i].is_empty() && !may_be_empty) throw mistake("{} is missing", names_[i]);
    }
  }

  const Argument& operator[](size_t i) const { return arguments_[i]; }

  Symbol first() const { return builder_.constant(arguments_[0]); }

  // Plain numbers take the type of the tensors beside them.
  Symbols tensors() const {
    const Arguments items = items_from(arguments_[0], names_[0]);
    const auto typed = std::ranges::find_if(
        items, [](const Argument& item) { return fixed_type(item).has_value(); });
    const DType dtype = natural_type(typed != items.end() ? *typed : arguments_[0]);
    Symbols symbols;
    for (const Argument& item : items) symbols.push_back(symbol_from(builder_, item, dtype));
    return symbols;
  }

  int64_t axis(size_t i) const {
    return arguments_[i].is_empty() ? 0 : integer_from(arguments_[i], names_[i]);
  }
  std::string text(size_t i) const { return text_from(arguments_[i], names_[i]); }
  std::string mode(size_t i) const { return arguments_[i].is_empty() ? "constant" : text(i); }

 private:
  Builder& builder_;
  std::vector<std::string_view> names_;
  Arguments arguments_;
};

std::string Composite::signature() const {
  return fmt::format("{}({})", name, fmt::join(parameters, ", "));
}

Symbols Composite::call(Builder& builder, const Arguments& positional,
                        const NamedArguments& named) const {
  return lower(builder, Given(builder, *this, positional, named));
}

std::span<const Composite> all_composites() {
  using In = const Composite::Given&;
  // clang-format off
  static const std::vector<Composite> composites{
    {"add_axes", {"x", "axes"}, "MegEngine",
     "Adds axes of size 1, at these positions of the result",
     [](Builder& g, In in) { return Symbols{g.add_axes(in.first(), in[1])}; }},
    {"broadcast_to", {"x", "shape"}, "MegEngine",
     "Repeats axes of size 1, and adds leading ones, to reach the shape",
     [](Builder& g, In in) { return Symbols{g.broadcast_to(in.first(), in[1])}; }},
    {"concat", {"tensors", "axis=0"}, "MegEngine",
     "Joins any number of tensors along an axis",
     [](Builder& g, In in) { return Symbols{g.concat(in.tensors(), in.axis(1))}; }},
    {"dimshuffle", {"x", "pattern"}, "MegEngine",
     "Reorders the axes; -1 adds one, and those of size 1 may be left out",
     [](Builder& g, In in) { return Symbols{g.dimshuffle(in.first(), in[1])}; }},
    {"incr_subtensor", {"x", "index", "value"}, "MegEngine",
     "x after x[index] += value",
     [](Builder& g, In in) { return Symbols{g.incr_subtensor(in.first(), in[1], in[2])}; }},
    {"index_at", {"x", "axis", "index=None"}, "MegEngine",
     "Takes one entry of an axis, and drops the axis; or does so for a list of (axis, index)",
     [](Builder& g, In in) { return Symbols{g.index_at(in.first(), in[1], in[2])}; }},
    {"lerp", {"input", "end", "weight"}, "PyTorch",
     "input + weight * (end - input), broadcast, and exact at weights 0 and 1",
     [](Builder& g, In in) { return Symbols{g.lerp(in.first(), in[1], in[2])}; }},
    {"pad", {"x", "pairs", "mode=\"constant\"", "value=0"}, "MegEngine",
     "Pads each axis by (before, after), as \"constant\", \"reflect\" or \"replicate\"",
     [](Builder& g, In in) { return Symbols{g.pad(in.first(), in[1], in.mode(2), in[3])}; }},
    {"pad_backward", {"grad", "pairs", "mode=\"constant\""}, "MegEngine",
     "The gradient of pad's input, from that of its result",
     [](Builder& g, In in) { return Symbols{g.pad_backward(in.first(), in[1], in.mode(2))}; }},
    {"param_pack_concat", {"tensors", "offsets=None"}, "MegEngine",
     "Flattens tensors into one, each between its start and end in offsets; gaps are 0",
     [](Builder& g, In in) { return Symbols{g.param_pack_concat(in.tensors(), in[1])}; }},
    {"param_pack_split", {"x", "offsets", "shapes"}, "MegEngine",
     "The tensors of these shapes that param_pack_concat packed",
     [](Builder& g, In in) { return g.param_pack_split(in.first(), in[1], in[2]); }, true},
    {"relayout", {"x", "source", "target", "channels=None"}, "MegEngine",
     "Converts among NCHW, NHWC, NCHW4, NCHW8 and CHWN4; zeros fill the last block",
     [](Builder& g, In in) { return Symbols{g.relayout(in.first(), in.text(1), in.text(2), in[3])}; }},
    {"remove_axes", {"x", "axes"}, "MegEngine",
     "Drops axes of size 1",
     [](Builder& g, In in) { return Symbols{g.remove_axes(in.first(), in[1])}; }},
    {"reshape", {"x", "shape"}, "MegEngine",
     "Gives the elements another shape, in which one size may be -1",
     [](Builder& g, In in) { return Symbols{g.reshape(in.first(), in[1])}; }},
    {"select", {"condition", "on_true", "on_false"}, "NumPy",
     "Chooses each element, with all three operands broadcast",
     [](Builder& g, In in) { return Symbols{g.select(in[0], in[1], in[2])}; }},
    {"set_subtensor", {"x", "index", "value"}, "MegEngine",
     "x after x[index] = value",
     [](Builder& g, In in) { return Symbols{g.set_subtensor(in.first(), in[1], in[2])}; }},
    {"shape_of", {"tensors", "axis=None"}, "MegEngine",
     "A tensor's shape, or the broadcast shape of several, or one size of it, as int32",
     [](Builder& g, In in) { return Symbols{g.shape_of(in.tensors(), in[1])}; }},
    {"split", {"x", "parts_or_sizes", "axis=0"}, "MegEngine",
     "Cuts an axis into near-equal parts, into sizes, or into what a function of its size gives",
     [](Builder& g, In in) { return g.split(in.first(), in[1], in.axis(2)); }, true},
    {"subtensor", {"x", "index"}, "MegEngine",
     "x[index], with integers, slices of any step, ... and None",
     [](Builder& g, In in) { return Symbols{g.subtensor(in.first(), in[1])}; }},
    {"swap_axes", {"x", "a", "b"}, "MXNet",
     "Exchanges two axes",
     [](Builder& g, In in) { return Symbols{g.swap_axes(in.first(), in.axis(1), in.axis(2))}; }},
    {"swap_axes_backward", {"grad", "a", "b"}, "MXNet",
     "The gradient of swap_axes's input, from that of its result",
     [](Builder& g, In in) { return Symbols{g.swap_axes_backward(in.first(), in.axis(1), in.axis(2))}; }},
  };
  // clang-format on
  return composites;
}

const Composite* find_composite(std::string_view name) {
  const auto match = std::ranges::find(all_composites(), name, &Composite::name);
  return match != all_composites().end() ? &*match : nullptr;
}

}  // namespace assay
