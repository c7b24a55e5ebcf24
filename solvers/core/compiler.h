// What a stage sees while its rig compiles: it resolves names, declares columns, says which bones
// it reads and moves, and reports problems.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sinew/engine/registry.h"
#include "sinew/v1/guard.pb.h"
#include "solvers/core/roles.h"
#include "solvers/core/schema.h"
#include "solvers/core/winding.h"
#include "solvers/skeleton/joint.h"
#include "solvers/targets/target_binding.h"

namespace sinew {

// Which axis of a solver's tip faces forward at rest.
struct FacingNote {
  std::string path;
  std::string bone;
  std::string axis;
};

// What a rig's compiled form depends on, besides the rig.
struct RigOptions {
  const Registry* types = nullptr;
  Limits limits;
  double metres_per_unit = 1;
  Vec3d world_up = {0, 1, 0};
  std::vector<FacingNote>* facings = nullptr;  // Filled in if it is given.
};

// A part of a column's name. The length keeps any two different lists of parts apart.
std::string ColumnKey(std::string_view kind, const std::string& name);

// Why a processor cannot work. `why` ends in the mend.
struct Obstacle {
  SavedPath where;
  std::string why;
};

// Finds a name that a processor can do without, among `names`, which the rig's field `list`
// declares. If it is not there, that becomes the `obstacle`, unless there is one already.
std::optional<uint32_t> FindDeclared(const NameTable& names, std::string_view list,
                                     const std::string& name, const Path& path,
                                     std::optional<Obstacle>& obstacle);

// What each built-in type has to compile its message with: see Registry::Factory.
using ProcessorFactory = std::unique_ptr<Processor>(const v1::WeightProcessor& message,
                                                    const Path& path, Compiler& compiler);
using SolverFactory = std::unique_ptr<Solver>(const v1::Solver& message, const Path& path,
                                              Compiler& compiler);

class Compiler {
 public:
  // The skeleton of `schema` must be set. `cut_off` are the bones whose parent was in error.
  Compiler(Schema& schema, BonePath cut_off, const RigOptions& options, Problems& problems);

  Schema& schema() const { return schema_; }
  const Skeleton& skeleton() const { return schema_.skeleton; }
  const RigOptions& options() const { return options_; }
  const Limits& limits() const { return options_.limits; }
  Problems& problems() const { return problems_; }

  // A default length, in the scene's units.
  float Metres(double metres) const {
    return static_cast<float>(metres / options_.metres_per_unit);
  }

  // Bones. Those that can fail report why.
  std::optional<BoneIndex> Bone(const std::string& name, const Path& path) const;
  std::optional<BoneIndex> BoneOrSocket(const std::string& name, const Path& path) const;
  bool RequireBelow(BoneIndex bone, BoneIndex ancestor, const Path& path) const;
  std::string QuotedName(BoneIndex bone) const;
  // The path to `bone`. It says that the stage reads those bones.
  BonePath Read(BoneIndex bone);
  // Says that the stage may rotate `bone`, and returns how the rig lets it.
  Joint Move(BoneIndex bone);
  // The same, and that it may change its translation too: see Draft::Shift.
  Joint Shift(BoneIndex bone);
  // The same, and its scale too: see Draft::Rescale.
  Joint Rescale(BoneIndex bone);

  // Slots. Naming one declares it.
  std::optional<SlotColumns> Slot(const std::string& name, const Path& path);
  // Declares a slot with what Rig.slots says of it.
  void DescribeSlot(const std::string& name, SlotRules rules, const Path& path);
  // Says that a stage reads Schema::slots[number], which a later stage may be the one to declare.
  void RequireSlot(uint32_t number, const Path& path);
  // Where the solver being compiled will find that slot's target, in character space. `tip` is what
  // the solver brings to it, which a blend modifier starts from.
  Scratch<TargetRows> Target(const std::string& slot, const Path& path,
                             std::optional<BoneIndex> tip = std::nullopt);
  // The same for a target with no slot, always filled: where `tip` is at rest, carried along by
  // `measured_in`.
  Scratch<TargetRows> RestPlaceTarget(BoneIndex tip, BoneIndex measured_in,
                                      bool with_rotation = false);

  // The tips that the solvers compiled so far bring to Schema::slots[number].
  const BonePath& TipsOf(uint32_t number) const { return slots_[number].tips; }

  // Other inputs of a session.
  const AimerReader& Aimer();
  Column<float> Speed();
  // The session's id, unless it was given another. Scrambled makes random bits of it.
  Column<uint64_t> Seed();

  // Says that the stage may move or turn the root, which results then return. These are the columns
  // that BatchView::root shows. Each update starts them afresh, from the root that was given.
  RootColumns MoveRoot();
  // For BatchView::Emit. Stages that give one name and bone share a kind.
  EventKind DeclareEvent(const std::string& name, std::optional<BoneIndex> bone);

  // Columns, named within the stage being compiled.
  template <typename Value>
  Column<Value> AddColumn(const std::string& name, ColumnKind kind, const Value& initial,
                          std::optional<Range> range = std::nullopt) {
    return schema_.layout.Add(scope + name, kind, initial, range);
  }

  template <typename T>
  Scratch<T> AddScratch(size_t count = 1) {
    return schema_.layout.AddScratch<T>(count);
  }

  // Checks what had to wait for every stage, and records which bones were read and moved.
  void Finish();

  // Unit vectors in character space.
  Vec3d forward = {0, 0, 1};
  Vec3d up = {0, 1, 0};
  std::vector<Joint> joints;                                // One for each bone.
  std::vector<std::optional<v1::Guard::Rotation>> anatomy;  // The same, once a solver needs it.
  std::vector<Winding> windings;                            // See CountTurns.
  Roles roles;
  std::array<std::vector<v1::Limb::TwistBone>, 2>
      twist_bones;  // The left forearm's, and the right's.
  // The slots by which a solver pulls the whole body, each with the bone or socket that it pulls.
  std::vector<std::pair<std::string, BoneIndex>> pulls;
  AimerReader aimer;
  uint64_t condition_count = 0;
  uint64_t joint_sweeps = 0;
  uint64_t lone_sweeps = 0;  // Those of them that run on one character at a time.
  uint64_t legs = 0;
  bool corrects_slots = false;  // Slots get a SlotCorrection, which a guard must fill in.

  // Kept by whoever compiles a stage: its columns' prefix, and the targets and bones that it asked
  // for.
  std::string scope;
  std::vector<TargetBinding> targets;
  BonePath moves;

 private:
  struct SlotUse {
    SlotRules rules;
    std::optional<SavedPath> unread;  // Where it was described, until a stage reads it.
    BonePath tips;
  };

  std::optional<uint32_t> SlotNumber(const std::string& name, const Path& path);
  // Shares the solver's binding under `key`, if it has one.
  Scratch<TargetRows> Bind(const std::string& key, TargetBinding::Source source);
  void CheckSlots();

  Schema& schema_;
  BonePath cut_off_;
  const RigOptions& options_;
  Problems& problems_;
  std::vector<bool> read_;
  std::vector<bool> moved_;
  std::vector<bool> shifted_ = moved_;
  std::vector<SlotUse> slots_;
  std::vector<std::pair<uint32_t, SavedPath>> required_slots_;
};

}  // namespace sinew
