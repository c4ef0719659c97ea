#include "verif/compare/cause.h"

#include <algorithm>
#include <cmath>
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

// Elements that are right may still differ, as the sign of a zero or a last bit legally can.
bool has_same_errors(const Mismatch& vendors, const Tensor& imitated) {
  if (same_values(vendors.actual, imitated)) return true;
  const std::vector<ElementFinding> theirs = vendors.findings();
  std::vector<ElementFinding> ours;
  judge(imitated, vendors.expectation, &ours);
  for (int64_t i = 0; i < std::ssize(ours); ++i) {
    const double a = vendors.actual.number(i);
    const double b = imitated.number(i);
    if (!(ours[i].passes && theirs[i].passes) && a != b && !(std::isnan(a) && std::isnan(b)))
      return false;
  }
  return true;
}

// Those that are wrong on the specimen just as the vendor is, or right if it is.
Faults fitting(Faults faults, const Specimen& specimen, const std::optional<Mismatch>& vendors,
               const Options& options) {
  std::erase_if(faults, [&](const Fault* fault) {
    if (!fault->concerns(specimen.graph)) return true;
    const Response response = imitate(fault, specimen, options);
    if (response.status != Status::Valid) return true;
    if (!vendors) return find_mismatch(specimen, response.outputs, options).has_value();
    return !has_same_errors(*vendors,
                            response.outputs[specimen.graph.output_position(vendors->tensor)]);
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
    if (first.status != Status::Valid ||
        imitate(nullptr, variant, options).status != Status::Valid ||
        fitting(faults, variant, find_mismatch(variant, first.outputs, options), options) ==
            faults) {
      continue;
    }
    const Response response = bench.run(variant, "a variant that tells the causes apart");
    if (response.status != Status::Valid) continue;
    faults = fitting(faults, variant, find_mismatch(variant, response.outputs, options), options);
    bench.note_outcome(fmt::format("{} left", faults.size()));
  }
  return faults;
}

}  // namespace

std::vector<const Fault*> causes_of(const Specimen& specimen, const Mismatch& mismatch,
                                    const Options& options, Bench* bench) {
  Faults faults;
  for (const Fault& fault : catalogue()) faults.push_back(&fault);
  faults = fitting(std::move(faults), specimen, mismatch, options);
  return faults.size() > 1 && bench != nullptr ? told_apart(faults, specimen, *bench) : faults;
}

}  // namespace assay
