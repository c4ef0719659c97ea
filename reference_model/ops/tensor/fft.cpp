// Fourier transforms, computed in double and rounded once.
#include "kernels/fft.h"

#include <bit>

#include "ops/declare.h"
#include "ops/registry.h"
#include "ops/shared_checks.h"

namespace assay {
namespace {

using Complex = Fourier::Complex;

struct Transform : OperatorDefaults {
  using Rows = Row<ext_fft, Fp32>;
  static constexpr int rank = 3;

  static constexpr Rule power_of_two{Rule::ErrorIf, "fft.power_of_two",
                                     "the height and the width must be powers of two"};
  static constexpr std::array rules{&power_of_two, &rule::max_kernel};

  static void check(Site& site, const auto& /*attributes*/) {
    for (const auto& [axis, name] : {std::pair{1, "H"}, std::pair{2, "W"}}) {
      const int64_t size = site.input().dim(axis);
      site.error_if(!std::has_single_bit(static_cast<uint64_t>(size)), power_of_two, "{} is {}",
                    name, size);
      site.level_check(size, &Level::max_kernel, rule::max_kernel, name);
    }
  }

  static accuracy::Rule precision(const PreciseCall& call, const auto& /*attributes*/) {
    const int64_t terms = call.input().dim(1) * call.input().dim(2) * std::ssize(call.inputs);
    return dot_product_accuracy(call, terms, call.row[0], call.row[0]);
  }

  // The direct sum of magnitudes, which no fast algorithm gives.
  static void bounds(const PreciseCall& call, const auto& attributes) {
    const Shape& shape = call.input().shape();
    const Fourier fourier(shape[1], shape[2], false);
    std::vector<Tensor> parts;
    for (const Tensor* input : call.inputs)
      parts.push_back(magnitudes(*input, call.row[0], attributes.local_bound));
    const int64_t area = shape[1] * shape[2];
    call.context.pool().for_ranges(call.output().size(), 10 * area, [&](int64_t o, int64_t last) {
      for (; o < last; ++o) {
        const Shape at = index_of(call.output().shape(), o);
        const Complex sum = fourier.magnitude_sum(
            parts[0].data<double>() + at[0] * area,
            parts.size() > 1 ? parts[1].data<double>() + at[0] * area : nullptr, at[1], at[2]);
        call.output(0).data<double>()[o] = sum.real();
        call.output(1).data<double>()[o] = sum.imag();
      }
      return true;
    });
  }

  struct Term {
    int64_t y;
    int64_t x;
    Complex value;
  };

  // Butterflies would spread infinities and NaNs differently from the specification's sum. So the
  // finite inputs go through them, and `add_term` adds the others to each output directly.
  template <class T>
  static void transform(const RankedCall<rank>& call, bool inverse, const auto& input_at,
                        const auto& add_term) {
    const int64_t height = call.input().dim(1);
    const int64_t width = call.input().dim(2);
    const Fourier fourier(height, width, inverse);
    auto output_real = call.output_view<T>(0);
    auto output_imag = call.output_view<T>(1);

    const auto transform_plane = [&](int64_t n) {
      std::vector<Complex> plane(height * width);
      std::vector<Term> others;
      for (int64_t i = 0; i < height * width; ++i) {
        const Complex value = input_at(n, i / width, i % width);
        if (std::isfinite(value.real()) && std::isfinite(value.imag())) {
          plane[i] = value;
        } else {
          others.push_back({i / width, i % width, value});
        }
      }
      fourier.transform(plane);
      for (int64_t oy = 0; oy < height; ++oy) {
        for (int64_t ox = 0; ox < output_real.dimension(2); ++ox) {
          Complex sum = plane[oy * width + ox] + Complex{};  // Sums start at +0.
          for (const Term& term : others) {
            sum += add_term(term, oy, ox, fourier.rotation(term.y, term.x, oy, ox));
            if (std::isnan(sum.real()) && std::isnan(sum.imag())) break;
          }
          output_real(n, oy, ox) = T::store(T::narrow(sum.real()));
          output_imag(n, oy, ox) = T::store(T::narrow(sum.imag()));
        }
      }
    };
    call.context.pool().for_ranges(call.input().dim(0), 100 * height * width,
                                   [&](int64_t first, int64_t last) {
                                     for (int64_t n = first; n < last; ++n) transform_plane(n);
                                     return true;
                                   });
  }
};

struct Fft2d : Transform {
  static constexpr auto name = "FFT2D";
  static constexpr auto summary = "The complex Fourier transform of each plane, not normalised";
  static constexpr std::array inputs{Operand{"input_real", "in_out_t", "[N,H,W]"},
                                     Operand{"input_imag", "in_out_t", "[N,H,W]"}};
  static constexpr std::array outputs{Operand{"output_real", "in_out_t", "[N,H,W]"},
                                      Operand{"output_imag", "in_out_t", "[N,H,W]"}};

  struct Attributes {
    bool inverse;
    bool local_bound;

    void bind(AttributeBinder& bind) {
      bind("inverse", inverse);
      bind.optional("local_bound", local_bound);
    }
  };

  template <class T>
  static void eval(const RankedCall<rank>& call, const Attributes& attributes) {
    const auto real = call.view<T>(0);
    const auto imag = call.view<T>(1);
    transform<T>(
        call, attributes.inverse,
        [&](auto... index) { return Complex(T::load(real(index...)), T::load(imag(index...))); },
        [](const Term& term, int64_t /*oy*/, int64_t /*ox*/, Complex rotation) {
          const double cos = rotation.real();
          const double sin = rotation.imag();
          return Complex(term.value.real() * cos + term.value.imag() * sin,
                         -term.value.real() * sin + term.value.imag() * cos);
        });
  }
};

struct Rfft2d : Transform {
  static constexpr auto name = "RFFT2D";
  static constexpr auto summary = "The Fourier transform of each real plane; half of it is kept";
  static constexpr std::array inputs{Operand{"input_real", "in_out_t", "[N,H,W]"}};
  static constexpr std::array outputs{Operand{"output_real", "in_out_t", "[N,H,W/2+1]"},
                                      Operand{"output_imag", "in_out_t", "[N,H,W/2+1]"}};
  static constexpr auto rules = also(Transform::rules, &rule::output_shape);

  struct Attributes {
    bool local_bound;

    void bind(AttributeBinder& bind) { bind.optional("local_bound", local_bound); }
  };

  static void check(Site& site, const Attributes& attributes) {
    Transform::check(site, attributes);
    Shape shape = site.input().shape();
    shape[2] = shape[2] / 2 + 1;
    site.expect_output(shape, rule::output_shape);
  }

  template <class T>
  static void eval(const RankedCall<rank>& call, const Attributes&) {
    const auto real = call.view<T>(0);
    const int64_t half_height = std::max<int64_t>(real.dimension(1) / 2, 1);
    const int64_t half_width = std::max<int64_t>(real.dimension(2) / 2, 1);
    transform<T>(
        call, false, [&](auto... index) { return Complex(T::load(real(index...))); },
        [=](const Term& term, int64_t oy, int64_t ox, Complex rotation) {
          const bool has_sine = term.y * oy % half_height > 0 || term.x * ox % half_width > 0;
          return Complex(term.value.real() * rotation.real(),
                         has_sine ? -term.value.real() * rotation.imag() : 0);
        });
  }
};

}  // namespace

std::vector<Declaration> family::fft() { return declare<Fft2d, Rfft2d>(); }

}  // namespace assay
