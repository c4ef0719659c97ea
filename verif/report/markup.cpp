#include "verif/report/markup.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/diagnostic.h"

namespace assay {
namespace {

constexpr std::string_view style = R"(
:root { color-scheme: light dark; --page: #fff; --ink: #1b2028; --soft: #5b6472; --rule: #dde1e7;
  --panel: #f4f6f9; --bad: #c4262e; --good: #1d7a46; --line: #2563b8; }
@media (prefers-color-scheme: dark) { :root { --page: #14171c; --ink: #e4e7ec; --soft: #9aa3b1;
  --rule: #333a45; --panel: #1e232b; --bad: #ff6f6f; --good: #52c289; --line: #6ea8ff; } }
body { margin: 0 auto; padding: 24px 20px 60px; max-width: 1000px; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
header { --tone: var(--bad); border-left: 6px solid var(--tone); background: var(--panel);
  padding: 14px 20px; border-radius: 4px; }
header.compliant { --tone: var(--good); }
h1 { margin: 0; font-size: 26px; color: var(--tone); }
h2 { margin: 36px 0 10px; font-size: 19px; border-bottom: 1px solid var(--rule); }
h3 { margin: 22px 0 6px; font-size: 16px; }
p { margin: 8px 0; }
.headline { font-size: 18px; margin: 2px 0 10px; }
.soft, dt, th, figcaption { color: var(--soft); }
.bad { color: var(--bad); font-weight: 600; }
code, pre { font: 13px/1.45 ui-monospace, monospace; unicode-bidi: isolate; }
pre { background: var(--panel); padding: 10px 14px; border-radius: 4px; overflow-x: auto; }
pre.wrapped { white-space: pre-wrap; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 3px 18px; margin: 10px 0; }
dd { margin: 0; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: 14px; }
th, td { text-align: left; padding: 4px 12px 4px 0; border-bottom: 1px solid var(--rule);
  vertical-align: top; overflow-wrap: break-word; }
td code { overflow-wrap: anywhere; }
th { font-weight: 500; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
details { margin: 8px 0; }
summary { cursor: pointer; }
a { color: var(--line); }
figure { margin: 10px 0; min-width: 0; }
figcaption { font-size: 13px; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(300px, 1fr)); gap: 0 32px; }
svg { display: block; width: 100%; height: auto; }
svg text { fill: var(--soft); font-size: 12px; }
svg .grid { stroke: var(--rule); }
svg .trend { stroke: var(--line); fill: none; opacity: .45; }
svg .marker { stroke: var(--bad); stroke-dasharray: 4 3; }
svg .plain { fill: var(--line); }
svg .faulty { fill: var(--bad); }
svg .suspected { fill: #d9930d; }
svg .compliant { fill: var(--good); }
svg .unexamined, svg .clean { fill: var(--rule); }
svg.share { width: 160px; height: 10px; margin-top: 6px; }
)";

}  // namespace

std::string as_utf8(std::string_view text) {
  using nlohmann::json;
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : as_utf8(printable(text))) {
    result += std::string_view("<>&\"'").find(c) == std::string_view::npos
                  ? std::string(1, c)
                  : fmt::format("&#{};", static_cast<int>(c));
  }
  // U+FFFE and U+FFFF are valid UTF-8, but XML forbids them.
  for (const char* forbidden : {"\uFFFE", "\uFFFF"}) {
    for (size_t at = 0; (at = result.find(forbidden, at)) != std::string::npos;) {
      result.replace(at, 3, "\uFFFD");
    }
  }
  return result;
}

std::string code(std::string_view text) { return "<code>" + escaped(text) + "</code>"; }

std::string preformatted(std::string_view text, bool wraps) {
  std::string lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines += escaped(text.substr(0, end)) + "\n";
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return fmt::format("<pre{}>{}</pre>\n", wraps ? " class=\"wrapped\"" : "", lines);
}

std::string shell_command(const std::vector<std::string>& words) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_./=,:+@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  std::string line;
  for (const std::string& word : words) {
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    line += (line.empty() ? "" : " ") +
            (!word.empty() && std::ranges::all_of(word, is_plain) ? word : quoted + "'");
  }
  return line;
}

std::string table(const Cells& headings, const std::vector<Cells>& rows) {
  const auto row_of = [&](const Cells& cells, std::string_view tag) {
    std::string row = "<tr>";
    auto heading = headings.begin();
    for (const std::string& cell : cells)
      row += fmt::format("<{0}{1}>{2}</{0}>", tag,
                         (heading++)->starts_with(' ') ? " class=\"number\"" : "", cell);
    return row + "</tr>\n";
  };
  std::string markup = "<div class=\"wide\"><table>\n" + row_of(headings, "th");
  for (const Cells& cells : rows) markup += row_of(cells, "td");
  return markup + "</table></div>\n";
}

std::string facts(const std::vector<std::pair<std::string, std::string>>& entries) {
  std::string markup = "<dl>\n";
  for (const auto& [name, value] : entries)
    markup += fmt::format("<dt>{}</dt><dd>{}</dd>\n", name, value);
  return markup + "</dl>\n";
}

std::string section(std::string_view title, const std::string& body) {
  return fmt::format("<section>\n<h2>{}</h2>\n{}</section>\n", title, body);
}

std::string folded(const std::string& summary, const std::string& body, bool is_open) {
  return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", is_open ? " open" : "",
                     summary, body);
}

std::string page(std::string_view title, bool is_compliant, const std::string& headline,
                 const std::string& verdict, const std::string& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}: {1}</title>
<style>{2}</style>
</head>
<body>
<header{3}>
<h1>{0}</h1>
<p class="headline">{4}</p>
{5}</header>
{6}</body>
</html>
)",
                     is_compliant ? "Compliant" : "Not compliant", escaped(title), style,
                     is_compliant ? " class=\"compliant\"" : "", headline, verdict, body);
}

}  // namespace assay
