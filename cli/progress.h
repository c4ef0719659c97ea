// A counter for long work. It shows on a terminal only, so logs and pipes stay clean.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

namespace assay::cli {

class Progress {
 public:
  // `unit` is plural, such as "samples".
  Progress(size_t total, std::string unit) : total_(total), unit_(std::move(unit)) {}
  ~Progress() {
    if (is_shown_) std::fputs("\r\033[K", stderr);
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance() {
    ++done_;
    const auto now = std::chrono::steady_clock::now();
    if (!is_terminal_ || (is_shown_ && now - last_shown_ < std::chrono::milliseconds(100))) return;
    fmt::print(stderr, "\r{} of {} {}", done_, total_, unit_);
    is_shown_ = true;
    last_shown_ = now;
  }

 private:
  size_t total_;
  std::string unit_;
  size_t done_ = 0;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point last_shown_;
};

}  // namespace assay::cli
