// A rig's clips, checked and compiled.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/animation/strips.h"
#include "solvers/core/compiler.h"

namespace sinew {

class ClipLibrary {
 public:
  // A parameter that some clip has a curve for.
  struct Driven {
    Column<float> value;
    float initial;
  };

  // It declares the parameters that only curves name.
  ClipLibrary(const v1::Rig& rig, const Path& path, Compiler& compiler);
  // Tracks point into it.
  ClipLibrary(const ClipLibrary&) = delete;
  ClipLibrary& operator=(const ClipLibrary&) = delete;

  // What it takes besides one copy of the rig's keys.
  static uint64_t MostTableBytes(const v1::Rig& rig, const Limits& limits);

  const NameTable& names() const { return names_; }
  const std::vector<Clip>& clips() const { return clips_; }
  const std::map<uint32_t, Driven>& driven() const { return driven_; }
  // Each name and bone that some clip's events have.
  const std::vector<DeclaredEvent>& event_kinds() const { return event_kinds_; }
  // `clip` as a state with root motion plays it: with its travel in Clip::travel, and not its
  // tracks.
  const Clip& InPlace(const Clip& clip) const;
  // A clip that has other tracks than `clip`, but goes by its name and has its curves and events.
  const Clip& AddVersion(const Clip& clip, const v1::Clip& tracks, Compiler& compiler);
  const std::deque<Clip>& versions() const { return versions_; }
  // Null, after an error, if there is none.
  const Clip* Resolve(const std::string& name, const Path& path, Problems& problems) const;

  const KeyValue& rest(Part part, BoneIndex bone) const {
    return rest_[static_cast<size_t>(part)][Number(bone)];
  }
  // Whether any clip takes that part of the bone from rest.
  bool Moves(Part part, BoneIndex bone) const {
    return moves_[static_cast<size_t>(part)][Number(bone)] != 0;
  }
  bool Moves(Part part) const { return moves_any_[static_cast<size_t>(part)]; }

  // Gives every clip a strip for each 16 of `bones`.
  void MakeStrips(BonePath bones);
  // Whether it has more keys than will stay in cache.
  bool is_large() const { return strip_bytes_ > uint64_t{256} << 10; }
  BoneSpan strip_bones(size_t strip) const {
    const BoneSpan rest = BoneSpan(strip_bones_).subspan(strip * kLanes);
    return rest.first(std::min(rest.size(), kLanes));
  }

 private:
  class Reader;

  void PutInPlace(const v1::Animator& animator, const Compiler& compiler);

  NameTable names_{"clip", code::kAnimatorInvalid};
  std::vector<Clip> clips_;
  std::map<uint32_t, Clip> in_place_;  // By number: copies of those that were not.
  std::deque<Clip> versions_;
  std::map<uint32_t, Driven> driven_;
  std::vector<DeclaredEvent> event_kinds_;
  std::array<std::vector<KeyValue>, kParts> rest_;
  std::array<std::vector<uint8_t>, kParts> moves_;
  std::array<bool, kParts> moves_any_{};
  uint64_t rotation_keys_;
  uint64_t strip_bytes_ = 0;
  BonePath strip_bones_;
  std::vector<Strip> strips_;
  TimelinePool timelines_;
  std::deque<std::vector<KeyValue>> values_;
};

}  // namespace sinew
