#include "verif/explain/explain.h"

#include <set>

#include "testing/support.h"
#include "verif/explain/worksheet.h"
#include "verif/tests/generated.h"

namespace assay::testing {
namespace {

bool is_same_number(const Number& a, const Number& b) {
  return a == b || (std::isnan(real(a)) && std::isnan(real(b)));
}

TEST_CASE("the steps of an explanation end at the value that the graph gives") {
  Random random(3);
  std::set<std::string> explained;
  std::map<std::string, Specimen> specimens = generated_specimens(newest_version);
  specimens.insert(generated_specimens().begin(), generated_specimens().end());
  for (const auto& entry : specimens) {
    const auto& [graph, inputs] = entry.second;
    const std::vector<Tensor> outputs = Session(graph, one_thread).run(inputs);
    const size_t output = random.between(0, std::ssize(outputs) - 1);
    const Shape index =
        index_of(outputs[output].shape(), random.between(0, outputs[output].size() - 1));
    const Number expected = element_of(outputs[output], index);
    const Explanation explanation =
        explain(graph, inputs, {graph.entry().outputs[output], index}, one_thread);
    const Number last =
        explanation.steps.empty() ? explanation.value : explanation.steps.back().value;
    if (!is_same_number(last, expected) || !is_same_number(explanation.value, expected))
      FAIL_CHECK(entry.first, " gives ", to_string(expected), ":\n", explanation.text());
    if (!explanation.steps.empty()) explained.insert(explanation.op->op);
  }
  CHECK(explained.size() >= 80);
}

}  // namespace
}  // namespace assay::testing
