#include "solvers/weights/part_weights.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "solvers/math/series.h"

namespace sinew {
namespace {

// Rounding may take a blend along the shortest arc this far past its end.
constexpr double kLongestShortArcDegrees = 181;

// The long way round could pass a joint's limits, and a chain may bring limits of its own.
BonePath UnlimitedAmong(BonePath bones, const v1::Solver& message, const Compiler& compiler) {
  if (!message.chain().joints().empty()) return {};
  std::erase_if(bones, [&](BoneIndex bone) {
    const Joint& joint = compiler.joints[Number(bone)];
    return joint.limited || joint.coned;
  });
  std::ranges::sort(bones);
  bones.erase(std::ranges::unique(bones).begin(), bones.end());
  return bones;
}

bool AnyPartial(const Rows<float>& weights) {
  uint32_t any = 0;
  for (const float weight : weights.row[0]) any |= (weight > 0 ? 1U : 0U) & (weight < 1 ? 1U : 0U);
  return any != 0;
}

// Whether `part`, which is `weight` of some turn, may be of one that ArcMemory would remember. That
// is over 120 degrees, so the sine of half of the part is over 0.86 of the weight.
bool MayBeWide(const Quatd& part, double weight) {
  return part.x * part.x + part.y * part.y + part.z * part.z > 0.7 * weight * weight;
}

// The turn that `part` is `weight` of, unless that is not a shortest arc: a humanoid's upper arm
// chooses its own way round.
std::optional<Quatd> WholeTurn(const Quatd& part, double weight) {
  const Vec3d axis = Vec3d{part.x, part.y, part.z} * (part.w < 0 ? -1 : 1);
  const double degrees =
      2 * DegreesBetween({1, 0, 0}, {std::abs(part.w), Length(axis), 0}) / weight;
  if (!(degrees <= kLongestShortArcDegrees)) return std::nullopt;
  return AboutAxis(Normalized(axis), std::min(degrees, 179.99) * kRadiansPerDegree);
}

}  // namespace

PartWeights::PartWeights(const v1::Solver& message, size_t solver, BonePath moves,
                         Compiler& compiler)
    : solver_(solver),
      bones_(UnlimitedAmong(std::move(moves), message, compiler)),
      incoming_(compiler.AddScratch<Rows<Quatf>>(bones_.size())) {}

void PartWeights::Solve(const Solver& solver, BatchView& batch, LaneMask lanes,
                        const Rows<float>& weight, ArcMemory& arcs) const {
  const size_t count = AnyPartial(weight) ? bones_.size() : 0;
  for (size_t i = 0; i < count; ++i) batch[incoming_[i]] = batch.pose.rotation(bones_[i]);
  solver.Solve(batch, lanes, weight);
  for (size_t i = 0; i < count; ++i) {
    KeepSide(bones_[i], batch[incoming_[i]], batch, lanes, weight, arcs);
  }
}

void PartWeights::KeepSide(BoneIndex bone, const Rows<Quatf>& incoming, BatchView& batch,
                           LaneMask lanes, const Rows<float>& weight, ArcMemory& arcs) const {
  const LaneMask remembering = arcs.Remembering(bone);
  Rows<Quatf>& rotations = batch.pose.rotation(bone);
  for (const size_t lane : lanes) {
    const float share = weight.Get(lane);
    if (share >= 1) continue;
    const Quatd from = incoming.Get(lane).As<double>();
    const Quatd part = Inverse(from) * rotations.Get(lane).As<double>();
    if (!remembering.Has(lane) && !MayBeWide(part, share)) continue;
    const std::optional<Quatd> whole = WholeTurn(part, share);
    if (!whole) continue;
    const std::optional<Quatf> kept =
        arcs.Mix(lane, {bone, solver_, MixName::Step::kLayer, 0}, incoming.Get(lane),
                 (from * *whole).As<float>(), share);
    if (kept) rotations.Set(lane, *kept);
  }
}

}  // namespace sinew
