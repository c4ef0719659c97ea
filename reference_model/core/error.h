// How Assay says that something is wrong: named rules, and the diagnostics that cite them.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// The values are the exit codes of the programs.
enum class Status : uint8_t {
  Valid = 0,
  Unpredictable = 1,  // a REQUIRE or LEVEL_CHECK failed
  Illegal = 2,        // an ERROR_IF held
  Unusable = 3,       // a file or the command line
  Different = 4,      // an implementation's results are not compliant
  Unsupported = 5,    // possibly legal, but beyond Assay or one of its limits
};

std::string_view name_of(Status status);

struct Rule {
  enum Kind : uint8_t { ErrorIf, Require, LevelCheck, Limit };

  Kind kind;
  std::string_view id;    // stable, such as "add.overflow"
  std::string_view text;  // what must hold, in plain words

  Status status() const;
  std::string_view kind_name() const;
};

// Identifies an operator to a person.
struct OperatorLabel {
  std::string op;     // such as "ADD"
  std::string name;   // of its first output
  std::string block;  // empty in the entry block
  size_t index = 0;   // in its block, as stored
  std::string location;
};

struct Diagnostic {
  Status status = Status::Valid;
  const Rule* rule = nullptr;  // none for an unusable file
  std::string message;
  std::string file;
  std::optional<OperatorLabel> where;
  std::optional<std::vector<int64_t>> element;  // the lowest failing index in the output
  std::string detail;                           // the values that break the rule
  int64_t more_elements = 0;

  static Diagnostic of(const Rule& rule, std::string detail);

  // One or two lines, without a final newline.
  std::string text() const;
};

// The violation that decides the status, or null if there are none. Errors outrank the others.
const Diagnostic* decisive(const std::vector<Diagnostic>& violations);

class Error : public std::exception {
 public:
  explicit Error(Diagnostic diagnostic);
  Error(const Rule& rule, std::string detail);

  const Diagnostic& diagnostic() const { return diagnostic_; }
  const char* what() const noexcept override { return text_.c_str(); }

 private:
  Diagnostic diagnostic_;
  std::string text_;
};

}  // namespace assay
