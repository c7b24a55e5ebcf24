// The poses of a batch of characters, as kernels see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "solvers/math/rows.h"

namespace sinew {

// An index into Rig.bones. Sockets follow the bones, as leaves that no solver moves.
enum class BoneIndex : uint32_t {};

constexpr size_t Number(BoneIndex bone) { return static_cast<size_t>(bone); }

// Bones from the top down, each the parent of the next.
using BonePath = std::vector<BoneIndex>;
using BoneSpan = std::span<const BoneIndex>;

// Local transforms, each in the space of its bone's parent.
class PoseView {
 public:
  // `scaled`, if it is given, has a 0 for each bone whose scale is 1, 1, 1 in every lane.
  PoseView(Rows<Quatf>* rotations, const Rows<Vec3f>* translations, const Rows<Vec3f>* scales,
           const uint8_t* scaled = nullptr)
      : rotations_(rotations), translations_(translations), scales_(scales), scaled_(scaled) {}

  // The marks of a bone in an overlay.
  static constexpr uint8_t kTurned = 1;
  static constexpr uint8_t kShifted = 2;
  static constexpr uint8_t kRescaled = 4;

  // The same pose, but a bone that is marked in `laid_over` has that part in the overlay.
  PoseView WithOverlay(Rows<Quatf>* rotations, const Rows<Vec3f>* translations,
                       const Rows<Vec3f>* scales, const uint8_t* laid_over) const {
    PoseView view = *this;
    view.overlaid_rotations_ = rotations;
    view.overlaid_translations_ = translations;
    view.overlaid_scales_ = scales;
    view.laid_over_ = laid_over;
    return view;
  }

  Rows<Quatf>& rotation(BoneIndex bone) const {
    return (IsMarked(bone, kTurned) ? overlaid_rotations_ : rotations_)[Number(bone)];
  }
  const Rows<Vec3f>& translation(BoneIndex bone) const {
    return (IsMarked(bone, kShifted) ? overlaid_translations_ : translations_)[Number(bone)];
  }
  const Rows<Vec3f>& scale(BoneIndex bone) const {
    return (IsMarked(bone, kRescaled) ? overlaid_scales_ : scales_)[Number(bone)];
  }
  // If not, kernels can skip its scale: multiplying and dividing by 1 change no bits.
  bool MayBeScaled(BoneIndex bone) const {
    return scaled_ == nullptr || scaled_[Number(bone)] != 0 || IsMarked(bone, kRescaled);
  }

 private:
  bool IsMarked(BoneIndex bone, uint8_t mark) const {
    return laid_over_ != nullptr && (laid_over_[Number(bone)] & mark) != 0;
  }

  Rows<Quatf>* rotations_;
  const Rows<Vec3f>* translations_;
  const Rows<Vec3f>* scales_;
  const uint8_t* scaled_;
  Rows<Quatf>* overlaid_rotations_ = nullptr;
  const Rows<Vec3f>* overlaid_translations_ = nullptr;
  const Rows<Vec3f>* overlaid_scales_ = nullptr;
  const uint8_t* laid_over_ = nullptr;
};

// Character space to world space. The position is in doubles, so that a character far from the
// origin is as exact as one at it.
struct RootView {
  const Rows<Vec3d>& position;
  const Rows<Quatf>& rotation;
  const Rows<Vec3f>& scale;

  Transformd Get(size_t lane) const {
    return {position.Get(lane), rotation.Get(lane).As<double>(), scale.Get(lane).As<double>()};
  }
};

}  // namespace sinew
