#include "tools/importers/fbx/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <new>
#include <optional>
#include <string_view>

namespace sinew {
namespace {

constexpr int kExitOutOfMemory = 3;

// Nothing if there is no /proc to ask.
std::optional<size_t> AddressSpaceInUse() {
  size_t pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> pages)) return std::nullopt;
  return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

void LowerLimit(decltype(RLIMIT_AS) resource, rlim_t most) {
  rlimit limit = {};
  if (getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

// A crash here is expected: it runs none of the program's handlers, prints nothing, dumps no core.
void Confine(const ChildLimits& limits) {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const int nowhere = open("/dev/null", O_WRONLY);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  LowerLimit(RLIMIT_CORE, 0);

  constexpr unsigned kClockPerCpuSecond = 20;
  LowerLimit(RLIMIT_CPU, static_cast<rlim_t>(limits.cpu_time.count()));
  alarm(kClockPerCpuSecond * static_cast<unsigned>(limits.cpu_time.count()));
  if (const std::optional<size_t> used = AddressSpaceInUse()) {
    LowerLimit(RLIMIT_AS, *used + limits.memory_bytes);
  }
  std::set_new_handler([] { _exit(kExitOutOfMemory); });
}

void SendAll(int pipe, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = write(pipe, bytes.data(), bytes.size());
    if (sent < 0) _exit(EXIT_FAILURE);
    bytes.remove_prefix(static_cast<size_t>(sent));
  }
}

// The length goes first. It tells a whole answer from a part, even in a program that reaps its own
// children and so hides their exit codes. No exception may unwind into the parent's callers.
[[noreturn]] void Answer(absl::FunctionRef<std::string()> work, const ChildLimits& limits,
                         int pipe) noexcept {
  pipe = fcntl(pipe, F_DUPFD, STDERR_FILENO + 1);  // The program may have closed those streams.
  Confine(limits);
  const std::string answer = work();
  const size_t length = answer.size();
  SendAll(pipe, {reinterpret_cast<const char*>(&length), sizeof length});
  SendAll(pipe, answer);
  _exit(EXIT_SUCCESS);
}

// False if the pipe ends first.
bool Receive(int pipe, size_t count, std::string& bytes, absl::FunctionRef<void()> waiting) {
  constexpr int kPollMilliseconds = 100;
  std::string chunk(size_t{1} << 16, '\0');
  while (bytes.size() < count) {
    waiting();
    pollfd readable = {.fd = pipe, .events = POLLIN};
    if (poll(&readable, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t got = read(pipe, chunk.data(), std::min(chunk.size(), count - bytes.size()));
    if (got > 0) {
      bytes.append(chunk, 0, static_cast<size_t>(got));
    } else if (got == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

ChildFailure FailureOf(int status) {
  if (WIFEXITED(status) && WEXITSTATUS(status) == kExitOutOfMemory) {
    return ChildFailure::kOutOfMemory;
  }
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return signal == SIGXCPU || signal == SIGALRM ? ChildFailure::kOutOfTime : ChildFailure::kCrashed;
}

}  // namespace

ChildResult RunInChildProcess(absl::FunctionRef<std::string()> work, const ChildLimits& limits,
                              absl::FunctionRef<void()> waiting) {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return ChildFailure::kNotStarted;
  const auto [from_child, to_parent] = ends;
  const pid_t child = fork();
  if (child == 0) {
    close(from_child);
    Answer(work, limits, to_parent);
  }
  close(to_parent);

  size_t length = 0;
  std::string header;
  std::string answer;
  bool whole = Receive(from_child, sizeof length, header, waiting);
  if (whole) {
    std::memcpy(&length, header.data(), sizeof length);
    whole = Receive(from_child, length, answer, waiting);
  }
  close(from_child);
  if (child < 0) return ChildFailure::kNotStarted;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (!whole) return FailureOf(status);
  return answer;
}

}  // namespace sinew
