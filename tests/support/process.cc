#include "tests/support/process.h"

#include <arpa/inet.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <thread>

namespace sinew::test {
namespace {

template <typename Result>
Result OrThrow(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

// Unlike a pipe, it never fills up and blocks the program.
int MemoryFile(const std::string& contents = "") {
  const int file = OrThrow(memfd_create("sinew-test", MFD_CLOEXEC), "memfd_create");
  OrThrow(pwrite(file, contents.data(), contents.size(), 0), "pwrite");
  return file;
}

std::string ContentsOf(int file) {
  std::string contents;
  std::array<char, 65536> chunk{};
  while (true) {
    const auto offset = static_cast<off_t>(contents.size());
    const ssize_t count = OrThrow(pread(file, chunk.data(), chunk.size(), offset), "pread");
    if (count == 0) return contents;
    contents.append(chunk.data(), count);
  }
}

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (!changes.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  for (const auto& [name, value] : changes) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

template <typename Predicate>
bool PollUntil(std::chrono::milliseconds timeout, Predicate done) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

std::vector<std::string> ServerCommand(const std::string& sinewd,
                                       const std::vector<std::string>& flags) {
  std::vector<std::string> argv = {sinewd};
  argv.insert(argv.end(), flags.begin(), flags.end());
  for (const char* flag : {"--listen", "--metrics"}) {
    if (std::ranges::count(flags, flag) == 0) argv.insert(argv.end(), {flag, "127.0.0.1:0"});
  }
  return argv;
}

ProcessOptions ForTests(ProcessOptions options) {
  // A busy machine's stalls count as load, for which the server would refuse scenes.
  options.env.try_emplace("SINEWD_MAX_LOAD_PERCENT", "100000");
  // The user's own store is no place for a test's scenes.
  if (!options.env.contains("XDG_STATE_HOME")) options.env.try_emplace("SINEWD_STORE", "none");
  return options;
}

std::string AfterPrefix(const std::string& prefix, const std::string& line) {
  if (!line.starts_with(prefix)) throw std::runtime_error("no \"" + prefix + "\" in: " + line);
  return line.substr(prefix.size());
}

}  // namespace

Process::Process(const std::vector<std::string>& argv, const ProcessOptions& options)
    : timeout_(options.timeout), out_(MemoryFile()), err_(MemoryFile()) {
  // The test has threads, so the child may not allocate.
  std::vector<std::string> arguments = argv;
  std::vector<std::string> environment = EnvironmentWith(options.env);
  const std::vector<char*> argument_pointers = NullTerminated(arguments);
  const std::vector<char*> environment_pointers = NullTerminated(environment);
  const int in = MemoryFile(options.input);

  pid_ = OrThrow(fork(), "fork");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(in, STDIN_FILENO);
    dup2(out_, STDOUT_FILENO);
    dup2(err_, STDERR_FILENO);
    if (options.directory.empty() || chdir(options.directory.c_str()) == 0) {
      execvpe(argument_pointers[0], argument_pointers.data(), environment_pointers.data());
    }
    _exit(127);
  }
  close(in);
}

Process::~Process() {
  if (!HasEnded()) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(out_);
  close(err_);
}

bool Process::HasEnded() {
  int status = 0;
  if (!exit_code_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_code_.has_value();
}

std::vector<std::string> Process::AwaitLines(size_t count) {
  const auto written = [&] {
    return static_cast<size_t>(std::ranges::count(ContentsOf(out_), '\n')) >= count;
  };
  PollUntil(timeout_, [&] { return HasEnded() || written(); });
  if (!written()) throw std::runtime_error("too few lines of output; errors: " + ContentsOf(err_));

  std::istringstream out(ContentsOf(out_));
  std::vector<std::string> lines(count);
  for (std::string& line : lines) std::getline(out, line);
  return lines;
}

void Process::Signal(int signal) {
  if (!HasEnded()) kill(pid_, signal);
}

ProcessResult Process::Wait() {
  const bool timed_out = !PollUntil(timeout_, [&] { return HasEnded(); });
  if (timed_out) {
    Signal(SIGKILL);
    PollUntil(std::chrono::minutes(1), [&] { return HasEnded(); });
  }
  return {.exit_code = exit_code_.value_or(128 + SIGKILL),
          .timed_out = timed_out,
          .out = ContentsOf(out_),
          .err = ContentsOf(err_)};
}

ProcessResult RunProcess(const std::vector<std::string>& argv, const ProcessOptions& options) {
  return Process(argv, options).Wait();
}

bool IsOnPath(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream directories(path != nullptr ? path : "");
  for (std::string place; std::getline(directories, place, ':');) {
    if (access(place.append("/").append(program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

HttpAnswer FetchPage(const std::string& address, const std::string& path) {
  sockaddr_in server{.sin_family = AF_INET};
  server.sin_port = htons(std::stoi(AfterPrefix("127.0.0.1:", address)));
  server.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const std::string request = "GET " + path + " HTTP/1.0\r\nHost: " + address + "\r\n\r\n";

  std::string answer;
  const int connection = OrThrow(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  if (connect(connection, reinterpret_cast<const sockaddr*>(&server), sizeof server) == 0 &&
      send(connection, request.data(), request.size(), MSG_NOSIGNAL) > 0) {
    std::array<char, 4096> chunk{};
    for (ssize_t count = 0; (count = read(connection, chunk.data(), chunk.size())) > 0;) {
      answer.append(chunk.data(), count);
    }
  }
  close(connection);

  const size_t body = answer.find("\r\n\r\n");
  if (body == std::string::npos) return {};
  return {.status = std::stoi(answer.substr(answer.find(' '))), .body = answer.substr(body + 4)};
}

std::string FetchMetrics(const std::string& address) {
  const HttpAnswer answer = FetchPage(address, "/metrics");
  if (answer.status != 200) throw std::runtime_error("no metrics at " + address);
  return answer.body;
}

double MetricValue(const std::string& page, const std::string& series) {
  const size_t line = page.find("\n" + series + " ");
  if (line == std::string::npos) throw std::runtime_error("no series " + series);
  return std::stod(page.substr(line + series.size() + 2));
}

ServerProcess::ServerProcess(const std::string& sinewd, const std::vector<std::string>& flags,
                             const ProcessOptions& options)
    : process_(ServerCommand(sinewd, flags), ForTests(options)) {
  const std::vector<std::string> lines = process_.AwaitLines(2);
  address_ = AfterPrefix("listening on ", lines[0]);
  metrics_address_ = AfterPrefix("metrics on ", lines[1]);
  if (std::ranges::count(flags, "--web") > 0)
    web_address_ = AfterPrefix("web on ", process_.AwaitLines(3)[2]);
}

ProcessResult ServerProcess::Stop(int signal) {
  process_.Signal(signal);
  return process_.Wait();
}

}  // namespace sinew::test
