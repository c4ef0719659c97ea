// Converts images between memory layouts.
#include <algorithm>
#include <array>

#include "builder/composites/steps.h"
#include "builder/literals.h"
#include "core/text.h"
#include "numeric/integer.h"

namespace assay {
namespace {

// In a blocked layout, "C" counts the blocks of channels and "c" the channels within one.
struct ImageLayout {
  std::string_view name;
  std::string_view axes;
  int64_t block = 1;
};

const ImageLayout& layout_named(const std::string& name) {
  static constexpr std::array layouts{
      ImageLayout{"NCHW", "NCHW"}, ImageLayout{"NHWC", "NHWC"}, ImageLayout{"NCHW4", "NCHWc", 4},
      ImageLayout{"NCHW8", "NCHWc", 8}, ImageLayout{"CHWN4", "CHWNc", 4}};
  const auto* layout = std::ranges::find(layouts, upper_case(name), &ImageLayout::name);
  if (layout != layouts.end()) return *layout;
  throw mistake("there is no layout \"{}\"; there are NCHW, NHWC, NCHW4, NCHW8 and CHWN4", name);
}

// A tensor with a letter for each axis.
struct Image {
  Symbol tensor;
  std::string axes;

  int64_t channel_axis() const { return static_cast<int64_t>(axes.find('C')); }
  int64_t channels() const { return tensor.shape()[channel_axis()]; }

  void reorder(std::string_view wanted) {
    Ints order;
    for (const char axis : wanted) order.push_back(static_cast<int64_t>(axes.find(axis)));
    *this = {transposed(tensor, order), std::string(wanted)};
  }

  // Leaves the axes in the order that they have in `next`, which saves moving them again.
  void merge_blocks(std::string next) {
    std::erase(next, 'c');
    reorder(std::string(next).insert(next.find('C') + 1, "c"));
    Shape shape = tensor.shape();
    const auto block = shape.begin() + channel_axis() + 1;
    *(block - 1) *= *block;
    shape.erase(block);
    *this = {with_shape(tensor, shape), next};
  }

  void make_blocks(int64_t block) {
    const int64_t axis = channel_axis();
    const int64_t blocks = ceil_divide(channels(), block);
    Shape shape = with_size(tensor.shape(), axis, blocks);
    shape.insert(shape.begin() + axis + 1, block);
    tensor = with_shape(zero_extended(tensor, axis, blocks * block), shape);
    axes.insert(axis + 1, "c");
  }
};

}  // namespace

Symbol Builder::relayout(const Symbol& x, const std::string& source, const std::string& target,
                         const Argument& channels) {
  const ImageLayout& from = layout_named(source);
  const ImageLayout& to = layout_named(target);
  if (x.rank() != std::ssize(from.axes) || (from.block > 1 && x.shape().back() != from.block)) {
    throw mistake("{} is not in the layout {}", to_string(x.type()), from.name);
  }
  Image image{x, std::string(from.axes)};
  const int64_t stored = image.channels() * from.block;
  const int64_t kept = channels.is_empty() ? stored : integer_from(channels, "channels");
  if (kept < 1 || kept > stored) throw mistake("it has {} channels, not {}", stored, kept);

  if (from.block != to.block || kept != stored) {
    if (from.block > 1) image.merge_blocks(std::string(to.axes));
    image.tensor = sliced(image.tensor, image.channel_axis(), 0, kept);
    if (to.block > 1) image.make_blocks(to.block);
  }
  image.reorder(to.axes);
  return image.tensor;
}

}  // namespace assay
