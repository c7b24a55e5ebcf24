#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/interruption.h"
#include "tools/importers/document.h"
#include "tools/viewer/page_server.h"

namespace sinew::cli {
namespace {

struct ViewOptions {
  viewer::Options page;
  AccessFlags access;
  bool open = false;
};

absl::Status CheckViewOptions(const viewer::Options& options) {
  if (std::ranges::count(options.files, "-") > 0 || options.model == "-") {
    return Refusal(code::kFileAccess, "<stdin>", "the viewer reads a file many times; name one");
  }
  if (options.save_to.empty()) return absl::OkStatus();
  const absl::StatusOr<Document> there = ReadDocument(options.save_to, Assume::kRig);
  if (ExtensionOf(options.save_to) != ".json" ||
      (there.ok() && std::holds_alternative<ScenarioDocument>(*there))) {
    return Refusal(code::kWrongFormat, PlaceInFile(options.save_to),
                   "a saved rig replaces this file; name a .json file that is new, or holds a rig");
  }
  return absl::OkStatus();
}

// The address is printed as well, so a desktop that cannot open it loses nothing.
void OpenInBrowser(std::string url) {
  std::string opener = "xdg-open";
  const std::array<char*, 3> arguments = {opener.data(), url.data(), nullptr};
  posix_spawnp(nullptr, opener.c_str(), nullptr, nullptr, arguments.data(), environ);
}

absl::Status View(ViewOptions options, const Registry& types) {
  if (absl::Status checked = CheckViewOptions(options.page); !checked.ok()) return checked;
  // The page knows the output by its name, however else the same file is spelt.
  for (std::string& file : options.page.files) {
    if (std::error_code absent; std::filesystem::equivalent(file, options.page.save_to, absent))
      file = options.page.save_to;
  }
  if (!options.page.server.empty()) {
    const absl::StatusOr<ClientOptions> access = options.access.Resolve();
    if (!access.ok()) return access.status();
    options.page.client = *access;
  }
  const Interruption interruption;
  // A tab that closes is no reason to stop.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const auto server = viewer::PageServer::Start(options.page, types);
  if (!server.ok()) return server.status();
  if (absl::Status printed = Print("viewing on " + (*server)->url() + "\n"); !printed.ok()) {
    return printed;
  }
  if (options.open) OpenInBrowser((*server)->url());
  while (!interruption.Requested()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return absl::OkStatus();
}

}  // namespace

Action DefineView(CLI::App& command) {
  const auto options = std::make_shared<ViewOptions>();
  viewer::Options& page = options->page;
  command.description("Show a demo, a scenario, a model or a live scene in the browser");
  command.add_option("FILE", page.files, "Scenarios, rigs or models. Default: only the demos");
  command
      .add_option("--model", page.model, "A glTF or FBX model for rigs that come from none to wear")
      ->type_name("FILE");
  command.add_option("--scale", page.scale,
                     "Multiply the models' lengths: 0.01 turns centimetres into metres");
  command
      .add_option("-o,--output", page.save_to,
                  "The .json file that Save writes a rig to, and that is opened if it exists. "
                  "Default: the browser downloads it")
      ->type_name("FILE");
  CLI::Option* server =
      command.add_option("--server", page.server, "Watch the sinewd at HOST:PORT or unix:PATH")
          ->type_name("ADDR");
  command.add_option("--scene", page.scene, "The scene to watch. Default: the server's first")
      ->type_name("ID")
      ->needs(server);
  command.add_option("--port", page.port, "The page's port on 127.0.0.1. Default: a free one")
      ->type_name("N")
      ->check(CLI::Range(0, 65535).description(""));
  command.add_flag("--open", options->open, "Open the page in the browser");
  AddAccessFlags(command, options->access);
  command.footer(R"(It prints the page's address, and serves until Ctrl-C.

Examples:
  sinew view --open
  sinew view hero.glb -o hero.json
  sinew view hero.json --model hero.glb
  sinew view --server 127.0.0.1:50051 --scene match-7)");
  return [options](const Registry& types) { return Finish(View(*options, types)); };
}

}  // namespace sinew::cli
