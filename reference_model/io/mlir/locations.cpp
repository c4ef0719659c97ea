#include "io/mlir/locations.h"

#include <cstring>
#include <filesystem>

namespace assay::mlir {

Locations::Locations(const Document& document)
    : document_(document),
      file_name_(std::filesystem::path(document.source.file).filename()),
      counted_to_(document.source.text.data()),
      line_start_(counted_to_) {}

std::string Locations::of(const Operation& op) {
  return op.location.empty() ? place_in_text(op.text.data()) : describe(op.location, 0);
}

std::string Locations::describe(std::string_view location, size_t depth) {
  // Aliases can share parts, so what they stand for can be exponentially long.
  constexpr size_t longest = 1000;
  std::string text;
  const auto add = [&](const std::string& part) {
    if (part.empty() || text.size() >= longest) return;
    text += (text.empty() ? "" : ", ") + part;
  };
  for (Scanner scanner(document_.source, location); !scanner.at_end();) {
    if (scanner.peek() == '"') {
      std::string part = document_.text_of(scanner.quoted());
      while (scanner.accept(":")) part += ":" + std::string(scanner.word());
      add(part);
    } else if (scanner.peek() == '<') {
      scanner.group();  // the metadata of fused<...>
    } else if (const std::string_view word = scanner.word(); word.empty()) {
      scanner.take(1);
    } else if (const auto alias = document_.aliases.find(word);
               alias != document_.aliases.end() && depth < deepest_nesting) {
      if (aliases_.try_emplace(word).second) {
        aliases_[word] = describe(alias->second, depth + 1).substr(0, longest);
      }
      add(aliases_[word]);
    }
  }
  return text;
}

std::string Locations::place_in_text(const char* position) {
  if (position < counted_to_) {
    counted_to_ = line_start_ = document_.source.text.data();
    line_ = 1;
  }
  while (const void* newline = std::memchr(counted_to_, '\n', position - counted_to_)) {
    counted_to_ = line_start_ = static_cast<const char*>(newline) + 1;
    ++line_;
  }
  counted_to_ = position;
  return fmt::format("{}:{}:{}", file_name_, line_, position - line_start_ + 1);
}

}  // namespace assay::mlir
