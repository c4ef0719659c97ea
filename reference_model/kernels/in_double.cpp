#include "kernels/in_double.h"

#include "kernels/broadcast.h"
#include "numeric/estimates.h"
#include "numeric/formats.h"
#include "numeric/narrow_floats.h"

namespace assay {
namespace {

using Doubles = std::array<double, Chunk::max_size>;

// Marks the estimates that might round another way than the function's values. A NaN does.
template <class T>
void mark_doubtful(Isa isa, const double* estimates, uint8_t* marks, int64_t count) {
  vectorised(isa, [=] {
    for (int64_t i = 0; i < count; ++i) {
      marks[i] = T::narrow(estimates[i] * (1 - estimate::relative_error)) !=
                 T::narrow(estimates[i] * (1 + estimate::relative_error));
    }
  });
}

class Evaluation {
 public:
  Evaluation(const Call& call, const Chunk& chunk)
      : isa_(call.context.isa()), dtype_(call.output().dtype()), chunk_(chunk) {
    decode(isa_, dtype_, operand(0), values_.data(), chunk.size);
    if (operand(1) != nullptr) decode(isa_, dtype_, operand(1), second_.data(), chunk.size);
  }

  void apply(DoubleFunction function) {
    function({values_.data(), static_cast<size_t>(chunk_.size)}, second_.data(), isa_);
  }

  // Puts the function's own values in the place of doubtful estimates.
  void correct(DoubleFunction function) {
    std::array<uint8_t, Chunk::max_size> marks;
    const auto mark = dtype_ == DType::Fp32 ? mark_doubtful<Fp32> : mark_doubtful<Bf16>;
    mark(isa_, values_.data(), marks.data(), chunk_.size);

    std::array<int32_t, Chunk::max_size> places;
    Doubles exact;
    size_t count = 0;
    const std::string_view all(reinterpret_cast<const char*>(marks.data()), chunk_.size);
    for (size_t i = all.find(1); i != std::string_view::npos; i = all.find(1, i + 1), ++count) {
      places[count] = static_cast<int32_t>(i);
      decode(isa_, dtype_, operand(0) + i * info(dtype_).size, &exact[count], 1);
      if (operand(1) != nullptr) second_[count] = second_[i];
    }
    function({exact.data(), count}, second_.data(), isa_);
    for (size_t i = 0; i < count; ++i) values_[places[i]] = exact[i];
  }

  void store() const {
    encode(isa_, dtype_, values_.data(), static_cast<std::byte*>(chunk_.output), chunk_.size);
  }

 private:
  const std::byte* operand(size_t i) const {
    return static_cast<const std::byte*>(chunk_.inputs[i]);
  }

  Isa isa_;
  DType dtype_;
  const Chunk& chunk_;
  Doubles values_;
  Doubles second_;
};

}  // namespace

void map_in_double(const Call& call, DoubleFunction function, DoubleFunction estimate) {
  const bool estimates =
      estimate != nullptr && !call.context.options().plain && call.output().dtype() != DType::Fp64;
  for_each_chunk(call.context, call.inputs, call.output(), 20, [&](const Chunk& chunk) {
    Evaluation evaluation(call, chunk);
    evaluation.apply(estimates ? estimate : function);
    if (estimates) evaluation.correct(function);
    evaluation.store();
  });
}

}  // namespace assay
