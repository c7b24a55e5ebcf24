#include "tools/exporter/glb_export.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "tools/exporter/costume.h"
#include "tools/exporter/joint_pose.h"
#include "tools/importers/gltf/glb_writer.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

class TakeGlbWriter {
 public:
  using Json = GlbWriter::Json;

  TakeGlbWriter(const Take& take, const GlbExportOptions& options, ProblemList& warnings)
      : take_(take), options_(options), warnings_(warnings) {}

  absl::StatusOr<std::string> Write() && {
    for (const Performer& performer : take_.performers) ReadCostume(performer);
    if (!spare_is_worn_ && !spare_refusal_.ok()) return spare_refusal_;
    for (const Performer& performer : take_.performers) {
      const size_t root = WriteJoints(performer);
      const std::optional<Costume>& costume = costumes_.at(performer.rig);
      if (!costume || !costume->Dress(performer.joints, root, glb_)) WriteBareSkin(performer, root);
      WriteMotion(performer, root);
    }
    animation_["name"] = options_.name;
    glb_.Add("animations", std::move(animation_));
    std::optional<std::string> bytes = std::move(glb_).Finish();
    if (bytes) return *std::move(bytes);
    return Refusal(code::kLimitExceeded, "ticks",
                   "the take is over a GLB's limit of 4 GiB; choose fewer sessions with --session");
  }

 private:
  void ReadCostume(const Performer& performer) {
    const auto [entry, is_new] = costumes_.try_emplace(performer.rig);
    if (!is_new) return;
    const auto own = options_.models.find(performer.rig);
    const bool is_spare = own == options_.models.end();
    if (is_spare && options_.spare_model.empty()) return;
    absl::StatusOr<Costume> costume = Costume::Read(is_spare ? options_.spare_model : own->second,
                                                    performer.joints, glb_, warnings_);
    if (costume.ok()) {
      entry->second = *std::move(costume);
      spare_is_worn_ |= is_spare;
      return;
    }
    if (is_spare) spare_refusal_ = costume.status();
    const v1::Problem cause = ProblemsOf(costume.status())[0];
    warnings_.push_back(
        WarningAt(code::kLeftOut, cause.path(),
                  "rig " + Quoted(performer.rig) + " has no mesh: " + cause.message()));
  }

  // Returns the root's node. The others follow it.
  size_t WriteJoints(const Performer& performer) {
    const size_t root = glb_.json().contains("nodes") ? glb_.json()["nodes"].size() : 0;
    for (const TakeJoint& joint : performer.joints) {
      Json node = {{"name", joint.name},
                   {"translation", joint.rest.translation},
                   {"rotation", joint.rest.rotation},
                   {"scale", joint.rest.scale}};
      if (joint.parent) node["extras"]["sinew_joint"] = true;
      glb_.AddNode(std::move(node),
                   joint.parent ? std::optional(root + *joint.parent) : std::nullopt);
    }
    return root;
  }

  // Programs make a skeleton only of a skin's joints.
  void WriteBareSkin(const Performer& performer, size_t root) {
    std::vector<JointPose> rest = RestPose(performer.joints);
    rest[0] = {};
    const std::vector<Eigen::Affine3d> frames = WorldFrames(performer.joints, rest);
    std::vector<size_t> joints;
    std::vector<float> matrices;
    for (size_t i = 1; i < frames.size(); ++i) {
      joints.push_back(root + i);
      const Eigen::Matrix4f inverse = frames[i].inverse().matrix().cast<float>();
      matrices.insert(matrices.end(), inverse.data(), inverse.data() + inverse.size());
    }
    const size_t accessor = glb_.AddFloats(matrices, 16);
    glb_.Add("skins", {{"name", performer.joints[0].name},
                       {"joints", joints},
                       {"inverseBindMatrices", accessor}});
  }

  void WriteMotion(const Performer& performer, size_t root) {
    for (size_t joint = 0; joint < performer.joints.size(); ++joint) {
      // The root's translation is always there, so that the animation has the take's length.
      WriteChannel(performer, joint, root, "translation", &JointPose::translation, joint == 0);
      WriteChannel(performer, joint, root, "rotation", &JointPose::rotation, false);
      if (joint == 0 && performer.frames.size() < take_.seconds.size()) {
        WritePresence(performer, root);
      } else {
        WriteChannel(performer, joint, root, "scale", &JointPose::scale, false);
      }
    }
  }

  template <size_t kWidth>
  void WriteChannel(const Performer& performer, size_t joint, size_t root, const char* path,
                    std::array<float, kWidth> JointPose::* part, bool even_at_rest) {
    using Vector = Eigen::Matrix<float, kWidth, 1>;
    constexpr float kRounding = 1e-6F;
    const Vector rest((performer.joints[joint].rest.*part).data());
    const auto is_near = [&](const Vector& a, const Vector& b) {
      return (a - b).norm() <= kRounding * (joint == 0 ? std::max(1.0F, b.norm()) : b.norm());
    };
    std::vector<Vector> values;
    for (size_t key = 0; key < performer.frames.size(); ++key) {
      Vector value((performer.Pose(key)[joint].*part).data());
      if constexpr (kWidth == 4) {  // Some programs do not take the shorter way by themselves.
        value =
            value.normalized() * (value.dot(values.empty() ? rest : values.back()) < 0 ? -1 : 1);
      }
      values.push_back(value);
    }
    const bool still =
        std::ranges::all_of(values, [&](const Vector& v) { return is_near(v, values[0]); });
    if (still && is_near(values[0], rest) && !even_at_rest) return;
    std::vector<size_t> frames = performer.frames;
    if (still && frames.size() > 2) {
      frames = {frames.front(), frames.back()};
      values = {values[0], values[0]};
    }
    glb_.AddChannel(animation_, root + joint, path, Times(frames),
                    {values[0].data(), kWidth * values.size()});
  }

  // glTF has no visibility.
  void WritePresence(const Performer& performer, size_t root) {
    std::vector<size_t> frames;
    std::vector<float> scales;
    const auto add = [&](size_t frame, const std::array<float, 3>& scale) {
      frames.push_back(frame);
      scales.insert(scales.end(), scale.begin(), scale.end());
    };
    if (performer.frames[0] > 0) add(0, {});
    for (size_t key = 0; key < performer.frames.size(); ++key) {
      const size_t frame = performer.frames[key];
      add(frame, performer.Pose(key)[0].scale);
      const size_t next =
          key + 1 < performer.frames.size() ? performer.frames[key + 1] : take_.seconds.size();
      if (next > frame + 1) add(frame + 1, {});
    }
    glb_.AddChannel(animation_, root, "scale", Times(frames), scales, "STEP");
  }

  size_t Times(const std::vector<size_t>& frames) {
    const auto [entry, is_new] = times_.try_emplace(frames);
    if (!is_new) return entry->second;
    std::vector<float> seconds;
    for (const size_t frame : frames) seconds.push_back(static_cast<float>(take_.seconds[frame]));
    return entry->second = glb_.AddFloats(seconds, 1);
  }

  const Take& take_;
  const GlbExportOptions& options_;
  ProblemList& warnings_;
  GlbWriter glb_;
  Json animation_;
  std::map<std::vector<size_t>, size_t> times_;             // Accessors, by their frames.
  std::map<std::string, std::optional<Costume>> costumes_;  // By rig.
  bool spare_is_worn_ = false;
  absl::Status spare_refusal_;
};

}  // namespace

absl::StatusOr<std::string> ToGlb(const Take& take, const GlbExportOptions& options,
                                  ProblemList& warnings) {
  return TakeGlbWriter(take, options, warnings).Write();
}

}  // namespace sinew
