#include "kernels/tuned/rescaler.h"

#include <algorithm>

namespace assay {
namespace {

std::vector<int32_t> repeated(std::span<const int64_t> values, int64_t size) {
  std::vector<int32_t> table(size);
  for (size_t i = 0, next = 0; i < table.size(); ++i) {
    table[i] = static_cast<int32_t>(values[next]);
    if (++next == values.size()) next = 0;
  }
  return table;
}

class TunedRescale final : public TunedKernel {
 public:
  TunedRescale(Isa isa, DType input, const Epilogue& epilogue)
      : rescaler_(isa, input, epilogue, std::array{-epilogue.rescale->input_zp}) {}

  bool run(Context& context, std::span<Tensor* const> inputs, Tensor& output) const override {
    const Tensor& input = *inputs.front();
    return context.pool().for_ranges(input.size(), 3, [&](int64_t first, int64_t last) {
      return rescaler_.run(input.data() + first * input.element_size(), first, last - first,
                           output);
    });
  }

 private:
  Rescaler rescaler_;
};

}  // namespace

Rescaler::Rescaler(Isa isa, DType input, const Epilogue& epilogue, std::span<const int64_t> bias)
    : kernel_(simd::rescale_kernel(isa, info(input).size, info(epilogue.rescale->output).size)) {
  const Rescaling& rescale = *epilogue.rescale;
  constexpr int64_t step = simd::RescaleTables::step;
  const int64_t period = round_up(step, std::max(std::ssize(bias), std::ssize(rescale.shift)));
  bias_ = repeated(bias, period + step + 1);
  multiplier_ = repeated(rescale.multiplier, period + step + 1);
  shift_ = repeated(rescale.shift, period + step + 1);
  for (int32_t& shift : shift_) shift -= 32;

  const auto clamped = [&](int64_t limit) {
    const auto value = static_cast<double>(limit);
    const std::optional<Clamping>& clamp = epilogue.clamp;
    return static_cast<int32_t>(clamp ? apply_clip(value, clamp->low, clamp->high) : value);
  };
  tables_ = {.period = period,
             .bias = bias_.data(),
             .multiplier = multiplier_.data(),
             .shift = shift_.data(),
             .has_small_shift = std::ranges::min(rescale.shift) < 32,
             .double_round = rescale.double_round,
             .input_mask = rescale.input_unsigned ? (1 << info(input).bits) - 1 : -1,
             .output_zp = static_cast<int32_t>(rescale.output_zp),
             .low = clamped(rescale.low),
             .high = clamped(rescale.high)};
}

bool Rescaler::run(const std::byte* input, int64_t first, int64_t count, Tensor& output) const {
  return kernel_(tables_, first % tables_.period, input,
                 output.data() + first * output.element_size(), count);
}

std::unique_ptr<TunedKernel> tune_rescale(Context& context, DType input, const Epilogue& epilogue) {
  // CLAMP would read an unsigned result as signed.
  if (epilogue.clamp && epilogue.rescale->low == 0) return nullptr;
  return std::make_unique<TunedRescale>(context.isa(), input, epilogue);
}

}  // namespace assay
