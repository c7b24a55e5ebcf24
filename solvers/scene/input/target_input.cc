// The targets in a session's slots, and its aimer.

#include "absl/strings/str_cat.h"
#include "solvers/base/sorted_map.h"
#include "solvers/base/text.h"
#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

// What a Target or a Block.Targets says of its frame.
struct TargetFrame {
  v1::Target::Space space;
  bool has_rotation;
  bool on_entity;
  bool on_session;
  const std::string& socket;
};

// kSlotInWorld, or 0.
uint32_t ReadSpace(v1::Target::Space space, const Path& path, Problems& problems) {
  if (space == v1::Target::WORLD) return kSlotInWorld;
  if (space != v1::Target::CHARACTER)
    CheckEnum(space, v1::Target::Space_descriptor(), path, problems);
  return 0;
}

// Checks it, and returns the slot's `flags`.
uint32_t ReadSlotFlags(const TargetFrame& frame, const Path& path, Problems& problems) {
  const bool anchored = frame.on_entity || frame.on_session;
  if (frame.on_entity && frame.on_session) {
    problems.Error(code::kConflict, path, "it follows an entity and a session; keep one");
  }
  if (!frame.socket.empty() && !frame.on_session) {
    problems.Error(code::kMissing, path.Field("socket"),
                   "it does not say whose socket this is; give the session too");
  }
  if (anchored && frame.space == v1::Target::CHARACTER) {
    problems.Error(code::kConflict, path.Field("space"),
                   "a target on an entity or a session is in that one's frame; remove `space`");
  }
  return kSlotFilled | ReadSpace(frame.space, path.Field("space"), problems) |
         (frame.has_rotation ? kSlotHasRotation : 0) | (anchored ? kSlotAnchored : 0);
}

// An unknown socket is no error, because the other session may yet move to a rig that has it.
void Follow(InputReader& in, uint64_t session, const std::string& socket, const Path& target) {
  in.population.may_have_followers = true;
  const Session* leader = socket.empty() ? nullptr : in.population.Find(session);
  if (leader == nullptr || leader->group->rig().schema.point_names.Find(socket)) return;
  in.problems.Warning(code::kUnknownBone, target.Field("socket"),
                      absl::StrCat("session ", session, " has no bone or socket ", Quoted(socket),
                                   ", so the target waits; check its spelling"));
}

// `input` is its number for BadNumbers.
void ReadTarget(UpdateReader& in, const v1::Target& target, const SlotColumns& slot, uint32_t input,
                const Path& path) {
  const TargetFrame frame = {.space = target.space(),
                             .has_rotation = target.has_rotation(),
                             .on_entity = !target.entity().empty(),
                             .on_session = target.session() != 0,
                             .socket = target.socket()};
  in.Set(slot.flags, ReadSlotFlags(frame, path, in.problems));
  in.Set(slot.anchor_name, frame.on_session ? in.AnchorName(target.socket(), path.Field("socket"))
                                            : in.AnchorName(target.entity(), path.Field("entity")));
  in.Set(slot.anchor_session, target.session());
  in.SetUntrusted(input, slot.position, [&](Problems& problems) {
    return ReadVector(target.position(), kPositionRange, path.Field("position"), problems);
  });
  in.SetUntrusted(input, slot.rotation, [&](Problems& problems) {
    return ReadRotation(target.rotation(), path.Field("rotation"), problems);
  });
  if (frame.on_session) Follow(in, target.session(), target.socket(), path);
}

void ReadAnchorColumns(ColumnReader& in, const v1::Block::Targets& targets, const SlotColumns& slot,
                       const Path& path) {
  const InputColumn<uint64_t> sessions = {
      "sessions", targets.sessions(), slot.anchor_session, {1, 0x1p64}, 0, {}, targets.filled()};
  const bool on_sessions = !sessions.bytes.empty();
  in.Add(sessions, path);
  for (const BlockRow& row : on_sessions ? in.rows : std::span<BlockRow>()) {
    if (!sessions.Reads(row.number)) continue;
    in.problems.set_session(row.session->id);
    Follow(in, ItemAt<uint64_t>(sessions.bytes, row.number), targets.socket(), path);
  }
  if (!targets.has_entities()) {
    const uint64_t name = on_sessions ? in.AnchorName(targets.socket(), path.Field("socket"))
                                      : in.AnchorName(targets.entity(), path.Field("entity"));
    in.Add(InputColumn<uint64_t>{.column = slot.anchor_name, .otherwise = name}, path);
  } else if (targets.entity().empty()) {
    const auto read = [&](const std::string& name, const Path& at) {
      return CheckName(name, in.limits, at, in.problems) ? NameHash(name) : 0;
    };
    in.AddNames(targets.entities(), slot.anchor_name, path.Field("entities"), read,
                targets.filled());
  } else {
    in.problems.Error(code::kConflict, path, "it has both `entity` and `entities`; keep one");
  }
}

void ReadTargetColumns(ColumnReader& in, const v1::Block::Targets& targets, const SlotColumns& slot,
                       uint32_t input, const Path& path) {
  const std::string_view filled = targets.filled();
  if (!filled.empty()) in.CheckSwitches(filled, path.Field("filled"));
  const TargetFrame frame = {.space = targets.space(),
                             .has_rotation = !targets.rotations().empty(),
                             .on_entity = !targets.entity().empty() || targets.has_entities(),
                             .on_session = !targets.sessions().empty(),
                             .socket = targets.socket()};
  const uint32_t flags = ReadSlotFlags(frame, path, in.problems);
  in.Add(InputColumn<uint32_t>{.column = slot.flags, .otherwise = flags, .filled = filled}, path);
  const auto add = [&](const auto& column) { in.Add(Untrusted(input, column), path); };
  add(InputColumn<Vec3d>{
      "positions", targets.positions(), slot.position, kPositionRange, {}, {}, filled});
  // The slot's flags say what it lacks, and those columns are not read.
  const bool anchored = frame.on_entity || frame.on_session;
  if (frame.has_rotation || anchored) {
    add(InputColumn<Quatf>{
        "rotations", targets.rotations(), slot.rotation, {}, Quatf{}, {}, filled});
  }
  if (anchored) ReadAnchorColumns(in, targets, slot, path);
}

v1::Target::Space SpaceOf(uint32_t flags) {
  return (flags & (kSlotInWorld | kSlotAnchored)) != 0 ? v1::Target::WORLD : v1::Target::CHARACTER;
}

// False if the anchor does not exist, so that its name is not known.
bool NameAnchor(InputDescriber& out, const AnchorKey& key, v1::Target& target) {
  if (key.session == 0) {
    const std::string* name = out.anchors.FindEntityName(key);
    if (name == nullptr) return false;
    target.set_entity(*name);
    Write(*out.anchors.Find(key), (*out.tick.mutable_entities())[*name]);
    return true;
  }
  target.set_session(key.session);
  if (key.name == 0) return true;
  const Session* leader = out.population.Find(key.session);
  if (leader == nullptr) return false;
  const Schema& schema = leader->group->rig().schema;
  const auto point = schema.points_by_hash.find(key.name);
  if (point == schema.points_by_hash.end()) return false;
  target.set_socket(schema.point_names[Number(point->second)]);
  return true;
}

std::optional<v1::Target> TargetIn(InputDescriber& out, const SlotColumns& slot) {
  const uint32_t flags = out.lane.Get(slot.flags);
  if ((flags & kSlotFilled) == 0) return std::nullopt;
  v1::Target target;
  if ((flags & kSlotAnchored) != 0 &&
      !NameAnchor(out, slot.AnchorOf(out.lane.memory, out.lane.index), target)) {
    return std::nullopt;
  }
  target.set_space(SpaceOf(flags));
  Write(out.lane.Get(slot.position), *target.mutable_position());
  if ((flags & kSlotHasRotation) != 0) {
    Write(out.lane.Get(slot.rotation), *target.mutable_rotation());
  }
  return target;
}

void ReadTargets(UpdateReader& in) {
  const NameTable& names = in.schema.slot_names;
  for (int i = 0; i < in.update.clear_targets_size(); ++i) {
    const Path at = in.path.Item("clear_targets", i);
    if (const auto slot = names.Resolve(in.update.clear_targets(i), at, in.problems)) {
      in.Set(in.schema.slots[*slot].flags, 0);
    }
  }
  ForEachSorted(in.update.targets(), [&](const std::string& name, const v1::Target& target) {
    const Path at = in.path.Entry("targets", name);
    if (const auto slot = names.Resolve(name, at, in.problems)) {
      ReadTarget(in, target, in.schema.slots[*slot], in.numbering().OfSlot(*slot), at);
    }
  });
}

void ReadTargetsColumns(ColumnReader& in) {
  for (int i = 0; i < in.block.targets_size(); ++i) {
    const v1::Block::Targets& targets = in.block.targets(i);
    const Path at = in.path.Item("targets", i);
    if (const auto slot =
            in.schema.slot_names.Resolve(targets.slot(), at.Field("slot"), in.problems)) {
      ReadTargetColumns(in, targets, in.schema.slots[*slot], in.numbering().OfSlot(*slot), at);
    }
  }
}

void DescribeTargets(InputDescriber& out) {
  for (size_t i = 0; i < out.schema.slots.size(); ++i) {
    if (std::optional<v1::Target> target = TargetIn(out, out.schema.slots[i])) {
      (*out.update.mutable_targets())[out.schema.slot_names[i]] = *std::move(target);
    }
  }
}

void ReadAimer(UpdateReader& in) {
  if (!in.update.has_aimer()) return;
  const v1::Aimer& aimer = in.update.aimer();
  const Path path = in.path.Field("aimer");
  const AimerColumns& columns = in.schema.aimer;
  const uint32_t input = in.numbering().OfAimer();
  in.SetUntrusted(input, columns.direction, [&](Problems& problems) {
    const Path at = path.Field("direction");
    const Vec3d direction = ReadVector(aimer.direction(), kPositionRange, at, problems);
    if (aimer.has_direction() && Length(direction) < 1e-12) {
      problems.Error(code::kZeroLength, at,
                     "a direction cannot have length 0; to clear the aimer, send an empty one");
    }
    return direction.As<float>();
  });
  in.Set(columns.direction_flags, ReadSpace(aimer.space(), path.Field("space"), in.problems));
  if (aimer.has_target()) {
    ReadTarget(in, aimer.target(), columns.target, input, path.Field("target"));
  } else {
    in.Set(columns.target.flags, 0);
  }
}

void ReadAimerColumns(ColumnReader& in) {
  if (!in.block.has_aimers()) return;
  const v1::Block::Aimers& aimers = in.block.aimers();
  const Path path = in.path.Field("aimers");
  const AimerColumns& columns = in.schema.aimer;
  const uint32_t space = ReadSpace(aimers.space(), path.Field("space"), in.problems);
  const uint32_t input = in.numbering().OfAimer();
  in.Add(Untrusted(input, InputColumn<Vec3f>{"directions", aimers.directions(), columns.direction,
                                             kPositionRange, Vec3f{}}),
         path);
  in.Add(InputColumn<uint32_t>{.column = columns.direction_flags, .otherwise = space}, path);
  if (aimers.has_targets()) {
    ReadTargetColumns(in, aimers.targets(), columns.target, input, path.Field("targets"));
  } else {
    in.Add(InputColumn<uint32_t>{.column = columns.target.flags, .otherwise = 0}, path);
  }
}

void DescribeAimer(InputDescriber& out) {
  const AimerColumns& columns = out.schema.aimer;
  v1::Aimer& aimer = *out.update.mutable_aimer();
  if (std::optional<v1::Target> target = TargetIn(out, columns.target)) {
    *aimer.mutable_target() = *std::move(target);
  }
  const Vec3d direction = out.lane.Get(columns.direction).As<double>();
  if (Length(direction) == 0) return;
  Write(direction, *aimer.mutable_direction());
  aimer.set_space(SpaceOf(out.lane.Get(columns.direction_flags)));
}

}  // namespace

const CompoundInput kTargetsInput = {ReadTargets, ReadTargetsColumns, DescribeTargets};
const CompoundInput kAimerInput = {ReadAimer, ReadAimerColumns, DescribeAimer};

}  // namespace sinew
