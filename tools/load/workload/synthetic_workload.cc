#include "tools/load/workload/synthetic_workload.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "sinew/client/rotations.h"
#include "sinew/raw_streams.h"
#include "tools/load/workload/terrain.h"

namespace sinew::load {
namespace {

constexpr const char* kRigName = "load";
constexpr uint64_t kSampledCharacters = 16;
constexpr uint64_t kMostCycleTicks = 30;
constexpr uint64_t kMostCycleBytes = uint64_t{64} << 20;

// What a character is sent depends on its id and the time alone, never on who else is there.
class Choreography {
 public:
  Choreography(const PreparedRig& prepared, const CrowdStyle& style, uint64_t characters)
      : prepared_(prepared), style_(style), terrain_(prepared, characters) {}

  Script MakeScript(std::span<const uint64_t> ids, uint64_t cycle_ticks) const {
    Script script = {.characters = ids.size()};
    (*script.scene.mutable_rigs())[kRigName] = prepared_.rig;
    if (prepared_.grounded) terrain_.AddTo(script.scene);
    v1::Output& output = *script.scene.mutable_output();
    output.set_form(v1::Output::BLOCKS);
    output.set_bones(style_.bones);
    output.set_rotation_format(style_.rotations);
    output.set_playing(style_.motion == Motion::kClips);

    v1::Tick first = MakeTick(ids, 0);
    AddSpawns(ids, *first.mutable_blocks(0));
    script.ticks.push_back(ToWire(first));
    for (uint64_t i = 1; i <= cycle_ticks; ++i) {
      script.ticks.push_back(
          ToWire(MakeTick(ids, static_cast<double>(i) / static_cast<double>(cycle_ticks))));
    }
    return script;
  }

  // `lap` goes from 0 to 1 over the cycle.
  v1::Tick MakeTick(std::span<const uint64_t> ids, double lap) const {
    std::vector<Vec3d> swings;
    std::vector<Vec3d> roots;
    for (const uint64_t id : ids) roots.push_back(Root(id, swings.emplace_back(Swing(id, lap))));
    const auto as_row = [](const Vec3d& v) { return std::array{v.x, v.y, v.z}; };

    v1::Tick tick;
    tick.set_dt(1 / style_.rate);
    v1::Block& block = *tick.add_blocks();
    block.set_ids(ToColumn(ids));
    FillColumn(block.mutable_root_positions(), ids.size(),
               [&](size_t i) { return as_row(roots[i]); });
    for (const PreparedRig::Slot& slot : prepared_.slots) {
      v1::Block::Targets& targets = *block.add_targets();
      targets.set_slot(slot.name);
      FillColumn(targets.mutable_positions(), ids.size(), [&](size_t i) {
        return as_row(roots[i] + slot.home + swings[i] * (0.08 * prepared_.size));
      });
    }
    if (style_.motion == Motion::kPoses) AddPoses(swings, block);
    return tick;
  }

 private:
  // From 0 to 1, and spread evenly over any run of ids.
  static double Phase(uint64_t id) {
    return std::fmod(static_cast<double>(id) * std::numbers::phi, 1);
  }

  // A point of a tilted circle, of about unit radius.
  static Vec3d Swing(uint64_t id, double lap) {
    const double angle = 2 * std::numbers::pi * (lap + Phase(id));
    return {std::cos(angle), 0.5 * std::sin(angle), std::sin(angle)};
  }

  Vec3d Root(uint64_t id, const Vec3d& swing) const {
    constexpr double kRadius = 0.2;
    if (prepared_.grounded) return terrain_.PointNear(id, kRadius * swing.x, kRadius * swing.z);
    return GridPlace(id) + swing * (kRadius * prepared_.size);
  }

  Vec3d GridPlace(uint64_t id) const {
    constexpr uint64_t kColumns = 100;
    const uint64_t row = id / kColumns;
    return Vec3d{static_cast<double>(id % kColumns), 0, static_cast<double>(row)} *
           (3 * prepared_.size);
  }

  // Each bone is turned from rest by some degrees.
  void AddPoses(std::span<const Vec3d> swings, v1::Block& block) const {
    std::vector<float> rotations;
    rotations.reserve(4 * swings.size() * prepared_.rig.bones_size());
    for (Vec3d swing : swings) {
      for (const v1::Bone& bone : prepared_.rig.bones()) {
        swing = {swing.y, swing.z, -swing.x};
        const Vec3d turn = swing * 0.03;
        const v1::Quat& rest = bone.rest().rotation();
        Quatd q = {rest.x(), rest.y(), rest.z(), rest.w()};
        if (q.x == 0 && q.y == 0 && q.z == 0) q.w = 1;
        q = q * Quatd{turn.x, turn.y, turn.z, 1};
        const double length = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
        for (const double part : {q.x, q.y, q.z, q.w})
          rotations.push_back(static_cast<float>(part / length));
      }
    }
    block.set_rotation_format(style_.rotations);
    block.set_rotations(PackRotations(rotations, style_.rotations));
  }

  void AddSpawns(std::span<const uint64_t> ids, v1::Block& block) const {
    block.set_spawn(kRigName);
    for (const std::string& gate : prepared_.gates)
      (*block.mutable_shared()->mutable_parameters())[gate] = 1;
    if (style_.motion != Motion::kClips) return;

    v1::Block::Plays& plays = *block.add_plays();
    for (const v1::Clip& clip : prepared_.rig.clips())
      plays.mutable_states()->add_names(clip.name());
    FillColumn(plays.mutable_states()->mutable_indices(), ids.size(), [&](size_t i) {
      return std::array{static_cast<uint32_t>(ids[i] % prepared_.rig.clips_size())};
    });
    FillColumn(plays.mutable_at_seconds(), ids.size(),
               [&](size_t i) { return std::array{static_cast<float>(Phase(ids[i]))}; });
  }

  const PreparedRig& prepared_;
  const CrowdStyle& style_;
  const Terrain terrain_;
};

}  // namespace

absl::StatusOr<Workload> SyntheticWorkload(const PreparedRig& prepared, const CrowdStyle& style,
                                           uint64_t characters, uint64_t max_tick_bytes) {
  if (style.motion == Motion::kClips && prepared.rig.clips().empty()) {
    return absl::InvalidArgumentError(
        "missing: clips: the rig has none for the server to play; use --motion poses");
  }
  std::vector<uint64_t> ids(characters);
  std::iota(ids.begin(), ids.end(), 1);
  std::vector<uint64_t> sampled;
  const uint64_t samples = std::min(characters, kSampledCharacters);
  for (uint64_t i = 1; i <= samples; ++i) sampled.push_back(i * characters / samples);

  const Choreography choreography(prepared, style, characters);
  const uint64_t tick_bytes =
      choreography.MakeTick(sampled, 0).ByteSizeLong() * characters / samples;
  if (tick_bytes > max_tick_bytes) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "limit-exceeded: message_bytes: a tick of %d characters has about %d bytes, and the server "
        "takes %d; spread them over more --scenes",
        characters, tick_bytes, max_tick_bytes));
  }
  const uint64_t cycle_ticks =
      std::clamp<uint64_t>(kMostCycleBytes / tick_bytes, 2, kMostCycleTicks);
  return Workload{.script = choreography.MakeScript(ids, cycle_ticks),
                  .sample = choreography.MakeScript(sampled, cycle_ticks)};
}

}  // namespace sinew::load
