// The parts that every page is made of.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// With U+FFFD for whatever is not UTF-8.
std::string as_utf8(std::string_view text);

// Any bytes, as text that is safe in HTML or XML, inside quotes too.
std::string escaped(std::string_view text);

// Each takes plain text.
std::string code(std::string_view text);
std::string preformatted(std::string_view text, bool wraps = true);

// The command line that a shell would split into these words.
std::string shell_command(const std::vector<std::string>& words);

// The rest take markup.
using Cells = std::vector<std::string>;

// A column whose heading starts with a space holds numbers.
std::string table(const Cells& headings, const std::vector<Cells>& rows);
std::string facts(const std::vector<std::pair<std::string, std::string>>& entries);
std::string section(std::string_view title, const std::string& body);
std::string folded(const std::string& summary, const std::string& body, bool is_open = false);

// Starts with the verdict. `title` is plain text.
std::string page(std::string_view title, bool is_compliant, const std::string& headline,
                 const std::string& verdict, const std::string& body);

}  // namespace assay
