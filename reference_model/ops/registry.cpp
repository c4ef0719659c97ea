#include "ops/registry.h"

#include <algorithm>

#include "core/text.h"

namespace assay {

const std::vector<Declaration>& all_operators() {
  static const std::vector<Declaration> operators = [] {
    using namespace family;
    std::vector<Declaration> all;
    for (const auto declare : {activation,
                               arithmetic,
                               bitwise,
                               block_scaled_cast,
                               block_scaled_products,
                               cast,
                               comparison,
                               control_flow,
                               convolution,
                               custom,
                               data,
                               fft,
                               layout,
                               matmul,
                               pool,
                               reduction,
                               rescale,
                               resize,
                               scatter_gather,
                               shape,
                               unary,
                               variable}) {
      for (Declaration& declaration : declare()) all.push_back(std::move(declaration));
    }
    std::ranges::sort(all, {}, &Declaration::name);
    return all;
  }();
  return operators;
}

const Declaration& operator_named(const std::string& name) {
  const Declaration* op = find_operator(upper_case(name));
  if (op == nullptr)
    throw unusable("", "there is no operator \"{}\"; `assay ops` lists them", name);
  return *op;
}

const Declaration* find_operator(std::string_view name) {
  const auto match = std::ranges::lower_bound(all_operators(), name, {}, &Declaration::name);
  return match != all_operators().end() && match->name == name ? &*match : nullptr;
}

}  // namespace assay
