#include "verif/data/random.h"

#include "numeric/formats.h"

namespace assay {

// The standard fixes the engine's output but not that of its distributions, so none is used.
Tensor random_tensor(const TensorType& type, std::mt19937_64& engine) {
  Tensor tensor = Tensor::uninitialised(type);
  visit_format(type.dtype, [&]<class T>(T) {
    for (int64_t i = 0, size = type.size(); i < size; ++i) {
      const auto draw = static_cast<int64_t>(engine() >> 40);  // 24 bits
      if constexpr (T::is_float) {
        tensor.data<Storage<T>>()[i] = T::store(static_cast<float>(draw) * 0x1p-23F - 1);
      } else {
        const int64_t low = std::max<int64_t>(T::lowest, Int16::lowest);
        const int64_t high = std::min<int64_t>(T::highest, Int16::highest);
        tensor.data<Storage<T>>()[i] =
            static_cast<Storage<T>>(low + (draw * (high - low + 1) >> 24));
      }
    }
  });
  return tensor;
}

}  // namespace assay
