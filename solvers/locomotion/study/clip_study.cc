#include "solvers/locomotion/study/clip_study.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

// Lengths are in legs' lengths.

// So that no rig can take long to compile: of a long capture only the start is searched, and only
// so many cycles of it are tried.
constexpr double kLongestSearchSeconds = 30;
constexpr size_t kMostCyclesTried = 3;
constexpr uint64_t kMostStudyWork = 6'000'000;
constexpr size_t kCycleFrames = 96;

// Legs that swing like pendulums touch the floor briefly too, but slowly.
constexpr float kLongestRunningDuty = 0.4F;
constexpr float kSlowestRunningRate = 0.7F;
constexpr float kShortestStride = 0.15F;
constexpr double kShortestCycleSeconds = 0.1;
// A capture that goes within this angle of straight ahead, aside or back was meant to go that way.
constexpr float kMeantAngle = 0.35F;
// Feet that stand farther than the first from the floor are put on it. Past the second, they swim
// or hang.
constexpr float kOffTheFloor = 0.03F;
constexpr float kAloft = 0.3F;

float NearestQuarterTurn(float angle) {
  return std::floor(angle / (kHalfTurn / 2) + 0.5F) * (kHalfTurn / 2);
}

float MeanStature(const BodyTrace& trace) {
  float sum = 0;
  for (const TracedFrame& frame : trace) sum += frame.stature;
  return sum / static_cast<float>(trace.size());
}

}  // namespace

ClipStudier::ClipStudier(const WalkingBody& body, const ClipLibrary& library,
                         const Compiler& compiler)
    : body_(body),
      library_(library),
      compiler_(compiler),
      tracer_(body, compiler),
      gaits_(compiler) {
  Planar feet;
  for (const WalkingLeg& leg : body.legs)
    feet = feet + leg.rest_place * (1 / static_cast<float>(body.legs.size()));
  pelvis_home_ = OnFloor(body.ToBody(RestPosition(body.pelvis, compiler)));
  // The rest pose of a capture may be wherever its actor stood.
  if (Length(feet) > 0.5F) pelvis_home_ = pelvis_home_ - feet;
}

const StudiedClip& ClipStudier::Study(const Clip& clip) {
  const auto known = studied_.find(clip.number);
  return known != studied_.end() ? known->second
                                 : studied_.emplace(clip.number, Look(clip, nullptr)).first->second;
}

StudiedClip ClipStudier::Look(const Clip& clip, const GivenContacts* given) {
  const Lap lap = FindLap(clip, 0, clip.seconds);
  const double from = lap.seam ? lap.seam->first_key : lap.start;
  const double to = lap.seam ? lap.seam->last_key : lap.start + lap.seconds;
  const double searched = std::min(to - from, kLongestSearchSeconds);
  StudiedClip whole = {.clip = &clip, .from = from, .to = to, .seconds = lap.seconds};
  const auto count = static_cast<size_t>(std::clamp(60 * searched, 48.0, 900.0));
  work_ +=
      (count + kMostCyclesTried * kCycleFrames) * (tracer_.node_count() + 4 * body_.legs.size());
  if (work_ > kMostStudyWork) {
    whole.reason = "there are too many clips to look at; list the few that matter in `clips`";
    return whole;
  }
  const BodyTrace trace = tracer_.Trace(clip, from, searched, count);
  whole.reason = trace.empty() ? "its poses are out of all proportion" : "no stride in it repeats";
  if (trace.empty()) return whole;
  const double frame_seconds = searched / static_cast<double>(count);
  if (const auto stretch =
          given == nullptr ? StandingStretch(trace, body_.legs.size()) : std::nullopt) {
    const auto [first, last] = *stretch;
    if (last - first < count || searched < to - from) {
      whole.from = from + static_cast<double>(first) * frame_seconds;
      whole.seconds = static_cast<double>(last - first) * frame_seconds;
      whole.to = whole.from + whole.seconds;
    }
    ReadIdle(whole, {trace.begin() + first, trace.begin() + last + 1}, whole.seconds < lap.seconds);
    return whole;
  }

  const std::vector<CycleSpan> cycles = FindCycles(trace, body_.legs.size());
  for (const CycleSpan& span : std::span(cycles).first(std::min(cycles.size(), kMostCyclesTried))) {
    StudiedClip studied = whole;
    const bool is_cut =
        span.from > 0 || span.to < static_cast<double>(count) || searched < to - from;
    if (is_cut) {
      studied.from = from + span.from * frame_seconds;
      studied.to = from + span.to * frame_seconds;
      studied.seconds = studied.to - studied.from;
    }
    ReadCycle(studied, is_cut, given);
    if (studied.style) return studied;
    whole.reason = studied.reason;
  }
  if (given != nullptr) ReadCycle(whole, false, given);
  return whole;
}

void ClipStudier::PutOnFloor(StudiedClip& studied, float floor, const BodyTrace& trace) const {
  const bool has_gap = studied.seconds > studied.to - studied.from + 1e-6;
  if (!studied.recentring && (std::abs(floor) > kOffTheFloor || has_gap))
    studied.recentring.emplace();
  if (studied.recentring) studied.recentring->origin.y = floor;
  studied.stature = MeanStature(trace) - floor;
}

void ClipStudier::ReadIdle(StudiedClip& studied, const BodyTrace& trace, bool is_cut) const {
  const size_t legs = body_.legs.size();
  studied.recentring = FindRecentring(trace, is_cut, pelvis_home_, legs);
  const BodyTrace looped = Looped(trace, studied.recentring.value_or(Recentring{}), legs);
  float lowest = looped[0].feet[0].lift;
  float highest = lowest;
  for (size_t leg = 1; leg < legs; ++leg) {
    lowest = std::min(lowest, looped[0].feet[leg].lift);
    highest = std::max(highest, looped[0].feet[leg].lift);
  }
  const bool stands = std::abs(lowest) < kAloft && highest - lowest < kAloft / 2;
  if (stands) studied.style = StandingStyle(looped, body_);
  studied.reason = studied.style ? "" : "it neither steps nor stands on the floor";
  PutOnFloor(studied, lowest, looped);
}

void ClipStudier::ReadCycle(StudiedClip& studied, bool is_cut, const GivenContacts* given) {
  const size_t legs = body_.legs.size();
  const Clip& clip = *studied.clip;
  const BodyTrace trace =
      tracer_.Trace(clip, studied.from, studied.to - studied.from, kCycleFrames);
  if (trace.empty() || studied.seconds < kShortestCycleSeconds) return;
  std::optional<Recentring>& recentring = studied.recentring;
  recentring = FindRecentring(trace, is_cut, pelvis_home_, legs);
  const auto looped = [&] { return Looped(trace, recentring.value_or(Recentring{}), legs); };
  float way = HeadingOf(Footfalls(looped(), body_).stride());
  if (const float off = way - NearestQuarterTurn(way); std::abs(off) < kMeantAngle) {
    if (recentring && recentring->heading != 0) recentring->heading += off;
    way -= off;
  }

  const Footfalls footfalls(looped(), body_);
  const float stride = Length(footfalls.stride());
  const bool passes = stride > kShortestStride && std::abs(footfalls.floor()) < kAloft &&
                      gaits_.Find(clip, {studied.from, studied.to - studied.from}).gait != nullptr;
  studied.reason = "its feet do not take turns to carry it along the floor";
  if (given == nullptr && !passes) return;
  studied.contacts.clear();
  for (size_t leg = 0; leg < legs; ++leg) {
    std::optional<FootContact> contact = footfalls.FindContact(leg);
    if (given != nullptr && (*given)[leg]) {
      const auto cycles = [&](double seconds) {
        return static_cast<float>(Wrapped(seconds / studied.seconds));
      };
      const float down = cycles((*given)[leg]->down_seconds() - studied.from);
      const float duty = cycles((*given)[leg]->up_seconds() - (*given)[leg]->down_seconds());
      contact = FootContact{down, down + std::clamp(duty, 0.05F, 0.95F)};
    }
    if (!contact) {
      studied.reason = absl::StrCat(compiler_.QuotedName(body_.legs[leg].bones.ankle),
                                    " never keeps pace with the ground");
      return;
    }
    studied.contacts.push_back(*contact);
  }

  const auto rate = static_cast<float>(1 / studied.seconds);
  studied.style = {library_.names()[clip.number], std::max(stride, 1e-3F) * rate, Toward(way),
                   rate};
  for (size_t leg = 0; leg < legs; ++leg) {
    studied.style->legs.push_back(
        footfalls.StyleOf(leg, studied.contacts[leg], studied.contacts[0]));
  }
  float duty = 0;
  for (const FootContact& contact : studied.contacts) duty += contact.up - contact.down;
  studied.style->runs =
      duty < kLongestRunningDuty * static_cast<float>(legs) && rate > kSlowestRunningRate;
  studied.reason.clear();
  studied.travels = clip.travel || (recentring && Length(recentring->travel) > stride / 2);
  PutOnFloor(studied, footfalls.floor(), looped());
}

ClipStudier::GivenContacts ClipStudier::ReadContacts(const v1::Locomotion::Gait& gait,
                                                     const Clip& clip, const Path& path) const {
  Problems& problems = compiler_.problems();
  GivenContacts given(body_.legs.size());
  // A contact may run on into the next lap.
  const Range down = {0, 1.001 * clip.seconds};
  const Range up = {0, 2 * clip.seconds};
  for (int i = 0; i < gait.contacts_size(); ++i) {
    const Path at = path.Item("contacts", i);
    v1::Locomotion::Contact contact = gait.contacts(i);
    contact.set_down_seconds(
        ReadFloat(contact.down_seconds(), down, at.Field("down_seconds"), problems));
    contact.set_up_seconds(ReadFloat(contact.up_seconds(), up, at.Field("up_seconds"), problems));
    const std::optional<BoneIndex> foot = compiler_.Bone(contact.foot(), at.Field("foot"));
    if (!foot) continue;
    const auto leg = std::ranges::find(body_.legs, *foot,
                                       [](const WalkingLeg& each) { return each.bones.ankle; });
    if (leg == body_.legs.end()) {
      problems.Error(code::kUnknownBone, at.Field("foot"),
                     absl::StrCat(compiler_.QuotedName(*foot),
                                  " is not one of the feet; name an ankle, such as ",
                                  compiler_.QuotedName(body_.legs[0].bones.ankle)));
    } else if (std::exchange(given[static_cast<size_t>(leg - body_.legs.begin())], contact)) {
      problems.Error(code::kDuplicate, at.Field("foot"),
                     "that foot has a contact already; keep one");
    } else if (contact.down_seconds() == contact.up_seconds()) {
      problems.Error(code::kZeroLength, at, "the foot leaves as it lands; give two times");
    }
  }
  return given;
}

StudiedClip ClipStudier::StudyAs(const v1::Locomotion::Gait& gait, const Clip& clip,
                                 const Path& path) {
  Problems& problems = compiler_.problems();
  const GivenContacts given = ReadContacts(gait, clip, path);
  StudiedClip studied = {.clip = &clip, .reason = "its cycle is too short"};
  if (gait.has_from_seconds() || gait.has_to_seconds()) {
    studied.from =
        ReadNumber(gait.from_seconds(), {0, clip.seconds}, path.Field("from_seconds"), problems);
    // A length that was typed from a listing may be rounded up.
    const double to =
        ReadNumber(gait.has_to_seconds() ? gait.to_seconds() : clip.seconds,
                   {studied.from, clip.seconds + 0.01}, path.Field("to_seconds"), problems);
    studied.to = std::min<double>(to, clip.seconds);
    studied.seconds = studied.to - studied.from;
    ReadCycle(studied, studied.seconds < 0.9 * clip.seconds, &given);
  } else {
    studied = Look(clip, &given);
  }
  if (!studied.style) {
    problems.Error(
        code::kAnimatorInvalid, path,
        absl::StrCat("it cannot be used, since ", studied.reason,
                     "; give its cycle in `from_seconds` and `to_seconds`, and its `contacts`"));
    return studied;
  }
  if (gait.has_speed()) {
    const Range speeds = {1e-3 * body_.length, 1e3 * body_.length};
    const double speed = ReadNumber(gait.speed(), speeds, path.Field("speed"), problems);
    studied.style->speed = static_cast<float>(std::max(speed, speeds.min) / body_.length);
  }
  if (gait.has_direction_degrees()) {
    const double degrees = ReadNumber(gait.direction_degrees(), {-360, 360},
                                      path.Field("direction_degrees"), problems);
    studied.style->direction = Toward(static_cast<float>(degrees * kRadiansPerDegree));
  }
  return studied;
}

}  // namespace sinew
