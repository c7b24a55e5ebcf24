// A loopback port that the system gives to nobody else for as long as it is held.
#pragma once

#include <string>

namespace sinew::test {

// A program that is told of it can listen on it.
class HeldPort {
 public:
  HeldPort();
  ~HeldPort();

  HeldPort(const HeldPort&) = delete;
  HeldPort& operator=(const HeldPort&) = delete;

  const std::string& address() const { return address_; }

 private:
  int socket_;
  std::string address_;
};

}  // namespace sinew::test
