// The C++ client's player. match.py describes its commands.
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "sinew/client/errors.h"
#include "sinew/client/remote_scene.h"

namespace sinew {
namespace {

template <typename Message>
Message FromHex(const std::string& hex) {
  std::string bytes(hex.size() / 2, '\0');
  for (size_t i = 0; i < bytes.size(); ++i) {
    unsigned char byte = 0;
    std::from_chars(&hex[2 * i], &hex[2 * i + 2], byte, 16);
    bytes[i] = static_cast<char>(byte);
  }
  Message message;
  if (!message.ParseFromString(bytes)) std::abort();
  return message;
}

std::string Describe(const absl::Status& status, const char* gap) {
  return absl::StrCat(absl::StatusCodeToString(status.code()), gap, CodeOf(status), gap,
                      LimitOf(status));
}

class Match {
 public:
  absl::StatusOr<std::string> Obey(const std::vector<std::string>& words) {
    const std::string& command = words[0];
    absl::Status status;
    if (command == "open") {
      status = Open(words);
    } else if (command == "send") {
      status = scene_->Send(FromHex<v1::Tick>(words[1]));
    } else if (command == "receive") {
      const absl::StatusOr<v1::Frame> frame = scene_->Receive();
      if (frame.ok()) return absl::BytesToHexString(frame->SerializeAsString());
      status = frame.status();
    } else if (command == "where") {
      const std::lock_guard lock(mutex_);
      return scene_->address() + moves_;
    } else if (command == "close") {
      status = scene_->Close();
    }
    if (!status.ok()) return status;
    return "";
  }

 private:
  absl::Status Open(const std::vector<std::string>& words) {
    using std::chrono::milliseconds;
    const auto note = [this](const SceneMove& move) {
      const std::lock_guard lock(mutex_);
      absl::StrAppendFormat(&moves_, " %s,%s,%d,%d,%s", move.from, move.to, move.took_over,
                            move.replayed, Describe(move.cause, ","));
    };
    absl::StatusOr<RemoteScene> scene =
        RemoteScene::Open(absl::StrSplit(words[1], ','), FromHex<v1::Scene>(words[2]),
                          {.heartbeat = milliseconds(std::stoll(words[3])),
                           .silence = milliseconds(std::stoll(words[4])),
                           .give_up = milliseconds(std::stoll(words[5])),
                           .snapshot_ticks = std::stoull(words[6]),
                           .snapshot_bytes = std::stoull(words[7]),
                           .on_move = note});
    if (!scene.ok()) return scene.status();
    scene_ = *std::move(scene);
    return absl::OkStatus();
  }

  std::mutex mutex_;
  std::string moves_;
  std::optional<RemoteScene> scene_;
};

}  // namespace
}  // namespace sinew

int main() {
  std::ios::sync_with_stdio(false);
  std::map<std::string, sinew::Match> matches;
  for (std::string line; std::getline(std::cin, line);) {
    const auto [name, command] =
        std::pair<std::string, std::string>(absl::StrSplit(line, absl::MaxSplits(' ', 1)));
    const absl::StatusOr<std::string> answer = matches[name].Obey(absl::StrSplit(command, ' '));
    if (answer.ok()) {
      std::cout << "OK " << *answer;
    } else {
      std::cout << sinew::Describe(answer.status(), " ") << ' '
                << absl::StrReplaceAll(answer.status().message(), {{"\n", " "}});
    }
    std::cout << '\n' << std::flush;
  }
}
