#include "io/scanner.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace assay {
namespace {

using CharacterSet = std::array<bool, 256>;

constexpr CharacterSet set_of(std::string_view characters) {
  CharacterSet set{};
  for (const unsigned char c : characters) set[c] = true;
  return set;
}

constexpr CharacterSet spaces = set_of(" \t\r\n");
constexpr CharacterSet sigils = set_of("%#!^@");
constexpr CharacterSet structure = set_of("()[]{}<>\"/");
constexpr CharacterSet word_characters =
    set_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.+-");

bool has(const CharacterSet& set, char c) { return set[static_cast<unsigned char>(c)]; }

// Long lists of numbers are passed over several characters at a time.
constexpr size_t run = 8;
bool is_plain_run(const char* text) {
  bool found = false;
#pragma GCC unroll 8
  for (size_t i = 0; i < run; ++i) found |= has(structure, text[i]);
  return !found;
}

}  // namespace

Error Source::error(std::string_view part, std::string_view message, Status status) const {
  const std::string_view before = text.substr(0, part.data() - text.data());
  const size_t column = before.size() - (before.rfind('\n') + 1) + 1;
  return file_error(
      status, file,
      fmt::format("line {}, column {}: {}", std::ranges::count(before, '\n') + 1, column, message));
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string excerpt(std::string_view part) {
  size_t length = std::min(part.substr(0, 60).find_first_of("\r\n"), size_t{60});
  while (length > 0 && length < part.size() && (part[length] & 0xc0) == 0x80) --length;  // UTF-8
  return std::string(part.substr(0, length)) + (part.size() > 60 && length > 56 ? "..." : "");
}

std::optional<uint64_t> parse_unsigned(std::string_view digits) {
  const bool is_hex = digits.starts_with("0x");
  const char* const end = digits.data() + digits.size();
  uint64_t value = 0;
  const auto result = is_hex ? std::from_chars(digits.data() + 2, end, value, 16)
                             : std::from_chars(digits.data(), end, value);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

Scanner::Scanner(const Source& source, std::string_view part)
    : source_(source), rest_(part), last_end_(part.data()) {
  skip_space();
}

std::string_view Scanner::since(std::string_view start) const {
  return start.substr(0, std::max<ptrdiff_t>(last_end_ - start.data(), 0));
}

std::string_view Scanner::take(size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  last_end_ = rest_.data();
  skip_space();
  return taken;
}

bool Scanner::accept(std::string_view token) {
  if (!at(token)) return false;
  take(token.size());
  return true;
}

bool Scanner::accept_word(std::string_view wanted) {
  return at(wanted) && word_length() == wanted.size() && accept(wanted);
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) throw expected(fmt::format("'{}'", token));
}

void Scanner::expect_end() const {
  if (!at_end()) throw expected("nothing more");
}

std::string_view Scanner::word() { return take(word_length()); }

std::string_view Scanner::quoted() {
  if (peek() != '"' && peek() != '\'') throw expected("a string");
  return take(end_of_string(0));
}

std::string_view Scanner::group() {
  constexpr std::string_view opening = "([{<";
  constexpr std::string_view closing = ")]}>";
  if (opening.find(peek()) == opening.npos) throw expected("a bracket");
  std::string awaited;
  for (size_t i = 0; i < rest_.size(); ++i) {
    while (i + run < rest_.size() && is_plain_run(&rest_[i])) i += run;
    const char c = rest_[i];
    if (!has(structure, c)) continue;
    if (c == '"') {
      i = end_of_string(i) - 1;
    } else if (c == '/') {
      i = std::max(end_of_comment(i), i + 1) - 1;
    } else if (const size_t kind = opening.find(c); kind != opening.npos) {
      if (i == 0 || !rest_.substr(i).starts_with("<=")) awaited += closing[kind];
    } else if (c == '>' && (rest_[i - 1] == '-' || awaited.back() != '>')) {
      continue;  // an arrow or a comparison
    } else if (c != awaited.back()) {
      throw source_.error(rest_.substr(i),
                          fmt::format("expected '{}', but found '{}'", awaited.back(), c));
    } else if (awaited.pop_back(); awaited.empty()) {
      return take(i + 1).substr(1, i - 1);
    }
  }
  throw source_.error(rest_, fmt::format("this '{}' is never closed", peek()));
}

int64_t Scanner::integer() {
  const size_t length = word_length();
  const bool is_negative = length > 0 && peek() == '-';
  const auto magnitude = parse_unsigned(rest_.substr(0, length).substr(is_negative ? 1 : 0));
  if (!magnitude || *magnitude > INT64_MAX) throw expected("an integer");
  take(length);
  return static_cast<int64_t>(*magnitude) * (is_negative ? -1 : 1);
}

void Scanner::list(std::string_view close, FunctionRef<void()> item) {
  while (!(close.empty() ? at_end() : at(close))) {
    item();
    if (!accept(",")) break;
  }
  close.empty() ? expect_end() : expect(close);
}

int64_t Scanner::numbers(FunctionRef<void(int64_t, std::string_view)> whole,
                         FunctionRef<void(std::string_view)> other) {
  int64_t count = 0;
  for (bool has_more = true; has_more && peek() != ']'; ++count) {
    const size_t sign = peek() == '-' ? 1 : 0;
    const size_t most = std::min<size_t>(rest_.size(), 18);
    size_t length = sign;
    int64_t value = 0;
    while (length < most && rest_[length] >= '0' && rest_[length] <= '9') {
      value = 10 * value + (rest_[length++] - '0');
    }
    const size_t digits_end = length;
    while (length < rest_.size() && has(word_characters, rest_[length])) ++length;
    const std::string_view literal(rest_.data(), length);
    length > sign&& length == digits_end ? whole(sign != 0 ? -value : value, literal)
                                         : other(literal);

    if (length < rest_.size() && rest_[length] == ',') {
      rest_.remove_prefix(length + 1);
      skip_space();
    } else {
      take(length);
      has_more = accept(",");
    }
  }
  expect("]");
  return count;
}

Error Scanner::expected(std::string_view what) const {
  const std::string_view found = source_.text.substr(rest_.data() - source_.text.data());
  return source_.error(
      rest_, fmt::format("expected {}, but {}", what,
                         found.empty() ? "the file ends" : "found '" + excerpt(found) + "'"));
}

size_t Scanner::word_length() const {
  size_t length = has(sigils, peek()) ? 1 : 0;
  while (length < rest_.size() && has(word_characters, rest_[length])) ++length;
  const bool ends_in_arrow = length > 0 && rest_.substr(length - 1).starts_with("->");
  return ends_in_arrow ? length - 1 : length;
}

// Weights are strings of many megabytes, so this searches for the quote and then looks back.
size_t Scanner::end_of_string(size_t start) const {
  for (size_t end = start; (end = rest_.find(rest_[start], end + 1)) != rest_.npos;) {
    const size_t backslashes = end - 1 - rest_.find_last_not_of('\\', end - 1);
    if (backslashes % 2 == 0) return end + 1;
  }
  throw source_.error(rest_.substr(start), "this string is never closed");
}

// Gives `start` if no comment is there.
size_t Scanner::end_of_comment(size_t start) const {
  const std::string_view text = rest_.substr(start);
  if (text.starts_with("//")) return start + std::min(text.find_first_of("\r\n"), text.size());
  if (text.starts_with("/*")) return start + std::min(text.find("*/", 2), text.size() - 2) + 2;
  return start;
}

void Scanner::skip_space() {
  for (size_t comment = 1; comment > 0; rest_.remove_prefix(comment)) {
    while (has(spaces, peek())) rest_.remove_prefix(1);
    comment = peek() == '/' ? end_of_comment(0) : 0;
  }
}

}  // namespace assay
