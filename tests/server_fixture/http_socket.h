// A connection for HTTP/1.1 that sends just what it is given, and shares no code with the server.
#pragma once

#include <openssl/bio.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "tests/support/certificates.h"

namespace sinew::test {

struct ClientTls {
  std::string authority;  // The path of its certificate.
  Identity own;           // Empty for none.
};

struct HttpResponse {
  int status = 0;  // 0 if the connection ended first.
  std::map<std::string, std::string> headers;
  std::string body;
};

using HttpHeaders = std::multimap<std::string, std::string>;

// The head of a POST. It has a Host and a Content-Length unless `headers` give others.
std::string PostHead(const std::string& path, HttpHeaders headers, size_t body_bytes);
// `message` behind its flags and its length.
std::string InEnvelope(const std::string& message, char flags = 0);

class HttpSocket {
 public:
  explicit HttpSocket(const std::string& address, const std::optional<ClientTls>& tls = {});

  bool Send(const std::string& bytes);
  HttpResponse ReadHead();
  // The next bytes of that response's body. It gives fewer only at the body's end.
  std::string ReadBody(size_t size = std::string::npos);
  HttpResponse ReadResponse();
  // Waits until the server sends something or hangs up.
  bool AwaitClose() { return Take(1).empty(); }

 private:
  bool Receive();
  std::string Take(size_t size);
  std::string TakeLine();

  std::unique_ptr<BIO, decltype(&BIO_free_all)> stream_;
  std::string input_;
  size_t left_ = 0;  // Of the body, or of its present chunk.
  bool chunked_ = false;
};

}  // namespace sinew::test
