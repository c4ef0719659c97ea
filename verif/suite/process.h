// Runs another program, with no shell, and survives whatever it does.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "core/diagnostic.h"
#include "io/files.h"

namespace assay {

// No test can pass when the program itself is missing, so a suite stops at this.
struct CannotStart : Error {
  explicit CannotStart(const Error& error) : Error(error) {}
};

struct ProcessEnd {
  enum Kind : uint8_t { Exited, Signalled, TimedOut, Cancelled };

  Kind kind;
  int number;  // the exit code or the signal
};

// Splits at spaces. Quotes group, and a backslash keeps the next character; nothing is expanded.
std::vector<std::string> split_command(std::string_view command);

// The program's output goes to `log`. When this returns, nothing that it started is still running.

ProcessEnd run_process(const std::vector<std::string>& arguments, const Path& log, double seconds,
                       const std::atomic<bool>& cancelled);

// A folder that exists for as long as this object does.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace assay
