// Elementwise results that were all worked out beforehand.
#include "kernels/broadcast.h"
#include "kernels/tuned/tuned.h"

namespace assay {
namespace {

template <class Entry, class First, class... Second>
void look_up(const std::byte* entries, const Chunk& chunk) {
  const auto* const table = reinterpret_cast<const Entry*>(entries);
  const auto* const low = static_cast<const First*>(chunk.inputs[0]);
  const auto* const high = static_cast<const uint8_t*>(chunk.inputs[1]);
  auto* const output = static_cast<Entry*>(chunk.output);
#pragma GCC unroll 8
  for (int64_t i = 0, size = chunk.size; i < size; ++i) {
    output[i] = table[(low[i] + ... + (Second{high[i]} << 8))];
  }
}

template <class Entry>
auto look_up_for(std::span<Tensor* const> inputs) {
  if (inputs.size() == 2) return look_up<Entry, uint8_t, uint8_t>;
  return inputs[0]->element_size() == 1 ? look_up<Entry, uint8_t> : look_up<Entry, uint16_t>;
}

class Lookup final : public TunedKernel {
 public:
  explicit Lookup(Tensor table) : table_(std::move(table)) {}

  bool run(Context& context, std::span<Tensor* const> inputs, Tensor& output) const override {
    constexpr std::array by_width{look_up_for<uint8_t>, look_up_for<uint16_t>,
                                  look_up_for<uint32_t>, look_up_for<uint64_t>};
    const auto loop = by_width.at(std::countr_zero(info(table_.dtype()).size))(inputs);
    for_each_chunk(context, inputs, output, 5,
                   [&](const Chunk& chunk) { loop(table_.data(), chunk); });
    return true;
  }

 private:
  Tensor table_;
};

}  // namespace

std::unique_ptr<TunedKernel> tune_lookup(Tensor table) {
  return std::make_unique<Lookup>(std::move(table));
}

}  // namespace assay
