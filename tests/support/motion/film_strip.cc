#include "tests/support/motion/film_strip.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tests/support/motion/measures.h"
#include "tests/support/oracle.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

constexpr int kCellWidth = 160;
constexpr int kCellHeight = 270;
constexpr int kTitleHeight = 22;

const char* ColourOf(Side side) { return side == Side::kLeft ? "#1f6fd0" : "#d03a2f"; }

// A humanoid shows only the bones that have roles: the others are props, and handles for animators.
std::vector<size_t> DrawnBones(const JudgedBody& body) {
  std::vector<size_t> bones;
  for (size_t bone = 0; bone < body.names.size(); ++bone) {
    if (!body.is_humanoid() || !body.roles[bone].empty()) bones.push_back(bone);
  }
  return bones;
}

// One pose, seen along one axis.
class Cell {
 public:
  Cell(const Motion& motion, const WorldPose& pose, const Vector3d& right, double pixels_per_unit,
       std::string& svg)
      : motion_(motion), pose_(pose), right_(right), scale_(pixels_per_unit), svg_(svg) {
    const bool humanoid = pose.body().is_humanoid();
    centre_ = humanoid ? pose.At("hips") : ToEigen(pose.root().translation());
    if (humanoid)
      centre_.y() = motion.terrain.height(centre_.x(), centre_.z()) + 0.36 * kCellHeight / scale_;
  }

  void Draw() const {
    DrawTerrain();
    const JudgedBody& body = pose_.body();
    const std::vector<size_t> drawn = DrawnBones(body);
    for (const size_t bone : drawn) {
      int above = body.parents[bone];
      while (above >= 0 && std::ranges::count(drawn, above) == 0) above = body.parents[above];
      if (above < 0) continue;
      Line(pose_.World(above).translation(), pose_.World(bone).translation(), ColourOfBone(bone),
           3);
    }
    if (!body.is_humanoid()) return;
    const Vector3d skull =
        pose_.At("head") + pose_.Carried("head", Vector3d::UnitY()) * 9 * body.cm;
    Ring(skull, 10 * body.cm * scale_, "#333");
    Line(skull, skull + pose_.Facing("head") * 17 * body.cm, "#333", 2);
    for (const Side side : kSides) DrawFoot(side);
  }

 private:
  Eigen::Vector2d Project(const Vector3d& point) const {
    return {kCellWidth / 2.0 + (point - centre_).dot(right_) * scale_,
            kCellHeight / 2.0 - (point.y() - centre_.y()) * scale_};
  }

  void Line(const Vector3d& from, const Vector3d& to, const char* colour, int width) const {
    const Eigen::Vector2d a = Project(from);
    const Eigen::Vector2d b = Project(to);
    absl::StrAppendFormat(&svg_,
                          "<path d='M%.1f %.1f L%.1f %.1f' stroke='%s' stroke-width='%d'/>\n",
                          a.x(), a.y(), b.x(), b.y(), colour, width);
  }

  void Ring(const Vector3d& middle, double pixels, const char* colour) const {
    const Eigen::Vector2d at = Project(middle);
    absl::StrAppendFormat(&svg_,
                          "<circle cx='%.1f' cy='%.1f' r='%.1f' stroke='%s' stroke-width='2'/>\n",
                          at.x(), at.y(), pixels, colour);
  }

  const char* ColourOfBone(size_t bone) const {
    for (const Side side : kSides) {
      if (pose_.body().roles[bone].starts_with(RoleOf(side, ""))) return ColourOf(side);
    }
    return "#333";
  }

  void DrawTerrain() const {
    absl::StrAppendFormat(&svg_, "<path fill='#ddd' d='M0 %d", kCellHeight);
    for (int x = 0; x <= kCellWidth; ++x) {
      Vector3d point = centre_ + right_ * (x - kCellWidth / 2.0) / scale_;
      point.y() = motion_.terrain.height(point.x(), point.z());
      absl::StrAppendFormat(&svg_, " L%d %.1f", x, Project(point).y());
    }
    absl::StrAppendFormat(&svg_, " L%d %d'/>\n", kCellWidth, kCellHeight);
  }

  void DrawFoot(Side side) const {
    const SolePoints sole = pose_.Sole(side);
    Line(sole.heel, sole.toe, ColourOf(side), 2);
    for (const Vector3d& end : {sole.heel, sole.toe}) {
      Line(pose_.At(RoleOf(side, "Foot")), end, ColourOf(side), 1);
      if (Depth(motion_, end) > 1) Ring(end, 6, "#f0a");
    }
  }

  const Motion& motion_;
  const WorldPose& pose_;
  Vector3d right_;
  double scale_;
  std::string& svg_;
  Vector3d centre_;
};

// So that the whole body fits, with room to reach overhead.
double PixelsPerUnit(const JudgedBody& body) {
  double extent = 0;
  for (const size_t bone : DrawnBones(body)) {
    extent = std::max(extent, body.rest_in_character[bone].translation().norm());
  }
  return (body.is_humanoid() ? 0.62 * kCellHeight : 0.5 * kCellWidth) / extent;
}

}  // namespace

void WriteFilmStrip(const Motion& motion, const std::string& title, const std::string& path,
                    int frames) {
  std::string svg = absl::StrFormat(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
      "font-size='12' stroke-linecap='round'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
      "<text x='4' y='15'>%s</text>\n",
      frames * kCellWidth, kTitleHeight + 2 * kCellHeight,
      absl::StrReplaceAll(title, {{"&", "&amp;"}, {"<", "&lt;"}}));
  const double scale = PixelsPerUnit(motion.body());
  for (int frame = 0; frame < frames; ++frame) {
    const size_t index = (motion.poses.size() - 1) * frame / std::max(frames - 1, 1);
    for (const int row : {0, 1}) {
      absl::StrAppendFormat(&svg, "<svg x='%d' y='%d' width='%d' height='%d' fill='none'>\n",
                            frame * kCellWidth, kTitleHeight + row * kCellHeight, kCellWidth - 2,
                            kCellHeight - 2);
      Cell(motion, motion.poses[index], row == 0 ? Vector3d::UnitZ() : Vector3d::UnitX(), scale,
           svg)
          .Draw();
      absl::StrAppendFormat(&svg, "<text x='4' y='12' fill='#777'>%.2f s</text></svg>\n",
                            static_cast<double>(index) / motion.hz);
    }
  }
  if (!(std::ofstream(path) << svg << "</svg>\n")) throw std::runtime_error("cannot write " + path);
}

}  // namespace sinew::test
