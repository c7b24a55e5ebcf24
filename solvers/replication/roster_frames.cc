// What a roster takes from a frame.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/format/result_columns.h"
#include "solvers/format/smallest_three.h"
#include "solvers/replication/roster.h"
#include "solvers/replication/rows.h"

namespace sinew::replication {
namespace {

// One session's rotations, translations or scales, and the bones that they are of.
struct PosePart {
  std::string_view bytes;
  const google::protobuf::RepeatedField<uint32_t>& bones;  // Empty: all, in order.
};

// Calls `set(bytes of the item, node)` for each item that is of a bone.
template <typename Set>
void LayPart(const PosePart& part, size_t item_bytes, std::span<Transformd> nodes, Set set) {
  const size_t listed = part.bones.empty() ? SIZE_MAX : part.bones.size();
  for (size_t i = 0; i < std::min(part.bytes.size() / item_bytes, listed); ++i) {
    const size_t bone = part.bones.empty() ? i : part.bones[static_cast<int>(i)];
    if (bone < nodes.size() - 1)
      set(part.bytes.substr(i * item_bytes, item_bytes), nodes[bone + 1]);
  }
}

// `message` is a Pose or a ResultBlock, for its lists of bones.
template <typename Message>
void LayPose(const Message& message, std::string_view rotations, v1::RotationFormat format,
             std::string_view translations, std::string_view scales, std::span<Transformd> nodes) {
  using enum ResultColumn::Item;
  const SmallestThree packing(format);
  LayPart({rotations, message.bones()}, format == v1::FLOAT32 ? sizeof(Quatf) : packing.bytes(),
          nodes, [&](std::string_view item, Transformd& node) {
            SetRotation(format == v1::FLOAT32 ? ItemOr(item, 0, Quatf{})
                                              : std::bit_cast<Quatf>(packing.Unpack(item)),
                        node.rotation);
          });
  LayPart({translations, BonesOf(message, kTranslationOfBone)}, sizeof(Vec3f), nodes,
          [](std::string_view item, Transformd& node) {
            SetVector(ItemOr(item, 0, Vec3f{}).As<double>(), kPositionRange, node.translation);
          });
  LayPart({scales, BonesOf(message, kScaleOfBone)}, sizeof(Vec3f), nodes,
          [](std::string_view item, Transformd& node) {
            SetVector(ItemOr(item, 0, Vec3f{}).As<double>(), kScaleRange, node.scale);
          });
}

std::string_view BytesOf(const google::protobuf::RepeatedField<float>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)};
}

}  // namespace

absl::Status Roster::ReadFrame(const v1::Frame& frame) {
  absl::Status status;
  for (const v1::ResultBlock& block : frame.blocks()) status.Update(ReadResults(block));
  for (const v1::SessionResult& result : frame.sessions()) status.Update(ReadResult(result));

  // With `changed_only`, no result for a whole period means the same pose, though the game may have
  // moved the root.
  for (auto& [id, character] : characters_) {
    const uint32_t period = character.update_period > 0 ? character.update_period : longest_period_;
    if (!character.changed_only || character.nodes.empty() || tick_ - character.tick < period)
      continue;
    character.tick = tick_;
    if (std::exchange(character.teleported, false)) character.epoch = ++last_epoch_;
    if (character.result_had_root) continue;
    character.nodes[0] = character.world_root;
    character.is_quantized = false;
  }

  for (const v1::Violation& violation : frame.violations()) {
    if (violation.rule() != v1::Violation::ROOT_SPEED || !violation.corrected()) continue;
    const auto found = characters_.find(violation.session());
    if (found == characters_.end() || found->second.nodes.empty()) continue;
    if (found->second.result_had_root) continue;
    const v1::Vec3& legal = violation.legal_position();
    SetVector({legal.x(), legal.y(), legal.z()}, kPositionRange,
              found->second.nodes[0].translation);
  }
  return status;
}

// Puts the character at rest on its root, for its pose to be laid over. Null if it is left out.
absl::StatusOr<Character*> Roster::StartResult(uint64_t id) {
  const auto found = characters_.find(id);
  if (found == characters_.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown-session: frame: no tick has spawned session ", id,
                     "; for a scene that is under way, put the spawns and roots of its sessions "
                     "in the first tick that the source is given"));
  }
  Character& character = found->second;
  character.tick = tick_;
  if (!character.has_whole_pose) {
    character.nodes.clear();
    character.teleported = true;
    if (character.is_left_out) return nullptr;
    return absl::InvalidArgumentError(absl::StrCat(
        "missing: output.bones: session ", id, " returns no whole pose; ask for MOVING or ALL"));
  }
  const uint32_t skeleton = skeleton_of_rig_.at(character.rig);
  if (std::exchange(character.teleported, false) || skeleton != character.skeleton) {
    character.epoch = ++last_epoch_;
  }
  character.skeleton = skeleton;
  const std::span<const Transformd> rest = skeletons_[skeleton].quantizer().rest();
  character.nodes.assign(rest.begin(), rest.end());
  character.nodes[0] = character.world_root;
  character.result_had_root = false;
  character.is_quantized = false;
  return &character;
}

absl::Status Roster::ReadResult(const v1::SessionResult& result) {
  // Its pose was in a block, and this has only what has no columns.
  const auto found = characters_.find(result.id());
  if (found != characters_.end() && found->second.tick == tick_) return absl::OkStatus();

  const absl::StatusOr<Character*> started = StartResult(result.id());
  if (!started.ok() || *started == nullptr) return started.status();
  Character& character = **started;
  const v1::Pose& pose = result.pose();
  LayPose(pose, BytesOf(pose.rotations()), v1::FLOAT32, BytesOf(pose.translations()),
          BytesOf(pose.scales()), character.nodes);
  if (result.has_root()) {
    character.nodes[0] = TransformOf(result.root());
    character.result_had_root = true;
  }
  return absl::OkStatus();
}

absl::Status Roster::ReadResults(const v1::ResultBlock& block) {
  absl::Status status;
  const size_t rows = block.ids().size() / sizeof(uint64_t);
  for (size_t row = 0; row < rows; ++row) {
    const absl::StatusOr<Character*> started = StartResult(ItemOr(block.ids(), row, uint64_t{0}));
    status.Update(started.status());
    if (!started.ok() || *started == nullptr) continue;
    Character& character = **started;
    const auto row_of = [&](std::string_view column) {
      return column.substr(column.size() / rows * row, column.size() / rows);
    };
    LayPose(block, row_of(block.rotations()), block.rotation_format(), row_of(block.translations()),
            row_of(block.scales()), character.nodes);
    if (block.root_positions().empty() && block.root_rotations().empty()) continue;
    Transformd& root = character.nodes[0];
    SetVector(ItemOr(block.root_positions(), row, root.translation), kPositionRange,
              root.translation);
    SetRotation(ItemOr(block.root_rotations(), row, root.rotation.As<float>()), root.rotation);
    character.result_had_root = true;
  }
  return status;
}

}  // namespace sinew::replication
