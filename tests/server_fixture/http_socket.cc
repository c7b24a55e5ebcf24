#include "tests/server_fixture/http_socket.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "absl/strings/str_cat.h"

namespace sinew::test {

std::string PostHead(const std::string& path, HttpHeaders headers, size_t body_bytes) {
  if (!headers.contains("host")) headers.emplace("host", "127.0.0.1");
  if (!headers.contains("transfer-encoding"))
    headers.emplace("content-length", absl::StrCat(body_bytes));
  std::string head = absl::StrCat("POST ", path, " HTTP/1.1\r\n");
  for (const auto& [name, value] : headers) absl::StrAppend(&head, name, ": ", value, "\r\n");
  return head + "\r\n";
}

std::string InEnvelope(const std::string& message, char flags) {
  const auto byte = [&](int place) { return static_cast<char>(message.size() >> (8 * place)); };
  return std::string{flags, byte(3), byte(2), byte(1), byte(0)} + message;
}

HttpSocket::HttpSocket(const std::string& address, const std::optional<ClientTls>& tls)
    : stream_(BIO_new_connect(address.c_str()), BIO_free_all) {
  std::signal(SIGPIPE, SIG_IGN);
  BIO_set_conn_mode(stream_.get(), BIO_SOCK_NODELAY);
  BIO_do_connect(stream_.get());
  if (!tls) return;
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()),
                                                                  SSL_CTX_free);
  SSL_CTX_load_verify_locations(context.get(), tls->authority.c_str(), nullptr);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (!tls->own.key.empty()) {
    SSL_CTX_use_certificate_chain_file(context.get(), tls->own.certificate.c_str());
    SSL_CTX_use_PrivateKey_file(context.get(), tls->own.key.c_str(), SSL_FILETYPE_PEM);
  }
  BIO* socket = stream_.release();
  stream_.reset(BIO_push(BIO_new_ssl(context.get(), /*client=*/1), socket));
}

bool HttpSocket::Send(const std::string& bytes) {
  for (size_t sent = 0, more = 0; sent < bytes.size(); sent += more) {
    if (BIO_write_ex(stream_.get(), bytes.data() + sent, bytes.size() - sent, &more) == 1) continue;
    ERR_clear_error();
    return false;
  }
  return true;
}

HttpResponse HttpSocket::ReadHead() {
  HttpResponse response;
  const std::string first = TakeLine();
  if (!first.starts_with("HTTP/1.1 ")) return response;
  response.status = std::stoi(first.substr(first.find(' ')));
  for (std::string line; !(line = TakeLine()).empty();) {
    response.headers[line.substr(0, line.find(':'))] = line.substr(line.find(':') + 2);
  }
  chunked_ = response.headers.contains("transfer-encoding");
  left_ = response.headers.contains("content-length")
              ? std::stoul(response.headers["content-length"])
              : 0;
  return response;
}

std::string HttpSocket::ReadBody(size_t size) {
  std::string body;
  while (body.size() < size) {
    if (chunked_ && left_ == 0) {
      left_ = std::stoul("0" + TakeLine(), nullptr, 16);
      chunked_ = left_ > 0;
      if (!chunked_) TakeLine();
    }
    const std::string more = Take(std::min(left_, size - body.size()));
    if (more.empty()) break;
    body += more;
    left_ -= more.size();
    if (chunked_ && left_ == 0) TakeLine();
  }
  return body;
}

HttpResponse HttpSocket::ReadResponse() {
  HttpResponse response = ReadHead();
  response.body = ReadBody();
  return response;
}

bool HttpSocket::Receive() {
  std::array<char, 16 << 10> bytes;
  const int size = BIO_read(stream_.get(), bytes.data(), bytes.size());
  ERR_clear_error();
  input_.append(bytes.data(), std::max(size, 0));
  return size > 0;
}

std::string HttpSocket::Take(size_t size) {
  while (input_.size() < size && Receive()) {
  }
  std::string taken = input_.substr(0, size);
  input_.erase(0, size);
  return taken;
}

std::string HttpSocket::TakeLine() {
  while (input_.find("\r\n") == std::string::npos) {
    if (!Receive()) return "";
  }
  std::string line = Take(input_.find("\r\n"));
  Take(2);
  return line;
}

}  // namespace sinew::test
