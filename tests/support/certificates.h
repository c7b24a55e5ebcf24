// Certificates for tests, made by the openssl program.
#pragma once

#include <string>

namespace sinew::test {

// Paths of PEM files.
struct Identity {
  std::string certificate;
  std::string key;
};

// A certificate authority, in a folder that goes with it. A failure throws.
class Authority {
 public:
  Authority();
  ~Authority();

  Authority(const Authority&) = delete;
  Authority& operator=(const Authority&) = delete;

  const std::string& certificate() const { return own_.certificate; }
  // For a server at 127.0.0.1 or localhost, or for a client. The same `name` gives the same paths.
  Identity Issue(const std::string& name, int days = 2) const;
  // Replaces a file of that folder in one step, and gives its path.
  std::string Write(const std::string& name, const std::string& contents) const;

 private:
  Identity PathsOf(const std::string& name) const;

  std::string folder_;
  Identity own_;
};

std::string ContentsOfFile(const std::string& path);

}  // namespace sinew::test
