#include "numeric/isa.h"

#include <array>

#ifdef __aarch64__
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace assay {
namespace {

// Each test covers what Highway lets the compiler use for the matching target.
std::vector<Isa> detect() {
  std::vector<Isa> isas;
#if defined(__x86_64__)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("fma");  // Every processor with these has F16C.
  const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd") &&
                      __builtin_cpu_supports("avx512vnni") &&
                      __builtin_cpu_supports("avx512vbmi2") &&
                      __builtin_cpu_supports("avx512bitalg");
  if (avx2 && avx512) isas.push_back(Isa::Avx512);
  if (avx2) isas.push_back(Isa::Avx2);
#elif defined(__aarch64__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMD) != 0) isas.push_back(Isa::Neon);
#endif
  isas.push_back(Isa::Portable);
  return isas;
}

}  // namespace

std::string_view name_of(Isa isa) {
  constexpr std::array names{"portable", "neon", "avx2", "avx512"};
  return names.at(static_cast<size_t>(isa));
}

const std::vector<Isa>& available_isas() {
  static const std::vector<Isa> isas = detect();
  return isas;
}

}  // namespace assay
