// The sentences that the terminal, the page and a reproducer's note share.
#pragma once

#include "verif/compare/comparison.h"

namespace assay {

// Such as "1 operator" or "12,544 elements".
std::string counted(int64_t count, std::string_view noun);
std::string with_commas(int64_t number);

// As a diagnostic has it, such as `RESCALE "sums" (operator 41)`.
std::string to_string(const OperatorLabel& label);

// The same, but an empty label stands for a graph with no operators.
std::string in_words(const OperatorLabel& label);

// Such as "CONV2D + RESCALE".
std::string operators_of(const Finding& finding);

// Who does what wrong, in one sentence.
std::string headline_of(const Finding& finding);
std::string headline_of(const Comparison& comparison);

// What became of the graph's own outputs, and what was left unexamined.
std::vector<std::string> remarks_on(const Comparison& comparison);

// How many elements fail, and the worst; or what the vendor said.
std::string evidence_of(const Failure& failure);
std::string cause_of(const Finding& finding);
std::string patterns_in_words(const Finding& finding);
std::string size_of(const Reproducer& reproducer);
std::string cost_of(const Comparison& comparison);

}  // namespace assay
