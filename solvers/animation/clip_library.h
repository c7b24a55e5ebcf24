// A rig's clips, checked and compiled.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/animation/clip.h"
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

  const NameTable& names() const { return names_; }
  const std::vector<Clip>& clips() const { return clips_; }
  const std::map<uint32_t, Driven>& driven() const { return driven_; }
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

 private:
  class Reader;

  NameTable names_{"clip", code::kAnimatorInvalid};
  std::vector<Clip> clips_;
  std::map<uint32_t, Driven> driven_;
  std::array<std::vector<KeyValue>, kParts> rest_;
  std::array<std::vector<uint8_t>, kParts> moves_;
  std::array<bool, kParts> moves_any_{};
  std::deque<Timeline> timelines_;
  std::deque<std::vector<KeyValue>> values_;
};

float SampleCurve(const Track& curve, float seconds);

}  // namespace sinew
