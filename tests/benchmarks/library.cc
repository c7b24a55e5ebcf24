#include "tests/benchmarks/library.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "sinew/importers/rig.h"
#include "tests/support/paths.h"

namespace sinew::bench {
namespace {

template <typename Value>
Body::Keys<Value> KeysOf(const v1::Clip::Keys& keys) {
  Body::Keys<Value> read = {{keys.times().begin(), keys.times().end()}};
  read.values.resize(read.times.size());
  std::memcpy(static_cast<void*>(read.values.data()), keys.values().data(),
              read.values.size() * sizeof(Value));
  return read;
}

Body::Clip ClipOf(const Body& body, const v1::Clip& from) {
  Body::Clip clip = {.tracks = std::vector<Body::Track>(body.bones.size())};
  for (const v1::Clip::Track& track : from.tracks()) {
    Body::Track& read = clip.tracks[BoneCalled(body, track.bone())];
    read = {KeysOf<Quatf>(track.rotation()), KeysOf<Vec3f>(track.translation())};
    for (const std::vector<float>* times : {&read.rotation.times, &read.translation.times}) {
      if (!times->empty()) clip.seconds = std::max(clip.seconds, times->back());
    }
  }
  return clip;
}

// The mean of the axes that the clips bend it about.
Vec3f HingeOf(const Body& body, int mid) {
  Vec3d sum;
  for (const Body::Clip& clip : body.clips) {
    for (const Quatf& key : clip.tracks[mid].rotation.values) {
      const Vec3d upper = Rotate(Inverse(key.As<double>()), body.bones[mid].offset.As<double>());
      sum = sum + Cross(upper, body.bones[mid + 1].offset.As<double>());
    }
  }
  return Normalized(sum).As<float>();
}

bool Moves(const v1::Clip& clip) {
  return std::ranges::any_of(clip.tracks(), [](const v1::Clip::Track& track) {
    return track.rotation().times_size() > 2;
  });
}

}  // namespace

std::optional<Body> LibraryBody(size_t trios) {
  const std::filesystem::path path = AssetPath("quaternius/AnimationLibrary_Godot_Standard.gltf");
  if (!std::filesystem::exists(path)) return std::nullopt;
  const absl::StatusOr<ImportedRig> imported = ReadRig(path);
  if (!imported.ok()) throw std::runtime_error(imported.status().ToString());
  const v1::Rig& rig = imported->rig;

  Body body = PlainBody();
  body.bones.clear();
  for (const v1::Bone& bone : rig.bones()) {
    const v1::Vec3& at = bone.rest().translation();
    const v1::Quat& q = bone.rest().rotation();
    body.bones.push_back(
        {bone.name(), BoneCalled(body, bone.parent()), Vec3d{at.x(), at.y(), at.z()}.As<float>(),
         bone.rest().has_rotation() ? Quatd{q.x(), q.y(), q.z(), q.w()}.As<float>() : Quatf{}});
  }
  for (const v1::Clip& clip : rig.clips()) {
    if (Moves(clip) && body.clips.size() < 3 * trios) body.clips.push_back(ClipOf(body, clip));
  }
  const auto role = [&](const char* name) { return BoneCalled(body, rig.roles().at(name)); };
  const std::array roots = {"leftUpperArm", "rightUpperArm", "leftUpperLeg", "rightUpperLeg"};
  for (size_t i = 0; i < roots.size(); ++i) {
    body.limbs[i].root = role(roots[i]);
    body.limbs[i].hinge = HingeOf(body, role(roots[i]) + 1);
  }
  body.head = role("head");
  body.gaze = Rotate(Inverse(Place(body, body.head).rotation), {0, 0, 1}).As<float>();
  body.upper_body = role("chest");
  return body;
}

}  // namespace sinew::bench
