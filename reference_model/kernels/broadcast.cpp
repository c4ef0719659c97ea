#include "kernels/broadcast.h"

#include <algorithm>
#include <cstring>

#include "kernels/strided_copy.h"
#include "numeric/integer.h"
#include "numeric/narrow_floats.h"

namespace assay {
namespace {

// One input as it looks after broadcasting to the output's shape.
class Expansion {
 public:
  void reset(const Tensor& input, const Shape& output) {
    data_ = input.data();
    width_ = input.element_size();
    if (input.shape() == output) return;

    const Shape from = strides_of(input.shape());
    const Shape to = strides_of(output);
    for (size_t i = 0; i < output.size(); ++i) {
      axes_.push_back({output[i], input.shape()[i] == 1 ? 0 : from[i], to[i]});
    }
    merge_neighbours(axes_);

    // A scalar or a short row that only repeats is expanded once, for all chunks.
    const bool only_repeats = axes_.size() <= 2 && axes_.front().from_stride == 0;
    if (only_repeats && input.size() <= Chunk::max_size) {
      period_ = input.size();
      expand(0, std::min(Chunk::max_size + period_, element_count(output)));
    }
  }

  const std::byte* chunk(int64_t first, int64_t size) {
    if (axes_.empty()) return data_ + first * width_;
    if (period_ > 0) return buffer_.data() + first % period_ * width_;
    expand(first, size);
    return buffer_.data();
  }

 private:
  void expand(int64_t first, int64_t size) {
    const CopyAxis& row = axes_.back();
    Odometer rows(std::span{axes_}.first(axes_.size() - 1), first / row.size);
    int64_t column = first % row.size;
    for (int64_t done = 0; done < size; rows.advance(), column = 0) {
      const int64_t count = std::min(row.size - column, size - done);
      const std::byte* from = data_ + (rows.from() + column * row.from_stride) * width_;
      std::byte* to = buffer_.data() + done * width_;
      if (row.from_stride == 0) {
        fill_elements(from, to, width_, count);
      } else {
        std::memcpy(to, from, count * width_);
      }
      done += count;
    }
  }

  const std::byte* data_ = nullptr;
  int64_t width_ = 0;
  std::vector<CopyAxis> axes_;  // empty if nothing is broadcast
  int64_t period_ = 0;
  alignas(64) std::array<std::byte, 2 * Chunk::max_size * sizeof(int64_t)> buffer_;
};

}  // namespace

void for_each_chunk(Context& context, std::span<const Tensor* const> inputs, Tensor& output,
                    NarrowFloats narrow, int64_t cost, FunctionRef<bool(const Chunk&)> compute,
                    FunctionRef<void(const Chunk&, Witness&)> explain) {
  const int64_t size = output.size();
  const auto converts = [&](const Tensor& tensor) {
    return narrow == NarrowFloats::AsFloats && is_narrow_float(tensor.dtype());
  };
  const auto visit = [&](int64_t first, int64_t last, FunctionRef<bool(const Chunk&)> visitor) {
    std::array<Expansion, std::tuple_size_v<decltype(Chunk::inputs)>> expansions;
    for (size_t i = 0; i < inputs.size(); ++i) expansions.at(i).reset(*inputs[i], output.shape());
    alignas(64) std::array<std::array<float, Chunk::max_size>, expansions.size() + 1> floats;
    for (int64_t number = first; number < last; ++number) {
      Chunk chunk{.first = number * Chunk::max_size};
      chunk.size = std::min(Chunk::max_size, size - chunk.first);
      for (size_t i = 0; i < inputs.size(); ++i) {
        const std::byte* const elements = expansions[i].chunk(chunk.first, chunk.size);
        chunk.inputs[i] = elements;
        if (!converts(*inputs[i])) continue;
        decode(context.isa(), inputs[i]->dtype(), elements, floats[i].data(), chunk.size);
        chunk.inputs[i] = floats[i].data();
      }
      std::byte* const results = output.data() + chunk.first * output.element_size();
      chunk.output = converts(output) ? static_cast<void*>(floats.back().data()) : results;
      if (!visitor(chunk)) return false;
      if (converts(output)) {
        encode(context.isa(), output.dtype(), floats.back().data(), results, chunk.size);
      }
    }
    return true;
  };

  const int64_t chunks = ceil_divide(size, Chunk::max_size);
  const auto compute_range = [&](int64_t first, int64_t last) {
    return visit(first, last, compute);
  };
  if (context.pool().for_ranges(chunks, cost * Chunk::max_size, compute_range)) return;

  Witness witness;
  visit(0, chunks, [&](const Chunk& chunk) {
    explain(chunk, witness);
    return true;
  });
  witness.report(output.shape());
}

void for_each_chunk(Context& context, std::span<const Tensor* const> inputs, Tensor& output,
                    int64_t cost, FunctionRef<void(const Chunk&)> compute) {
  const auto succeed = [&](const Chunk& chunk) {
    compute(chunk);
    return true;
  };
  for_each_chunk(context, inputs, output, NarrowFloats::AsStored, cost, succeed,
                 [](const Chunk&, Witness&) {});
}

}  // namespace assay
