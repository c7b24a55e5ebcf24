#include "tools/importers/clips/skeleton_match.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "tools/importers/clips/keys.h"
#include "tools/importers/clips/sampling.h"
#include "tools/importers/rest_skeleton.h"
#include "tools/importers/retarget/body/skeleton.h"
#include "tools/importers/units.h"

namespace sinew {
namespace {

// A rest pose whose bones go by name.
class NamedRest {
 public:
  explicit NamedRest(const v1::Rig& rig) : bones_(retarget::SortedBones(rig)), skeleton_(bones_) {
    for (int i = 0; i < bones_.bones_size(); ++i) numbers_.emplace(bones_.bones(i).name(), i);
  }

  const auto& bones() const { return bones_.bones(); }
  double extent() const { return skeleton_.extent(); }
  bool Has(const std::string& bone) const { return numbers_.contains(bone); }
  const Eigen::Affine3d& Frame(const std::string& bone) const {
    return skeleton_.Frame(numbers_.at(bone));
  }
  // Where `bone` is in the space of `above`, and how long that space's unit is.
  Eigen::Vector3d Offset(const std::string& above, const std::string& bone) const {
    return Frame(above).inverse() * Frame(bone).translation();
  }
  double Unit(const std::string& bone) const { return Frame(bone).linear().col(0).norm(); }

 private:
  v1::Rig bones_;
  RestSkeleton skeleton_;
  std::map<std::string, size_t> numbers_;
};

// `slack` is what rounding in an exporter could add to a bone of no length.
bool IsSameOffset(const Eigen::Vector3d& a, const Eigen::Vector3d& b, double slack) {
  return (a - b).norm() <= 0.004 * b.norm() + slack;
}

// The bones that a clip slides, whose rest translations are therefore only a pose.
std::set<std::string> SlidingBones(const v1::Rig& rig, const NamedRest& rest) {
  std::set<std::string> sliding;
  for (const v1::Clip& clip : rig.clips()) {
    for (const v1::Clip::Track& track : clip.tracks()) {
      const v1::Clip::Keys& keys = track.translation();
      if (!AreValidKeys(keys, 3) || !rest.Has(track.bone())) continue;
      const Eigen::Vector3d first = VectorAt(keys, 0);
      const auto strays = [&](float time) {
        return (VectorAt(keys, time) - first).norm() * rest.Unit(track.bone()) >
               0.005 * rest.extent();
      };
      if (std::ranges::any_of(keys.times(), strays)) sliding.insert(track.bone());
    }
  }
  return sliding;
}

}  // namespace

bool HasSameBody(const v1::Rig& source, double scale, const v1::Rig& rig) {
  const NamedRest theirs(source);
  const NamedRest ours(rig);
  const std::string& hips = rig.roles().at("hips");
  if (!theirs.Has(hips)) return false;
  const double slack = 2e-4 * ours.extent();

  // A file may leave out the fingers, but nothing between the hips and a bone that it has.
  std::set<std::string> body;
  for (const auto& [role, name] : rig.roles()) {
    if (!theirs.Has(name)) continue;
    const std::vector<const v1::Bone*> path = PathFromRoot(rig, name);
    for (auto bone = path.rbegin(); bone != path.rend() && (*bone)->name() != hips; ++bone) {
      const std::string& parent = (*bone)->parent();
      if (parent.empty() || !body.insert((*bone)->name()).second) break;
      if (!theirs.Has(parent) ||
          !IsSameOffset(scale * theirs.Offset(parent, (*bone)->name()),
                        ours.Offset(parent, (*bone)->name()), slack / ours.Unit(parent))) {
        return false;
      }
    }
  }

  // The hips must also hang in the same space, once the source's tracks have moved what is above.
  v1::Clip start = source.clips(0);
  const auto space_of = [&](const v1::Rig& owner) {
    std::vector<const v1::Bone*> above = PathFromRoot(owner, hips);
    above.pop_back();
    return AnimatedChain(above, start).FrameAt(0);
  };
  const Eigen::Affine3d their_space = space_of(source);
  ScaleClip(scale, start);
  const Eigen::Affine3d our_space = space_of(rig);
  return their_space.linear().isApprox(our_space.linear(), 0.005) &&
         (scale * their_space.translation() - our_space.translation()).norm() <= 10 * slack &&
         std::abs(theirs.Unit(hips) / ours.Unit(hips) - 1) < 0.005;
}

SharedBones CompareSharedBones(const v1::Rig& source, double scale, const v1::Rig& rig) {
  const NamedRest theirs(source);
  const NamedRest ours(rig);
  SharedBones shared;
  // A file of tracks alone has nothing to compare.
  if (theirs.extent() == 0) return shared;
  const std::set<std::string> sliding = SlidingBones(source, theirs);
  double their_length = 0;
  double our_length = 0;
  bool same_shape = true;
  std::optional<std::string> rolled;
  for (const v1::Bone& bone : ours.bones()) {
    const std::string& parent = bone.parent();
    if (!theirs.Has(bone.name()) || !theirs.Has(parent) || sliding.contains(bone.name())) continue;
    const Eigen::Vector3d from = scale * theirs.Offset(parent, bone.name());
    const Eigen::Vector3d to = ours.Offset(parent, bone.name());
    if (!from.allFinite() || !to.allFinite()) continue;
    their_length += from.norm();
    our_length += to.norm();
    const double slack = 2e-4 * ours.extent() / ours.Unit(parent);
    if (!IsSameOffset(from, to, slack)) shared.same_lengths = false;
    if (to.norm() < 100 * slack || from.isZero(0)) continue;
    if (retarget::Cosine(from, to) < retarget::kCos35 && !shared.misfit) shared.misfit = parent;

    const Eigen::Matrix3d their_axes = theirs.Frame(parent).linear().normalized();
    const Eigen::Matrix3d our_axes = ours.Frame(parent).linear().normalized();
    if (retarget::Cosine(their_axes * from, our_axes * to) < retarget::kCos5) same_shape = false;
    if (!their_axes.isApprox(our_axes, 0.2) && !rolled) rolled = parent;
  }
  // Bones that lie alike at rest have turned only if their axes differ.
  if (same_shape && !shared.misfit) shared.misfit = rolled;
  if (their_length > 0 && !shared.same_lengths) shared.size = our_length / their_length;
  return shared;
}

}  // namespace sinew
