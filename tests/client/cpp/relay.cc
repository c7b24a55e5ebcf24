#include "tests/client/cpp/relay.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <utility>
#include <vector>

namespace sinew::test {
namespace {

sockaddr_in LoopbackPort(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

void TurnOn(int socket, int level, int option) {
  const int yes = 1;
  setsockopt(socket, level, option, &yes, sizeof yes);
}

// False once `from` has closed, which it passes on.
bool PassOn(int from, int to) {
  std::array<char, 65536> chunk;
  const ssize_t count = recv(from, chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count > 0 && send(to, chunk.data(), count, MSG_NOSIGNAL) == count) return true;
  shutdown(to, SHUT_RDWR);
  return false;
}

}  // namespace

HeldPort::HeldPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in place = LoopbackPort(0);
  socklen_t size = sizeof place;
  auto* generic = reinterpret_cast<sockaddr*>(&place);
  if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0) {
    throw std::runtime_error("no free port");
  }
  // Only now: with it, the system could have picked a port that another test holds.
  TurnOn(socket_, SOL_SOCKET, SO_REUSEADDR);
  address_ = "127.0.0.1:" + std::to_string(ntohs(place.sin_port));
}

HeldPort::~HeldPort() { close(socket_); }

Relay::Relay(std::string server) : server_(std::move(server)) {
  if (listen(port_.socket(), SOMAXCONN) != 0) throw std::runtime_error("cannot listen");
  thread_ = std::thread([this] { Run(); });
}

Relay::~Relay() {
  stopping_ = true;
  thread_.join();
  for (const Pipe& pipe : pipes_) close(pipe.from);
}

void Relay::Stall(Direction direction) {
  const std::lock_guard lock(mutex_);
  for (Pipe& pipe : pipes_) pipe.flowing &= direction == Direction::kToClient && !pipe.to_client;
}

void Relay::Cut() {
  const std::lock_guard lock(mutex_);
  for (Pipe& pipe : pipes_) {
    shutdown(pipe.from, SHUT_RDWR);
    pipe.flowing = false;
  }
}

void Relay::SetDown(bool down) {
  const std::lock_guard lock(mutex_);
  down_ = down;
}

void Relay::Run() {
  while (!stopping_) {
    std::vector<pollfd> waits = {{port_.socket(), POLLIN}};
    std::unique_lock lock(mutex_);
    for (const Pipe& pipe : pipes_) waits.push_back({pipe.flowing ? pipe.from : -1, POLLIN});
    lock.unlock();
    poll(waits.data(), waits.size(), /*timeout=*/20);
    lock.lock();
    auto wait = waits.begin();
    for (Pipe& pipe : pipes_) {
      if ((++wait)->revents != 0 && pipe.flowing) pipe.flowing = PassOn(pipe.from, pipe.to);
    }
    if (waits.front().revents != 0) Accept();
  }
}

void Relay::Accept() {
  const int client = accept4(port_.socket(), nullptr, nullptr, SOCK_CLOEXEC);
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in place = LoopbackPort(std::stoi(server_.substr(server_.rfind(':') + 1)));
  if (down_ || connect(server, reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0) {
    close(client);
    close(server);
    return;
  }
  for (const int end : {client, server}) TurnOn(end, IPPROTO_TCP, TCP_NODELAY);
  pipes_.push_back({.from = client, .to = server, .to_client = false});
  pipes_.push_back({.from = server, .to = client, .to_client = true});
}

}  // namespace sinew::test
