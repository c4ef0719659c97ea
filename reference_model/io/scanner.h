// A cursor over graph text. MLIR and FlatBuffers' JSON agree on space, comments and strings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/diagnostic.h"
#include "core/function_ref.h"

namespace assay {

// The text of a file. Readers pass parts of it around, and a part tells where it came from.
struct Source {
  std::string_view text;
  std::string file;

  // The message starts with the line and column where `part` starts.
  Error error(std::string_view part, std::string_view message,
              Status status = Status::Unusable) const;
};

std::string_view without_byte_order_mark(std::string_view text);

// The start of a part that may be very long, for messages.
std::string excerpt(std::string_view part);

// Every step leaves the cursor after any space and comments that follow.
class Scanner {
 public:
  Scanner(const Source& source, std::string_view part);

  bool at_end() const { return rest_.empty(); }
  char peek() const { return rest_.empty() ? '\0' : rest_.front(); }
  bool at(std::string_view token) const { return rest_.starts_with(token); }
  std::string_view rest() const { return rest_; }

  // What has been read since rest() was `start`.
  std::string_view since(std::string_view start) const;

  std::string_view take(size_t length);
  bool accept(std::string_view token);
  bool accept_word(std::string_view wanted);
  void expect(std::string_view token);
  void expect_end() const;

  // A name or a number, with any sigil, such as %0, tosa.add or -1.5e+3. It may be empty.
  std::string_view word();
  // With its quotes, and with its escapes as they are.
  std::string_view quoted();
  // From an opening bracket to the one that closes it, without them.
  std::string_view group();
  int64_t integer();

  // Items with commas between them, up to and including `close`, or to the end if that is empty.
  void list(std::string_view close, FunctionRef<void()> item);

  // The same for a list of numbers up to ']', which may have many millions. Whole numbers are
  // passed to `whole` and other words to `other`, each with its text. It gives their count.
  int64_t numbers(FunctionRef<void(int64_t, std::string_view)> whole,
                  FunctionRef<void(std::string_view)> other);

  Error expected(std::string_view what) const;

 private:
  size_t word_length() const;
  size_t end_of_string(size_t start) const;
  size_t end_of_comment(size_t start) const;
  void skip_space();

  const Source& source_;
  std::string_view rest_;
  const char* last_end_;
};

// Decimal, or hexadecimal after 0x.
std::optional<uint64_t> parse_unsigned(std::string_view digits);

}  // namespace assay
