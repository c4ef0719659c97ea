#include "verif/suite/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>
#include <thread>
#include <utility>

#include "core/diagnostic.h"

namespace assay {
namespace {

// The child leads a process group, so that its own children can be stopped with it.
pid_t start(const std::vector<std::string>& arguments, const Path& log) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw CannotStart(unusable(arguments[0], "cannot start it: {}", std::strerror(failure)));
  return child;
}

// It is left unreaped, so that its number cannot pass to another process before the kill.
bool has_ended(pid_t child) {
  siginfo_t status{};
  return waitid(P_PID, child, &status, WEXITED | WNOHANG | WNOWAIT) != 0 || status.si_pid != 0;
}

}  // namespace

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      const bool escapes = c == '\\' && quote != '\'' && i + 1 < command.size();
      words.back() += command[escapes ? ++i : i];
    }
  }
  if (quote != 0) throw unusable("", "the command has a quote that is not closed: {}", command);
  if (words.empty()) throw unusable("", "the command is empty");
  return words;
}

ProcessEnd run_process(const std::vector<std::string>& arguments, const Path& log, double seconds,
                       const std::atomic<bool>& cancelled) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point started = Clock::now();
  const pid_t child = start(arguments, log);
  std::optional<ProcessEnd::Kind> stopped;
  while (!stopped && !has_ended(child)) {
    const std::chrono::duration<double> elapsed = Clock::now() - started;
    if (elapsed.count() > seconds) stopped = ProcessEnd::TimedOut;
    if (cancelled) stopped = ProcessEnd::Cancelled;
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::clamp(elapsed.count() / 20, 1e-4, 0.02)));
  }
  kill(-child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (stopped) return {*stopped, 0};
  if (WIFSIGNALED(status)) return {ProcessEnd::Signalled, WTERMSIG(status)};
  return {ProcessEnd::Exited, WEXITSTATUS(status)};
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "assay-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw unusable(pattern, "cannot create it: {}", std::strerror(errno));
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace assay
