#include "server/store/store.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "server/transport/status.h"

namespace sinew {
namespace {

namespace fs = std::filesystem;

// As the XDG base directory specification has it. Empty if there is none.
fs::path StateHome() {
  const auto absolute = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && value[0] == '/' ? fs::path(value) : fs::path();
  };
  if (fs::path state = absolute("XDG_STATE_HOME"); !state.empty()) return state;
  const fs::path home = absolute("HOME");
  return home.empty() ? home : home / ".local/state";
}

// A tenant's name means nothing under another token file, so each has a folder of its own. It goes
// by the file's contents, so that copies of the file share it. A link from the file's path leads to
// it, so that it can be renamed when the file is edited, unless a copy still uses it.
absl::StatusOr<std::unique_ptr<Store>> OpenDefaultStore(const ServerOptions& options) {
  constexpr size_t kNameLength = 32;
  const fs::path home = StateHome();
  if (home.empty()) return absl::FailedPreconditionError("neither XDG_STATE_HOME nor HOME is set");
  const fs::path stores = home / "sinew/stores";
  const std::string& tokens = options.access.tokens;
  if (tokens.empty()) return OpenFolderStore(stores / "no-tokens", options.limits.store_bytes);

  std::ostringstream contents;
  contents << std::ifstream(tokens, std::ios::binary).rdbuf();
  std::error_code ignored;
  const fs::path by_contents = "tokens-" + KeyOf(contents.str()).substr(0, kNameLength);
  const fs::path by_path =
      "path-" +
      KeyOf(fs::absolute(tokens, ignored).lexically_normal().string()).substr(0, kNameLength);
  const fs::path before = fs::read_symlink(stores / by_path, ignored);
  const auto leads_there = [&](const fs::path& link) {
    return fs::read_symlink(link, ignored) == before;
  };
  if (!before.empty() &&
      std::ranges::count_if(fs::directory_iterator(stores, ignored), leads_there) == 1) {
    fs::rename(stores / before, stores / by_contents, ignored);
  }
  auto store = OpenFolderStore(stores / by_contents, options.limits.store_bytes);
  if (!store.ok()) return store;
  if (before != by_contents) fs::remove(stores / by_path, ignored);
  fs::create_directory_symlink(by_contents, stores / by_path, ignored);
  return OpenFolderStore(stores / by_path, options.limits.store_bytes);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenStore(const ServerOptions& options) {
  const std::string& place = options.store.place;
  if (place == "none") return nullptr;
  if (place.empty()) return OpenDefaultStore(options);
  if (absl::StrContains(place, "://")) return OpenRedisStore(options.store);
  auto store = OpenFolderStore(place, options.limits.store_bytes);
  if (!store.ok()) return BadSetting("--store", place, std::string(store.status().message()));
  return store;
}

std::string KeyOf(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace sinew
