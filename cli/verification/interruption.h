// Vendors run in process groups of their own, which Ctrl-C does not reach. So it is caught for as
// long as an Interruption lives, and raised again at its end, once they are stopped.
#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace assay::cli {

class Interruption {
 public:
  Interruption() {
    for (size_t i = 0; i < signals.size(); ++i) {
      before_.at(i) = std::signal(signals.at(i), [](int number) {
        caught_ = number;
        flag_ = true;
      });
      if (before_.at(i) == SIG_IGN) std::signal(signals.at(i), SIG_IGN);
    }
  }

  ~Interruption() {
    for (size_t i = 0; i < signals.size(); ++i) std::signal(signals.at(i), before_.at(i));
    if (flag_) std::raise(caught_);
  }

  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  static const std::atomic<bool>& flag() { return flag_; }

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
  static inline std::atomic<bool> flag_ = false;
  static inline volatile std::sig_atomic_t caught_ = 0;

  std::array<void (*)(int), signals.size()> before_{};
};

}  // namespace assay::cli
