// DLS beside Orocos KDL, on full poses of real robot arms. A few poses take far longer than the
// rest, so the times here are means.
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <random>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "solvers/base/values.h"
#include "tests/benchmarks/robots.h"
#include "tests/benchmarks/scenes.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

namespace sinew::bench {
namespace {

// The solvers take turns on this many poses at a time.
constexpr int kPosesInATurn = 128;

struct RobotModel {
  const char* name;
  const char* file;
  const char* base;
  const char* tip;
};

constexpr RobotModel kRobotModels[] = {{"ur5", "ur5_robot.urdf", "base_link", "ee_link"},
                                       {"panda", "panda.urdf", "panda_link0", "panda_hand_tcp"}};

// Nothing if the model is not there.
std::optional<v1::Rig> ImportArm(const RobotModel& model) {
  const auto file = AssetPath() / model.file;
  if (!std::filesystem::exists(file)) return std::nullopt;
  const test::ProcessResult built = test::RunProcess(
      {ProgramBesideThis("sinew"), "chain", "build", file, "--root", model.base, "--tip", model.tip,
       "--target", "t", "--method", "DLS", "--match-rotation"});
  v1::Rig rig;
  if (!google::protobuf::util::JsonStringToMessage(built.out, &rig).ok()) {
    throw std::runtime_error("cannot import a robot: " + built.err);
  }
  rig.mutable_sets(0)->mutable_solvers(0)->mutable_chain()->set_tolerance(kPoseTolerance);
  return rig;
}

Quatd OfLengthOne(const Quatd& q) {
  const double length = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  return {q.x / length, q.y / length, q.z / length, q.w / length};
}

RobotArm ArmOf(const v1::Rig& rig) {
  const v1::Chain& chain = rig.sets(0).solvers(0).chain();
  Problems none(0);
  RobotArm arm;
  for (std::string name = chain.tip(); !name.empty();) {
    const v1::Bone& bone = *std::ranges::find(rig.bones(), name, &v1::Bone::name);
    if (std::ranges::count(chain.joints(), name, &v1::Joint::bone) > 0) {
      const v1::Joint& joint = *std::ranges::find(rig.joints(), name, &v1::Joint::bone);
      const v1::Vec3& custom = joint.custom_axis();
      const Vec3d axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {custom.x(), custom.y(), custom.z()}};
      arm.hinges.insert(arm.hinges.begin(),
                        {.axis = Normalized(axes[joint.hinge() - v1::Joint::X]),
                         .min = joint.limit().min_degrees() * kRadiansPerDegree,
                         .max = joint.limit().max_degrees() * kRadiansPerDegree});
    }
    Transformd& below = arm.hinges.empty() ? arm.tool : arm.hinges.front().rest;
    below = Compose(ReadTransform(bone.rest(), Path(), none), below);
    below.rotation = OfLengthOne(below.rotation);
    name = bone.parent();
  }
  return arm;
}

Quatd HingeTurn(const RobotArm::Hinge& hinge, double angle) {
  const Vec3d v = hinge.axis * std::sin(angle / 2);
  return {v.x, v.y, v.z, std::cos(angle / 2)};
}

Transformd ToolPose(const RobotArm& arm, std::span<const double> angles) {
  Transformd pose = arm.tool;
  for (size_t i = arm.hinges.size(); i-- > 0;) {
    const RobotArm::Hinge& hinge = arm.hinges[i];
    pose = Compose(hinge.rest, Compose({.rotation = HingeTurn(hinge, angles[i])}, pose));
  }
  return pose;
}

std::vector<Transformd> RandomToolPoses(const RobotArm& arm, int count, std::mt19937& random) {
  std::vector<Transformd> poses;
  std::vector<double> angles;
  while (std::ssize(poses) < count) {
    angles.clear();
    for (const RobotArm::Hinge& hinge : arm.hinges) {
      angles.push_back(std::lerp(hinge.min, hinge.max, static_cast<double>(random()) * 0x1p-32));
    }
    poses.push_back(ToolPose(arm, angles));
  }
  return poses;
}

// KDL's own test: each of the six components. Angles may be legal give or take whole turns.
bool Solves(const RobotArm& arm, std::span<const double> angles, const Transformd& pose) {
  for (size_t i = 0; i < angles.size(); ++i) {
    const RobotArm::Hinge& hinge = arm.hinges[i];
    const double off_centre = std::remainder(angles[i] - hinge.midway(), 2 * std::numbers::pi);
    if (std::abs(off_centre) > hinge.max - hinge.midway() + 1e-6) return false;
  }
  const Transformd reached = ToolPose(arm, angles);
  const Vec3d gap = pose.translation - reached.translation;
  const Quatd turn = pose.rotation * Inverse(reached.rotation);
  return std::ranges::all_of(std::array{gap.x, gap.y, gap.z, 2 * turn.x, 2 * turn.y, 2 * turn.z},
                             [](double part) { return std::abs(part) <= kPoseTolerance; });
}

// A whole embedded tick, with a session for each pose.
class SinewArms {
 public:
  SinewArms(const v1::Rig& rig, const RobotArm& arm)
      : arm_(arm), stepper_(SceneOf(rig, v1::Output::CORRECTED)) {
    Problems none(0);
    for (const v1::Joint& joint : rig.sets(0).solvers(0).chain().joints()) {
      const auto bone = std::ranges::find(rig.bones(), joint.bone(), &v1::Bone::name);
      bones_.push_back(static_cast<uint32_t>(bone - rig.bones().begin()));
      rests_.push_back(ReadTransform(bone->rest(), Path(), none).rotation);
    }
  }

  std::vector<double> Solve(const std::vector<Transformd>& poses) {
    std::vector<Vec3d> positions;
    std::vector<Quatf> rotations;
    for (const Transformd& pose : poses) {
      positions.push_back(pose.translation);
      rotations.push_back(pose.rotation.As<float>());
    }
    if (stepper_.scene().session_count() != poses.size()) Respawn(poses.size());
    v1::Block::Targets& targets = *stepper_.tick.mutable_blocks(0)->mutable_targets(0);
    targets.set_positions(BytesOf(positions));
    targets.set_rotations(BytesOf(rotations));
    return AnglesIn(stepper_.Step().blocks(0));
  }

 private:
  void Respawn(size_t count) {
    v1::Tick tick;
    for (const uint64_t id : IdsFrom(1, stepper_.scene().session_count())) tick.add_despawn(id);
    v1::Block& spawn = *tick.add_blocks();
    spawn.set_ids(BytesOf(IdsFrom(1, count)));
    spawn.set_spawn("rig");
    v1::Pose& midway = *spawn.mutable_shared()->mutable_pose();
    for (size_t i = 0; i < bones_.size(); ++i) {
      const RobotArm::Hinge& hinge = arm_.hinges[i];
      const Quatf q = (rests_[i] * HingeTurn(hinge, hinge.midway())).As<float>();
      midway.add_bones(bones_[i]);
      for (const float part : {q.x, q.y, q.z, q.w}) midway.add_rotations(part);
    }
    stepper_.Step(tick);

    stepper_.tick.Clear();
    v1::Block& stream = *stepper_.tick.add_blocks();
    stream.set_ids(spawn.ids());
    stream.add_targets()->set_slot("t");
  }

  std::vector<double> AnglesIn(const v1::ResultBlock& block) const {
    // A gripper's mimic joints come back too, after the arm's.
    const size_t stride = block.bones().size();
    if (stride < bones_.size() || !std::equal(bones_.begin(), bones_.end(), block.bones().begin()))
      throw std::runtime_error("other bones came back");
    std::vector<Quatf> rotations(block.rotations().size() / sizeof(Quatf));
    std::memcpy(static_cast<void*>(rotations.data()), block.rotations().data(),
                block.rotations().size());
    std::vector<double> angles;
    for (size_t row = 0; row < rotations.size(); ++row) {
      const size_t i = row % stride;
      if (i >= bones_.size()) continue;
      const Quatd turn = Inverse(rests_[i]) * rotations[row].As<double>();
      angles.push_back(2 * std::atan2(Dot({turn.x, turn.y, turn.z}, arm_.hinges[i].axis), turn.w));
    }
    return angles;
  }

  RobotArm arm_;
  Stepper stepper_;
  std::vector<uint32_t> bones_;
  std::vector<Quatd> rests_;
};

struct Tally {
  double seconds = 0;
  int solved = 0;
};

std::map<std::string, Tally> Race(const v1::Rig& rig, int count) {
  const RobotArm arm = ArmOf(rig);
  SinewArms ours(rig, arm);
  std::map<std::string, ArmSolver> solvers = KdlSolvers(arm);
  solvers["dls"] = [&](const std::vector<Transformd>& poses) { return ours.Solve(poses); };

  std::mt19937 random(1);
  ours.Solve(RandomToolPoses(arm, std::min(count, kPosesInATurn), random));  // It spawns them.
  std::map<std::string, Tally> tallies;
  for (int left = count; left > 0; left -= kPosesInATurn) {
    const std::vector<Transformd> poses =
        RandomToolPoses(arm, std::min(left, kPosesInATurn), random);
    for (const auto& [name, solve] : solvers) {
      const double start = Seconds(Clock::kThread);
      const std::vector<double> angles = solve(poses);
      Tally& tally = tallies[name];
      tally.seconds += Seconds(Clock::kThread) - start;
      const size_t each = arm.hinges.size();
      for (size_t i = 0; i < poses.size(); ++i) {
        tally.solved += Solves(arm, std::span(angles).subspan(i * each, each), poses[i]) ? 1 : 0;
      }
    }
  }
  return tallies;
}

void MeasureRobots(Summary& summary) {
  for (const RobotModel& model : kRobotModels) {
    const std::optional<v1::Rig> rig = ImportArm(model);
    const auto tallies = rig ? Race(*rig, summary.poses) : std::map<std::string, Tally>();
    const auto work = [&](const std::string& name) { return absl::StrCat(model.name, "/", name); };
    for (const auto& [name, tally] : tallies) {
      summary.ns[work(name)] = 1e9 * tally.seconds / summary.poses;
    }
    for (const std::string name : {"dls", "kdl", "kdl_100", "lma"}) {
      if (name != "dls") {
        summary.AddRatio(absl::StrCat(model.name, "_dls_vs_", name), work(name), work("dls"));
      }
      summary.Add(absl::StrCat(model.name, "_", name, "_solved_percent"),
                  tallies.contains(name)
                      ? std::optional(100.0 * tallies.at(name).solved / summary.poses)
                      : std::nullopt);
    }
  }
}

}  // namespace

const Suite kRobotSuite = {"robots", nullptr, MeasureRobots};

}  // namespace sinew::bench
