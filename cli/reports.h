// What `assay check` and `assay verify` print with --json. The Python package gives the same.
#pragma once

#include "assay/check.h"
#include "cli/json.h"
#include "verif/suite/examiner.h"

namespace assay::cli {

Json check_report(const Graph& graph, const Findings& findings);

// The test at `path`. Throws if its graph is meant to fail, and so has no results.
TestCase test_to_verify(const Path& path);

// There is a verdict for each of the examiner's outputs.
Status status_of(const std::vector<Verdict>& verdicts);
Json verify_report(const Examiner& examiner, const std::vector<Verdict>& verdicts);

}  // namespace assay::cli
