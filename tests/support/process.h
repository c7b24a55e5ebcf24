// Real programs, started and stopped by tests. A failure to do either throws, which fails the test.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sinew::test {

struct ProcessOptions {
  std::map<std::string, std::string> env;  // Laid over the test's own environment.
  std::string input;                       // Standard input.
  std::string directory;                   // Default: the test's own.
  std::chrono::milliseconds timeout = std::chrono::seconds(120);  // For each wait.
};

struct ProcessResult {
  int exit_code = 0;  // 128 + N after signal N.
  bool timed_out = false;
  std::string out;
  std::string err;
};

// A running program. It is killed if it outlives this object, or the thread that made it.
class Process {
 public:
  // `argv[0]` is a path, or a name on PATH. No shell is involved.
  explicit Process(const std::vector<std::string>& argv, const ProcessOptions& options = {});
  ~Process();

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Waits for the first `count` lines of standard output.
  std::vector<std::string> AwaitLines(size_t count);
  void Signal(int signal);
  // Waits for the program to end, and kills it at the timeout.
  ProcessResult Wait();

  pid_t pid() const { return pid_; }

 private:
  bool HasEnded();

  std::chrono::milliseconds timeout_;
  int out_;
  int err_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

// Runs a program to its end.
ProcessResult RunProcess(const std::vector<std::string>& argv, const ProcessOptions& options = {});

bool IsOnPath(const std::string& program);

struct HttpAnswer {
  int status = 0;  // 0 if nothing answered.
  std::string body;
};

// `address` is 127.0.0.1:PORT.
HttpAnswer FetchPage(const std::string& address, const std::string& path);
// The page /metrics of the server there.
std::string FetchMetrics(const std::string& address);
// The value on that page of a series such as `sinew_problems_total{code="missing"}`.
double MetricValue(const std::string& page, const std::string& series);

// A sinewd that is ready for calls.
class ServerProcess {
 public:
  // Both addresses are free loopback ports, unless `flags` gives them.
  explicit ServerProcess(const std::string& sinewd, const std::vector<std::string>& flags = {},
                         const ProcessOptions& options = {});

  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }
  const std::string& web_address() const { return web_address_; }  // If `flags` has --web.
  pid_t pid() const { return process_.pid(); }

  std::string Metrics() const { return FetchMetrics(metrics_address_); }
  double Metric(const std::string& series) const { return MetricValue(Metrics(), series); }

  void Signal(int signal) { process_.Signal(signal); }
  ProcessResult Wait() { return process_.Wait(); }
  // Sends `signal` and waits for the end. Without this, the destructor kills the server.
  ProcessResult Stop(int signal = SIGTERM);

 private:
  Process process_;
  std::string address_;
  std::string metrics_address_;
  std::string web_address_;
};

}  // namespace sinew::test
