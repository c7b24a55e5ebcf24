// Measures legs in a rest pose: their lengths, the floor that they stand on, and their soles.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "solvers/core/compiler.h"

namespace sinew {

struct LegBones {
  BoneIndex hip;
  BoneIndex knee;
  BoneIndex ankle;
  std::optional<BoneIndex> toe;
};

// From a foot's ankle, along character space's axes.
struct RestSole {
  Vec3d heel;  // Under the ankle, when the foot stands.
  Vec3d toe;   // Under the toes' joint. It is the heel, for a foot that has no toe.
  Vec3d side;  // Level when the foot stands, and to the body's left.
};

Vec3d RestPosition(BoneIndex bone, const Compiler& compiler);
double LegLength(const LegBones& leg, const Compiler& compiler);
// The ankle's child that lies farthest forward, if any does.
std::optional<BoneIndex> FindToe(const LegBones& leg, const Compiler& compiler);
// Whether the two are a left and a right.
bool AreAbreast(const LegBones& leg, const LegBones& other, const Compiler& compiler);

// The height that the rest pose stands at. It is 0 if that is a likely place for the lowest sole.
// `foot_height` is the ankle's over the sole, if that is known.
double RestFloor(std::span<const LegBones> legs, std::optional<double> foot_height,
                 const Compiler& compiler);
// `leg` is one of `legs`.
RestSole FindSole(const LegBones& leg, std::span<const LegBones> legs,
                  std::optional<double> foot_height, double floor, const Compiler& compiler);

}  // namespace sinew
