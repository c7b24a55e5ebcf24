// A TCP relay on loopback that fails as networks do.
#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace sinew::test {

// A loopback port that the system gives to nobody else for as long as this lasts. A program that is
// told of it can listen on it.
class HeldPort {
 public:
  HeldPort();
  ~HeldPort();

  HeldPort(const HeldPort&) = delete;
  HeldPort& operator=(const HeldPort&) = delete;

  int socket() const { return socket_; }
  const std::string& address() const { return address_; }

 private:
  int socket_;
  std::string address_;
};

class Relay {
 public:
  enum class Direction { kBoth, kToClient };

  // `server` is 127.0.0.1:PORT.
  explicit Relay(std::string server);
  ~Relay();

  const std::string& address() const { return port_.address(); }

  // The connections that are open stay open, but nothing more is read from them. New ones work.
  void Stall(Direction direction = Direction::kBoth);
  // Closes the connections that are open.
  void Cut();
  // While it is down, it closes each new connection.
  void SetDown(bool down);

 private:
  struct Pipe {
    int from;
    int to;
    bool to_client;
    bool flowing = true;
  };

  void Run();
  void Accept();

  const std::string server_;
  HeldPort port_;
  std::mutex mutex_;
  std::list<Pipe> pipes_;
  bool down_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace sinew::test
