// A counter for long work. It shows on a terminal only, so logs and pipes stay clean.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

namespace assay::cli {

// One line that is rewritten, and wiped at the end.
class StatusLine {
 public:
  StatusLine() = default;
  ~StatusLine() {
    if (is_shown_) std::fputs("\r\033[K", stderr);
  }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  void show(const std::string& text) {
    if (!is_terminal_) return;
    fmt::print(stderr, "\r{}\033[K", text);
    is_shown_ = true;
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_shown_ = false;
};

class Progress {
 public:
  // `unit` is plural, such as "samples".
  Progress(size_t total, std::string unit) : total_(total), unit_(std::move(unit)) {}

  void advance() {
    const auto now = std::chrono::steady_clock::now();
    if (++done_ > 1 && now - last_shown_ < std::chrono::milliseconds(100)) return;
    line_.show(fmt::format("{} of {} {}", done_, total_, unit_));
    last_shown_ = now;
  }

 private:
  size_t total_;
  std::string unit_;
  size_t done_ = 0;
  StatusLine line_;
  std::chrono::steady_clock::time_point last_shown_;
};

}  // namespace assay::cli
