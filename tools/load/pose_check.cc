#include "tools/load/pose_check.h"

#include <span>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sinew/engine/scene.h"
#include "sinew/raw_streams.h"
#include "solvers/format/result_columns.h"

namespace sinew::load {
namespace {

using Poses = std::map<uint64_t, std::string>;

// The bytes of the transforms and the checksum of each session that is `wanted`.
Poses PosesOf(const v1::Frame& frame, absl::FunctionRef<bool(uint64_t)> wanted) {
  Poses poses;
  for (const v1::SessionResult& result : frame.sessions()) {
    if (!wanted(result.id())) continue;
    std::string& pose = poses[result.id()] = result.pose().SerializeAsString();
    const std::map<std::string, v1::Transform> sorted(result.world().begin(), result.world().end());
    for (const auto& [name, transform] : sorted) pose += transform.SerializeAsString();
    if (result.checksum() != 0) absl::StrAppend(&pose, result.checksum());
  }
  for (const v1::ResultBlock& block : frame.blocks()) {
    const std::span<const uint64_t> ids = ReadColumn<uint64_t>(block.ids());
    for (size_t row = 0; row < ids.size(); ++row) {
      if (!wanted(ids[row])) continue;
      for (const ResultColumn& column : kResultColumns) {
        if (column.name != "id") poses[ids[row]] += column.Row(block, row, ids.size());
      }
    }
  }
  return poses;
}

void ComparePoses(const v1::Frame& expected, const grpc::ByteBuffer& bytes, PoseCheck& check) {
  v1::Frame actual;
  if (!FromWire(bytes, actual) || actual.number() != expected.number()) actual.Clear();
  const Poses right = PosesOf(expected, [](uint64_t) { return true; });
  const Poses returned = PosesOf(actual, [&](uint64_t id) { return right.contains(id); });
  for (const auto& [id, pose] : right) {
    if (pose.empty()) continue;
    ++check.checked;
    const auto found = returned.find(id);
    if (found != returned.end() && found->second == pose) continue;
    if (++check.wrong == 1) {
      check.first_wrong = absl::StrFormat("session %d in tick %d", id, expected.number());
    }
  }
}

}  // namespace

PoseCheck CheckPoses(const Script& script, const KeptFrames& frames, const Registry& types) {
  const auto scene = script.snapshot.empty() ? Scene::Create(script.scene, {.types = &types})
                                             : Scene::Restore(script.snapshot, {.types = &types});
  if (!scene.ok()) return {.obstacle = std::string(scene.status().message())};

  PoseCheck check;
  TickStats total;
  uint64_t next = 0;
  v1::Tick tick;
  for (const auto& [index, bytes] : frames) {
    for (; next <= index; ++next) {
      FromWire(script.Tick(next), tick);
      const absl::StatusOr<const v1::Frame*> frame = (*scene)->Step(tick);
      if (!frame.ok()) return {.obstacle = std::string(frame.status().message())};
      total.characters_solved += (*scene)->stats().characters_solved;
      total.sets_skipped += (*scene)->stats().sets_skipped;
      if (next == index) ComparePoses(**frame, bytes, check);
    }
  }
  if (total.characters_solved > 0) {
    check.gated_off =
        static_cast<double>(total.sets_skipped) / static_cast<double>(total.characters_solved);
  }
  return check;
}

}  // namespace sinew::load
