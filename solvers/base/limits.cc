#include "solvers/base/limits.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

constexpr uint64_t kTebibyte = uint64_t{1} << 40;
constexpr uint64_t kMostWork = 1'000'000'000'000'000;

// With every limit at its most, a rig's lines and a scene's boxes still count in 32 bits, lanes
// times work in 64, and a frame's results fit in a message.
constexpr auto kLimitTable = std::to_array<NamedLimit>({
    {"name_bytes", &Limits::name_bytes, 1024, "Bytes in a name or a scene's id"},
    {"bones", &Limits::bones, 16'384, "Bones in a rig"},
    {"sockets", &Limits::sockets, 4096, "Sockets in a rig"},
    {"parameters", &Limits::parameters, 16'384,
     "Parameters in a rig, with those that curves declare"},
    {"sets", &Limits::sets, 256, "IK sets in a rig"},
    {"solvers_per_set", &Limits::solvers_per_set, 256, "Solvers in a set"},
    {"processors_per_set", &Limits::processors_per_set, 256, "Weight processors in a set"},
    {"tags", &Limits::tags, 16'384, "Tags in a rig"},
    {"controller_names", &Limits::controller_names, 128,
     "Names in each list of a controller, and abilities in a test"},
    {"conditions", &Limits::conditions, 16'384, "Nodes in all of a rig's condition trees"},
    {"condition_depth", &Limits::condition_depth, 32, "Levels in a condition tree"},
    {"slots", &Limits::slots, 16'384, "Target slots in a rig"},
    {"modifiers_per_slot", &Limits::modifiers_per_slot, 64, "Modifiers on a slot"},
    {"iterations", &Limits::iterations, 100'000, "Iterations of one solver"},
    {"restarts", &Limits::restarts, 10'000, "Restarts of a DLS chain in a tick"},
    {"chain_joints", &Limits::chain_joints, 1024,
     "Joints in a chain, a look-at, an aim or a whole body"},
    {"chain_tips", &Limits::chain_tips, 256, "Tips of a chain"},
    {"effectors", &Limits::effectors, 32, "Effectors of a whole body"},
    {"legs", &Limits::legs, 1024, "Grounded legs in a rig"},
    {"twist_bones", &Limits::twist_bones, 64, "Twist bones in a limb"},
    {"joint_sweeps", &Limits::joint_sweeps, 10'000'000,
     "Joints times iterations, plus each tip's depth, over a rig's solvers"},
    {"clips", &Limits::clips, 16'384, "Clips in a rig"},
    {"clip_keys", &Limits::clip_keys, 500'000'000, "Keys in all of a rig's clips"},
    {"states", &Limits::states, 16'384, "States in an animator"},
    {"transitions", &Limits::transitions, 65'536,
     "Transitions in an animator, with their conditions"},
    {"blend_points", &Limits::blend_points, 32, "Points in a blend"},
    {"layers", &Limits::layers, 64, "Layers in an animator"},
    {"skin_bones", &Limits::skin_bones, 65'536, "Bones in all of a rig's skins"},
    {"hitboxes", &Limits::hitboxes, 4096, "Hitboxes in a rig"},
    {"rigs", &Limits::rigs, 4096, "Rigs in a scene"},
    {"sessions", &Limits::sessions, 100'000'000, "Sessions in a scene"},
    {"entities", &Limits::entities, 100'000'000, "Entities in a scene"},
    {"vectors", &Limits::vectors, 1'000'000, "Named vectors in a scene"},
    {"observers", &Limits::observers, 4096, "Observers for a scene's level of detail"},
    {"update_period", &Limits::update_period, 1024, "Ticks between a session's updates"},
    {"history_ticks", &Limits::history_ticks, 4096, "Past ticks that a scene keeps"},
    {"history_bytes", &Limits::history_bytes, kTebibyte, "Bytes in a scene's history"},
    {"rays", &Limits::rays, 1'000'000, "Rays in a tick or a request"},
    {"ray_sessions", &Limits::ray_sessions, 4096, "Sessions that one ray ignores, or shows"},
    {"shown_hitboxes", &Limits::shown_hitboxes, 1'000'000,
     "Hitboxes that the rays of a tick or a request show"},
    {"ray_work", &Limits::ray_work, kMostWork,
     "Boxes, hitboxes and ground that the rays of a tick or a request test"},
    {"ground_pieces", &Limits::ground_pieces, 16'384, "Pieces of ground in a scene"},
    {"ground_triangles", &Limits::ground_triangles, 100'000'000, "Triangles of ground in a scene"},
    {"scene_bytes", &Limits::scene_bytes, kTebibyte,
     "Bytes in the columns of a scene's sessions, with their empty lanes"},
    {"frame_bytes", &Limits::frame_bytes, uint64_t{3} << 29, "Bytes in the results of one tick"},
    {"tick_work", &Limits::tick_work, kMostWork,
     "Steps of work in one tick, each about one joint swept or one bone sampled"},
    {"problems", &Limits::problems, 100'000, "Problems that are listed for a rig or a frame"},
    {"violations", &Limits::violations, 1'000'000, "Violations that are listed in a frame"},
});
static_assert(sizeof(Limits) == kLimitTable.size() * sizeof(uint64_t), "List every limit.");

}  // namespace

constinit const std::span<const NamedLimit> kNamedLimits = kLimitTable;

std::string LimitFlag(std::string_view name) {
  std::string flag = "--max-" + std::string(name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::string DescribeLimit(std::string_view name, uint64_t value) {
  return absl::StrCat("the limit `", std::string(name), "` of ", value, " (", LimitFlag(name), ")");
}

std::string_view LimitNamedIn(std::string_view text) {
  constexpr std::string_view kBefore = "the limit `";
  const size_t start = text.rfind(kBefore);
  if (start == text.npos) return {};
  text.remove_prefix(start + kBefore.size());
  return text.substr(0, text.find('`'));
}

}  // namespace sinew
