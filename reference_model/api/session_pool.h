// Lends each run a Session of its own, and keeps the variables that they all share.
#pragma once

#include <atomic>
#include <list>
#include <vector>

#include "core/function_ref.h"
#include "runtime/session.h"

namespace assay {

class SessionPool {
 public:
  SessionPool(Graph graph, const Options& options);

  const Graph& graph() const { return graph_; }
  const Options& options() const { return options_; }
  const Variables& initial_variables() const { return initial_; }

  // If `task` returns, the session's variables become the shared ones.
  void with_session(FunctionRef<void(Session&)> task);

  Variables variables() const;
  void change_variables(FunctionRef<void(Variables&)> change);

 private:
  Session& borrow();
  void give_back(Session& session);

  const Options options_;
  std::list<Session> sessions_;
  std::vector<Session*> idle_;
  const Graph& graph_;
  const Variables initial_;
  Variables variables_;
  std::atomic<int> turn_ = 0;  // the process in which a thread is changing the variables, or 0
};

}  // namespace assay
