// How a client reaches a server, and proves who it is.
#pragma once

#include <chrono>
#include <string>

namespace sinew {

// Giving any of them turns TLS on. The files are PEM, and are read again for each connection.
struct TlsOptions {
  bool on() const {
    return enabled || !ca.empty() || !certificate.empty() || !key.empty() || !server_name.empty();
  }

  bool enabled = false;
  std::string ca;           // The authorities to trust. Default: the system's.
  std::string certificate;  // The client's own, for mutual TLS.
  std::string key;          // Of `certificate`.
  std::string server_name;  // In the server's certificate. Default: the address's host.
};

struct ClientOptions {
  // For a server that does not answer. One that refuses the connection fails at once.
  std::chrono::milliseconds connect_timeout = std::chrono::seconds(5);
  // For each call, and for each wait on a stream.
  std::chrono::milliseconds call_timeout = std::chrono::minutes(5);
  TlsOptions tls;
  std::string token;  // A bearer token. No error quotes it.
  // Lets the token go beyond loopback without TLS.
  bool plaintext_token = false;
};

}  // namespace sinew
