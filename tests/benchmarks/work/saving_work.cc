// What it costs to save a crowd and bring it back, beside a tick of that crowd.
#include <stdexcept>

#include "tests/benchmarks/scenes.h"

namespace sinew::bench {
namespace {

void MustSucceed(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

Works SavingWorks(int count) {
  const Body body = FullBody();
  const std::shared_ptr<Stepper> crowd = StartCrowd(body, RandomCharacters(body, count));
  const auto checkpoint = std::make_shared<Checkpoint>();
  crowd->scene().Save(*checkpoint);
  const absl::StatusOr<std::string> snapshot = crowd->scene().Snapshot();
  MustSucceed(snapshot.status());
  const auto work = [&](std::function<void()> pass) { return Work{std::move(pass), 1.0 * count}; };
  return {
      {"saving/tick", TicksOf(crowd)},
      {"saving/save", work([=] { crowd->scene().Save(*checkpoint); })},
      {"saving/roll_back", work([=] { MustSucceed(crowd->scene().RollBack(*checkpoint)); })},
      {"saving/snapshot", work([=] { MustSucceed(crowd->scene().Snapshot().status()); })},
      {"saving/restore", work([=] { MustSucceed(Scene::Restore(*snapshot).status()); })},
  };
}

void ConcludeSaving(Summary& summary) {
  summary.AddRatio("save_vs_tick", "saving/save", "saving/tick");
  summary.AddRatio("roll_back_vs_tick", "saving/roll_back", "saving/tick");
  summary.AddRatio("snapshot_vs_tick", "saving/snapshot", "saving/tick");
  summary.AddRatio("restore_vs_tick", "saving/restore", "saving/tick");
}

}  // namespace

const Suite kSavingSuite = {"saving", SavingWorks, ConcludeSaving};

}  // namespace sinew::bench
