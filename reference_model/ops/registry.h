// All the operators that Assay implements.
#pragma once

#include <string_view>
#include <vector>

#include "ops/declaration.h"

namespace assay {

// In alphabetical order.
const std::vector<Declaration>& all_operators();

const Declaration* find_operator(std::string_view name);

// For a name that a user typed, in either case. Throws if there is no such operator.
const Declaration& operator_named(const std::string& name);

// Each source file under ops/ defines one of these.
namespace family {

std::vector<Declaration> activation();
std::vector<Declaration> arithmetic();
std::vector<Declaration> bitwise();
std::vector<Declaration> block_scaled_cast();
std::vector<Declaration> block_scaled_products();
std::vector<Declaration> cast();
std::vector<Declaration> comparison();
std::vector<Declaration> control_flow();
std::vector<Declaration> convolution();
std::vector<Declaration> custom();
std::vector<Declaration> data();
std::vector<Declaration> fft();
std::vector<Declaration> layout();
std::vector<Declaration> matmul();
std::vector<Declaration> pool();
std::vector<Declaration> reduction();
std::vector<Declaration> rescale();
std::vector<Declaration> resize();
std::vector<Declaration> scatter_gather();
std::vector<Declaration> shape();
std::vector<Declaration> unary();
std::vector<Declaration> variable();

}  // namespace family
}  // namespace assay
