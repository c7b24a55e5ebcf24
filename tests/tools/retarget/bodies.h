// The mannequin, remade in the ways in which real rigs differ.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sinew/importers/rig.h"
#include "tests/support/motion/motion.h"

namespace sinew::test {

// The mannequin with one of its clips, which is then called "borrowed", or with none.
v1::Rig Doll(const std::string& clip = "");
// Gives the left hand an index, a middle and a little finger, of three bones each.
v1::Rig WithFingers(v1::Rig rig);

// These three leave the rig's motion as it was, but for its space. Its keys must be linear.
v1::Rig Renamed(v1::Rig rig, const std::string& prefix);
// Turns each bone's own axes.
v1::Rig WithAxes(v1::Rig rig, const std::map<std::string, Eigen::Quaterniond>& turns);
// Scales and turns its character space.
v1::Rig InSpace(v1::Rig rig, double unit, const Eigen::Quaterniond& turn);

// Other names, axes, unit, up and facing, and its bones in any order.
v1::Rig Scrambled(const v1::Rig& rig, std::mt19937& random);

// These change the rest pose alone. A part such as "LowerLeg" stands for both sides.
v1::Rig InAPose(v1::Rig rig);
v1::Rig RestingAs(v1::Rig rig, const WorldPose& pose);
// Multiplies those bones' offsets, and stands the body on the floor again.
v1::Rig Stretched(v1::Rig rig, const std::map<std::string, double>& factors);

// `sinew import MODEL CLIPS --face-z`.
absl::StatusOr<ImportedRig> Borrow(const v1::Rig& model, const v1::Rig& clips,
                                   ImportOptions options = {.face_z = true});

// One lap of "borrowed" at 30 Hz, under a root that goes along +Z at so many of the mannequin's
// metres a second.
Motion PlayBorrowed(const v1::Rig& rig, double speed = 0);

}  // namespace sinew::test
