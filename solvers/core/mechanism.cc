#include "solvers/core/mechanism.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/math/series.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

// A hinge that is this near to its angle before a set was not turned by it.
constexpr float kUnturnedRadians = 1e-4F;

bool IsSameHinge(const Joint& a, const Joint& b) {
  return a.bone == b.bone && Length(a.axis.As<double>() - b.axis.As<double>()) == 0 &&
         a.low == b.low && a.high == b.high;
}

std::vector<bool> Including(BoneSpan bones, size_t bone_count) {
  std::vector<bool> includes(bone_count);
  for (const BoneIndex bone : bones) includes[Number(bone)] = true;
  return includes;
}

class MechanismStage final : public Stage {
 public:
  MechanismStage(Mechanism mechanism, void (Mechanism::*step)(BatchView&) const)
      : mechanism_(std::move(mechanism)), step_(step) {}

  void Run(BatchView& batch) const override { (mechanism_.*step_)(batch); }
  void Explain(const BatchView& /*batch*/, size_t /*lane*/,
               v1::SessionResult& /*out*/) const override {}

 private:
  Mechanism mechanism_;
  void (Mechanism::*step_)(BatchView&) const;
};

}  // namespace

Winding CountTurns(const Joint& hinge, Compiler& compiler) {
  size_t others = 0;  // Chains may describe one bone's hinge in ways of their own.
  for (const Winding& winding : compiler.windings) {
    if (IsSameHinge(winding.hinge, hinge)) return winding;
    others += winding.hinge.bone == hinge.bone ? 1 : 0;
  }
  Schema& schema = compiler.schema();
  const auto column = [&](const char* name) {
    return schema.layout.Add(
        absl::StrCat(ColumnKey("hinge", schema.bone_names[Number(hinge.bone)]), others, ".", name),
        ColumnKind::kState, 0.0F, Range{-2 * kEndlessTurn, 2 * kEndlessTurn});
  };
  compiler.Read(hinge.bone);
  return compiler.windings.emplace_back(
      Winding{hinge, column("incoming"), column("angle"), compiler.AddScratch<Rows<float>>()});
}

JointGauge::JointGauge(const Joint& joint, Compiler& compiler)
    : measured_(joint.leader ? compiler.joints[Number(*joint.leader)] : joint) {
  if (joint.leader) {
    gearing_ = joint.gearing;
    compiler.Read(measured_.bone);
  }
  const bool counted = std::ranges::any_of(
      compiler.windings, [&](const Winding& other) { return IsSameHinge(other.hinge, measured_); });
  if (counted || measured_.wide() || (measured_.winds() && measured_.leads)) {
    wound_ = CountTurns(measured_, compiler).angle;
  }
}

void JointGauge::Read(const BatchView& batch, Rows<float>& out) const {
  if (measured_.slides) {
    const Rows<Vec3f>& translations = batch.pose.translation(measured_.bone);
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Vec3d shift = translations.Get(lane).As<double>() - measured_.origin.As<double>();
      out.Set(lane, static_cast<float>(Dot(shift, measured_.rail.As<double>())));
    }
  } else {
    MeasureHinge(batch.pose, measured_, wound_ ? &batch[*wound_] : nullptr, out);
  }
  if (!gearing_) return;
  for (float& coordinate : out.row[0]) coordinate = static_cast<float>(gearing_->Of(coordinate));
}

void DeclarePlaced(const Joint& joint, Compiler& compiler) {
  joint.slides ? compiler.Shift(joint.bone) : compiler.Move(joint.bone);
  // PlaceJoint claims the bone itself, and no set has to choose a side for its blend.
  compiler.moves.pop_back();
}

void PlaceJoint(const Joint& joint, const Rows<float>& coordinates, LaneMask lanes,
                BatchView& batch) {
  Rows<Quatf>& rotations = batch.draft.Turn(joint.bone);
  for (const size_t lane : lanes) {
    const double angle = joint.slides ? 0 : coordinates.Get(lane);
    const Quatd to = joint.rest.As<double>() * AboutAxis(joint.axis.As<double>(), angle);
    const Quatf from = rotations.Get(lane);
    const bool opposite = from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w < 0;
    rotations.Set(lane, (opposite ? Quatd{-to.x, -to.y, -to.z, -to.w} : to).As<float>());
  }
  if (!joint.slides) return;
  Rows<Vec3f>& translations = batch.draft.Shift(joint.bone);
  for (const size_t lane : lanes) {
    const Vec3d shift = joint.rail.As<double>() * coordinates.Get(lane);
    translations.Set(lane, (joint.origin.As<double>() + shift).As<float>());
  }
}

Mechanism::Mechanism(Compiler& compiler)
    : Mechanism(std::vector<bool>(compiler.joints.size(), true), compiler) {}

Mechanism::Mechanism(BoneSpan bones, Compiler& compiler)
    : Mechanism(Including(bones, compiler.joints.size()), compiler) {}

Mechanism::Mechanism(const std::vector<bool>& includes, Compiler& compiler) {
  for (const Joint& joint : compiler.joints) {
    if (!joint.leader || !includes[Number(*joint.leader)]) continue;
    followers_.push_back({joint, JointGauge(joint, compiler)});
    DeclarePlaced(joint, compiler);
  }
  for (const Winding& winding : compiler.windings) {
    if (includes[Number(winding.hinge.bone)]) windings_.push_back(winding);
  }
  compiler.joint_sweeps += followers_.size() + windings_.size();
}

void Mechanism::Begin(BatchView& batch) const {
  for (const Winding& winding : windings_) {
    Rows<float>& incoming = batch[winding.incoming];
    MeasureHinge(batch.pose, winding.hinge, &incoming, incoming);
    batch[winding.last] = std::exchange(batch[winding.angle], incoming);
  }
  PlaceFollowers(batch, batch.live);
}

void Mechanism::SetAngles(BoneIndex bone, const Rows<float>& angles, LaneMask lanes,
                          BatchView& batch) const {
  for (const Winding& winding : windings_) {
    if (winding.hinge.bone == bone) batch[winding.last].CopyLanes(angles, lanes);
  }
}

void Mechanism::AfterSolver(BatchView& batch, LaneMask lanes) const {
  for (const Winding& winding : windings_) {
    Rows<float> angles;
    MeasureHinge(batch.pose, winding.hinge, &batch[winding.last], angles);
    batch[winding.angle].CopyLanes(angles, lanes);
  }
  PlaceFollowers(batch, lanes);
}

void Mechanism::AfterSet(BatchView& batch) const {
  for (const Winding& winding : windings_) {
    Rows<float>& before = batch[winding.angle];
    Rows<float> angles;
    MeasureHinge(batch.pose, winding.hinge, &before, angles);
    LaneMask turned;
    for (const size_t lane : batch.live) {
      if (std::abs(angles.Get(lane) - before.Get(lane)) > kUnturnedRadians) {
        turned |= LaneMask::Only(lane);
      }
    }
    if (turned.none()) continue;
    MeasureHinge(batch.pose, winding.hinge, &batch[winding.last], angles);
    before.CopyLanes(angles, turned);
  }
  PlaceFollowers(batch, batch.live);
}

void Mechanism::PlaceFollowers(BatchView& batch, LaneMask lanes) const {
  for (const Follower& follower : followers_) {
    Rows<float> coordinates;
    follower.gauge.Read(batch, coordinates);
    PlaceJoint(follower.joint, coordinates, lanes, batch);
  }
}

std::unique_ptr<Stage> CompileMechanism(void (Mechanism::*step)(BatchView&) const,
                                        Compiler& compiler) {
  Mechanism mechanism(compiler);
  if (mechanism.empty()) return nullptr;
  return std::make_unique<MechanismStage>(std::move(mechanism), step);
}

}  // namespace sinew
