#include "tests/support/outline/outline_judge.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace sinew::test {
namespace {

// From +Y up and +Z forward to the rig's own.
Eigen::Quaterniond FacingOf(const v1::Rig& rig) {
  const Eigen::Vector3d up = ToEigen(rig.up());
  const Eigen::Vector3d forward = ToEigen(rig.forward());
  Eigen::Matrix3d axes;
  axes << up.cross(forward), up, forward;
  return Eigen::Quaterniond(axes).normalized();
}

// Which whole points of a grid some triangle covers, row by row.
std::vector<bool> Rasterised(const std::vector<Eigen::Vector2d>& points, const SkinnedMesh& mesh,
                             int columns, int rows) {
  std::vector<bool> covered(static_cast<size_t>(columns) * rows);
  for (const auto& corners : mesh.triangles) {
    Eigen::AlignedBox2d box;
    for (const size_t corner : corners) box.extend(points[corner]);
    for (auto y = static_cast<int>(std::ceil(box.min().y())); y <= box.max().y(); ++y) {
      for (auto x = static_cast<int>(std::ceil(box.min().x())); x <= box.max().x(); ++x) {
        int left_turns = 0;
        for (size_t i = 0; i < 3; ++i) {
          const Eigen::Vector2d a = points[corners[i]] - Eigen::Vector2d(x, y);
          const Eigen::Vector2d b = points[corners[(i + 1) % 3]] - Eigen::Vector2d(x, y);
          const double turn = a.x() * b.y() - a.y() * b.x();
          left_turns += turn > 0 ? 1 : turn < 0 ? -1 : 0;
        }
        if (std::abs(left_turns) == 3) covered[y * columns + x] = true;
      }
    }
  }
  return covered;
}

}  // namespace

OutlineJudge::OutlineJudge(const v1::Rig& rig, SkinnedMesh mesh)
    : rig_(With(rig, R"({"hitboxes": {"humanoid": {}}})")),
      mesh_(std::move(mesh)),
      puppet_(rig_),
      up_(ToEigen(rig.up())) {
  std::vector<double> heights;
  for (const Eigen::Vector3d& point : mesh_.Points(Oracle(rig))) heights.push_back(point.dot(up_));
  cell_ = (std::ranges::max(heights) - std::ranges::min(heights)) / 50;
}

Coverage OutlineJudge::AtRest() {
  puppet_.Update("{}");
  Coverage coverage;
  Shoot(0, coverage);
  Shoot(90, coverage);
  return coverage;
}

Coverage OutlineJudge::InClips(const v1::Rig& library, int poses) {
  constexpr double kGoldenAngle = 137.508;
  const bool is_own = library.bones_size() == rig_.bones_size() &&
                      std::ranges::equal(library.bones(), rig_.bones(), {}, Bits, Bits);
  Puppet lender(library);
  Coverage coverage;
  double degrees = 0;
  for (const v1::Clip& clip : library.clips()) {
    for (int i = 0; i < poses; ++i) {
      v1::SessionUpdate update;
      v1::Play& play = *update.add_play();
      play.set_state(clip.name());
      play.set_at_seconds(static_cast<float>(clip.seconds() * (i + 0.5) / poses));
      if (!is_own) {
        *update.mutable_pose() = Borrowed(library, lender.Update(update, 0).pose());
        update.clear_play();
      }
      puppet_.Update(update, 0);
      Shoot(degrees += kGoldenAngle, coverage);
    }
  }
  return coverage;
}

v1::Pose OutlineJudge::Borrowed(const v1::Rig& library, const Oracle& pose) const {
  const Oracle their_rest(library);
  const Oracle rest(rig_);
  const Eigen::Quaterniond facing = FacingOf(rig_) * FacingOf(library).inverse();
  std::map<std::string, Eigen::Quaterniond> turns = {{"", Eigen::Quaterniond::Identity()}};
  for (const auto& [role, bone] : library.roles()) {
    if (rig_.roles().count(role) == 0) continue;
    turns[rig_.roles().at(role)] =
        facing * pose.Rotation(bone) * their_rest.Rotation(bone).inverse() * facing.inverse();
  }
  v1::Pose borrowed;
  for (const v1::Bone& bone : rig_.bones()) {
    const Eigen::Quaterniond above = turns.at(bone.parent());
    if (turns.emplace(bone.name(), above).second) continue;
    const Eigen::Quaterniond at_rest = rest.Rotation(bone.name());
    *(*borrowed.mutable_named())[bone.name()].mutable_rotation() =
        ToMessage(Eigen::Quaterniond(rest.LocalRotation(bone.name()) * at_rest.inverse() *
                                     above.inverse() * turns.at(bone.name()) * at_rest));
  }
  return borrowed;
}

void OutlineJudge::Shoot(double degrees, Coverage& coverage) {
  constexpr double kBorder = 6.37;  // In cells.
  const Eigen::Vector3d toward = Turn(degrees, up_) * ToEigen(rig_.forward());
  const Eigen::Vector3d across = up_.cross(toward);
  std::vector<Eigen::Vector2d> points;
  Eigen::AlignedBox2d box;
  for (const Eigen::Vector3d& point : mesh_.Points(puppet_.pose())) {
    box.extend(points.emplace_back(point.dot(across) / cell_, point.dot(up_) / cell_));
  }
  const Eigen::Vector2d corner = box.min().array() - kBorder;
  for (Eigen::Vector2d& point : points) point -= corner;
  const auto columns = static_cast<int>(box.sizes().x() + 2 * kBorder);
  const auto rows = static_cast<int>(box.sizes().y() + 2 * kBorder);

  v1::Tick tick;
  tick.set_dt(0);
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      v1::Ray& ray = *tick.add_rays();
      *ray.mutable_origin() = ToMessage(Eigen::Vector3d(
          cell_ * (across * (corner.x() + x) + up_ * (corner.y() + y) + toward * 1000)));
      *ray.mutable_direction() = ToMessage(Eigen::Vector3d(-toward));
    }
  }
  const v1::Frame& frame = puppet_.Tick(tick).frame();
  ASSERT_THAT(Places(frame.problems()), testing::IsEmpty());
  const std::vector<bool> on_mesh = Rasterised(points, mesh_, columns, rows);
  for (int i = 0; i < frame.rays_size(); ++i) {
    const bool hit = frame.rays(i).outcome() == v1::RayResult::HITBOX;
    if (on_mesh[i]) ++coverage.on_mesh;
    if (hit) ++coverage.hits;
    if (hit && on_mesh[i]) ++coverage.both;
  }
}

}  // namespace sinew::test
