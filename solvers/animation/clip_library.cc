#include "solvers/animation/clip_library.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "solvers/animation/in_place.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

// What the keys of one kind of track hold.
struct KeyShape {
  size_t width;
  Range range;
};

constexpr int kMostEventsInClip = 1024;

constexpr KeyShape kCurveKeys = {1, kPositionRange};
constexpr KeyShape kTravelKeys = {3, kPositionRange};
constexpr std::array<KeyShape, kParts> kPartKeys = {
    {{4, kPositionRange}, {3, kPositionRange}, {3, kScaleRange}}};

KeyValue AsKey(const Vec3d& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z), 0};
}

Timeline::Kind KindOfKeys(const v1::Clip::Keys& keys) {
  if (keys.interpolation() == v1::Clip::CUBIC) return Timeline::Kind::kCubic;
  return keys.interpolation() == v1::Clip::STEP ? Timeline::Kind::kStep : Timeline::Kind::kLinear;
}

uint64_t CountKeys(const v1::Rig& rig) {
  uint64_t count = 0;
  const auto add = [&](const v1::Clip::Keys& keys) {
    count += static_cast<uint64_t>(keys.times_size());
  };
  for (const v1::Clip& clip : rig.clips()) {
    // A clip has a track for every bone, so an empty one takes memory too.
    count += kParts * static_cast<uint64_t>(rig.bones_size());
    add(clip.travel());
    count += static_cast<uint64_t>(clip.events_size());
    for (const v1::Clip::Curve& curve : clip.curves()) add(curve.keys());
    for (const v1::Clip::Track& track : clip.tracks()) {
      add(track.rotation());
      add(track.translation());
      add(track.scale());
    }
  }
  return count;
}

uint64_t CountRotationKeys(const v1::Rig& rig) {
  uint64_t count = 0;
  for (const v1::Clip& clip : rig.clips()) {
    for (const v1::Clip::Track& track : clip.tracks()) {
      count += static_cast<uint64_t>(track.rotation().times_size());
    }
  }
  return count;
}

bool CheckTimes(const v1::Clip::Keys& keys, const Path& path, Problems& problems) {
  if (keys.times().empty()) {
    problems.Error(code::kMissing, path.Field("times"),
                   "there are no keys; give at least one time");
    return false;
  }
  const uint64_t errors = problems.error_count();
  for (int i = 0; i < keys.times_size() && problems.error_count() == errors; ++i) {
    ReadNumber(keys.times(i), kSecondsRange, path.Item("times", i), problems);
    if (problems.error_count() > errors || i == 0 || keys.times(i) >= keys.times(i - 1)) continue;
    problems.Error(code::kKeysOutOfOrder, path.Item("times", i),
                   absl::StrCat(keys.times(i), " s comes after ", keys.times(i - 1),
                                " s; sort the keys by time"));
  }
  return problems.error_count() == errors;
}

// Empty after an error.
std::vector<KeyValue> ReadKeyValues(const v1::Clip::Keys& keys, const KeyShape& shape,
                                    const Path& path, Problems& problems) {
  const bool cubic = KindOfKeys(keys) == Timeline::Kind::kCubic;
  const size_t each = shape.width * (cubic ? 3 : 1);
  const auto count = static_cast<size_t>(keys.times_size());
  if (static_cast<size_t>(keys.values_size()) != count * each) {
    problems.Error(code::kWrongLength, path.Field("values"),
                   absl::StrCat("it has ", keys.values_size(), " numbers; give ", each,
                                " for each of ", count, " times, ", count * each, " in all"));
    return {};
  }
  std::vector<KeyValue> values(count * each / shape.width);
  for (int i = 0; i < keys.values_size(); ++i) {
    const auto number = static_cast<size_t>(i);
    const size_t item = number / shape.width;
    const Range& range = cubic && item % 3 != 1 ? kPositionRange : shape.range;
    if (!range.Holds(keys.values(i))) {
      ReadNumber(keys.values(i), range, path.Item("values", i), problems);
      return {};
    }
    values[item][number % shape.width] = keys.values(i);
  }
  for (size_t item = cubic ? 1 : 0; shape.width == 4 && item < values.size();
       item += cubic ? 3 : 1) {
    const auto given = std::bit_cast<Quatf>(values[item]);
    values[item] = std::bit_cast<KeyValue>(UnitRotation(given).value_or(Quatf{}));
    // The same rotation, on the side that the shorter arc leads to.
    if (!cubic && item > 0 && Dot(values[item - 1], values[item]) < 0) {
      for (float& component : values[item]) component = -component;
    }
  }
  return values;
}

// Exporters leave rounding errors in rotations that do not move. This is about 0.0001 degrees.
constexpr float kRotationNoise = 1e-6F;

bool AreAlike(const KeyValue& a, const KeyValue& b, const KeyShape& shape) {
  const float noise = shape.width == 4 ? kRotationNoise : 0;
  return std::ranges::equal(a, b, [&](float x, float y) { return std::abs(x - y) <= noise; });
}

// The one value of keys that never change.
std::optional<KeyValue> SteadyValue(const std::vector<KeyValue>& values, Timeline::Kind kind,
                                    const KeyShape& shape) {
  const bool cubic = kind == Timeline::Kind::kCubic;
  const KeyValue first = values[cubic ? 1 : 0];
  for (size_t i = 0; i < values.size(); ++i) {
    if (cubic && i % 3 != 1 ? values[i] != KeyValue{} : !AreAlike(values[i], first, shape))
      return std::nullopt;
  }
  return first;
}

// Whether a pose with these keys might be past what a client could send.
bool CouldOverflow(Part part, const v1::Clip::Keys& keys, const KeyValue& rest) {
  if (part == Part::kRotation) return false;
  if (part == Part::kScale && KindOfKeys(keys) == Timeline::Kind::kCubic) return true;
  size_t axis = 0;
  return std::ranges::any_of(keys.values(), [&](float value) {
    const float at_rest = rest[axis++ % 3];
    return part == Part::kScale ? std::abs(value - at_rest) > 1e-4F * std::abs(at_rest)
                                : std::abs(value) > 1e5F;
  });
}

}  // namespace

// Compiles one clip into the library.
class ClipLibrary::Reader {
 public:
  Reader(ClipLibrary& library, Compiler& compiler, Clip& clip)
      : library_(library), compiler_(compiler), problems_(compiler.problems()), clip_(clip) {}

  void Read(const v1::Clip& message, const Path& path) {
    for (size_t part = 0; part < kParts; ++part) {
      for (const KeyValue& rest : library_.rest_[part]) clip_.tracks[part].push_back({&rest});
    }
    for (int i = 0; i < message.tracks_size(); ++i) {
      ReadTrack(message.tracks(i), path.Item("tracks", i));
    }
    for (int i = 0; i < message.curves_size(); ++i) {
      ReadCurve(message.curves(i), path.Item("curves", i));
    }
    std::ranges::sort(clip_.curves, {}, &Clip::Curve::parameter);
    if (message.has_travel()) {
      const float keyed = clip_.seconds;
      clip_.travel = ReadKeys(message.travel(), kTravelKeys, path.Field("travel"));
      if (keyed > 0) clip_.seconds = keyed;
    }
    if (message.has_seconds()) {
      clip_.seconds = ReadFloat(message.seconds(), kSecondsRange, path.Field("seconds"), problems_);
    }
    if (message.events_size() > kMostEventsInClip) {
      problems_.Error(code::kOutOfRange, path.Field("events"),
                      absl::StrCat("it has ", message.events_size(), ", and a clip can have ",
                                   kMostEventsInClip, "; cut it into shorter clips"));
      return;
    }
    for (int i = 0; i < message.events_size(); ++i) {
      ReadEvent(message.events(i), path.Item("events", i));
    }
  }

 private:
  std::optional<Track> ReadKeys(const v1::Clip::Keys& keys, const KeyShape& shape,
                                const Path& path) {
    if (!CheckTimes(keys, path, problems_)) return std::nullopt;
    std::vector<KeyValue> values = ReadKeyValues(keys, shape, path, problems_);
    if (values.empty()) return std::nullopt;
    Timeline timeline({keys.times().begin(), keys.times().end()}, KindOfKeys(keys));
    clip_.seconds = std::max(clip_.seconds, timeline.times().back());
    if (const std::optional<KeyValue> steady = SteadyValue(values, timeline.kind(), shape)) {
      return Track{library_.values_.emplace_back(1, *steady).data()};
    }
    return Track{library_.values_.emplace_back(std::move(values)).data(),
                 library_.timelines_.Intern(std::move(timeline))};
  }

  void ReadPart(Part part, size_t bone, const v1::Clip::Keys& keys, const Path& path) {
    const auto index = static_cast<size_t>(part);
    const std::optional<Track> track = ReadKeys(keys, kPartKeys[index], path);
    if (!track || (track->timeline == nullptr &&
                   AreAlike(*track->values, library_.rest_[index][bone], kPartKeys[index]))) {
      return;
    }
    clip_.tracks[index][bone] = *track;
    library_.moves_[index][bone] = 1;
    library_.moves_any_[index] = true;
    // Whether a solve is valid must not depend on which bones an output asks for.
    if (CouldOverflow(part, keys, library_.rest_[index][bone]))
      compiler_.Read(static_cast<BoneIndex>(bone));
  }

  void ReadTrack(const v1::Clip::Track& track, const Path& path) {
    const std::optional<BoneIndex> found = compiler_.Bone(track.bone(), path.Field("bone"));
    if (!found) return;
    const size_t bone = Number(*found);
    if (!bones_.insert(bone).second) {
      problems_.Error(code::kDuplicate, path.Field("bone"),
                      absl::StrCat(Quoted(track.bone()), " has two tracks; merge them"));
      return;
    }
    if (track.has_translation()) {
      ReadPart(Part::kTranslation, bone, track.translation(), path.Field("translation"));
    }
    if (track.has_rotation())
      ReadPart(Part::kRotation, bone, track.rotation(), path.Field("rotation"));
    if (track.has_scale()) ReadPart(Part::kScale, bone, track.scale(), path.Field("scale"));
  }

  std::optional<uint32_t> FloatParameter(const std::string& name, const Path& path) {
    Schema& schema = compiler_.schema();
    if (const std::optional<uint32_t> known = schema.parameter_names.Find(name)) {
      if (!schema.parameters[*known].range.whole) return known;
      problems_.Error(code::kWrongType, path,
                      absl::StrCat("the parameter ", Quoted(name),
                                   " is no FLOAT; make it one, or rename the curve"));
      return std::nullopt;
    }
    if (!CheckName(name, compiler_.limits(), path, problems_) ||
        !problems_.WithinLimit(schema.parameters.size() + 1, compiler_.limits().parameters,
                               "parameters", path)) {
      return std::nullopt;
    }
    schema.parameters.push_back({schema.layout.Add(ColumnKey("parameter", name) + "FLOAT",
                                                   ColumnKind::kValue, 0.0F, kFloatRange),
                                 kFloatRange});
    return schema.parameter_names.Intern(name);
  }

  void ReadCurve(const v1::Clip::Curve& curve, const Path& path) {
    const std::optional<uint32_t> parameter = FloatParameter(curve.name(), path.Field("name"));
    const std::optional<Track> track = ReadKeys(curve.keys(), kCurveKeys, path.Field("keys"));
    if (!parameter || !track) return;
    if (!parameters_.insert(*parameter).second) {
      problems_.Error(code::kDuplicate, path.Field("name"),
                      absl::StrCat("the clip has two curves ", Quoted(curve.name()), "; keep one"));
      return;
    }
    clip_.curves.push_back({*parameter, *track});
    const Schema& schema = compiler_.schema();
    const Column<float> value = schema.parameters[*parameter].value;
    library_.driven_[*parameter] = {value, value.In(schema.layout.initial().data()).Get(0)};
  }

  void ReadEvent(const v1::Clip::Event& event, const Path& path) {
    // A length that was typed from a listing may be rounded up.
    const float seconds =
        ReadFloat(event.seconds(), {0, clip_.seconds + 0.01}, path.Field("seconds"), problems_);
    if (!CheckName(event.name(), compiler_.limits(), path.Field("name"), problems_)) return;
    DeclaredEvent kind = {event.name()};
    if (!event.bone().empty()) kind.bone = compiler_.BoneOrSocket(event.bone(), path.Field("bone"));
    std::vector<DeclaredEvent>& kinds = library_.event_kinds_;
    const auto number = static_cast<size_t>(std::ranges::find(kinds, kind) - kinds.begin());
    if (number == clip_.event_kinds.size()) {
      problems_.Error(code::kOutOfRange, path,
                      absl::StrCat("a rig's events can have ", number,
                                   " different names and bones; let some share a name"));
      return;
    }
    if (number == kinds.size()) kinds.push_back(std::move(kind));
    clip_.events.push_back({std::min(seconds, clip_.seconds), static_cast<uint32_t>(number)});
    clip_.event_kinds.set(number);
  }

  ClipLibrary& library_;
  Compiler& compiler_;
  Problems& problems_;
  Clip& clip_;
  absl::flat_hash_set<size_t> bones_;
  absl::flat_hash_set<uint32_t> parameters_;
};

ClipLibrary::ClipLibrary(const v1::Rig& rig, const Path& path, Compiler& compiler)
    : rotation_keys_(CountRotationKeys(rig)) {
  const Skeleton& skeleton = compiler.skeleton();
  for (size_t bone = 0; bone < skeleton.bone_count(); ++bone) {
    const Transformd& rest = skeleton.rest(static_cast<BoneIndex>(bone));
    rest_[0].push_back(std::bit_cast<KeyValue>(rest.rotation.As<float>()));
    rest_[1].push_back(AsKey(rest.translation));
    rest_[2].push_back(AsKey(rest.scale));
  }
  for (std::vector<uint8_t>& moves : moves_) moves.resize(skeleton.bone_count());

  Problems& problems = compiler.problems();
  const bool fits = problems.WithinLimit(CountKeys(rig), compiler.limits().clip_keys, "clip_keys",
                                         path.Field("clips"));
  clips_.resize(static_cast<size_t>(rig.clips_size()));
  for (int i = 0; i < rig.clips_size(); ++i) {
    const Path at = path.Item("clips", i);
    Clip& clip = clips_[static_cast<size_t>(i)];
    clip.number =
        names_.Declare(rig.clips(i).name(), compiler.limits(), at.Field("name"), problems);
    if (fits) Reader(*this, compiler, clip).Read(rig.clips(i), at);
  }
  if (fits) PutInPlace(rig.animator(), compiler);
}

void ClipLibrary::PutInPlace(const v1::Animator& animator, const Compiler& compiler) {
  std::vector<bool> moves_root(clips_.size());
  const auto mark = [&](const std::string& name) {
    if (const std::optional<uint32_t> number = names_.Find(name)) moves_root[*number] = true;
  };
  for (const v1::Animator::State& state : animator.states()) {
    if (!state.root_motion()) continue;
    mark(state.clip());
    for (const v1::Animator::Blend::Point& point : state.blend().points()) mark(point.clip());
  }
  for (const Clip& clip : clips_) {
    if (!moves_root[clip.number] || clip.travel) continue;
    if (std::optional<Clip> copy = TakeTravelOut(clip, compiler, values_)) {
      in_place_.emplace(clip.number, *std::move(copy));
    }
  }
}

const Clip& ClipLibrary::InPlace(const Clip& clip) const {
  const auto copy = in_place_.find(clip.number);
  return copy != in_place_.end() ? copy->second : clip;
}

const Clip& ClipLibrary::AddVersion(const Clip& clip, const v1::Clip& tracks, Compiler& compiler) {
  Clip& version = versions_.emplace_back(clip);
  version.tracks = {};
  Reader(*this, compiler, version).Read(tracks, Path());
  for (const v1::Clip::Track& track : tracks.tracks()) {
    rotation_keys_ += static_cast<uint64_t>(track.rotation().times_size());
  }
  return version;
}

uint64_t ClipLibrary::MostTableBytes(const v1::Rig& rig, const Limits& limits) {
  // Each clip has three tracks for every bone, and a strip with a key for every 16.
  const uint64_t bones = static_cast<uint64_t>(rig.clips_size()) * rig.bones_size();
  const uint64_t tracks = std::min(bones * kParts, limits.clip_keys);
  const uint64_t strips = tracks / (kParts * kLanes) + static_cast<uint64_t>(rig.clips_size());
  return tracks * sizeof(Track) + strips * (sizeof(Strip) + sizeof(Strip::Key)) +
         StripMaker::MostBytes(std::min(CountRotationKeys(rig), limits.clip_keys));
}

void ClipLibrary::MakeStrips(BonePath bones) {
  strip_bones_ = std::move(bones);
  StripMaker maker(rotation_keys_, timelines_);
  const size_t count = (strip_bones_.size() + kLanes - 1) / kLanes;
  strips_.reserve((clips_.size() + versions_.size()) * count);
  const auto make = [&](Clip& clip) {
    for (size_t strip = 0; strip < count; ++strip) {
      strips_.push_back(maker.Make(clip, strip_bones(strip)));
      strip_bytes_ += strips_.back().keys.size() * sizeof(Strip::Key);
    }
    clip.strips = std::span(strips_).last(count);
  };
  std::ranges::for_each(clips_, make);
  std::ranges::for_each(versions_, make);
  for (auto& [number, copy] : in_place_) copy.strips = clips_[number].strips;
}

const Clip* ClipLibrary::Resolve(const std::string& name, const Path& path,
                                 Problems& problems) const {
  const std::optional<uint32_t> number = names_.Resolve(name, path, problems);
  return number ? &clips_[*number] : nullptr;
}

float SampleCurve(const Track& curve, float seconds, size_t component) {
  if (curve.timeline == nullptr) return curve.values[0][component];
  const KeySpan span = curve.timeline->Seek(seconds);
  const auto value = [&](uint32_t index) { return curve.values[index][component]; };
  const float t = span.fraction;
  const float rise = value(span.to) - value(span.from);
  if (span.cubic_seconds == 0) return value(span.from) + rise * t;
  const float slopes = value(span.from + 1) * (1 - t) - value(span.to - 1) * t;
  return value(span.from) + rise * t * t * (3 - 2 * t) + slopes * t * (1 - t) * span.cubic_seconds;
}

}  // namespace sinew
