#include "examples/arguments.h"

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>

#include "sinew/client/access_flags.h"

namespace sinew::demo {

ServerAccess ReadArguments(int argc, char** argv, const char* description,
                           std::span<const Flag> flags) {
  CLI::App app(description);
  ServerAccess server;
  app.add_option("--server", server.address, "A sinewd, at HOST:PORT or unix:PATH")
      ->type_name("ADDR")
      ->required();
  for (const auto& [name, help, value] : flags) {
    if (const Count* count = std::get_if<Count>(&value)) {
      app.add_option(name, *count->value, help)
          ->check(CLI::Range(1, count->most))
          ->capture_default_str();
    } else {
      app.add_option(name, *std::get<std::string*>(value), help);
    }
  }
  AccessFlags access_flags;
  AddAccessFlags(app, access_flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  const absl::StatusOr<ClientOptions> access = access_flags.Resolve();
  if (!access.ok()) std::exit(Finish(access.status()));
  server.access = *access;
  return server;
}

int Finish(const absl::Status& status) {
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << "error: " << status.message() << '\n';
  return EXIT_FAILURE;
}

}  // namespace sinew::demo
