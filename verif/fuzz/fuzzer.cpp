// libFuzzer's entry points. scripts/fuzz sets the target and its folder in the environment.
#include <algorithm>
#include <cstdlib>

#include "verif/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {  // NOLINT(readability-*)
  using namespace assay::fuzz;
  static const auto [target, scratch] = [] {
    limit_memory(256 << 10);
    const char* const name = std::getenv("ASSAY_FUZZ_TARGET");
    const char* const folder = std::getenv("ASSAY_FUZZ_SCRATCH");
    const auto* const found = std::ranges::find(target_names, name != nullptr ? name : "");
    if (found == target_names.end() || folder == nullptr) {
      throw std::invalid_argument(
          "set ASSAY_FUZZ_TARGET and ASSAY_FUZZ_SCRATCH, as scripts/fuzz does");
    }
    return std::pair{static_cast<Target>(found - target_names.begin()), assay::Path(folder)};
  }();
  run(target, {data, size}, scratch);
  return 0;
}
