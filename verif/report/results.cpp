#include "verif/report/results.h"

#include <fnmatch.h>

#include <algorithm>

#include "io/formats.h"
#include "io/npy.h"
#include "verif/descriptor/write_test.h"
#include "verif/report/pages.h"
#include "verif/report/words.h"

namespace assay {
namespace {

bool matches_any(const Path& path, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(patterns, [&](const char* pattern) {
    return fnmatch(pattern, path.filename().c_str(), 0) == 0;
  });
}

// Only files with the names that a reproducer's have, so that a user's own are safe.
std::vector<Path> earlier_reproducer_files(const Path& folder) {
  std::vector<Path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (!matches_any(entry.path(), {"reproducer", "reproducer-[0-9]*"})) continue;
    for (const auto& file : std::filesystem::directory_iterator(entry.path(), absent)) {
      if (matches_any(file.path(), {"test.tosa", "test.mlir", "desc.json", "case.json",
                                    "README.txt", "input-*.npy", "expected-output-*.npy",
                                    "precise-*.npy", "vendor-output-*.npy"})) {
        files.push_back(file.path());
      }
    }
  }
  return files;
}

std::string finding_text(const Finding& finding) {
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("  {:12}{}\n", label, printable(value));
  };
  line(finding.failure.mismatch ? "wrong:" : "vendor:", evidence_of(finding.failure));
  if (!finding.failure.mismatch) return text;
  line("pattern:", patterns_in_words(finding));
  line("cause:", cause_of(finding));
  return text;
}

std::string note_for(const Finding& finding, const Reproducer& reproducer) {
  const bool has_outputs = reproducer.is_confirmed && !reproducer.failure.outputs.empty();
  return fmt::format(R"(In the network, {}.
{}
This test has {}.
  {}

test.tosa, test.mlir    the graph, in two formats
input-N.npy             its inputs, which desc.json names
expected-output-N.npy   the specification's results
{}
To judge a result: assay verify FOLDER --result FILE
)",
                     printable(headline_of(finding)), finding_text(finding), size_of(reproducer),
                     printable(evidence_of(reproducer.failure)),
                     has_outputs ? "vendor-output-N.npy     what the vendor gave\n" : "");
}

void write_reproducer(const Finding& finding, const Reproducer& reproducer, const Path& folder,
                      const Options& options, OutputFiles& files) {
  const auto& [graph, inputs] = reproducer.specimen;
  write_graph(files, folder / "test.mlir", graph);
  files.write(folder / "README.txt", {note_for(finding, reproducer)});
  for (size_t i = 0; reproducer.is_confirmed && i < reproducer.failure.outputs.size(); ++i)
    write_npy(files, folder / fmt::format("vendor-output-{}.npy", i),
              reproducer.failure.outputs[i]);
  Oracle oracle(graph, options);
  const std::vector<Golden> goldens = oracle.goldens(inputs);
  const Analysis& analysis = oracle.session().analysis();
  write_test({graph, inputs, goldens, nullptr, finding.where.op, analysis.needs, analysis.fits_8k},
             folder, files);
}

}  // namespace

ReportFolder::ReportFolder(Path folder, const std::vector<Path>& sources)
    : folder_(std::move(folder)) {
  OutputFiles trial;  // It is never committed.
  for (const Path& source : sources) trial.protect(source);
  for (const Path& file : earlier_reproducer_files(folder_)) trial.write(file, {});
  trial.write(page(), {});
  trial.write(folder_ / "report.json", {});
}

void ReportFolder::write(const Comparison& comparison, const Options& options) const {
  const std::vector<Path> earlier = earlier_reproducer_files(folder_);
  OutputFiles files;
  for (const Finding& finding : comparison.findings) {
    if (finding.reproducer)
      write_reproducer(finding, *finding.reproducer, reproducer(comparison, finding), options,
                       files);
  }
  files.write(folder_ / "report.json", {comparison_json(comparison, this)});
  files.write(page(), {comparison_page(comparison)});
  for (const Path& file : earlier) std::filesystem::remove(file);
  files.commit();
  std::error_code in_use;
  for (const Path& file : earlier) {
    if (std::filesystem::is_empty(file.parent_path(), in_use))
      std::filesystem::remove(file.parent_path(), in_use);
  }
}

Path ReportFolder::reproducer(const Comparison& comparison, const Finding& finding) const {
  return folder_ / reproducer_name(comparison, finding);
}

std::string reproducer_name(const Comparison& comparison, const Finding& finding) {
  const auto before = std::count_if(comparison.findings.data(), &finding, [](const Finding& other) {
    return other.reproducer.has_value();
  });
  return before == 0 ? "reproducer" : fmt::format("reproducer-{}", before + 1);
}

std::string comparison_text(const Comparison& comparison, const ReportFolder* folder) {
  std::string text =
      fmt::format("{}: {}\n", comparison.findings.empty() ? "compliant" : "not compliant",
                  printable(headline_of(comparison)));
  for (const Finding& finding : comparison.findings) {
    if (comparison.findings.size() > 1) text += "\n" + printable(headline_of(finding)) + "\n";
    text += finding_text(finding);
    if (!finding.reproducer) continue;
    const std::string place =
        folder != nullptr ? folder->reproducer(comparison, finding).string() + ": " : "";
    text += fmt::format("  reproducer: {}{}\n", printable(place), size_of(*finding.reproducer));
  }
  if (comparison.findings.size() > 1) text += "\n";
  for (const std::string& remark : remarks_on(comparison)) text += printable(remark) + "\n";
  text += cost_of(comparison) + "\n";
  return folder != nullptr
             ? text + fmt::format("The report is {}\n", printable(folder->page().string()))
             : text;
}

}  // namespace assay
