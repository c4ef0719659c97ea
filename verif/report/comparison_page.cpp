#include <algorithm>

#include "io/mlir_file.h"
#include "verif/report/charts.h"
#include "verif/report/markup.h"
#include "verif/report/pages.h"
#include "verif/report/results.h"
#include "verif/report/words.h"

namespace assay {
namespace {

constexpr int64_t most_shown_elements = 64;
constexpr int64_t most_shown_constant_bytes = 4096;

std::string paragraph(const std::string& text) { return "<p>" + escaped(text) + "</p>\n"; }

std::string finding_facts(const Comparison& comparison, const Finding& finding) {
  std::vector<std::pair<std::string, std::string>> entries;
  if (const auto& mismatch = finding.failure.mismatch) {
    entries = {{"Tensor", code(finding.tensor) + " " + to_string(mismatch->actual.type())},
               {"Wrong", escaped(evidence_of(finding.failure))},
               {"Pattern", escaped(patterns_in_words(finding))},
               {"Likely cause",
                fmt::format("<span{}>{}</span>", finding.causes.empty() ? "" : " class=\"bad\"",
                            escaped(cause_of(finding)))}};
  } else {
    entries = {{"Tensor", code(finding.tensor)}, {"The vendor", code(finding.failure.message)}};
  }
  if (finding.reproducer) {
    entries.emplace_back("Reproducer", fmt::format("{}, beside this page: {}",
                                                   code(reproducer_name(comparison, finding) + "/"),
                                                   size_of(*finding.reproducer)));
  }
  return facts(entries);
}

// `marked` says which elements to show in red.
std::string elements_markup(const Tensor& tensor, const std::vector<ElementFinding>& marked = {}) {
  std::string text;
  for (int64_t i = 0; i < std::min(tensor.size(), most_shown_elements); ++i) {
    const std::string number =
        to_string(info(tensor.dtype()).is_float ? Number(tensor.number(i)) : tensor.integer(i));
    const bool is_wrong = !marked.empty() && !marked[i].passes;
    text +=
        (i == 0 ? "" : ", ") + (is_wrong ? "<span class=\"bad\">" + number + "</span>" : number);
  }
  return "<code>" + text + (tensor.size() > most_shown_elements ? ", ..." : "") + "</code>";
}

std::string reproducer_markup(const Comparison& comparison, const Finding& finding,
                              const Reproducer& reproducer) {
  const auto& [graph, inputs] = reproducer.specimen;
  std::vector<Cells> rows;
  const auto add = [&](std::string role, const std::string& name, const Tensor& tensor,
                       const std::vector<ElementFinding>& marked) {
    rows.push_back(
        {std::move(role), code(name), to_string(tensor.type()), elements_markup(tensor, marked)});
  };
  for (size_t i = 0; i < inputs.size(); ++i) add("input", graph.entry().inputs[i], inputs[i], {});
  if (const auto& mismatch = reproducer.failure.mismatch) {
    add("expected", mismatch->tensor, mismatch->expected, {});
    add(reproducer.is_confirmed ? "vendor" : "predicted", mismatch->tensor, mismatch->actual,
        mismatch->findings());
  }
  std::string markup = paragraph(
      fmt::format("It has {}. On it, {}.", size_of(reproducer), evidence_of(reproducer.failure)));
  if (!rows.empty()) markup += table({"", "tensor", "type", "elements"}, rows);

  int64_t bytes = 0;
  for (const Block& block : graph.blocks) {
    for (const TensorDeclaration& tensor : block.tensors)
      bytes += static_cast<int64_t>(tensor.data.size());
  }
  if (bytes <= most_shown_constant_bytes) markup += preformatted(serialise_mlir(graph).text());
  return markup + paragraph("To judge a result for it, from this page's folder:") +
         preformatted(shell_command(
             {"assay", "verify", reproducer_name(comparison, finding), "--result", "FILE"}));
}

std::string cause_markup(const Finding& finding) {
  if (finding.causes.empty()) {
    return paragraph(
        fmt::format("Assay ran {} with each of the catalogue's behaviours that concerns it, and "
                    "none gives the vendor's bits.",
                    operators_of(finding)));
  }
  std::string markup;
  for (const Fault* fault : finding.causes)
    markup += fmt::format("<p>{}: {}.</p>\n", code(fault->name), escaped(fault->description));
  return markup + paragraph(fmt::format("With {} behaviour, Assay gets the same elements wrong, "
                                        "and gives them the vendor's bits.",
                                        finding.causes.size() > 1 ? "any such" : "this"));
}

std::string finding_section(const Comparison& comparison, const Finding& finding,
                            const Reproducer& reproducer) {
  std::string body = comparison.findings.size() > 1 ? finding_facts(comparison, finding) : "";
  if (finding.group.size() > 1) {
    std::vector<Cells> rows;
    for (const OperatorLabel& label : finding.group)
      rows.push_back({std::to_string(label.index), escaped(label.op), code(label.name)});
    body +=
        "<h3>The smallest group that fails</h3>\n" + table({" number", "operator", "result"}, rows);
  }
  if (const auto& mismatch = finding.failure.mismatch) {
    const WrongElements wrong(*mismatch);
    body += "<h3>Where the wrong elements are</h3>\n" + heat_maps(wrong);
    body += "<h3>How wrong they are</h3>\n" + error_histogram(wrong);
    body += "<h3>Likely cause</h3>\n" + cause_markup(finding);
  }
  if (finding.worst_element)
    body += "<h3>How the worst element should be computed</h3>\n" +
            preformatted(finding.worst_element->text(), false);
  body += "<h3>Reproducer</h3>\n" + reproducer_markup(comparison, finding, reproducer);
  return section(fmt::format("{} {}", escaped(operators_of(finding)), code(finding.tensor)), body);
}

std::string findings_table(const Comparison& comparison) {
  std::vector<Cells> rows;
  for (const Finding& finding : comparison.findings) {
    const auto& mismatch = finding.failure.mismatch;
    rows.push_back({std::to_string(finding.where.index), escaped(operators_of(finding)),
                    code(finding.tensor),
                    mismatch ? fmt::format("{} of {}", with_commas(mismatch->verdict.failing),
                                           with_commas(mismatch->verdict.elements))
                             : std::string(name_of(finding.failure.kind)),
                    mismatch ? escaped(patterns_in_words(finding)) : "",
                    finding.causes.empty() ? "" : code(finding.causes[0]->name)});
  }
  return table({" number", "operator", "tensor", " wrong", "pattern", "cause"}, rows) +
         "<p class=\"soft\">The first of each kind is shown in full below.</p>\n";
}

std::string method_markup(const Comparison& comparison) {
  std::vector<Cells> rows;
  for (const VendorRun& run : comparison.runs) {
    rows.push_back({std::to_string(rows.size() + 1), escaped(run.purpose),
                    std::to_string(run.operators), escaped(run.outcome),
                    fmt::format("{:.3f}", run.seconds)});
  }
  const std::string about =
      facts({{"Model", code(comparison.model)},
             {comparison.is_from_dump ? "Dump" : "Vendor", code(comparison.vendor)},
             {"Time", cost_of(comparison)}});
  return rows.empty() ? about
                      : about + table({" run", "graph", " operators", "outcome", " seconds"}, rows);
}

}  // namespace

std::string comparison_page(const Comparison& comparison) {
  std::string verdict =
      comparison.findings.empty() ? "" : finding_facts(comparison, comparison.findings[0]);
  for (const std::string& remark : remarks_on(comparison)) verdict += paragraph(remark);

  std::string body = section("Error along the network", network_plot(comparison));
  if (comparison.findings.size() > 1)
    body += section("Faulty operators", findings_table(comparison));
  for (const Finding& finding : comparison.findings) {
    if (finding.reproducer) body += finding_section(comparison, finding, *finding.reproducer);
  }
  body += section("What was run", method_markup(comparison));
  std::string headline = headline_of(comparison);
  headline[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(headline[0])));
  return page(comparison.model, comparison.findings.empty(), escaped(headline), verdict, body);
}

}  // namespace assay
