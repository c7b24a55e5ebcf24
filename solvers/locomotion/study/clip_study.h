// Takes each clip for a gait, an idle or neither.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sinew/v1/animation.pb.h"
#include "solvers/animation/clip_library.h"
#include "solvers/animation/gait.h"
#include "solvers/animation/state.h"
#include "solvers/locomotion/study/cycles.h"
#include "solvers/locomotion/study/footfalls.h"

namespace sinew {

struct StudiedClip {
  bool is_gait() const { return style && style->speed > 0; }
  bool is_idle() const { return style && style->speed == 0; }

  const Clip* clip = nullptr;
  std::optional<GaitStyle> style;
  std::string reason;  // Why it has none, or is not used.
  // The stretch that loops. It takes `seconds` to play, which counts a last frame that has no key.
  double from = 0;
  double to = 0;
  double seconds = 0;
  std::optional<Recentring> recentring;  // Unless it loops as it is.
  std::vector<FootContact> contacts;
  float stature = 0;  // Its mean, over the floor that its feet are on.
  bool travels = false;
};

class ClipStudier {
 public:
  ClipStudier(const WalkingBody& body, const ClipLibrary& library, const Compiler& compiler);

  const StudiedClip& Study(const Clip& clip);
  // The same for one that is said to be a gait. Its style is missing after an error.
  StudiedClip StudyAs(const v1::Locomotion::Gait& gait, const Clip& clip, const Path& path);

  const WalkingBody& body() const { return body_; }

 private:
  using GivenContacts = std::vector<std::optional<v1::Locomotion::Contact>>;

  StudiedClip Look(const Clip& clip, const GivenContacts* given);
  // With `given`, it need not pass for a gait.
  void ReadCycle(StudiedClip& studied, bool is_cut, const GivenContacts* given);
  void ReadIdle(StudiedClip& studied, const BodyTrace& trace, bool is_cut) const;
  void PutOnFloor(StudiedClip& studied, float floor, const BodyTrace& trace) const;
  GivenContacts ReadContacts(const v1::Locomotion::Gait& gait, const Clip& clip,
                             const Path& path) const;

  const WalkingBody& body_;
  const ClipLibrary& library_;
  const Compiler& compiler_;
  BodyTracer tracer_;
  GaitFinder gaits_;
  Planar pelvis_home_;
  std::map<uint32_t, StudiedClip> studied_;
  uint64_t work_ = 0;
};

}  // namespace sinew
