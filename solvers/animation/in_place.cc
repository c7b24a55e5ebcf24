#include "solvers/animation/in_place.h"

#include <algorithm>

#include "solvers/animation/clip_sampler.h"

namespace sinew {
namespace {

// In the skeleton's size.
constexpr double kSway = 0.1;
constexpr double kLeastDrift = 0.01;

KeyValue KeyOfVector(const Vec3d& vector) {
  const Vec3f v = vector.As<float>();
  return {v.x, v.y, v.z, 0};
}

Vec3d VectorOfKey(const KeyValue& key) { return {key[0], key[1], key[2]}; }

// A bone whose translation is keyed.
struct Slider {
  // In character space, at height 0.
  Vec3d AlongFloor(const Vec3d& local) const {
    const Vec3d vector = Rotate(parent.rotation, parent.scale * local);
    return vector - up * Dot(vector, up);
  }
  Vec3d InParent(const Vec3d& vector) const {
    const Vec3d& scale = parent.scale;
    return Rotate(Inverse(parent.rotation), vector) * Vec3d{1 / scale.x, 1 / scale.y, 1 / scale.z};
  }
  Vec3d At(double seconds) const { return AlongFloor(VectorAt(track, seconds)); }
  const std::vector<float>& times() const { return track.timeline->times(); }
  bool is_cubic() const { return track.timeline->kind() == Timeline::Kind::kCubic; }
  Vec3d Drift() const { return At(times().back()) - At(times().front()); }

  BoneIndex bone;
  Track track;
  Transformd parent;  // As the clip starts.
  Vec3d up;
};

std::vector<Slider> SlidersOf(const Clip& clip, const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  ClipSampler start(clip, [](size_t /*lane*/) { return 0; });
  std::vector<Transformd> frames(skeleton.bone_count());
  std::vector<Slider> sliders;
  for (const BoneIndex bone : skeleton.tree_order()) {
    if (Number(bone) >= skeleton.bone_count()) continue;
    const std::optional<BoneIndex> above = skeleton.parent(bone);
    const Transformd parent = above ? frames[Number(*above)] : Transformd{};
    frames[Number(bone)] = Compose(parent, start.Sample(bone).Get(0));
    const Vec3d& scale = parent.scale;
    const bool can_slide = std::ranges::all_of(std::array{scale.x, scale.y, scale.z}, [](double s) {
      return Range{1 / kScaleRange.max, kScaleRange.max}.Holds(std::abs(s));
    });
    const Track& track = clip.track(Part::kTranslation, bone);
    if (can_slide && track.timeline != nullptr)
      sliders.push_back({bone, track, parent, compiler.up});
  }
  return sliders;
}

// For each bone, whether it has the hips below it, or else most of the skeleton.
std::vector<bool> TrunkBones(const Compiler& compiler) {
  const Skeleton& skeleton = compiler.skeleton();
  std::vector<bool> trunk(skeleton.node_count());
  if (const std::optional<BoneIndex> hips = compiler.roles.Find("hips")) {
    for (const BoneIndex bone : skeleton.PathTo(*hips)) trunk[Number(bone)] = true;
    return trunk;
  }
  std::vector<size_t> carried(skeleton.node_count());
  for (size_t i = skeleton.node_count(); i-- > 0;) {
    const BoneIndex bone = skeleton.tree_order()[i];
    const size_t count = carried[Number(bone)] + (Number(bone) < skeleton.bone_count() ? 1 : 0);
    trunk[Number(bone)] = 2 * count >= skeleton.bone_count();
    if (const auto parent = skeleton.parent(bone)) carried[Number(*parent)] += count;
  }
  return trunk;
}

// From the origin to the farthest bone.
double SizeAtRest(const Skeleton& skeleton) {
  std::vector<Transformd> rest(skeleton.node_count());
  double size = 0;
  for (const BoneIndex bone : skeleton.tree_order()) {
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    rest[Number(bone)] =
        Compose(parent ? rest[Number(*parent)] : Transformd{}, skeleton.rest(bone));
    size = std::max(size, Length(rest[Number(bone)].translation));
  }
  return size;
}

// On the body's own timeline. A clip that starts far from `rest` has that in its travel too.
std::vector<KeyValue> TravelKeys(const Slider& body, const Vec3d& rest, double sway) {
  const std::vector<float>& times = body.times();
  const Vec3d first = body.At(times.front());
  const double seconds = double{times.back()} - times.front();
  const Vec3d velocity = seconds > 0 ? body.Drift() * (1 / seconds) : Vec3d{};
  const auto on_line = [&](double time) { return first + velocity * (time - times.front()); };
  const bool is_steady = body.track.timeline->kind() != Timeline::Kind::kStep &&
                         std::ranges::all_of(times, [&](float time) {
                           return Length(body.At(time) - on_line(time)) <= sway;
                         });
  const Vec3d stays_at = Length(first - rest) > sway ? rest : first;
  const size_t each = body.is_cubic() ? 3 : 1;
  std::vector<KeyValue> keys;
  for (size_t i = 0; i < each * times.size(); ++i) {
    const Vec3d own = body.AlongFloor(VectorOfKey(body.track.values[i]));
    const bool is_tangent = body.is_cubic() && i % 3 != 1;
    keys.push_back(KeyOfVector(is_tangent
                                   ? (is_steady ? velocity : own)
                                   : (is_steady ? on_line(times[i / each]) : own) - stays_at));
  }
  return keys;
}

std::vector<KeyValue> KeysLess(const Slider& slider, const Track& travel) {
  const auto slope = [&](double time) {
    constexpr double kStep = 1e-3;
    const double from = std::max<double>(time - kStep, travel.timeline->times().front());
    const double to = std::min<double>(time + kStep, travel.timeline->times().back());
    return to > from ? (VectorAt(travel, to) - VectorAt(travel, from)) * (1 / (to - from))
                     : Vec3d{};
  };
  const size_t each = slider.is_cubic() ? 3 : 1;
  std::vector<KeyValue> keys;
  for (size_t i = 0; i < each * slider.times().size(); ++i) {
    const float time = slider.times()[i / each];
    const Vec3d taken = slider.track.timeline == travel.timeline ? VectorOfKey(travel.values[i])
                        : slider.is_cubic() && i % 3 != 1        ? slope(time)
                                                                 : VectorAt(travel, time);
    keys.push_back(KeyOfVector(VectorOfKey(slider.track.values[i]) - slider.InParent(taken)));
  }
  return keys;
}

}  // namespace

std::optional<Clip> TakeTravelOut(const Clip& clip, const Compiler& compiler,
                                  std::deque<std::vector<KeyValue>>& values) {
  const Skeleton& skeleton = compiler.skeleton();
  const std::vector<Slider> sliders = SlidersOf(clip, compiler);
  const std::vector<bool> trunk = TrunkBones(compiler);
  const double size = SizeAtRest(skeleton);
  const Slider* body = nullptr;
  double farthest = kLeastDrift * size;
  for (const Slider& slider : sliders) {
    if (!trunk[Number(slider.bone)] || Length(slider.Drift()) <= farthest) continue;
    body = &slider;
    farthest = Length(slider.Drift());
  }
  if (body == nullptr) return std::nullopt;

  Clip copy = clip;
  const Vec3d rest = body->AlongFloor(skeleton.rest(body->bone).translation);
  copy.travel = {values.emplace_back(TravelKeys(*body, rest, kSway * size)).data(),
                 body->track.timeline};
  for (const Slider& slider : sliders) {
    // Such as a prop or a control, which goes along though the body does not carry it.
    const bool goes_along = !trunk[Number(slider.bone)] &&
                            !skeleton.IsBelow(slider.bone, body->bone) &&
                            Length(slider.Drift() - body->Drift()) < farthest / 2;
    if (&slider != body && !goes_along) continue;
    copy.tracks[static_cast<size_t>(Part::kTranslation)][Number(slider.bone)].values =
        values.emplace_back(KeysLess(slider, *copy.travel)).data();
  }
  return copy;
}

}  // namespace sinew
