// What readable updates and blocks share, so that the two forms have one meaning.
#pragma once

#include <span>
#include <string>

#include "sinew/v1/tick.pb.h"
#include "solvers/animation/layer.h"
#include "solvers/scene/population.h"

namespace sinew {

// What one update counts for against the limit `tick_work`. However short its message, it can reset
// or copy every column.
inline uint64_t UpdateWork(const Schema& schema) { return schema.layout.session_bytes() / 16; }

// The bones that a pose's arrays cover.
class BoneList {
 public:
  // An empty `listed` is every bone, in order. It must outlive this.
  BoneList(const google::protobuf::RepeatedField<uint32_t>& listed, const Skeleton& skeleton)
      : listed_(listed.data(), static_cast<size_t>(listed.size())), all_(skeleton.bone_count()) {}

  // Whether each is a bone, and is listed once.
  bool Check(const Path& pose, Problems& problems) const;

  size_t size() const { return listed_.empty() ? all_ : listed_.size(); }
  size_t operator[](size_t i) const { return listed_.empty() ? i : listed_[i]; }
  const uint32_t* listed() const { return listed_.empty() ? nullptr : listed_.data(); }
  bool covers_all() const { return size() == all_; }

 private:
  std::span<const uint32_t> listed_;
  size_t all_;
};

// The parts of the input pose that an update gives.
struct PoseChange {
  uint32_t some = 0;  // For any bone, with kStreamed unless it clears the pose.
  uint32_t all = 0;   // For every bone.
};

// Puts back the rest pose wherever `change` will not overwrite the last one.
void BeginPose(const Schema& schema, PoseChange change, LaneMask lanes, Block& block);

// Of a Play or a Block.Plays.
template <typename Message>
float ReadFadeOfPlay(const Message& play, const Path& path, Problems& problems) {
  return play.has_fade_seconds()
             ? ReadFloat(play.fade_seconds(), kSecondsRange, path.Field("fade_seconds"), problems)
             : kRigsChoice;
}
void ReportWeightWithoutLayer(const Path& path, Problems& problems);

// What a Target or a Block.Targets says of its frame.
struct TargetFrame {
  v1::Target::Space space;
  bool has_rotation;
  bool on_entity;
  bool on_session;
  const std::string& socket;
};

// Checks it, and returns the slot's `flags`.
uint32_t ReadSlotFlags(const TargetFrame& frame, const Path& path, Problems& problems);
// kSlotInWorld, or 0.
uint32_t ReadSpace(v1::Target::Space space, const Path& path, Problems& problems);
// What a column holds for an entity, bone or socket that a session names: 0 for none.
uint64_t ReadAnchorName(const std::string& name, const Limits& limits, const Path& path,
                        Problems& problems);
// One of the controller's `names`, or none for an empty one.
NameBits ReadChoice(const std::string& name, const NameTable& names, const Path& path,
                    Problems& problems);
// A socket's place in the pose columns.
std::optional<size_t> ResolveSocket(const std::string& name, const Schema& schema, const Path& path,
                                    Problems& problems);

// The set, solver or processor that a Control or a Block.Controls names.
template <typename Message>
std::optional<Dial> ResolveDial(const Message& control, const Schema& schema, const Path& path,
                                Problems& problems) {
  const std::optional<uint32_t> number =
      schema.set_names.Resolve(control.set(), path.Field("set"), problems);
  if (!number) return std::nullopt;
  const SetDials& set = schema.sets[*number];
  const bool solver = !control.solver().empty();
  if (control.processor().empty() && !solver) return set.set;
  if (!control.processor().empty() && solver) {
    problems.Error(code::kConflict, path,
                   "it names a solver and a processor; use a control for each");
    return std::nullopt;
  }
  const NamedDials& members = solver ? set.solvers : set.processors;
  const std::optional<uint32_t> member =
      members.names.Resolve(solver ? control.solver() : control.processor(),
                            path.Field(solver ? "solver" : "processor"), problems);
  return member ? std::optional(members.dials[*member]) : std::nullopt;
}

// Sets an entity, within the limits.
void SetEntity(const std::string& name, const Transformd& world, const Limits& limits,
               const Path& path, Problems& problems, Anchors& anchors);

}  // namespace sinew
