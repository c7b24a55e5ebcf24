#include "solvers/authoring/hinge_guess.h"

#include <cmath>
#include <span>

namespace sinew {
namespace {

constexpr double kLeastBendSine = 0.02;  // About a degree: less is an artist's slip.
constexpr double kAxisSlack = 0.01;
constexpr double kLeastBonePart = 1e-4;  // Of the chain's length. Nearer points are one point.

// A joint at rest: unit directions in character space, or zero where there is no bone.
struct RestCorner {
  bool IsBent() const { return Length(Cross(in, out)) > kLeastBendSine; }

  Vec3d in;
  Vec3d out;
};

// From points[from] to the first point after it, or before it, that lies apart from it.
Vec3d TowardNeighbour(std::span<const Vec3d> points, size_t from, ptrdiff_t step, double apart) {
  for (auto i = static_cast<ptrdiff_t>(from) + step; i >= 0 && i < std::ssize(points); i += step) {
    const Vec3d offset = points[static_cast<size_t>(i)] - points[from];
    if (Length(offset) > apart) return Normalized(offset);
  }
  return {};
}

std::vector<RestCorner> RestCorners(const Skeleton& skeleton, BoneSpan joints, BoneIndex tip) {
  BonePath bones = skeleton.PathTo(joints.front());
  const size_t first = bones.size() - 1;
  bones.insert(bones.end(), joints.begin() + 1, joints.end());
  bones.push_back(tip);

  std::vector<Vec3d> points;
  double length = 0;
  for (size_t i = 0; i < bones.size(); ++i) {
    points.push_back(skeleton.RestInCharacter(bones[i]).translation);
    if (i > first) length += Length(points[i] - points[i - 1]);
  }
  const double apart = length * kLeastBonePart;
  std::vector<RestCorner> corners;
  for (size_t i = first; i + 1 < points.size(); ++i) {
    corners.push_back(
        {TowardNeighbour(points, i, -1, apart) * -1, TowardNeighbour(points, i, 1, apart)});
  }
  return corners;
}

// The bent corner nearest to corners[from], toward the tip first. The base does not count: the bone
// above a hip or a shoulder says little about how the limb bends.
const RestCorner* NearestBend(std::span<const RestCorner> corners, size_t from) {
  for (size_t gap = 0; gap < corners.size(); ++gap) {
    for (const size_t i : {from + gap, from - gap}) {
      if (i > 0 && i < corners.size() && corners[i].IsBent()) return &corners[i];
    }
  }
  return nullptr;
}

// Exactly a coordinate axis if it is nearly one. Otherwise short enough to read.
Vec3d Tidied(const Vec3d& axis) {
  const Vec3d whole = {std::round(axis.x), std::round(axis.y), std::round(axis.z)};
  if (Length(axis - whole) < kAxisSlack) return whole;
  const auto rounded = [](double value) { return std::round(value * 1e6) / 1e6; };
  return {rounded(axis.x), rounded(axis.y), rounded(axis.z)};
}

// The space in which a joint turns: after its rest rotation, and before its scale. Directions are
// crossed here and not in character space, so that a mirror above cannot flip the sign.
class HingeSpace {
 public:
  HingeSpace(const Skeleton& skeleton, BoneIndex bone)
      : skeleton_(skeleton), bone_(bone), above_(skeleton.PathTo(bone)) {
    above_.pop_back();
  }

  Vec3d Into(const Vec3d& direction) const {
    return Rotate(Inverse(skeleton_.rest(bone_).rotation),
                  skeleton_.RestDirectionInto(above_, direction));
  }

  // The axis that turns `from` toward `to`, which are in character space.
  Vec3d AxisOf(const Vec3d& from, const Vec3d& to) const {
    return Normalized(Cross(Into(from), Into(to)));
  }

 private:
  const Skeleton& skeleton_;
  BoneIndex bone_;
  BonePath above_;
};

HingeGuess GuessHinge(const HingeSpace& space, const RestCorner& corner, const RestCorner* bend,
                      const Vec3d& forward, const Vec3d& up) {
  using enum SuggestedHinge::Basis;
  const Vec3d own = corner.IsBent() ? space.AxisOf(corner.in, corner.out) : Vec3d{};
  if (bend != nullptr && bend != &corner) {
    const Vec3d along = Normalized(space.Into(corner.out));
    const Vec3d borrowed = space.AxisOf(bend->in, bend->out);
    const Vec3d across = borrowed - along * Dot(borrowed, along);
    if (Length(across) > kLeastBendSine) {
      const Vec3d axis = Normalized(across);
      return {Dot(axis, own) < -0.5 ? axis * -1 : axis, kNeighboursBend};
    }
  }
  if (corner.IsBent()) return {own, kOwnBend};
  const bool points_forward = Length(Cross(corner.out, forward)) < 0.5;
  return {space.AxisOf(corner.out, points_forward ? up : forward), kForward};
}

}  // namespace

std::vector<std::optional<HingeGuess>> GuessHinges(const Skeleton& skeleton, BoneSpan joints,
                                                   BoneIndex tip, const Vec3d& forward,
                                                   const Vec3d& up) {
  if (joints.empty()) return {};
  const std::vector<RestCorner> corners = RestCorners(skeleton, joints, tip);
  std::vector<std::optional<HingeGuess>> guesses(joints.size());
  for (size_t i = 0; i < joints.size(); ++i) {
    const HingeGuess guess = GuessHinge(HingeSpace(skeleton, joints[i]), corners[i],
                                        NearestBend(corners, i), forward, up);
    // A scale of 0 leaves no axis.
    if (Length(corners[i].out) > 0 && Length(guess.axis) > 0.5) {
      guesses[i] = {Tidied(guess.axis), guess.basis};
    }
  }
  return guesses;
}

}  // namespace sinew
