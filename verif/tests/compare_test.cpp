// Properties of compare, on the generated suite. cli/tests/test_compare.py has the worked cases.
#include "verif/compare/compare.h"

#include <set>

#include "testing/support.h"
#include "verif/compare/crop.h"
#include "verif/compare/shrink.h"
#include "verif/explain/worksheet.h"
#include "verif/report/pages.h"
#include "verif/report/results.h"
#include "verif/tests/generated.h"

namespace assay::testing {
namespace {

Comparison compare_with(const Specimen& specimen, const Vendor& vendor) {
  return compare(specimen.graph, specimen.inputs, vendor, {one_thread});
}

bool is_wrong_on(const Specimen& specimen, const Vendor& vendor) {
  const auto failure = Bench(vendor, one_thread).test(specimen, "");
  return failure && failure->mismatch && failure->is_proven();
}

TEST_CASE("each fault of the catalogue is located, named and reduced") {
  for (const Fault& fault : catalogue()) {
    const Vendor vendor = assay_as_vendor(&fault, one_thread);
    int found = 0;
    for (const auto& entry : generated_specimens()) {
      const Specimen& specimen = entry.second;
      if (found == 3 || !fault.concerns(specimen.graph) || !is_wrong_on(specimen, vendor)) continue;
      ++found;
      const Comparison comparison = compare_with(specimen, vendor);
      INFO(fault.name, " in ", entry.first, ": ", comparison_text(comparison, nullptr));
      REQUIRE(comparison.findings.size() == 1);
      const Finding& finding = comparison.findings[0];
      CHECK((finding.causes == std::vector{&fault}));
      CHECK(is_wrong_on(finding.reproducer->specimen, vendor));
      // The blocks of a loop stay whole, and only a long sum shows that it is kept too narrowly.
      const Graph& small = finding.reproducer->specimen.graph;
      if (small.blocks.size() == 1) CHECK(computing_operators(small) <= 3);
      if (fault.name != "conv-sums-in-fp16")
        CHECK(finding.reproducer->elements <= readable_elements);
    }
    CHECK_MESSAGE(found > 0, fault.name);
  }
}

TEST_CASE("every part that is cut from a graph is legal, and a right vendor passes them all") {
  size_t graphs = 0;
  for (const auto& entry : generated_specimens()) {
    if (computing_operators(entry.second.graph) < 2) continue;
    ++graphs;
    const Comparison comparison =
        compare(entry.second.graph, entry.second.inputs, assay_as_vendor(nullptr, one_thread),
                {.options = one_thread, .all = true});
    INFO(entry.first, ": ", comparison_text(comparison, nullptr));
    CHECK(comparison.findings.empty());
    CHECK(comparison.notes.empty());
  }
  CHECK(graphs > 50);
}

TEST_CASE("an element keeps its value when the graph is cropped to it") {
  // These cannot be traced back to one element along every axis.
  const std::set<std::string> untraced{"COND_IF", "WHILE_LOOP", "CONCAT",
                                       "TILE",    "FFT2D",      "RFFT2D",
                                       "SCATTER", "PAD",        "DEPTHWISE_CONV2D"};
  Random random(4);
  int checked = 0;
  for (const auto& entry : generated_specimens()) {
    if (!entry.first.starts_with("operators/") || !random.chance(3)) continue;
    const Trace trace(entry.second, one_thread);
    const ValueId output = trace.block().outputs[0];
    if (trace.steps().size() != 1 || untraced.contains(trace.source(trace.steps()[0]).op)) continue;
    const Tensor& whole = trace.values()[output];
    const Shape index = index_of(whole.shape(), random.between(0, whole.size() - 1));
    Kept kept;
    for (const CropAxis& axis : croppable_axes(trace, output)) {
      if (axis.of_output) kept[axis.key] = {index[*axis.of_output], 1};
    }
    const std::optional<Specimen> small = cropped(trace, output, kept);
    INFO(entry.first, " at ", to_string(index));
    REQUIRE(small.has_value());
    const Tensor part = Session(small->graph, one_thread).run(small->inputs)[0];
    // A window that lies wholly in the padding keeps a pixel, and so gains outputs.
    if (part.size() > 1 && trace.source(trace.steps()[0]).attributes.contains("stride")) continue;
    ++checked;
    CHECK(part.size() == 1);
    CHECK(to_string(element_of(part, Shape(index.size()))) == to_string(element_of(whole, index)));
  }
  CHECK(checked > 1200);
}

TEST_CASE("a vendor that crashes on everything gets a tiny reproducer, and a page") {
  const Vendor crashing = [](const Graph&, std::span<const Tensor>) {
    return Response{Status::Unusable};
  };
  Random random(5);
  for (const auto& entry : generated_specimens()) {
    if (!random.chance(entry.first.starts_with("graphs/") ? 1 : 8)) continue;
    const Comparison comparison = compare_with(entry.second, crashing);
    INFO(entry.first, ": ", comparison_text(comparison, nullptr));
    REQUIRE(comparison.findings.size() == 1);
    CHECK(comparison.findings[0].failure.kind == Failure::Crash);
    CHECK(comparison.findings[0].reproducer->elements <= readable_elements);
    check_contains(comparison_page(comparison), "makes the vendor crash");
  }
}

}  // namespace
}  // namespace assay::testing
