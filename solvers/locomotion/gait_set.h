// A way of standing and the gaits that go with it, and which of them suit a velocity.
#pragma once

#include <array>
#include <vector>

#include "solvers/locomotion/gait_style.h"

namespace sinew {

// Gaits whose directions have this cosine go the same way.
inline constexpr float kSameWay = 0.9F;

class GaitSet {
 public:
  // Of those that it is given. Each may be used in reverse too.
  static constexpr size_t kMostGaits = 15;
  static constexpr size_t kMostStyles = 2 * kMostGaits + 1;

  struct Choice {
    struct Share {
      size_t style = 0;
      float weight = 0;
    };

    std::array<Share, 4> shares;  // Their weights add up to 1.
    float astray = 0;             // The angle from the way that they go to the velocity.
    bool runs = false;
  };

  // There is at least one gait. One that has no like the opposite way is reversed for that.
  GaitSet(GaitStyle standing, std::vector<GaitStyle> gaits);

  // Standing, then the gaits as they were given, and then the reversed ones.
  const std::vector<GaitStyle>& styles() const { return styles_; }
  // The style that `style` is the reverse of, or else itself.
  size_t source(size_t style) const { return sources_[style]; }
  float top_speed() const { return top_speed_; }

  // Between two ways that are too far apart to mix, it takes the nearer. A near tie goes as `last`
  // did, and so does a speed at which it could either walk or run.
  Choice Choose(Planar velocity, const Choice& last) const;

 private:
  struct Way {
    float heading;
    std::vector<size_t> styles;  // By rising speed.
    float break_speed = 0;       // At which it breaks into a run.
  };

  void AddToItsWay(size_t style);
  float BreakSpeedOf(const Way& way) const;
  bool Suits(const Way& way, float speed) const;
  // Fills two shares.
  void ChooseBySpeed(const Way& way, float speed, bool runs, float weight,
                     Choice::Share* shares) const;

  std::vector<GaitStyle> styles_;
  std::vector<size_t> sources_;
  std::vector<Way> ways_;
  float top_speed_ = 0;
  float top_walk_ = 0;
};

}  // namespace sinew
