#include "kernels/tuned/finisher.h"

#include "kernels/tuned/rescaler.h"
#include "numeric/narrow_floats.h"

namespace assay {
namespace {

class RescalingFinisher final : public Finisher {
 public:
  RescalingFinisher(Isa isa, const Epilogue& epilogue, const std::vector<double>& bias)
      : rescaler_(isa, DType::Int32, epilogue, std::vector<int64_t>(bias.begin(), bias.end())) {}

  bool run(std::byte* sums, int64_t first, int64_t count, Tensor& output) const override {
    return rescaler_.run(sums, first, count, output);
  }

 private:
  Rescaler rescaler_;
};

template <class Sum, class Out>
class BiasFinisher final : public Finisher {
 public:
  BiasFinisher(Isa isa, const Epilogue& epilogue, const std::vector<double>& bias)
      : isa_(isa), clamp_(epilogue.clamp) {
    // Few channels are repeated, so that the loop below is long enough to vectorise.
    while (bias_.size() < 256) {
      for (const double value : bias) {
        using Exact = std::conditional_t<Out::is_float, double, int64_t>;
        bias_.push_back(static_cast<Value<Out>>(static_cast<Exact>(value)));
      }
    }
  }

  bool run(std::byte* sums, int64_t first, int64_t count, Tensor& output) const override {
    // A narrow float is finished in place, and then encoded.
    using Result = InFloat<Out>;
    constexpr bool is_narrow = !std::same_as<Result, Out>;
    std::byte* const results = output.data() + first * output.element_size();
    const auto finish_all = [&](auto finish) {
      vectorised(isa_, [=, bias = bias_.data(), period = std::ssize(bias_)] {
        const auto* const from = reinterpret_cast<const Sum*>(sums);
        auto* const to = reinterpret_cast<Storage<Result>*>(is_narrow ? sums : results);
        for (int64_t start = 0; start < count; start += period) {
          for (int64_t i = 0, size = std::min(period, count - start); i < size; ++i) {
            to[start + i] = Result::store(finish(from[start + i], bias[i]));
          }
        }
      });
    };
    if constexpr (!Out::is_float) {
      finish_all([](Sum sum, Value<Out> bias) {
        return wrapping_add(static_cast<Value<Out>>(sum), bias);
      });
    } else if (clamp_) {
      finish_all([low = static_cast<Sum>(clamp_->low), high = static_cast<Sum>(clamp_->high),
                  nan_mode = clamp_->nan_mode](Sum sum, Sum bias) {
        return apply_clip(Out::round(Out::round(sum) + bias), low, high, nan_mode);
      });
    } else {
      finish_all([](Sum sum, Sum bias) { return Out::round(sum) + bias; });
    }
    if constexpr (is_narrow)
      encode(isa_, Out::dtype, reinterpret_cast<const float*>(sums), results, count);
    return true;
  }

 private:
  Isa isa_;
  std::optional<Clamping> clamp_;
  std::vector<Value<Out>> bias_;
};

}  // namespace

std::unique_ptr<Finisher> make_finisher(Isa isa, simd::Arithmetic arithmetic,
                                        const DotProducts& products,
                                        const std::vector<double>& bias) {
  const Epilogue& epilogue = products.epilogue;
  if (epilogue.rescale) return std::make_unique<RescalingFinisher>(isa, epilogue, bias);
  if (arithmetic == simd::Arithmetic::Doubles && products.output == DType::Int48) {
    return std::make_unique<BiasFinisher<double, Int48>>(isa, epilogue, bias);
  }
  switch (products.output) {
    case DType::Int32:
      return std::make_unique<BiasFinisher<int32_t, Int32>>(isa, epilogue, bias);
    case DType::Int48:
      return std::make_unique<BiasFinisher<int32_t, Int48>>(isa, epilogue, bias);
    case DType::Fp64:
      return std::make_unique<BiasFinisher<double, Fp64>>(isa, epilogue, bias);
    case DType::Fp16:
      return std::make_unique<BiasFinisher<float, Fp16>>(isa, epilogue, bias);
    case DType::Bf16:
      return std::make_unique<BiasFinisher<float, Bf16>>(isa, epilogue, bias);
    default:
      return std::make_unique<BiasFinisher<float, Fp32>>(isa, epilogue, bias);
  }
}

}  // namespace assay
