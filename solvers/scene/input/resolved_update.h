// A SessionUpdate, checked and resolved into writes, so that it applies whole or not at all.
#pragma once

#include <cstring>
#include <optional>
#include <vector>

#include "sinew/v1/tick.pb.h"
#include "solvers/scene/saving/session_state.h"
#include "solvers/scene/input/update_rules.h"

namespace sinew {

// One is reused for every update, so that it stops allocating.
class Patch {
 public:
  Patch(Population& population, const Limits& limits, Problems& problems)
      : population_(population), limits_(limits), problems_(problems) {}

  // Reads all of `update`, which must outlive the calls to Apply, but its `id` and `rig`. False
  // after an error.
  bool Read(const v1::SessionUpdate& update, const Group& group, const Path& path);
  // For any number of sessions of that group.
  void Apply(Session& session) const;
  // What each of those counts for against the limit `tick_work`, besides UpdateWork.
  uint64_t Work() const;

 private:
  struct Write {
    uint64_t bits;
    uint32_t line;
    uint32_t bytes;
  };

  template <typename Value>
  void Set(Column<Value> column, const std::type_identity_t<Value>& value) {
    using Scalar = typename Rows<Value>::Scalar;
    uint32_t line = column.line;
    widens_ = widens_ || schema_->layout.IsRare(line);
    for (const Scalar scalar : std::bit_cast<typename Rows<Value>::Components>(value)) {
      Write& write = writes_.emplace_back(Write{0, line, sizeof(Scalar)});
      std::memcpy(&write.bits, &scalar, sizeof(Scalar));
      line += Column<Scalar>::kLines;
    }
  }

  // Gives the column its value in a new session.
  template <typename Value>
  void Reset(Column<Value> column) {
    Set(column, column.In(schema_->layout.initial().data()).Get(0));
  }

  void ReadRoot(const v1::Transform& root, const Path& path);
  void ReadPose(const v1::Pose& pose, const Path& path);
  // Returns the parts that `local` gives.
  uint32_t ReadLocal(size_t bone, const v1::Transform& local, const Path& path);
  template <typename Value>
  bool ReadPosePart(const google::protobuf::RepeatedField<float>& numbers, const BoneList& bones,
                    Column<Value> first, const Range& range, std::string_view field,
                    const Path& pose);
  void ReadTargets(const v1::SessionUpdate& update, const Path& path);
  void ReadTarget(const v1::Target& target, const SlotColumns& slot, const Path& path);
  void WarnOfUnknownSocket(const v1::Target& target, const Path& path);
  void ReadAimer(const v1::Aimer& aimer, const Path& path);
  void ReadController(const v1::ControllerState& state, const Path& path);
  void ReadGround(const v1::SessionUpdate& update, const Path& path);
  void ReadTags(const v1::SessionUpdate& update, const Path& path);
  void ReadSockets(const v1::SessionUpdate& update, const Path& path);
  void ReadParameters(const v1::SessionUpdate& update, const Path& path);
  void ReadControl(const v1::Control& control, const Path& path);
  void ReadPlay(const v1::Play& play, const Path& path);
  void ReadDetail(const v1::SessionUpdate& update, const Path& path);
  void ReadOutput(const v1::Output& output, const Path& path);

  Population& population_;
  const Limits& limits_;
  Problems& problems_;
  const Schema* schema_ = nullptr;
  const v1::SessionUpdate* update_ = nullptr;
  StagedState restored_;
  std::vector<Write> writes_;
  std::optional<PoseChange> pose_;
  bool widens_ = false;
};

}  // namespace sinew
