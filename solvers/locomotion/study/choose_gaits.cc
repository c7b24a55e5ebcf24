#include "solvers/locomotion/study/choose_gaits.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/format/quote.h"
#include "solvers/locomotion/study/clip_names.h"

namespace sinew {
namespace {

// A walk, a run or an idle that is lower than this part of the tallest gait is not upright.
constexpr float kUprightWalk = 0.88F;
constexpr float kUprightRun = 0.75F;
constexpr float kUprightIdle = 0.85F;
// Gaits whose speeds are within this factor are one gait.
constexpr float kSameSpeed = 1.25F;
// In radians a second. No bone of an idle that has no name for it turns faster, on average.
constexpr double kCalmTurning = 1.1;

double BusiestTurning(const Clip& clip) {
  double most = 0;
  for (const Track& track : clip.tracks[static_cast<size_t>(Part::kRotation)]) {
    if (track.timeline == nullptr) continue;
    const size_t apart = track.timeline->kind() == Timeline::Kind::kCubic ? 3 : 1;
    double turned = 0;
    for (size_t key = 1; key < track.timeline->times().size(); ++key) {
      const size_t at = key * apart + apart / 2;
      const double cosine = Dot(track.values[at - apart], track.values[at]);
      turned += 2 * std::sqrt(std::max(1 - cosine * cosine, 0.0));
    }
    most = std::max(most, turned);
  }
  return clip.seconds > 0 ? most / clip.seconds : 0;
}

class GaitChooser {
 public:
  GaitChooser(const v1::Locomotion& message, const ClipLibrary& library, ClipStudier& studier,
              const Path& path, const Compiler& compiler)
      : library_(library),
        studier_(studier),
        compiler_(compiler),
        names_(library.names().names()),
        is_listed_(!message.clips().empty()) {
    Problems& problems = compiler.problems();
    if (static_cast<size_t>(message.gaits_size()) > GaitSet::kMostGaits) {
      problems.Error(code::kOutOfRange, path.Field("gaits"),
                     absl::StrCat("it has ", message.gaits_size(), ", and a state can have ",
                                  GaitSet::kMostGaits, "; remove some"));
      return;
    }
    for (int i = 0; i < message.gaits_size(); ++i) {
      const Path at = path.Item("gaits", i);
      const Clip* clip = library.Resolve(message.gaits(i).clip(), at.Field("clip"), problems);
      if (clip != nullptr)
        candidates_.push_back({studier.StudyAs(message.gaits(i), *clip, at), true});
      if (clip != nullptr && candidates_.back().studied.style)
        absl::StrAppend(&candidates_.back().studied.style->name, " ", i);
    }
    if (!message.idle().empty()) NameIdle(message.idle(), path.Field("idle"));
    for (int i = 0; i < message.clips_size(); ++i) {
      if (const Clip* clip = library.Resolve(message.clips(i), path.Item("clips", i), problems))
        Offer(*clip);
    }
    for (const Clip& clip : is_listed_ ? std::span<const Clip>() : library.clips()) Offer(clip);
  }

  ChosenGaits Choose() {
    ChosenGaits chosen;
    ChooseAmongGaits(chosen.gaits);
    const auto plainest = std::ranges::min_element(chosen.gaits, {}, [](const StudiedClip& gait) {
      return std::pair(gait.style->direction.forward < kSameWay, gait.style->speed);
    });
    if (!chosen.gaits.empty()) std::iter_swap(chosen.gaits.begin(), plainest);
    if (!chosen.gaits.empty()) chosen.idle = ChooseIdle(chosen.gaits[0]);
    for (const WalkingLeg& leg : studier_.body().legs)
      chosen.report.add_feet(NameOf(leg.bones.ankle));
    for (const Candidate& candidate : candidates_)
      Describe(candidate, *chosen.report.add_findings());
    return chosen;
  }

 private:
  struct Candidate {
    StudiedClip studied;
    bool is_given = false;  // The settings name it for this.
    bool is_used = false;
  };

  const std::string& NameOf(BoneIndex bone) const {
    return compiler_.schema().bone_names[Number(bone)];
  }
  const std::string& NameOf(const StudiedClip& studied) const {
    return library_.names()[studied.clip->number];
  }
  size_t Oddness(const StudiedClip& studied) const {
    return names_.Oddness(NameOf(studied), studied.is_idle());
  }

  void Offer(const Clip& clip) {
    const auto is_it = [&](const Candidate& each) { return each.studied.clip == &clip; };
    if (std::ranges::none_of(candidates_, is_it)) candidates_.push_back({studier_.Study(clip)});
  }

  void NameIdle(const std::string& name, const Path& path) {
    const Clip* clip = library_.Resolve(name, path, compiler_.problems());
    if (clip == nullptr) return;
    StudiedClip studied = studier_.Study(*clip);
    if (!studied.is_idle()) {
      // Its feet are held still, whatever they do.
      studied = {.clip = clip,
                 .style = studier_.body().StandingAtRest(),
                 .to = clip->seconds,
                 .seconds = clip->seconds};
    }
    candidates_.push_back({std::move(studied), true});
  }

  // Why an unlisted gait is no plain one. `best` has the plainest name of the upright ones.
  std::string Objection(const StudiedClip& gait, size_t best,
                        std::span<const StudiedClip> used) const {
    const GaitStyle& style = *gait.style;
    if (!is_listed_ && Oddness(gait) > best + 1) return "its name is not that of a plain gait";
    for (const StudiedClip& other : used) {
      if (Dot(other.style->direction, style.direction) < kSameWay) continue;
      const float ratio = other.style->speed / style.speed;
      const bool is_plainer =
          !is_listed_ && other.style->runs == style.runs &&
          (Oddness(other) < Oddness(gait) || ClipNames::AreVariants(NameOf(other), NameOf(gait)));
      if (is_plainer || (ratio < kSameSpeed && ratio * kSameSpeed > 1)) {
        return absl::StrCat(Quoted(NameOf(other)), " does the same job");
      }
    }
    return used.size() < GaitSet::kMostGaits ? "" : "there are enough gaits";
  }

  void ChooseAmongGaits(std::vector<StudiedClip>& used) {
    std::vector<Candidate*> gaits;
    float tallest = 0;
    for (Candidate& candidate : candidates_) {
      if (!candidate.studied.is_gait()) continue;
      gaits.push_back(&candidate);
      tallest = std::max(tallest, candidate.studied.stature);
    }
    std::erase_if(gaits, [&](Candidate* gait) {
      StudiedClip& studied = gait->studied;
      const float least = tallest * (studied.style->runs ? kUprightRun : kUprightWalk);
      if (!is_listed_ && !gait->is_given && studied.stature < least)
        studied.reason = "it is not upright";
      return !studied.reason.empty();
    });
    std::ranges::stable_sort(gaits, {}, [&](const Candidate* gait) {
      return std::tuple(!gait->is_given, Oddness(gait->studied), NameOf(gait->studied).size());
    });
    for (Candidate* gait : gaits) {
      if (!gait->is_given)
        gait->studied.reason = Objection(gait->studied, Oddness(gaits[0]->studied), used);
      gait->is_used = gait->studied.reason.empty();
      if (gait->is_used) used.push_back(gait->studied);
    }
  }

  std::optional<StudiedClip> ChooseIdle(const StudiedClip& walk) {
    std::vector<Candidate*> idles;
    for (Candidate& candidate : candidates_) {
      StudiedClip& idle = candidate.studied;
      if (!idle.is_idle()) continue;
      const double turning = BusiestTurning(*idle.clip);
      const bool is_guess = !candidate.is_given && !is_listed_;
      if (is_guess && idle.stature < kUprightIdle * walk.stature) {
        idle.reason = "it is not upright";
      } else if (is_guess && !ClipNames::SaysItStands(NameOf(idle)) &&
                 (turning == 0 || turning > kCalmTurning)) {
        idle.reason = "it is a pose or an action";
      } else {
        idles.push_back(&candidate);
      }
    }
    if (idles.empty()) return std::nullopt;
    Candidate& best = *std::ranges::min(idles, {}, [&](const Candidate* each) {
      const StudiedClip& idle = each->studied;
      const bool is_as_tall =
          std::abs(idle.stature - walk.stature) < (1 - kUprightIdle) * walk.stature;
      return std::tuple(!each->is_given, !is_as_tall, Oddness(idle),
                        BusiestTurning(*idle.clip) == 0, NameOf(idle).size());
    });
    best.is_used = true;
    for (Candidate* other : idles) {
      if (other != &best)
        other->studied.reason = absl::StrCat(Quoted(NameOf(best.studied)), " does the same job");
    }
    return best.studied;
  }

  void Describe(const Candidate& candidate, v1::LocomotionStudy::Finding& out) const {
    const StudiedClip& studied = candidate.studied;
    out.set_clip(NameOf(studied));
    out.set_used(candidate.is_used);
    out.set_idle(studied.is_idle());
    out.set_reason(studied.reason);
    if (!studied.is_gait()) return;
    const WalkingBody& body = studier_.body();
    const double speed = studied.style->speed * body.length;
    out.set_stride(static_cast<float>(speed * studied.seconds));
    out.set_travels(studied.travels);
    v1::Locomotion::Gait& gait = *out.mutable_gait();
    gait.set_clip(NameOf(studied));
    gait.set_from_seconds(static_cast<float>(studied.from));
    gait.set_to_seconds(static_cast<float>(studied.to));
    gait.set_speed(static_cast<float>(speed));
    const double degrees = HeadingOf(studied.style->direction) / kRadiansPerDegree;
    gait.set_direction_degrees(static_cast<float>(std::floor(degrees * 10 + 0.5) / 10));
    const auto seconds = [&](float cycles) {
      return static_cast<float>(studied.from + Wrapped(cycles) * studied.seconds);
    };
    for (size_t leg = 0; leg < body.legs.size(); ++leg) {
      v1::Locomotion::Contact& contact = *gait.add_contacts();
      contact.set_foot(NameOf(body.legs[leg].bones.ankle));
      contact.set_down_seconds(seconds(studied.contacts[leg].down));
      contact.set_up_seconds(seconds(studied.contacts[leg].up));
    }
  }

  const ClipLibrary& library_;
  ClipStudier& studier_;
  const Compiler& compiler_;
  ClipNames names_;
  bool is_listed_;
  std::vector<Candidate> candidates_;
};

// With no idle, each pair of feet stands abreast where it bears the body in the slowest gait, and
// no closer together than at rest.
GaitStyle StandingFor(const GaitStyle& walk, const WalkingBody& body) {
  GaitStyle style;
  for (size_t i = 0; i < body.legs.size(); ++i) {
    const WalkingLeg& leg = body.legs[i];
    const size_t partner = leg.stepping.partner;
    const Planar middle = (walk.legs[i].home + walk.legs[partner].home) * 0.5F;
    const float width =
        std::max(std::abs(walk.legs[i].home.left - walk.legs[partner].home.left),
                 std::min(Length(leg.rest_place - body.legs[partner].rest_place), 0.22F));
    const float pitch =
        leg.foot.on_toes || leg.foot.is_stump ? walk.legs[i].stance_pitch.At(0.4F) : 0;
    style.legs.push_back(
        StandingLeg(middle + Planar{leg.stepping.side * width / 2, 0}, walk.legs[i].yaw, pitch));
  }
  return style;
}

}  // namespace

GaitSet ChosenGaits::MakeSet(const WalkingBody& body) const {
  std::vector<GaitStyle> styles;
  for (const StudiedClip& gait : gaits) styles.push_back(*gait.style);
  return {idle ? *idle->style : StandingFor(styles[0], body), styles};
}

std::string ChosenGaits::Summary() const {
  constexpr int kMostNamed = 6;
  std::string text = report.findings().empty() ? "the rig has no clips" : "";
  for (int i = 0; i < std::min(report.findings_size(), kMostNamed); ++i) {
    const v1::LocomotionStudy::Finding& finding = report.findings(i);
    absl::StrAppend(&text, i > 0 ? ", " : "", Quoted(finding.clip()),
                    finding.idle() ? " (it stands)" : absl::StrCat(" (", finding.reason(), ")"));
  }
  if (report.findings_size() > kMostNamed)
    absl::StrAppend(&text, " and ", report.findings_size() - kMostNamed, " more");
  return text;
}

ChosenGaits ChooseGaits(const v1::Locomotion& message, const ClipLibrary& library,
                        ClipStudier& studier, const Path& path, const Compiler& compiler) {
  return GaitChooser(message, library, studier, path, compiler).Choose();
}

}  // namespace sinew
