// A store in Redis. hiredis connects, and writes and reads the protocol. OpenSSL carries the bytes,
// since hiredis has TLS only from 1.0, which Debian 12 lacks.
#include <hiredis/hiredis.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <cstring>
#include <fstream>
#include <mutex>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/store/store.h"
#include "server/transport/header.h"
#include "server/transport/status.h"

namespace sinew {
namespace {

template <auto kFree>
using FreedBy = decltype([](auto* pointer) { kFree(pointer); });
using RedisReply = std::unique_ptr<redisReply, FreedBy<freeReplyObject>>;
using TlsContext = std::unique_ptr<SSL_CTX, FreedBy<SSL_CTX_free>>;
using Words = std::vector<std::string_view>;

// For each wait. It is well within the time for which a client waits for a server.
constexpr timeval kRedisTimeout = {.tv_sec = 1};

// A full Redis lets a script write once it has deleted, so scenes can still be taken out of it.
constexpr char kSwapScript[] = R"(
  local present = redis.call('GET', KEYS[1]) or ''
  if present ~= ARGV[1] then return present == ARGV[2] and 1 or 0 end
  if present ~= '' then redis.call('DEL', KEYS[1]) end
  if ARGV[2] ~= '' then redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
  return 1)";

// redis://USER:PASSWORD@HOST:PORT/DATABASE, or rediss:// for TLS. Only the host is required.
struct RedisUrl {
  static std::optional<RedisUrl> Parse(absl::string_view text) {
    RedisUrl url;
    url.tls = absl::ConsumePrefix(&text, "rediss://");
    if (!url.tls && !absl::ConsumePrefix(&text, "redis://")) return std::nullopt;
    if (const size_t at = text.rfind('@'); at != text.npos) {
      const size_t colon = text.substr(0, at).find(':');
      if (colon != text.npos) url.user = PercentDecoded(text.substr(0, colon));
      url.password = PercentDecoded(text.substr(0, at).substr(colon + 1));
      text.remove_prefix(at + 1);
    }
    url.name = absl::StrCat(url.tls ? "rediss://" : "redis://", text);
    if (const size_t slash = text.find('/'); slash != text.npos) {
      if (slash + 1 < text.size() && !absl::SimpleAtoi(text.substr(slash + 1), &url.database))
        return std::nullopt;
      text = text.substr(0, slash);
    }
    if (const size_t colon = text.rfind(':'); colon != text.npos && !absl::EndsWith(text, "]")) {
      if (!absl::SimpleAtoi(text.substr(colon + 1), &url.port) || url.port > UINT16_MAX)
        return std::nullopt;
      text = text.substr(0, colon);
    }
    url.host = std::string(absl::StripSuffix(absl::StripPrefix(text, "["), "]"));
    return url.host.empty() ? std::nullopt : std::optional(url);
  }

  bool tls = false;
  std::string user;
  std::string password;
  std::string host;
  uint32_t port = 6379;
  uint32_t database = 0;
  std::string name;  // All but the user and the password.
};

class RedisConnection {
 public:
  static absl::StatusOr<RedisConnection> Open(const RedisUrl& url, SSL_CTX* tls) {
    RedisConnection made;
    made.socket_.reset(
        redisConnectWithTimeout(url.host.c_str(), static_cast<int>(url.port), kRedisTimeout));
    if (made.socket_->err != 0 || redisSetTimeout(made.socket_.get(), kRedisTimeout) != REDIS_OK) {
      return absl::UnavailableError(absl::StrCat("cannot connect: ", made.socket_->errstr));
    }
    made.stream_.reset(BIO_new_socket(made.socket_->fd, BIO_NOCLOSE));
    absl::Status status = tls == nullptr ? absl::OkStatus() : made.StartTls(url.host, tls);
    if (status.ok() && !url.password.empty()) {
      status = made.Call(url.user.empty() ? Words{"AUTH", url.password}
                                          : Words{"AUTH", url.user, url.password})
                   .status();
    }
    if (status.ok() && url.database != 0)
      status = made.Call({"SELECT", std::to_string(url.database)}).status();
    if (!status.ok()) return status;
    return made;
  }

  // ABORTED if the connection was closed, and DEADLINE_EXCEEDED if it was silent.
  absl::StatusOr<RedisReply> Call(const Words& words) {
    if (absl::Status sent = Send(words); !sent.ok()) return sent;
    void* read = nullptr;
    while (redisReaderGetReply(socket_->reader, &read) == REDIS_OK && read == nullptr) {
      std::array<char, 64 << 10> buffer;
      const int count = BIO_read(stream_.get(), buffer.data(), buffer.size());
      if (count <= 0) return Broken();
      redisReaderFeed(socket_->reader, buffer.data(), count);
    }
    RedisReply reply(static_cast<redisReply*>(read));
    if (reply == nullptr) return absl::UnavailableError("what answers there is not Redis");
    if (reply->type != REDIS_REPLY_ERROR) return reply;
    const absl::string_view said(reply->str, reply->len);
    // It can quote the words that it does not know.
    const std::string text =
        words.front() == "AUTH" ? "it refuses the password" : absl::StrCat("it says: ", said);
    return absl::StrContains(said, "OOM ") ? absl::ResourceExhaustedError(text)
                                           : absl::UnavailableError(text);
  }

 private:
  absl::Status StartTls(const std::string& host, SSL_CTX* context) {
    stream_.reset(BIO_push(BIO_new_ssl(context, /*client=*/1), stream_.release()));
    SSL* tls = nullptr;
    BIO_get_ssl(stream_.get(), &tls);
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host.c_str()) != 1) {
      SSL_set1_host(tls, host.c_str());
      SSL_set_tlsext_host_name(tls, host.c_str());
    }
    if (BIO_do_handshake(stream_.get()) == 1) return absl::OkStatus();
    ERR_clear_error();
    const auto verdict = SSL_get_verify_result(tls);
    return absl::UnavailableError(
        verdict == X509_V_OK
            ? "it did not complete a TLS handshake"
            : absl::StrCat("its certificate: ", X509_verify_cert_error_string(verdict)));
  }

  absl::Status Send(const Words& words) {
    std::vector<const char*> starts;
    std::vector<size_t> sizes;
    for (const std::string_view word : words) {
      starts.push_back(word.empty() ? "" : word.data());
      sizes.push_back(word.size());
    }
    char* formatted = nullptr;
    const auto size = static_cast<int>(redisFormatCommandArgv(
        &formatted, static_cast<int>(words.size()), starts.data(), sizes.data()));
    const std::unique_ptr<char, FreedBy<redisFreeCommand>> command(formatted);
    for (int sent = 0; sent < size;) {
      const int count = BIO_write(stream_.get(), command.get() + sent, size - sent);
      if (count <= 0) return Broken();
      sent += count;
    }
    return absl::OkStatus();
  }

  absl::Status Broken() const {
    ERR_clear_error();
    return BIO_should_retry(stream_.get()) != 0
               ? absl::DeadlineExceededError("it was silent for a second")
               : absl::AbortedError("it closed the connection");
  }

  std::unique_ptr<redisContext, FreedBy<redisFree>> socket_;
  std::unique_ptr<BIO, FreedBy<BIO_free_all>> stream_;
};

class RedisStore final : public Store {
 public:
  RedisStore(RedisUrl url, TlsContext tls) : url_(std::move(url)), tls_(std::move(tls)) {}

  absl::StatusOr<std::string> Get(const std::string& key) override {
    const absl::StatusOr<RedisReply> reply = Call({"GET", Prefixed(key)});
    if (!reply.ok()) return reply.status();
    return (*reply)->type == REDIS_REPLY_STRING ? std::string((*reply)->str, (*reply)->len) : "";
  }

  absl::Status Put(const std::string& key, std::string_view value, Lifetime lifetime) override {
    if (value.empty()) return Call({"DEL", Prefixed(key)}).status();
    return Call({"SET", Prefixed(key), value, "PX", Milliseconds(lifetime)}).status();
  }

  absl::StatusOr<bool> Swap(const std::string& key, std::string_view expected,
                            std::string_view value, Lifetime lifetime) override {
    const absl::StatusOr<RedisReply> reply =
        Call({"EVAL", kSwapScript, "1", Prefixed(key), expected, value, Milliseconds(lifetime)});
    if (!reply.ok()) return reply.status();
    return (*reply)->integer == 1;
  }

  std::string Name() const override { return url_.name; }

 private:
  static std::string Prefixed(const std::string& key) { return "sinew:" + key; }
  static std::string Milliseconds(Lifetime time) {
    return std::to_string(std::max<int64_t>(time.count(), 1));
  }

  absl::StatusOr<RedisReply> Call(const Words& words) {
    const std::lock_guard lock(mutex_);
    // Redis may have closed an idle connection. Every command here is safe to repeat.
    for (bool was_open = connection_.ok();; was_open = false) {
      if (!was_open) connection_ = RedisConnection::Open(url_, tls_.get());
      if (!connection_.ok()) return connection_.status();
      absl::StatusOr<RedisReply> reply = connection_->Call(words);
      if (reply.ok() || absl::IsResourceExhausted(reply.status())) return reply;
      connection_ = reply.status();
      if (!was_open || !absl::IsAborted(reply.status())) return reply;
    }
  }

  const RedisUrl url_;
  const TlsContext tls_;
  std::mutex mutex_;
  absl::StatusOr<RedisConnection> connection_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenRedisStore(const StoreOptions& options) {
  std::optional<RedisUrl> url = RedisUrl::Parse(options.place);
  if (!url) {  // It is not quoted, since it may have a password.
    return absl::InvalidArgumentError(
        "bad-setting: --store: give a folder, none, or redis://HOST:PORT/DATABASE, with rediss:// "
        "for TLS");
  }
  if (!options.password_file.empty()) {
    if (!std::getline(std::ifstream(options.password_file), url->password)) {
      return BadSetting("--store-password-file", options.password_file,
                        "it cannot be read, or is empty");
    }
    url->password =
        std::string(absl::StripAsciiWhitespace(absl::StripPrefix(url->password, "\xEF\xBB\xBF")));
  }
  if (!url->tls && !options.tls_ca.empty()) {
    return BadSetting("--store-tls-ca", options.tls_ca,
                      "the store has no TLS; start its URL with rediss://");
  }
  TlsContext tls(url->tls ? SSL_CTX_new(TLS_client_method()) : nullptr);
  if (tls != nullptr) {
    SSL_CTX_set_verify(tls.get(), SSL_VERIFY_PEER, nullptr);
    const int loaded = options.tls_ca.empty() ? SSL_CTX_set_default_verify_paths(tls.get())
                                              : SSL_CTX_load_verify_locations(
                                                    tls.get(), options.tls_ca.c_str(), nullptr);
    if (loaded != 1)
      return BadSetting("--store-tls-ca", options.tls_ca, "it cannot be read, or is not PEM");
  }
  return std::make_unique<RedisStore>(*std::move(url), std::move(tls));
}

}  // namespace sinew
