#include "sinew/engine/checkpoint.h"

#include "solvers/scene/saving/snapshot.h"

namespace sinew {

struct Checkpoint::Copies {
  Population::Copy population;
  Anchors anchors;
  Ground::Pieces ground;
  History history{0, 0};
  v1::Frame last_frame;
  bool frame_is_restored = false;
};

Checkpoint::Checkpoint() = default;
Checkpoint::Checkpoint(Checkpoint&&) noexcept = default;
Checkpoint& Checkpoint::operator=(Checkpoint&&) noexcept = default;
Checkpoint::~Checkpoint() = default;

void Checkpoint::Take(const SceneContents& contents) {
  if (copies_ == nullptr) copies_ = std::make_unique<Copies>();
  contents.population.CopyTo(copies_->population);
  copies_->anchors = contents.anchors;
  copies_->ground = contents.ground.pieces();
  copies_->history = contents.history;
  copies_->last_frame = contents.last_frame;
  copies_->frame_is_restored = contents.frame_is_restored;
}

bool Checkpoint::PutBack(const SceneContents& contents) const {
  if (copies_ == nullptr || !contents.population.RollBack(copies_->population)) return false;
  contents.anchors = copies_->anchors;
  contents.ground.RollBack(copies_->ground);
  contents.history = copies_->history;
  contents.last_frame = copies_->last_frame;
  contents.frame_is_restored = copies_->frame_is_restored;
  return true;
}

}  // namespace sinew
