// Operators that rearrange elements. They copy bits, so one node serves all of an operator's types.
#include <numeric>
#include <utility>

#include "kernels/strided_copy.h"
#include "numeric/integer.h"
#include "ops/block_scales.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

constexpr Operand input1{"input1", "in_out_t", "shape1", Operand::Plain, 1};

constexpr Operand shape_operand(std::string_view name, std::string_view length) {
  return {name, "shape", length, Operand::Constant};
}

constexpr Rule one_per_axis{Rule::ErrorIf, "layout.one_per_axis",
                            "a list of coordinates must cover each axis of the input"};

// Returns whether the list has `per_axis` entries for each axis of the first input.
bool check_length(Site& site, int64_t length, std::string_view name, int64_t per_axis = 1) {
  return !site.error_if(length != per_axis * site.input().rank(), one_per_axis,
                        "{} has {} entries, and the input has rank {}", name, length,
                        site.input().rank());
}

// Part of a tensor: where it starts, and the step to the next element along each axis.
struct Region {
  int64_t start;
  Shape strides;
};

Region whole(const Tensor& tensor) { return {0, strides_of(tensor.shape())}; }

void copy(const Call& call, const Tensor& source, const Region& from, const Region& to,
          const Shape& size) {
  std::vector<CopyAxis> axes(size.size());
  for (size_t i = 0; i < axes.size(); ++i) axes[i] = {size[i], from.strides[i], to.strides[i]};
  const int64_t width = source.element_size();
  copy_strided(call.context, source.data() + from.start * width,
               call.output().data() + to.start * width, width, std::move(axes));
}

struct Layout : OperatorDefaults {
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape", Operand::Plain, 1}};
  using Rows = TypeRows<MovableRows, BlockScaledRows>;
};

struct Concat : Layout {
  static constexpr auto name = "CONCAT";
  static constexpr auto summary = "Joins tensors along an axis";
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shapes1", Operand::List, 1}};
  using Rows = TypeRows<Row<any_profile, Bool>, Row<pro_int, Int8>, Row<ext_int16, Int16>,
                        Row<pro_int, Int32>, Int64Row, Fp8Rows, FloatRows, BlockScaledRows>;
  using Attributes = AxisAttribute;

  static constexpr Rule not_empty{Rule::ErrorIf, "concat.not_empty",
                                  "there must be at least one input"};
  static constexpr Rule alike{Rule::ErrorIf, "concat.alike",
                              "the inputs' shapes may differ only along the axis"};
  static constexpr std::array rules{&not_empty, &alike, &rule::axis, &rule::output_shape};

  static void check(Site& site, const Attributes& a) {
    if (site.error_if(site.inputs.empty(), not_empty, "there are none")) return;
    if (!check_axis(site, a.axis)) return;
    Shape shape = site.input().shape();
    for (size_t i = 1; i < site.inputs.size(); ++i) {
      Shape other = site.input(i).shape();
      const int64_t extra =
          other.size() == shape.size() ? std::exchange(other[a.axis], shape[a.axis]) : 0;
      if (site.error_if(other != shape, alike, "input 0 is {} and input {} is {}",
                        to_string(site.input().type()), i, to_string(site.input(i).type()))) {
        return;
      }
      shape[a.axis] += extra;
    }
    site.expect_output(shape, rule::output_shape);
  }

  static void eval(const Call& operands, const Attributes& a) {
    for_each_plane(operands, [&](const Call& call, int64_t) {
      Region to = whole(call.output());
      for (const Tensor* input : call.inputs) {
        copy(call, *input, whole(*input), to, input->shape());
        to.start += input->dim(a.axis) * to.strides[a.axis];
      }
    });
  }
};

struct Pad : Layout {
  static constexpr auto name = "PAD";
  static constexpr auto summary = "Surrounds a tensor with a constant";
  static constexpr std::array inputs{input1, shape_operand("padding", "[2*rank(shape1)]"),
                                     Operand{"pad_const", "in_out_t", "[1]", Operand::Constant}};
  using Rows = MovableRows;

  static constexpr Rule negative{Rule::ErrorIf, "pad.negative", "padding must not be negative"};
  static constexpr std::array rules{&one_per_axis, &negative, &rule::output_shape};

  static void check(Site& site, const Attributes&) {
    const Shape padding = site.input(1).integers();
    if (!check_length(site, std::ssize(padding), "padding", 2) ||
        site.error_if(std::ranges::min(padding) < 0, negative, "it is {}", to_string(padding))) {
      return;
    }
    Shape shape = site.input().shape();
    for (size_t i = 0; i < padding.size(); ++i) {
      shape[i / 2] = saturating_add(shape[i / 2], padding[i]);
    }
    site.expect_output(shape, rule::output_shape);
  }

  static void eval(const Call& call, const Attributes&) {
    copy(call, call.input(2), {0, {0}}, {0, {1}}, {call.output().size()});
    Region to = whole(call.output());
    for (int64_t i = 0; i < call.input().rank(); ++i) {
      to.start += call.input(1).integer(2 * i) * to.strides[i];
    }
    copy(call, call.input(), whole(call.input()), to, call.input().shape());
  }
};

struct Reshape : Layout {
  static constexpr auto name = "RESHAPE";
  static constexpr auto summary = "Gives the same elements another shape";
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shape1"},
                                     shape_operand("shape", "[rank(shape)]")};
  static constexpr std::array outputs{Operand{"output", "in_out_t", "shape"}};
  static constexpr Role role = Role::Alias;

  static constexpr Rule same_size{Rule::ErrorIf, "reshape.size",
                                  "the new shape must hold as many elements as the input"};
  static constexpr std::array rules{&same_size, &rule::output_shape};

  static void check(Site& site, const auto& /*attributes*/) {
    const Shape asked = site.inputs.back()->integers();
    const int64_t size = site.input().size();
    Shape shape = asked;
    // Graphs with a dynamic batch leave one dimension to be worked out.
    if (std::ranges::count(shape, dynamic) == 1) {
      int64_t& open = *std::ranges::find(shape, dynamic);
      open = 1;
      open = size / std::max<int64_t>(element_count(shape), 1);
    }
    if (!site.error_if(element_count(shape) != size, same_size, "{} cannot become {}",
                       to_string(site.input().type()), to_string(asked))) {
      site.expect_output(shape, rule::output_shape);
    }
  }

  static void eval(const Call& call, const Attributes&) {
    call.output().set_buffer(call.input().buffer());
  }
};

template <Needs Requirement, class Values>
using WithScales = Row<Requirement, Values, Fp8UE8M0>;

struct ReshapeBlockScaled : Reshape {
  static constexpr auto name = "RESHAPE_BLOCK_SCALED";
  static constexpr auto summary = "RESHAPE for values whose scales, if any, are a second tensor";
  static constexpr Needs needs = in_draft;
  static constexpr std::array types{"in_out_t", "scale_t"};
  static constexpr std::array inputs{
      Operand{"input", "in_out_t", "value_shape1"},
      Operand{"input_scale", "scale_t", "scale_shape1", Operand::Optional},
      shape_operand("new_value_shape", "[rank(new_value_shape)]")};
  static constexpr std::array outputs{
      Operand{"output", "in_out_t", "value_shape2"},
      Operand{"output_scale", "scale_t", "scale_shape2", Operand::Optional}};
  using Rows =
      TypeRows<Row<any_profile, Bool, Absent>,
               Row<pro_int, AnyOf<set_of(DType::Int8, DType::Int16, DType::Int32)>, Absent>,
               Row<deduce_ext, AnyOf<set_of(DType::Int64) | fp8_types | float_types>, Absent>,
               EachScaledType<WithScales>>;
  static constexpr Role role = Role::Compute;
  static constexpr auto rules = also(Reshape::rules, &rule::block_size, &rule::scale_shape);
  using Attributes = BlockSizeAttribute;

  static void check(Site& site, const Attributes& attributes) {
    const bool has_scales = site.outputs.size() == 2;
    attributes.check(site, has_scales);
    Reshape::check(site, attributes);
    if (!has_scales || site.is_illegal()) return;
    check_scales(site, 0);
    site.expect_output(check_blocks(site, site.output().shape()), rule::output_shape, 1);
  }

  static void eval(const Call& call, const Attributes&) {
    for (size_t i = 0; i < call.outputs.size(); ++i) call.output(i).copy_from(call.input(i));
  }
};

struct Reverse : Layout {
  static constexpr auto name = "REVERSE";
  static constexpr auto summary = "Reverses the order along an axis";
  static constexpr std::array inputs{Operand{"input1", "in_out_t", "shape", Operand::Plain, 1}};
  static constexpr std::array rules{&rule::axis};
  using Attributes = AxisAttribute;

  static void check(Site& site, const Attributes& a) { check_axis(site, a.axis); }

  static void eval(const Call& operands, const Attributes& a) {
    for_each_plane(operands, [&](const Call& call, int64_t) {
      Region from = whole(call.input());
      from.start = (call.input().dim(a.axis) - 1) * from.strides[a.axis];
      from.strides[a.axis] *= -1;
      copy(call, call.input(), from, whole(call.output()), call.output().shape());
    });
  }
};

struct Slice : Layout {
  static constexpr auto name = "SLICE";
  static constexpr auto summary = "Cuts out a box of elements";
  static constexpr std::array inputs{input1, shape_operand("start", "[rank(shape1)]"),
                                     shape_operand("size", "[rank(shape1)]")};

  static constexpr Rule positive{Rule::ErrorIf, "slice.size", "each size must be positive"};
  static constexpr Rule inside{Rule::ErrorIf, "slice.inside", "the box must lie inside the input"};
  static constexpr Rule aligned{Rule::ErrorIf, "slice.block_start",
                                "a slice of block-scaled values must start at a whole block"};
  static constexpr std::array rules{&one_per_axis, &positive, &inside, &aligned,
                                    &rule::output_shape};

  static void check(Site& site, const Attributes&) {
    const Shape start = site.input(1).integers();
    Shape size = site.input(2).integers();
    if (!check_length(site, std::ssize(start), "start")) return;
    for (int64_t i = 0; i < std::ssize(start); ++i) {
      // Graphs with dynamic shapes write -1 for "to the end". The specification itself forbids it.
      const bool is_open = site.output().type().unranked ||
                           (i < site.output().rank() && site.output().dim(i) == dynamic);
      if (is_open && size[i] == dynamic && start[i] >= 0) size[i] = site.input().dim(i) - start[i];
      site.error_if(size[i] <= 0, positive, "size[{}] is {}", i, size[i]);
      site.error_if(start[i] < 0 || saturating_add(start[i], size[i]) > site.input().dim(i), inside,
                    "axis {} has {} entries, and {} are taken from {}", i, site.input().dim(i),
                    size[i], start[i]);
    }
    site.error_if(is_block_scaled(site.input().dtype()) && start.back() % scale_block_size != 0,
                  aligned, "start is {}", to_string(start));
    if (!site.is_illegal()) site.expect_output(size, rule::output_shape);
  }

  static void eval(const Call& operands, const Attributes&) {
    for_each_plane(operands, [&](const Call& call, int64_t block) {
      Region from = whole(call.input());
      Shape start = call.input(1).integers();
      start.back() /= block;
      from.start = std::inner_product(start.begin(), start.end(), from.strides.begin(), int64_t{0});
      copy(call, call.input(), from, whole(call.output()), call.output().shape());
    });
  }
};

struct Tile : Layout {
  static constexpr auto name = "TILE";
  static constexpr auto summary = "Repeats a tensor along each axis";
  static constexpr std::array inputs{input1, shape_operand("multiples", "[rank(shape1)]")};
  static constexpr std::array rules{&one_per_axis, &rule::output_shape};

  static void check(Site& site, const Attributes&) {
    Shape shape = site.input(1).integers();
    if (!check_length(site, std::ssize(shape), "multiples")) return;
    for (int64_t i = 0; i < std::ssize(shape); ++i) {
      shape[i] = saturating_multiply(shape[i], site.input().dim(i));
    }
    site.expect_output(shape, rule::output_shape);
  }

  // Each axis of the output is two: which copy, and where in the copy.
  static void eval(const Call& operands, const Attributes&) {
    for_each_plane(operands, [&](const Call& call, int64_t) {
      const Shape strides = strides_of(call.input().shape());
      Shape size;
      Region from{};
      for (int64_t i = 0; i < call.input().rank(); ++i) {
        size.insert(size.end(), {call.input(1).integer(i), call.input().dim(i)});
        from.strides.insert(from.strides.end(), {0, strides[i]});
      }
      copy(call, call.input(), from, {0, strides_of(size)}, size);
    });
  }
};

struct Transpose : Layout {
  static constexpr auto name = "TRANSPOSE";
  static constexpr auto summary = "Reorders the axes";
  static constexpr std::array inputs{input1};

  struct Attributes {
    std::vector<int64_t> perms;

    void bind(AttributeBinder& bind) { bind("perms", perms); }

    Shape permuted(const Shape& values) const {
      Shape result(perms.size());
      for (size_t i = 0; i < perms.size(); ++i) result[i] = values[perms[i]];
      return result;
    }
  };

  static constexpr Rule permutation{Rule::ErrorIf, "transpose.perms",
                                    "perms must name each axis of the input once"};
  static constexpr Rule blocks_last{Rule::ErrorIf, "transpose.block_axis",
                                    "the last axis of block-scaled values must stay last"};
  static constexpr std::array rules{&permutation, &blocks_last, &rule::output_shape};

  static void check(Site& site, const Attributes& a) {
    Shape axes(site.input().rank());
    std::iota(axes.begin(), axes.end(), 0);
    if (!site.error_if(!std::ranges::is_permutation(a.perms, axes), permutation,
                       "perms is {}, and the input has rank {}", to_string(a.perms), axes.size())) {
      site.error_if(is_block_scaled(site.input().dtype()) && a.perms.back() != axes.back(),
                    blocks_last, "perms is {}", to_string(a.perms));
      site.expect_output(a.permuted(site.input().shape()), rule::output_shape);
    }
  }

  static void eval(const Call& operands, const Attributes& a) {
    for_each_plane(operands, [&](const Call& call, int64_t) {
      copy(call, call.input(), {0, a.permuted(strides_of(call.input().shape()))},
           whole(call.output()), call.output().shape());
    });
  }
};

}  // namespace

std::vector<Declaration> family::layout() {
  return declare<Concat, Pad, Reshape, ReshapeBlockScaled, Reverse, Slice, Tile, Transpose>();
}

}  // namespace assay
