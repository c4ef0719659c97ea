// These run after every other test of this program, and see what those reached.
#include <tosa_generated.h>

#include <algorithm>

#include "ops/general_rules.h"
#include "ops/registry.h"
#include "testing/expectations.h"

namespace assay::testing {
namespace {

TEST_SUITE("~coverage") {
  TEST_CASE("the operators are those of the schema") {
    std::vector<std::string_view> expected(
        tosa::EnumNamesOp() + 1, tosa::EnumNamesOp() + static_cast<int>(tosa::Op::MAX) + 1);
    std::ranges::sort(expected);
    CHECK(std::ranges::count(all_operators(), 0, &Declaration::since_minor) == 75);
    CHECK(std::ranges::equal(all_operators(), expected, {}, &Declaration::name));
  }

  TEST_CASE("a test checks the result of every type row") {
    for (const Declaration& op : all_operators()) {
      for (size_t row = 0; row < op.rows.size(); ++row) {
        CHECK_MESSAGE(coverage().rows.contains({std::string(op.name), row}), op.name, " row ", row);
      }
    }
  }

  TEST_CASE("a test breaks every rule of every operator, and every general rule") {
    for (const Declaration& op : all_operators()) {
      for (const Rule* rule : op.rules) {
        CHECK_MESSAGE(coverage().rules.contains({std::string(op.name), std::string(rule->id)}),
                      op.name, " ", rule->id);
      }
    }
    for (const Rule* rule : rule::general) {
      CHECK_MESSAGE(coverage().rules.contains({"", std::string(rule->id)}), rule->id);
    }
  }

  TEST_CASE("every rule that an operator reported is one that it declares") {
    for (const auto& reached : coverage().rules) {
      const Declaration* op = find_operator(reached.first);
      const auto is_it = [&](const Rule* rule) { return rule->id == reached.second; };
      CHECK_MESSAGE((op == nullptr || std::ranges::any_of(op->rules, is_it) ||
                     std::ranges::any_of(rule::general, is_it)),
                    reached.first, " ", reached.second);
    }
  }
}

}  // namespace
}  // namespace assay::testing
