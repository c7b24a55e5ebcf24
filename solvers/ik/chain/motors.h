// A chain's slides, mimic joints and wide hinges. Each is moved by a Motor: the chain reads the
// motor's coordinate from the pose, solves for it, and poses the joint and its followers from it.
#pragma once

#include <vector>

#include "solvers/core/mechanism.h"
#include "solvers/ik/links.h"

namespace sinew {

// The joints that move `tip` when a chain moves those that it has `named`, base first. A tip that
// slides is one. A mimic joint is one if its leader is named, or lies off the line to the tip; the
// chain then moves that leader.
std::vector<Joint> JointsThatMove(std::vector<Joint> named, BoneIndex tip,
                                  const Compiler& compiler);

// Gives motors to the links that need them. A wide hinge does only in a chain that `remembers`: to
// any other, every rotation of it is legal.
void AddMotors(bool remembers, LinksShape& shape, const Compiler& compiler);

class ChainMotors {
 public:
  // Says that the chain moves the joints of `shape`.
  ChainMotors(const LinksShape& shape, bool remembers, Compiler& compiler);

  // Each motor's coordinate in the pose, for the solve to change. Null if there are none.
  Rows<float>* Read(BatchView& batch) const;
  // Poses `lanes` as the solve has left the coordinates.
  void Place(BatchView& batch, LaneMask lanes) const;

 private:
  std::vector<Joint> joints_;
  std::vector<JointGauge> gauges_;
  Scratch<Rows<float>> coordinates_;
  std::optional<Mechanism> mechanism_;
};

}  // namespace sinew
