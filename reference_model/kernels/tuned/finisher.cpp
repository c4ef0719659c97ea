#include "kernels/tuned/finisher.h"

#include "kernels/tuned/rescaler.h"

namespace assay {
namespace {

class RescalingFinisher final : public Finisher {
 public:
  RescalingFinisher(Isa isa, const Epilogue& epilogue, const std::vector<double>& bias)
      : rescaler_(isa, DType::Int32, epilogue, std::vector<int64_t>(bias.begin(), bias.end())) {}

  bool run(const std::byte* sums, int64_t first, int64_t count, Tensor& output) const override {
    return rescaler_.run(sums, first, count, output);
  }

 private:
  Rescaler rescaler_;
};

template <class Sum, class Out>
class BiasFinisher final : public Finisher {
 public:
  BiasFinisher(Isa isa, const Epilogue& epilogue, const std::vector<double>& bias)
      : isa_(isa), clamp_(epilogue.clamp.value_or(Clamping{-HUGE_VAL, HUGE_VAL})) {
    // Few channels are repeated, so that the loop below is long enough to vectorise.
    while (bias_.size() < 256) {
      for (const double value : bias) {
        using Exact = std::conditional_t<Out::is_float, double, int64_t>;
        bias_.push_back(static_cast<Value<Out>>(static_cast<Exact>(value)));
      }
    }
  }

  bool run(const std::byte* sums, int64_t first, int64_t count, Tensor& output) const override {
    vectorised(isa_, [from = reinterpret_cast<const Sum*>(sums), count, bias = bias_.data(),
                      to = output.data<Storage<Out>>() + first, period = std::ssize(bias_),
                      clamp = clamp_] {
      for (int64_t start = 0; start < count; start += period) {
        for (int64_t i = 0, size = std::min(period, count - start); i < size; ++i) {
          to[start + i] = Out::store(finish(from[start + i], bias[i], clamp));
        }
      }
    });
    return true;
  }

 private:
  static Value<Out> finish(Sum sum, Value<Out> bias, const Clamping& clamp) {
    if constexpr (Out::is_float) {
      return apply_clip(Out::round(Out::round(sum) + bias), static_cast<Sum>(clamp.low),
                        static_cast<Sum>(clamp.high), clamp.nan_mode);
    } else {
      return wrapping_add(static_cast<Value<Out>>(sum), bias);
    }
  }

  Isa isa_;
  Clamping clamp_;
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
