#include "tools/importers/gltf/gltf_motion.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "solvers/format/quote.h"
#include "tools/importers/clips/keys.h"
#include "tools/importers/gltf/gltf_buffers.h"
#include "tools/importers/gltf/gltf_fields.h"
#include "tools/importers/skins.h"

namespace sinew {
namespace {

// What a channel moves.
struct ChannelTarget {
  std::optional<size_t> node;  // Only for a node's transform.
  std::string part;            // "translation", "rotation" or "scale", or else what is left out.
};

bool IsTransformPath(const std::string& path) {
  return path == "translation" || path == "rotation" || path == "scale";
}

// KHR_animation_pointer names it by a JSON pointer, such as "/nodes/1/rotation".
ChannelTarget ReadPointer(const GltfFields::Property& extension, GltfFields& fields) {
  const std::string pointer = extension.Text("pointer");
  const std::vector<std::string> steps = absl::StrSplit(pointer, '/');
  if (steps.size() < 4 || steps[1] != "nodes" ||
      (steps[3] != "matrix" && !IsTransformPath(steps[3]))) {
    return {.part = "materials, lights and other properties"};
  }
  size_t node = 0;
  if (steps.size() == 4 && steps[3] != "matrix" && absl::SimpleAtoi(steps[2], &node) &&
      node < fields.List("nodes").size()) {
    return {node, steps[3]};
  }
  fields.Refuse(
      code::kOutOfRange, extension,
      Quoted(pointer) + " is not the translation, rotation or scale of one of the file's nodes");
  return {};
}

ChannelTarget ReadTarget(const GltfFields::Property& channel, GltfFields& fields) {
  const GltfFields::Property target = fields.Required(channel, "target");
  if (const auto pointer = target.Extension("KHR_animation_pointer"))
    return ReadPointer(*pointer, fields);
  const std::optional<GltfFields::Property> node = target.Member("node");
  const std::string path = target.Text("path");
  if (node && IsTransformPath(path)) return {fields.NodeIndex(*node), path};
  return {.part = path == "weights" ? "morph weights" : ""};
}

// Faults go to `fields`.
class GltfMotionReader {
 public:
  using Property = GltfFields::Property;

  GltfMotionReader(const JsonValue& document, std::string_view glb_binary, ClipChoice& choice,
                   ImportedRig& imported)
      : fields_(document, imported.file),
        buffers_(fields_, imported.file, glb_binary,
                 kBytesBeside + kBytesPerKey * choice.max_keys()),
        choice_(choice),
        imported_(imported) {}

  absl::Status ReadSkins() {
    const std::vector<Property> skins = fields_.Items(fields_.Root(), "skins");
    for (size_t i = 0; i < skins.size(); ++i) {
      const std::vector<Property> joints = fields_.Items(skins[i], "joints");
      if (joints.empty()) continue;
      v1::Skin skin;
      ReadSkin(skins[i], joints, skin);
      if (!fields_.ok()) break;
      if (AddSkin(std::move(skin), i, imported_.rig)) continue;
      LeaveOut(skins[i], absl::StrCat("this skin and those after it are left out: they go over the "
                                      "limit skin_bones, of ",
                                      Limits().skin_bones));
      break;
    }
    return fields_.status();
  }

  absl::Status ReadClips() {
    const std::vector<Property> animations = fields_.Items(fields_.Root(), "animations");
    std::vector<std::string> names;
    for (const Property& animation : animations) names.push_back(animation.Text("name"));
    for (const auto& [index, name] : choice_.Choose(names, imported_)) {
      v1::Clip clip;
      clip.set_name(name);
      ReadClip(animations[index], clip);
      if (!fields_.ok()) break;
      *imported_.rig.add_clips() = std::move(clip);
    }
    for (const std::string& part : left_out_) {
      imported_.notes.push_back(absl::StrCat("the clips' ", part, " are left out"));
    }
    return fields_.status();
  }

 private:
  static constexpr size_t kBytesPerKey = 64;
  static constexpr size_t kBytesBeside = 64 << 20;  // Enough for the skins.
  static constexpr size_t kMatrixNumbers = 16;

  void ReadSkin(const Property& source, const std::vector<Property>& joints, v1::Skin& skin) {
    skin.set_name(source.Text("name"));
    for (const Property& joint : joints) skin.add_bones(BoneOf(joint));
    auto& matrices = *skin.mutable_inverse_bind_matrices();
    const auto numbers = static_cast<int>(joints.size() * kMatrixNumbers);
    if (source.Member("inverseBindMatrices")) {
      const Property accessor = fields_.Follow(source, "inverseBindMatrices", "accessors");
      ReadFloats(accessor, kMatrixNumbers, matrices);
      if (matrices.size() < numbers) {
        return fields_.Refuse(
            code::kWrongLength, accessor,
            absl::StrFormat("it has %d matrices for the %d joints of %s",
                            matrices.size() / kMatrixNumbers, joints.size(), source.path));
      }
      matrices.Truncate(numbers);
    } else {
      // glTF's default is the identity, where Sinew's would be the rest pose.
      for (int i = 0; i < numbers; ++i) matrices.Add(i % kMatrixNumbers % 5 == 0 ? 1 : 0);
    }
  }

  void ReadClip(const Property& animation, v1::Clip& clip) {
    const std::vector<Property> samplers = fields_.Items(animation, "samplers");
    std::map<std::string, v1::Clip::Track*> tracks;
    float start = 0;
    std::optional<float> end;
    for (const Property& channel : fields_.Items(animation, "channels")) {
      const auto [node, path] = ReadTarget(channel, fields_);
      if (!fields_.ok()) return;
      if (path.empty()) {
        if (unknown_channels_++ == 0) {
          LeaveOut(channel,
                   "it is left out, with any others like it: its target is no node's "
                   "translation, rotation or scale; export the clip with plain channels");
        }
        continue;
      }
      const size_t sampler = fields_.Size(channel, "sampler");
      if (sampler >= samplers.size()) {
        fields_.Refuse(code::kOutOfRange, channel,
                       absl::StrFormat("its sampler, %d, is not among the clip's %d", sampler,
                                       samplers.size()));
      }
      if (!fields_.ok()) return;

      v1::Clip::Keys keys;
      ReadTimes(fields_.Follow(samplers[sampler], "input", "accessors"), keys);
      if (!fields_.ok()) return;
      start = std::min(start, keys.times(0));
      end = std::max(end, std::optional(keys.times(keys.times_size() - 1)));
      if (!node) {
        left_out_.insert(path);
        continue;
      }
      ReadValues(samplers[sampler], path == "rotation" ? 4 : 3, keys);
      if (!fields_.ok()) return;
      const std::string& bone = imported_.bones_of_nodes[*node];
      v1::Clip::Track*& track = tracks[bone];
      if (track == nullptr) (track = clip.add_tracks())->set_bone(bone);
      Store(channel, path, std::move(keys), *track);
    }
    clip.set_seconds(end.value_or(0) - start);
    if (start < 0) StartAtZero(animation, start, clip);
  }

  // glTF forbids keys before 0 s, but Blender writes them for an action with negative frames.
  void StartAtZero(const Property& animation, float start, v1::Clip& clip) {
    const auto delay = [&](v1::Clip::Keys& keys) {
      for (float& time : *keys.mutable_times()) time = keys.times_size() == 1 ? 0 : time - start;
    };
    for (v1::Clip::Track& track : *clip.mutable_tracks()) {
      if (track.has_translation()) delay(*track.mutable_translation());
      if (track.has_rotation()) delay(*track.mutable_rotation());
      if (track.has_scale()) delay(*track.mutable_scale());
    }
    imported_.warnings.push_back(WarningAt(
        code::kOutOfRange, fields_.Place(animation),
        absl::StrFormat("its first key is at %g s, so all are moved later, to start at 0", start)));
  }

  void Store(const Property& channel, const std::string& path, v1::Clip::Keys keys,
             v1::Clip::Track& track) {
    v1::Clip::Keys* place = nullptr;
    if (path == "translation") place = track.mutable_translation();
    if (path == "rotation") place = track.mutable_rotation();
    if (place == nullptr) place = track.mutable_scale();
    if (!place->times().empty()) {
      return LeaveOut(channel,
                      absl::StrFormat("it is left out: an earlier channel has the %s of %s", path,
                                      Quoted(track.bone())));
    }
    CollapseIfConstant(keys);
    *place = std::move(keys);
  }

  void ReadTimes(const Property& accessor, v1::Clip::Keys& keys) {
    constexpr float kLatest = 1e6;
    const size_t count = fields_.Size(accessor, "count");
    fields_.Fail(choice_.Spend(count, fields_.Place(accessor)));
    if (count == 0) fields_.Refuse(code::kMissing, accessor, "it has no keys");
    ReadFloats(accessor, 1, *keys.mutable_times());
    for (int i = 0; i < keys.times_size() && fields_.ok(); ++i) {
      const float time = keys.times(i);
      if (std::abs(time) > kLatest) {
        fields_.Refuse(code::kOutOfRange, accessor,
                       absl::StrFormat("key %d is at %g s, which is over 1e6 from 0", i, time));
      } else if (i > 0 && time < keys.times(i - 1)) {
        fields_.Refuse(code::kKeysOutOfOrder, accessor,
                       absl::StrFormat("key %d is at %g s, before the last at %g s", i, time,
                                       keys.times(i - 1)));
      }
    }
  }

  void ReadValues(const Property& sampler, size_t width, v1::Clip::Keys& keys) {
    const std::string interpolation = sampler.Text("interpolation");
    const bool cubic = interpolation == "CUBICSPLINE";
    if (cubic || interpolation == "STEP") {
      keys.set_interpolation(cubic ? v1::Clip::CUBIC : v1::Clip::STEP);
    } else if (!interpolation.empty() && interpolation != "LINEAR") {
      fields_.Refuse(code::kUnknownEnum, sampler,
                     Quoted(interpolation) + " is not LINEAR, STEP or CUBICSPLINE");
    }
    const Property accessor = fields_.Follow(sampler, "output", "accessors");
    const size_t count = fields_.Size(accessor, "count");
    const size_t each = cubic ? 3 : 1;
    if (count != each * keys.times().size()) {
      fields_.Refuse(code::kWrongLength, sampler,
                     absl::StrFormat("it has %d values for %d keys, which need %d each", count,
                                     keys.times_size(), each));
    }
    ReadFloats(accessor, width, *keys.mutable_values());
    for (size_t i = each / 2; width == 4 && i < count && fields_.ok(); i += each) {
      if (std::ranges::count(std::span(keys.values().data() + 4 * i, 4), 0) == 4) {
        fields_.Refuse(code::kZeroLength, accessor, absl::StrCat("rotation ", i, " is all zeros"));
      }
    }
  }

  void ReadFloats(const Property& accessor, size_t width,
                  google::protobuf::RepeatedField<float>& out) {
    const std::vector<double> values = buffers_.Read(accessor, width);
    out.Reserve(static_cast<int>(values.size()));
    for (const double value : values) {
      if (!std::isfinite(value)) {
        return fields_.Refuse(code::kNotFinite, accessor,
                              absl::StrCat("element ", out.size() / width, " is not finite"));
      }
      out.Add(static_cast<float>(value));
    }
  }

  std::string BoneOf(const Property& node) {
    const std::optional<size_t> index = fields_.NodeIndex(node);
    return index ? imported_.bones_of_nodes[*index] : "";
  }

  void LeaveOut(const Property& property, std::string message) {
    imported_.warnings.push_back(
        WarningAt(code::kLeftOut, fields_.Place(property), std::move(message)));
  }

  GltfFields fields_;
  GltfBuffers buffers_;
  ClipChoice& choice_;
  ImportedRig& imported_;
  std::set<std::string> left_out_;
  size_t unknown_channels_ = 0;
};

// A skeleton is of use without its buffers.
absl::Status WarnIfAbsent(const absl::Status& status, const char* loss, ImportedRig& imported) {
  if (status.ok()) return status;
  const v1::Problem problem = ProblemsOf(status)[0];
  if (problem.code() != code::kFileAccess.name) return status;
  imported.warnings.push_back(
      WarningAt(code::kLeftOut, problem.path(), absl::StrCat(loss, ": ", problem.message())));
  return absl::OkStatus();
}

}  // namespace

void MarkAnimatedNodes(const JsonValue& document, std::span<ModelNode> nodes) {
  GltfFields fields(document, "");  // A fault is reported if its clip is chosen.
  for (const GltfFields::Property& animation : fields.Items(fields.Root(), "animations")) {
    for (const GltfFields::Property& channel : fields.Items(animation, "channels")) {
      if (const auto node = ReadTarget(channel, fields).node) nodes[*node].is_animated = true;
    }
  }
}

absl::Status ReadGltfMotion(const JsonValue& document, std::string_view glb_binary,
                            ClipChoice& choice, ImportedRig& imported) {
  const auto reader = [&] { return GltfMotionReader(document, glb_binary, choice, imported); };
  absl::Status status = WarnIfAbsent(reader().ReadSkins(), "skins are left out", imported);
  if (!status.ok()) return status;
  status = reader().ReadClips();
  return choice.by_name() ? status : WarnIfAbsent(status, "clips are left out", imported);
}

}  // namespace sinew
