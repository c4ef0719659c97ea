// Reports as single HTML files, which load nothing and run no script.
#pragma once

#include "verif/compare/comparison.h"
#include "verif/suite/suite.h"

namespace assay {

std::string comparison_page(const Comparison& comparison);

// `root` is the suite's folder. A failed test comes with the command that reduces it, if
// `compare_options` says how to name the vendor to `assay compare`.
std::string suite_page(const std::string& vendor, const Path& root,
                       const std::vector<TestResult>& results,
                       const std::vector<std::string>& compare_options = {});

}  // namespace assay
