// Comparisons and explanations as text, as JSON, and as files.
#pragma once

#include "verif/compare/comparison.h"

namespace assay {

// Where a comparison's page, JSON and reproducers go.
class ReportFolder {
 public:
  // Throws at once if the folder cannot be written, or if writing would replace one of `sources`.
  explicit ReportFolder(Path folder, const std::vector<Path>& sources = {});

  // Replaces what an earlier comparison left there.
  void write(const Comparison& comparison, const Options& options) const;

  Path page() const { return folder_ / "report.html"; }

  // That of a finding that has a reproducer.
  Path reproducer(const Comparison& comparison, const Finding& finding) const;

 private:
  Path folder_;
};

// With a null `folder`, no paths are mentioned.
std::string comparison_text(const Comparison& comparison, const ReportFolder* folder);

// Each is one object, with format_version and status, and a final newline.
std::string comparison_json(const Comparison& comparison, const ReportFolder* folder);
std::string explanation_json(const Explanation& explanation);

// "reproducer" for the first finding that has one, then "reproducer-2" and so on.
std::string reproducer_name(const Comparison& comparison, const Finding& finding);

}  // namespace assay
