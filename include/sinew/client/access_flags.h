// The flags and environment variables for TLS and tokens, which every program shares.
#pragma once

#include <array>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/client/client_options.h"

namespace sinew {

// What a command line gave.
struct AccessFlags {
  // Fills what it left out from the environment, and reads the token.
  absl::StatusOr<ClientOptions> Resolve() const;

  bool tls = false;
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_name;
  std::string token_file;
  bool plaintext_token = false;
};

struct AccessFlag {
  const char* name;
  const char* variable;
  const char* value;  // What it takes. Null for a switch.
  const char* help;
  std::string AccessFlags::* text = nullptr;
  bool AccessFlags::* on = nullptr;
};

inline constexpr auto kAccessFlags = std::to_array<AccessFlag>({
    {"--tls", "SINEW_TLS", nullptr, "Use TLS, and trust the system's authorities", nullptr,
     &AccessFlags::tls},
    {"--tls-ca", "SINEW_TLS_CA", "FILE", "Use TLS, and trust these authorities",
     &AccessFlags::tls_ca},
    {"--tls-cert", "SINEW_TLS_CERT", "FILE", "The client's certificate, for mutual TLS",
     &AccessFlags::tls_cert},
    {"--tls-key", "SINEW_TLS_KEY", "FILE", "Its key", &AccessFlags::tls_key},
    {"--tls-name", "SINEW_TLS_NAME", "HOST", "The name in the server's certificate, if it differs",
     &AccessFlags::tls_name},
    {"--token-file", "SINEW_TOKEN_FILE", "FILE", "Holds a bearer token. Default: $SINEW_TOKEN",
     &AccessFlags::token_file},
    {"--plaintext-token", "SINEW_PLAINTEXT_TOKEN", nullptr,
     "Send the token beyond loopback without TLS", nullptr, &AccessFlags::plaintext_token},
});

// `command` is a CLI::App. This is a template so that the library does not depend on CLI11.
template <typename App>
void AddAccessFlags(App& command, AccessFlags& flags) {
  constexpr const char* kGroup = "Access to a server";
  for (const AccessFlag& flag : kAccessFlags) {
    const std::string help = std::string(flag.help) + " [" + flag.variable + "]";
    auto* option = flag.value == nullptr ? command.add_flag(flag.name, flags.*flag.on, help)
                                         : command.add_option(flag.name, flags.*flag.text, help)
                                               ->type_name(flag.value)
                                               // Or an unset shell variable would turn TLS off.
                                               ->check([](const std::string& value) {
                                                 return value.empty() ? "it is empty" : "";
                                               });
    option->group(kGroup);
  }
  // As an unknown flag, it would be printed with its value.
  command.add_option("--token", "Refused: other users can read a command line")
      ->group("")
      ->check([](const std::string&) { return "use --token-file or SINEW_TOKEN"; });
}

}  // namespace sinew
