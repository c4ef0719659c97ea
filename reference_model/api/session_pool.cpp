#include "api/session_pool.h"

#include <pthread.h>
#include <unistd.h>

#include <mutex>

namespace assay {
namespace {

// Guards every pool, and is held only for moments. A fork waits for it, so the child finds each
// pool whole. The sessions that other threads had borrowed are simply never given back there.
std::mutex pools_mutex;

[[maybe_unused]] const int fork_handlers = pthread_atfork(
    [] { pools_mutex.lock(); }, [] { pools_mutex.unlock(); }, [] { pools_mutex.unlock(); });

// A lock that the child of a fork takes over, since its holder does not exist there.
class Turn {
 public:
  explicit Turn(std::atomic<int>& holder) : holder_(holder) {
    const int process = getpid();
    while (holder_.exchange(process) == process) holder_.wait(process);
  }
  ~Turn() {
    holder_ = 0;
    holder_.notify_one();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  std::atomic<int>& holder_;
};

}  // namespace

SessionPool::SessionPool(Graph graph, const Options& options)
    : options_(options),
      idle_{&sessions_.emplace_back(std::move(graph), options)},
      graph_(sessions_.front().graph()),
      initial_(sessions_.front().variables()),
      variables_(initial_) {}

void SessionPool::with_session(FunctionRef<void(Session&)> task) {
  std::optional<Turn> turn;
  if (!initial_.names().empty()) turn.emplace(turn_);
  const auto returner = [this](Session* session) { give_back(*session); };
  const std::unique_ptr<Session, decltype(returner)> session(&borrow(), returner);
  session->variables().restore(variables_);
  task(*session);
  if (!turn) return;
  const std::lock_guard lock(pools_mutex);
  variables_.restore(session->variables());
}

Variables SessionPool::variables() const {
  const std::lock_guard lock(pools_mutex);
  return variables_;
}

void SessionPool::change_variables(FunctionRef<void(Variables&)> change) {
  const Turn turn(turn_);
  const std::lock_guard lock(pools_mutex);
  change(variables_);
}

Session& SessionPool::borrow() {
  if (const std::lock_guard lock(pools_mutex); !idle_.empty()) {
    Session& session = *idle_.back();
    idle_.pop_back();
    return session;
  }
  std::list<Session> fresh;
  Session& session = fresh.emplace_back(graph_, options_);
  const std::lock_guard lock(pools_mutex);
  idle_.reserve(sessions_.size() + 1);  // so that giving back cannot fail
  sessions_.splice(sessions_.end(), fresh);
  return session;
}

void SessionPool::give_back(Session& session) {
  const std::lock_guard lock(pools_mutex);
  idle_.push_back(&session);
}

}  // namespace assay
