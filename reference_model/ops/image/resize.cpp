#include "kernels/convert.h"
#include "numeric/integer.h"
#include "numeric/isa.h"
#include "ops/block_scales.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

enum ResizeInput { Image, Scale, Offset, Border };

// Where one output row or column falls between two of the input's: `remainder / unit` of the way.
struct Sample {
  int64_t before;
  int64_t after;
  int32_t remainder;
  int32_t unit;

  int64_t nearest() const { return 2 * remainder >= unit ? after : before; }
};

struct Sampling {
  char name;
  int64_t input;
  int64_t scale_n;
  int64_t scale_d;
  int64_t offset;
  int64_t border;

  // `axis` is 0 for y and 1 for x.
  Sampling(const auto& operands, int64_t axis)
      : name(axis == 0 ? 'y' : 'x'),
        input(operands.input(Image).dim(axis + 1)),
        scale_n(operands.input(Scale).integer(2 * axis)),
        scale_d(operands.input(Scale).integer(2 * axis + 1)),
        offset(operands.input(Offset).integer(axis)),
        border(operands.input(Border).integer(axis)) {}

  int64_t extent() const { return (input - 1) * scale_n - offset + border; }
  int64_t output() const { return extent() / scale_d + 1; }

  std::vector<Sample> samples() const {
    std::vector<Sample> all(output());
    for (int64_t i = 0; i < output(); ++i) {
      const int64_t position = i * scale_d + offset;
      const int64_t whole = floor_divide(position, scale_n);
      all[i] = {std::max<int64_t>(whole, 0), std::min(whole + 1, input - 1),
                static_cast<int32_t>(position - whole * scale_n), static_cast<int32_t>(scale_n)};
    }
    return all;
  }
};

template <DType... Types>
using NarrowRows = TypeRows<Row<deduce_ext, Fp32, Only<Types>, Only<Types>>...>;

struct Resize : OperatorDefaults {
  static constexpr auto name = "RESIZE";
  static constexpr auto summary = "Resamples the height and width of images";
  static constexpr std::array types{"resize_t", "in_t", "out_t"};
  static constexpr std::array inputs{Operand{"input", "in_t", "[N,IH,IW,C]"},
                                     Operand{"scale", "shape", "[4]", Operand::Constant},
                                     Operand{"offset", "shape", "[2]", Operand::Constant},
                                     Operand{"border", "shape", "[2]", Operand::Constant}};
  static constexpr std::array outputs{Operand{"output", "out_t", "[N,OH,OW,C]"}};
  using Rows = TypeRows<Row<pro_int, Int16, Int8, Int32>, Row<pro_int, Int16, Int8, Int8>,
                        Row<ext_int16, Int16, Int16, Int48>, Row<ext_int16, Int16, Int16, Int16>,
                        Row<pro_fp, Fp16, Fp16, Fp16>, Row<ext_bf16, Bf16, Bf16, Bf16>,
                        Row<pro_fp, Fp32, Fp32, Fp32>,
                        NarrowRows<DType::Fp8E4M3, DType::Fp8E5M2, DType::BlockFp8E4M3,
                                   DType::BlockFp8E5M2, DType::BlockFp6E2M3, DType::BlockFp6E3M2,
                                   DType::BlockFp4E2M1, DType::BlockMxInt8>>;
  static constexpr int rank = 4;

  enum class Mode : uint8_t { Nearest, Bilinear };

  struct Attributes {
    Mode mode;

    void bind(AttributeBinder& bind) { bind.enumerator("mode", mode, {"NEAREST", "BILINEAR"}); }
  };

  static constexpr Rule mode_types{Rule::ErrorIf, "resize.mode_types",
                                   "integers must widen with BILINEAR and not with NEAREST"};
  static constexpr Rule block_mode{Rule::ErrorIf, "resize.block_mode",
                                   "block-scaled values must be resized with NEAREST"};
  static constexpr Rule image_size{Rule::ErrorIf, "resize.image_size",
                                   "heights and widths must be below 16384"};
  static constexpr Rule scale_sign{Rule::ErrorIf, "resize.scale_sign",
                                   "both parts of a scale must be positive"};
  static constexpr Rule scale_n{Rule::ErrorIf, "resize.scale_numerator",
                                "a scale's numerator must be at most 2048"};
  static constexpr Rule scale_d{Rule::ErrorIf, "resize.scale_denominator",
                                "a scale must be more than 1/16"};
  static constexpr Rule offset{Rule::ErrorIf, "resize.offset",
                               "an offset must be at least -scale_n and below 16 * scale_n"};
  static constexpr Rule border{Rule::ErrorIf, "resize.border",
                               "a border must be at least -16 * scale_n and below scale_n"};
  static constexpr Rule whole_steps{Rule::ErrorIf, "resize.whole_steps",
                                    "the sampled extent must be a multiple of scale_d"};
  static constexpr Rule max_scale{Rule::LevelCheck, "level.scale",
                                  "a scale must not exceed MAX_SCALE"};
  static constexpr std::array rules{
      &mode_types, &block_mode, &image_size,  &scale_sign, &scale_n,           &scale_d,
      &offset,     &border,     &whole_steps, &max_scale,  &rule::output_shape};

  // Returns whether the axis has an output size.
  static bool check_axis(Site& site, const Sampling& s) {
    const std::string scale = fmt::format("scale_{} is {}/{}", s.name, s.scale_n, s.scale_d);
    if (site.error_if(s.scale_n <= 0 || s.scale_d <= 0, scale_sign, "{}", scale) ||
        site.error_if(s.scale_n > (1 << 11), scale_n, "{}", scale)) {
      return false;
    }
    site.error_if(s.scale_d >= 16 * s.scale_n, scale_d, "{}", scale);
    site.level_check(s.scale_n / s.scale_d, &Level::max_scale, max_scale, "a scale");
    site.error_if(s.offset < -s.scale_n || s.offset >= 16 * s.scale_n, offset,
                  "offset_{} is {}, and {}", s.name, s.offset, scale);
    site.error_if(s.border < -16 * s.scale_n || s.border >= s.scale_n, border,
                  "border_{} is {}, and {}", s.name, s.border, scale);
    if (site.is_illegal()) return false;
    site.error_if(std::max(s.input, s.output()) >= 16384, image_size, "in {}, {} becomes {}",
                  s.name, s.input, s.output());
    return !site.error_if(s.extent() % s.scale_d != 0, whole_steps,
                          "the extent in {} is {}, and {}", s.name, s.extent(), scale);
  }

  static void check(Site& site, const Attributes& attributes) {
    const Sampling y(site, 0);
    const Sampling x(site, 1);
    const bool has_height = check_axis(site, y);
    const bool has_width = check_axis(site, x);
    const Tensor& input = site.input();
    if (has_height && has_width) {
      site.expect_output({input.dim(0), y.output(), x.output(), input.dim(3)}, rule::output_shape);
    }
    site.error_if(is_block_scaled(input.dtype()) && attributes.mode != Mode::Nearest, block_mode,
                  "the mode is BILINEAR");
    const bool widens = site.output().dtype() != input.dtype();
    site.error_if(!info(input.dtype()).is_float && widens != (attributes.mode == Mode::Bilinear),
                  mode_types, "the input is {} and the output {}", name_of(input.dtype()),
                  name_of(site.output().dtype()));
  }

  static accuracy::Rule precision(const PreciseCall& call, const Attributes& attributes) {
    if (is_block_scaled(call.row[1])) return accuracy::Ulp{1};
    if (!info(call.row[1]).is_float || (call.draft && attributes.mode == Mode::Nearest)) {
      return accuracy::Exact{};
    }
    double largest = 0;
    for (int64_t i = 0, size = call.input().has_data() ? call.input().size() : 0; i < size; ++i) {
      largest = apply_max(largest, std::abs(call.input().data<double>()[i]), NanMode::Ignore);
    }
    return accuracy::RelativeToLargest{largest, 0.006, 20};
  }

  // The weights of the input positions before and after a sample.
  template <class Out>
  static std::array<Value<Out>, 2> weights(const Sample& sample) {
    if constexpr (Out::is_float) {
      const Value<Out> fraction = Out::round(Out::round(static_cast<Value<Out>>(sample.remainder)) /
                                             Out::round(static_cast<Value<Out>>(sample.unit)));
      return {Out::round(1 - fraction), fraction};
    } else {
      return {sample.unit - sample.remainder, sample.remainder};
    }
  }

  // Integer results cannot overflow: the weights sum to at most 2048 * 2048.
  template <class In, class Out>
  static void interpolate(const auto& input, int64_t n, const Sample& y, const Sample& x,
                          Storage<Out>* pixel) {
    const auto [top, bottom] = weights<Out>(y);
    const auto [left, right] = weights<Out>(x);
    const auto term = [](Storage<In> value, Value<Out> dy, Value<Out> dx) {
      if constexpr (Out::is_float) {
        return apply_mul<Out>(apply_mul<Out>(In::load(value), dy), dx);
      } else {
        return value * (dy * dx);
      }
    };
    const Storage<In>* v00 = &input(n, y.before, x.before, 0);
    const Storage<In>* v01 = &input(n, y.before, x.after, 0);
    const Storage<In>* v10 = &input(n, y.after, x.before, 0);
    const Storage<In>* v11 = &input(n, y.after, x.after, 0);
    for (int64_t c = 0, channels = input.dimension(3); c < channels; ++c) {
      Value<Out> acc = term(v00[c], top, left);
      acc = Out::round(acc + term(v01[c], top, right));
      acc = Out::round(acc + term(v10[c], bottom, left));
      acc = Out::round(acc + term(v11[c], bottom, right));
      pixel[c] = Out::store(acc);
    }
  }

  template <class Fraction, class In, class Out>
  static void eval(const Call& call, const Attributes& attributes) {
    if constexpr (!std::same_as<In, Any>) {
      resize<In, Out>({call}, attributes);
    } else if (attributes.mode == Mode::Nearest) {
      using Bits = std::conditional_t<std::same_as<Fraction, Fp64>, Fp64, Int8>;
      for_each_plane(call,
                     [&](const Call& plane, int64_t) { resize<Bits, Bits>({plane}, attributes); });
    } else {
      // fp8 is interpolated in the fraction's type, and rounded once.
      Tensor image = read_as(call.context, call.input(), Fraction::dtype);
      Tensor result = Tensor::uninitialised({Fraction::dtype, call.output().shape()});
      const std::array operands{&image, call.inputs[Scale], call.inputs[Offset],
                                call.inputs[Border], &result};
      const std::span<Tensor* const> all{operands};
      resize<Fraction, Fraction>({{call.context, all.first(4), all.last(1), {}}}, attributes);
      convert(call.context, {result, call.output()});
    }
  }

  template <class In, class Out>
  static void resize(const RankedCall<rank>& call, const Attributes& attributes) {
    const auto input = call.view<In>(Image);
    auto output = call.output_view<Out>();
    const std::vector<Sample> rows = Sampling(call, 0).samples();
    const std::vector<Sample> columns = Sampling(call, 1).samples();
    const int64_t channels = input.dimension(3);

    const auto resize_row = [&](int64_t n, const Sample& y, Storage<Out>* pixel) {
      for (const Sample& x : columns) {
        if (attributes.mode == Mode::Nearest) {
          std::copy_n(&input(n, y.nearest(), x.nearest(), 0), channels, pixel);
        } else if constexpr (Out::is_float || !std::same_as<In, Out>) {
          interpolate<In, Out>(input, n, y, x, pixel);
        }
        pixel += channels;
      }
    };
    const int64_t height = std::ssize(rows);
    const int64_t cost = std::ssize(columns) * (4 * channels + 40);
    call.context.pool().for_ranges(input.dimension(0) * height, cost, [&](int64_t i, int64_t last) {
      for (; i < last; ++i) {
        vectorised(call.context.isa(), [&] {
          resize_row(i / height, rows[i % height], &output(i / height, i % height, 0, 0));
        });
      }
      return true;
    });
  }
};

}  // namespace

std::vector<Declaration> family::resize() { return declare<Resize>(); }

}  // namespace assay
