#include "verif/compare/cause.h"

#include <algorithm>
#include <utility>

#include "numeric/formats.h"
#include "verif/compare/operands.h"
#include "verif/data/source.h"

namespace assay {
namespace {

using Faults = std::vector<const Fault*>;

constexpr uint64_t shuffles_tried = 8;

Response imitate(const Fault* fault, const Specimen& specimen, const Options& options) {
  return assay_as_vendor(fault, options)(specimen.graph, specimen.inputs);
}

Faults giving(Faults faults, const Specimen& specimen, std::span<const Tensor> outputs,
              const Options& options) {
  std::erase_if(faults, [&](const Fault* fault) {
    return !fault->concerns(specimen.graph) ||
           !same_values(imitate(fault, specimen, options).outputs, outputs);
  });
  return faults;
}

// Draws each input's elements anew from among its own, and a few ordinary ones.
Specimen shuffled(Specimen specimen, uint64_t seed) {
  DataSource source(seed);
  for (Tensor& input : specimen.inputs) {
    if (!has_format(input.dtype())) continue;
    const Tensor own = std::exchange(input, source.everyday(input.type()));
    for (int64_t i = 0, size = own.size(); i < size; ++i) {
      if (source.chance(4)) continue;
      std::copy_n(own.data() + source.integer(0, size - 1) * own.element_size(), own.element_size(),
                  input.data() + i * own.element_size());
    }
  }
  return specimen;
}

Faults told_apart(Faults faults, const Specimen& specimen, Bench& bench) {
  const Options& options = bench.options();
  const Specimen fed = with_constants_fed(Trace(specimen, options));
  for (uint64_t seed = 0; seed <= shuffles_tried && faults.size() > 1; ++seed) {
    const Specimen variant = seed == 0 ? fed : shuffled(specimen, seed);
    const Response first = imitate(faults[0], variant, options);
    if (imitate(nullptr, variant, options).status != Status::Valid ||
        giving(faults, variant, first.outputs, options) == faults) {
      continue;
    }
    const Response response = bench.run(variant, "a variant that tells the causes apart");
    if (response.status != Status::Valid) continue;
    faults = giving(faults, variant, response.outputs, options);
    bench.note_outcome(fmt::format("{} left", faults.size()));
  }
  return faults;
}

}  // namespace

std::vector<const Fault*> causes_of(const Specimen& specimen, std::span<const Tensor> outputs,
                                    const Options& options, Bench* bench) {
  Faults faults;
  for (const Fault& fault : catalogue()) faults.push_back(&fault);
  faults = giving(std::move(faults), specimen, outputs, options);
  return faults.size() > 1 && bench != nullptr ? told_apart(faults, specimen, *bench) : faults;
}

}  // namespace assay
