// How finely a rig's poses must be sent for their errors not to show.
//
// An error in a bone's rotation moves everything below it, by as much as the bone's reach. So each
// step is a fixed share of the tolerance, over that reach: fine for the hips and coarse for a
// finger. Errors along a limb partly cancel, and a pose is then measured by forward kinematics in
// case they did not, or a bone is stretched past its reach at rest.
#pragma once

#include <span>

#include "sinew/v1/replication.pb.h"
#include "solvers/replication/quantization.h"
#include "solvers/skeleton/skeleton.h"

namespace sinew::replication {

class Precision {
 public:
  // `tolerance` is in world units, and `metre` is how many of those make one.
  static absl::StatusOr<Precision> ForRig(const std::string& name, const v1::Rig& rig,
                                          const Path& path, double tolerance, double metre);

  const v1::ReplicationSetup::Skeleton& message() const { return message_; }
  const Quantizer& quantizer() const { return quantizer_; }

  // `nodes`, with every bone and socket within the tolerance. `refinement` is how many levels finer
  // it is than the root's scale asks for, and is raised if it must be.
  QuantizedPose Quantize(std::span<const Transformd> nodes, int& refinement) const;

 private:
  bool IsWithinTolerance(std::span<const Transformd> nodes, const QuantizedPose& pose) const;

  v1::ReplicationSetup::Skeleton message_;
  Quantizer quantizer_;
  Skeleton skeleton_;
  double tolerance_ = 0;
};

}  // namespace sinew::replication
