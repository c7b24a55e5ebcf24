// A custom weight processor: IK that tires while a parameter says that the character is working.
#pragma once

#include <algorithm>
#include <string>

#include "sinew/engine.h"

namespace sinew::examples {

struct Energy {
  float left = 1;
};

class Stamina final : public CustomProcessor<Energy> {
 public:
  explicit Stamina(CustomSetup& setup)
      : effort_(setup.Parameter("effort")),
        seconds_(static_cast<float>(setup.Number("seconds", 10, {0.01, 3600}))) {}

  float Evaluate(const Character& character, float /*incoming*/, Energy& energy) const override {
    const float spent = character.Parameter(effort_) * character.dt() / seconds_;
    energy.left = std::clamp(energy.left - spent, 0.0F, 1.0F);
    return energy.left;
  }

  std::string Label() const override { return "Stamina"; }

  void OnControllerChanged(const Character& character, Energy& energy) const override {
    if (character.state() == "rest") energy.left = 1;
  }

 private:
  ParameterId effort_;
  float seconds_;
};

}  // namespace sinew::examples
