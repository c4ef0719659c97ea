#include "kernels/resample.h"
#include "numeric/integer.h"
#include "ops/block_scales.h"
#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

enum ResizeInput { Image, Scale, Offset, Border };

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
  static constexpr Tuning tuning = Tuning::WithRescaleAndClamp;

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

  static Samples samples(const Call& call) {
    return {Sampling(call, 0).samples(), Sampling(call, 1).samples()};
  }

  template <class Fraction, class In, class Out>
  static void eval(const Call& call, const Attributes& attributes) {
    if (attributes.mode == Mode::Nearest) {
      for_each_plane(call, [&](const Call& plane, int64_t) {
        resample_nearest(call.context, plane.input(), samples(call), plane.output());
      });
    } else {
      // fp8 is interpolated in the fraction's type, and rounded once.
      const DType sums = Fraction::is_float ? Fraction::dtype : call.output().dtype();
      resample_bilinear(call.context, call.input(), samples(call), sums, call.output());
    }
  }

  static std::unique_ptr<TunedKernel> tune(const Call& call, const Attributes&,
                                           const Epilogue& epilogue) {
    if (call.output().dtype() != DType::Int32 || !epilogue.rescale) return nullptr;
    return tune_bilinear(call.context, samples(call), epilogue);
  }
};

}  // namespace

std::vector<Declaration> family::resize() { return declare<Resize>(); }

}  // namespace assay
