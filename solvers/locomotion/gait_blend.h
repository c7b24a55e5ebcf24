// The gaits that a session is in, and what they come to at its speed: a cadence, and for each foot
// a home, a place in the cycle and a duty. Lengths are in legs' lengths.
#pragma once

#include <array>
#include <span>

#include "solvers/batch/columns.h"
#include "solvers/locomotion/gait_set.h"
#include "solvers/locomotion/tracked_motion.h"

namespace sinew {

// What the planner needs to know of a leg.
struct SteppingLeg {
  float sole = 0;      // From under the ankle to the toe.
  float side = 1;      // 1 on the left, and -1 on the right.
  size_t partner = 0;  // The leg across from it, or else itself.
};

// A set, and each session's place in it.
struct WeighedGaits {
  static WeighedGaits Declare(GaitSet set, const std::string& key, Layout& layout);

  GaitSet set;
  // One for each style. The first is the share of standing, and the others divide the rest.
  Column<float> weights;
};

// What a caller asks of the tempo.
struct TempoAsked {
  float rate = 1;   // A factor of the cadence that the gaits would have.
  float reach = 1;  // A factor of the farthest that a planted foot travels.
};

class GaitBlend {
 public:
  static constexpr size_t kMostSets = 8;

  struct Leg {
    Planar home;
    float yaw;
    Planar standing_home;
    float standing_yaw;
    float mid_stance;
    float duty;
  };

  // How the body goes, for Add.
  struct Going {
    const TrackedMotion& motion;
    float astray;  // As they last were.
    float running;
    float twist;  // Of the hips from the body's frame.
    bool stepping;
    float closed;  // The part of the way that the weights go to those that suit the motion.
  };

  void Clear() {
    count_ = 0;
    standing_ = heaviest_ = 0;
  }
  // Moves the session's weights in one set on, and takes them in at `share`.
  void Add(const WeighedGaits& gaits, float share, const Going& going, Lane session);
  // Once sets whose shares come to 1 are added.
  void Finish(std::span<const SteppingLeg> legs, const Going& going, const TempoAsked& asked);

  // `curve` of a leg, mixed over the gaits and standing.
  float Mixed(size_t leg, StepCurve LegStyle::* curve, float progress) const {
    float sum = 0;
    for (const Part& part : parts()) {
      if (part.shown > 0) sum += part.shown * (part.style->legs[leg].*curve).At(progress);
    }
    return sum;
  }

  const Leg& leg(size_t number) const { return legs_[number]; }
  float rate() const { return rate_; }
  float top_rate() const { return top_rate_; }
  // The farthest that a planted foot should travel.
  float span() const { return span_; }
  // How near each other two feet may pass.
  float gap() const { return gap_; }
  // From 0 to 1, as it breaks into a run.
  float running() const { return running_; }
  float standing() const { return standing_; }
  float astray() const { return astray_; }

 private:
  struct Part {
    const GaitStyle* style;
    float timed;  // Its weight among the gaits, or among the ways of standing.
    float shown;  // And among all.
  };

  std::span<const Part> parts() const { return {parts_.data(), count_}; }
  void MixLegs(size_t count);
  void SetTempo(std::span<const SteppingLeg> legs, const Going& going, const TempoAsked& asked);
  void SetWidth(std::span<const SteppingLeg> legs, const Going& going);
  float PassingWidth(std::span<const SteppingLeg> legs) const;

  // Only the first `count_` are set, and then all that follows, by Finish.
  std::array<Part, kMostSets * GaitSet::kMostStyles> parts_;
  size_t count_ = 0;
  float standing_ = 0;
  float astray_ = 0;
  float running_ = 0;
  float heaviest_ = 0;
  std::array<Leg, kMostWalkingLegs> legs_;
  Planar off_course_;  // The direction of travel, as seen along the gaits' own.
  float rate_ = 0;
  float top_rate_ = 0;
  float span_ = 0;
  float gap_ = 0;
};

}  // namespace sinew
