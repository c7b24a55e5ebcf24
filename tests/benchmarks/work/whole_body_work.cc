// A whole tick of five effectors, beside the humanoid's of four limbs and a look-at.
#include <stdexcept>

#include "tests/benchmarks/scenes.h"

namespace sinew::bench {
namespace {

v1::Rig WholeBodyRig(const Body& body) {
  v1::Rig rig;
  *rig.mutable_bones() = RigOf(body).bones();
  for (const Body::Bone& bone : body.bones) (*rig.mutable_roles())[bone.name] = bone.name;
  rig.add_sets()->add_solvers()->mutable_whole_body();
  return rig;
}

// Each character is pulled into the pose of the next, a little lower. Every fourth also has a hand
// out of reach, so that no block is done early.
void AddEffectorTargets(const Body& body, int bone, const Rotations& poses, v1::Block& block) {
  const size_t bones = body.bones.size();
  const size_t count = poses.size() / bones;
  std::vector<Vec3d> positions;
  Rotations rotations;
  for (size_t i = 0; i < count; ++i) {
    const Transformd placed = Place(body, bone, std::span(poses).subspan((i + 1) % count * bones));
    const bool far = i % 4 == 0 && bone == body.limbs[0].root + 2;
    positions.push_back(placed.translation + Vec3d{far ? 1.0 : 0.0, -0.05, 0});
    rotations.push_back(placed.rotation.As<float>());
  }
  v1::Block::Targets& targets = *block.add_targets();
  targets.set_slot(body.bones[bone].name);
  targets.set_space(v1::Target::CHARACTER);
  targets.set_positions(BytesOf(positions));
  targets.set_rotations(BytesOf(rotations));
}

void CheckArrivals(const Scene& scene) {
  v1::Output output;
  output.set_diagnostics(true);
  const absl::StatusOr<v1::Frame> frame = scene.Inspect(output, {{2, 3, 4}});
  if (!frame.ok()) throw std::runtime_error(frame.status().ToString());
  for (const v1::SessionResult& result : frame->sessions()) {
    const v1::SolverDiagnostics& solver = result.sets(0).solvers(0);
    if (!solver.arrived()) throw std::runtime_error("a whole body: " + solver.status());
  }
}

Works WholeBodyWorks(int count) {
  const Body body = PlainBody();
  const Rotations poses = RandomPoses(body, count);
  const auto whole = std::make_shared<Stepper>(SceneOf(WholeBodyRig(body), v1::Output::CORRECTED));
  v1::Block& block = *whole->tick.add_blocks();
  block.set_ids(BytesOf(IdsFrom(1, count)));
  block.set_rotations(BytesOf(poses));
  AddEffectorTargets(body, body.head, poses, block);
  for (const Body::Limb& limb : body.limbs) AddEffectorTargets(body, limb.root + 2, poses, block);
  v1::Tick first = whole->tick;
  first.mutable_blocks(0)->set_spawn("rig");
  whole->Step(first);
  CheckArrivals(whole->scene());
  return {
      {"whole_body/whole", TicksOf(whole)},
      {"whole_body/humanoid", TicksOf(StartHumanoids(body, RandomCharacters(body, count), poses))}};
}

}  // namespace

const Suite kWholeBodySuite = {"whole_body", WholeBodyWorks,
                               [](Summary& summary) {
                                 summary.AddRatio("whole_body_vs_humanoid", "whole_body/whole",
                                                  "whole_body/humanoid");
                               },
                               1.2};

}  // namespace sinew::bench
