#include "solvers/rig/read_slots.h"

#include <utility>

#include "solvers/targets/frames.h"

namespace sinew {
namespace {

BoneFrame ReadRestPlace(const v1::Slot::Default::RestPlace& place, const Path& path,
                        Compiler& compiler) {
  const std::optional<BoneIndex> bone = compiler.BoneOrSocket(place.bone(), path.Field("bone"));
  std::optional<BoneIndex> carrier;
  if (!place.measured_in().empty()) {
    carrier = compiler.BoneOrSocket(place.measured_in(), path.Field("measured_in"));
  }
  if (!bone) return {};
  if (carrier) compiler.Read(*carrier);
  BoneFrame frame = RestPlace(compiler.skeleton(), *bone, carrier);
  if (!kFloatRange.Holds(frame.position)) {
    compiler.problems().Error(code::kZeroLength, path.Field("measured_in"),
                              "its rest scale is 0 or next to it, so nothing can be measured in "
                              "it; name another bone");
  }
  return frame;
}

BoneFrame ReadDefaultFrame(const v1::Slot::Default& message, const Path& path, Compiler& compiler) {
  switch (message.kind_case()) {
    case v1::Slot::Default::kSocket: {
      const auto socket = compiler.BoneOrSocket(message.socket(), path.Field("socket"));
      return {.path = socket ? compiler.Read(*socket) : BonePath()};
    }
    case v1::Slot::Default::kPoint:
      return {.position = ReadVector(message.point(), kPositionRange, path.Field("point"),
                                     compiler.problems())
                              .As<float>()};
    case v1::Slot::Default::kRestPlace:
      return ReadRestPlace(message.rest_place(), path.Field("rest_place"), compiler);
    default:
      compiler.problems().Error(code::kMissing, path,
                                "it names no place; give a socket, point, aimer or rest_place");
      return {};
  }
}

void ReadDefault(const v1::Slot::Default& message, const Path& path, Compiler& compiler,
                 SlotRules& rules) {
  if (message.with_rotation() && (message.has_point() || message.has_aimer())) {
    compiler.problems().Error(code::kConflict, path.Field("with_rotation"),
                              "only a socket or a rest place has a rotation to give; remove it");
  }
  if (message.has_aimer()) {
    rules.when_empty = compiler.Aimer();
    return;
  }
  BoneFrame frame = ReadDefaultFrame(message, path, compiler);
  frame.has_rotation = message.with_rotation();
  rules.when_empty = std::move(frame);
}

SnapModifier ReadSnap(const v1::Slot::Modifier::Snap& snap, const Path& path, Problems& problems) {
  const Path at = path.Field("cell");
  const auto spacing = [&](double size, std::string_view axis) {
    return size == 0 ? 0 : ReadNumber(size, {1e-6, kPositionRange.max}, at.Field(axis), problems);
  };
  const Vec3d cell = {spacing(snap.cell().x(), "x"), spacing(snap.cell().y(), "y"),
                      spacing(snap.cell().z(), "z")};
  if (Length(cell) == 0) {
    problems.Error(code::kMissing, at, R"(no axis has a spacing; give one such as {"x": 0.5})");
  }
  return {cell, ReadVector(snap.origin(), kPositionRange, path.Field("origin"), problems)};
}

OffsetModifier ReadOffset(const v1::Slot::Modifier::Offset& offset, const Path& path,
                          Problems& problems) {
  using Message = v1::Slot::Modifier::Offset;
  OffsetModifier::Axes axes = OffsetModifier::Axes::kWorld;
  if (offset.axes() == Message::CHARACTER) axes = OffsetModifier::Axes::kCharacter;
  if (offset.axes() == Message::TARGET) axes = OffsetModifier::Axes::kTarget;
  return {ReadVector(offset.translation(), kPositionRange, path.Field("translation"), problems)
              .As<float>(),
          axes, ReadRotation(offset.rotation(), path.Field("rotation"), problems)};
}

void ReadModifier(const v1::Slot::Modifier& message, const Path& path, Problems& problems,
                  SlotRules& rules) {
  if (message.has_spring()) {
    const Path at = path.Field("spring");
    if (rules.Has<SpringModifier>()) {
      problems.Error(code::kDuplicate, at, "the slot already has a spring; keep one");
    }
    rules.modifiers.emplace_back(
        SpringModifier{ReadFloat(message.spring().half_life_seconds(), {1e-6F, kSecondsRange.max},
                                 at.Field("half_life_seconds"), problems)});
  } else if (message.has_snap()) {
    rules.modifiers.emplace_back(ReadSnap(message.snap(), path.Field("snap"), problems));
  } else if (message.has_offset()) {
    rules.modifiers.emplace_back(ReadOffset(message.offset(), path.Field("offset"), problems));
  } else if (message.has_blend()) {
    const Path at = path.Field("blend");
    const float weight = message.blend().has_weight() ? message.blend().weight() : 1;
    rules.modifiers.emplace_back(
        BlendModifier{ReadFloat(weight, kUnitRange, at.Field("weight"), problems)});
  } else {
    problems.Error(
        code::kUnknownType, path,
        "it has no type that this program knows; give one of blend, offset, snap, spring");
  }
}

}  // namespace

void ReadSlots(const v1::Rig& rig, const Path& path, Compiler& compiler) {
  for (int i = 0; i < rig.slots_size(); ++i) {
    const v1::Slot& slot = rig.slots(i);
    const Path at = path.Item("slots", i);
    SlotRules rules;
    if (slot.has_when_empty())
      ReadDefault(slot.when_empty(), at.Field("when_empty"), compiler, rules);
    for (int j = 0; j < slot.modifiers_size(); ++j) {
      ReadModifier(slot.modifiers(j), at.Item("modifiers", j), compiler.problems(), rules);
    }
    compiler.DescribeSlot(slot.name(), std::move(rules), at.Field("name"));
  }
}

}  // namespace sinew
