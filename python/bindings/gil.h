// Lets other Python threads run while Assay does.
#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

namespace assay::python {

// When Python exits, it ends a daemon thread that asks for the lock by unwinding its stack. The
// destructors on that stack need the lock, so the thread waits here for the process to end.
template <class Take>
void take_gil(const Take& take) {
  try {
    take();
  } catch (...) {
    while (true) pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() = default;
  ~WithoutGil() {
    take_gil([this] { PyEval_RestoreThread(state_); });
  }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() {
    take_gil([this] { state_ = PyGILState_Ensure(); });
  }
  ~WithGil() { PyGILState_Release(state_); }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  PyGILState_STATE state_{};
};

template <class Action>
auto without_gil(const Action& action) {
  const WithoutGil released;
  return action();
}

}  // namespace assay::python
