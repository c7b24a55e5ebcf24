// Solvers' diagnostics. They are measured on the returned pose in double precision, and never taken
// from what a solver believes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sinew/v1/frame.pb.h"
#include "solvers/core/mechanism.h"
#include "solvers/ik/links.h"

namespace sinew {

// How near a direction or a rotation has arrived, unless the solver has a setting for that.
inline constexpr double kAimedDegrees = 0.1;

// How one lane's solve ended, as far as only the solver knows.
struct Ending {
  static Ending Of(const SweepReport& report, size_t lane);

  uint32_t iterations = 0;
  bool clamped = false;
  bool stalled = false;
  bool out_of_sweeps = false;
  bool too_near = false;  // For a ray: it cannot meet a target that near.
  bool paced = false;
  uint32_t restarts = 0;
};

// Explains a solver that moves `joints`, base first, for the sake of `end`.
class SolverReport {
 public:
  // `goal` is what a status calls the target: `slot "hand"`. Only `motors` make joints slide.
  SolverReport(const std::vector<Joint>& joints, BoneIndex end, std::string goal,
               Scratch<TargetRows> target, Compiler& compiler, std::span<const Motor> motors = {});

  // Whether the solver ran in this lane. `out` has the applied weight, here and below.
  bool Acted(const BatchView& batch, size_t lane, const v1::SolverDiagnostics& out) const;
  // For an end that should come within `tolerance` of the target.
  void Reach(const BatchView& batch, size_t lane, const Ending& ending, double tolerance,
             v1::SolverDiagnostics& out) const;
  // The same, and within `tolerance_degrees` of the target's rotation if it has one. With an
  // `axis`, only that direction of the end counts.
  void ReachPose(const BatchView& batch, size_t lane, const Ending& ending, double tolerance,
                 double tolerance_degrees, const std::optional<Vec3f>& axis,
                 v1::SolverDiagnostics& out) const;
  // As Reach, for a `point` other than the target: see TargetRows::OffsetFromRoot.
  void ReachPoint(const BatchView& batch, size_t lane, const Ending& ending, const Vec3d& point,
                  double tolerance, v1::SolverDiagnostics& out) const;
  // For an `axis` of the end that should point at the target.
  void Ray(const BatchView& batch, size_t lane, const Ending& ending, const Vec3f& axis,
           v1::SolverDiagnostics& out) const;
  // For a ray that the solver has measured on the returned pose, `degrees` from the target.
  void Angle(const BatchView& batch, size_t lane, const Ending& ending, double degrees,
             double tolerance, v1::SolverDiagnostics& out) const;

 private:
  struct Measures;

  // An entry of `joint_angles`.
  struct Dial {
    std::string bone;
    bool slides;
    JointGauge gauge;
  };

  struct Slide {
    Joint joint;
    Range travel;
  };

  // Sets what both kinds share. False if the solver is waiting, which is then all there is to say.
  bool Begin(const BatchView& batch, size_t lane, const Ending& ending, Measures& measures,
             v1::SolverDiagnostics& out) const;
  void ReadDials(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const;
  static void ConcludeReach(const Ending& ending, const Measures& measures, double tolerance,
                            v1::SolverDiagnostics& out);

  BonePath joints_;
  std::vector<Dial> dials_;
  std::vector<Slide> slides_;
  BonePath to_end_;
  std::string goal_;
  Scratch<TargetRows> target_;
};

std::string SlotInWords(const std::string& slot);

}  // namespace sinew
