// The instruction sets that kernels are compiled for. Results never depend on the choice.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace assay {

enum class Isa : uint8_t { Portable, Neon, Avx2, Avx512 };

std::string_view name_of(Isa isa);

// Those this processor has, fastest first.
const std::vector<Isa>& available_isas();

namespace detail {

template <class Loop>
[[gnu::flatten, gnu::noinline]] auto on_baseline(Loop loop) {
  return loop();
}

#ifdef __x86_64__
template <class Loop>
[[gnu::flatten, gnu::target("avx2,bmi2,fma")]] auto on_avx2(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512cd,bmi2")]] auto on_avx512(
    Loop loop) {
  return loop();
}
#endif

}  // namespace detail

// Runs `loop` with everything it calls inlined and auto-vectorised for `isa`. It should capture by
// value: the compiler must assume that a store of bytes changes anything held by reference.
template <class Loop>
auto vectorised([[maybe_unused]] Isa isa, const Loop& loop) {
#ifdef __x86_64__
  if (isa == Isa::Avx512) return detail::on_avx512(loop);
  if (isa == Isa::Avx2) return detail::on_avx2(loop);
#endif
  return detail::on_baseline(loop);
}

}  // namespace assay
