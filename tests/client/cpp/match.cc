#include "tests/client/cpp/match.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/support/paths.h"

namespace sinew::test {

std::unique_ptr<ServerProcess> LaunchSinewd(std::vector<std::string> flags) {
  return std::make_unique<ServerProcess>(
      ProgramPath("sinewd"), flags,
      ProcessOptions{.env = {{"SINEWD_DRAIN_DELAY_SECONDS", "0"},
                             {"SINEWD_THREADS", "1"},
                             {"SINEWD_STORE", "none"},
                             {"SINEWD_REQUIRE_SCENE_HEADER", "1"}}});
}

RemoteSceneOptions PatientOptions() {
  return {.silence = std::chrono::seconds(30),
          .give_up = std::chrono::minutes(1),
          .snapshot_ticks = 10};
}

Match::Match(const std::vector<std::string>& addresses, const v1::Scene& description,
             RemoteSceneOptions options)
    : random_(std::hash<std::string>()(description.id())),
      embedded_(Must(Scene::Create(description))) {
  options.on_move = [this](const SceneMove& move) {
    const std::lock_guard lock(mutex_);
    moves_.push_back(move);
  };
  remote_ = Must(RemoteScene::Open(addresses, description, std::move(options)));
}

absl::Status Match::Send(v1::Tick tick) {
  std::uniform_real_distribution<double> coordinate(-0.3, 0.3);
  for (uint64_t session = 1; session <= 3; ++session) {
    if (embedded_->last_number() == 0) {
      v1::Spawn& spawn = *tick.add_spawn();
      spawn.set_id(session);
      spawn.set_rig("arm");
    }
    v1::SessionUpdate& update = *tick.add_updates();
    update.set_id(session);
    v1::Vec3& hand = *(*update.mutable_targets())["hand"].mutable_position();
    hand.set_x(coordinate(random_));
    hand.set_y(coordinate(random_));
    (*update.mutable_parameters())["reach"] = random_() % 5 < 2 ? 1 : 0;
  }
  if (absl::Status sent = remote_->Send(tick); !sent.ok()) return sent;
  expected_.push_back(Bits(*Must(embedded_->Step(tick))));
  return absl::OkStatus();
}

absl::Status Match::Receive() {
  const absl::StatusOr<v1::Frame> frame = remote_->Receive();
  if (!frame.ok()) return frame.status();
  if (expected_.empty() || Bits(*frame) != expected_.front()) {
    return absl::DataLossError(absl::StrCat("frame ", frame->number(), " is not the one due"));
  }
  expected_.pop_front();
  return absl::OkStatus();
}

absl::Status Match::Play(int ticks) {
  absl::Status status;
  for (int i = 0; status.ok() && i < ticks; ++i) {
    status = Send();
    if (status.ok()) status = Receive();
  }
  return status;
}

absl::Status Match::CatchUp() {
  absl::Status status;
  while (status.ok() && !expected_.empty()) status = Receive();
  return status;
}

std::vector<SceneMove> Match::moves() const {
  const std::lock_guard lock(mutex_);
  return moves_;
}

}  // namespace sinew::test
