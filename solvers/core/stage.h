// The things that act in a tick. Each is immutable once compiled and shared by all threads: what
// changes lives in the batch's columns.
//
// What a stage does to a lane must depend on that lane alone. It may skip work that no lane needs,
// but then it must leave the state of a lane that it does not act on untouched, whether or not a
// neighbour made it run.
#pragma once

#include <string>
#include <utility>

#include "sinew/engine/canvas.h"
#include "sinew/v1/frame.pb.h"
#include "solvers/batch/batch_view.h"

namespace sinew {

// One step of a rig's tick.
class Stage {
 public:
  virtual ~Stage() = default;

  virtual void Run(BatchView& batch) const = 0;
  // Adds a lane's diagnostics, after the whole tick and while the scratch is as Run left it.
  virtual void Explain(const BatchView& batch, size_t lane, v1::SessionResult& out) const = 0;
  // Adds its debug shapes, at the same moment.
  virtual void Draw(const BatchView& /*batch*/, size_t /*lane*/, Canvas& /*canvas*/) const {}
};

// One link of a set's weight chain. The set clamps, inverts and combines what it yields.
class Processor {
 public:
  struct Traits {
    std::string label;      // Its settings in words.
    bool caps = false;      // By default it caps the chain, and does not multiply it.
    bool works = true;      // False makes it inactive for good.
    bool observes = false;  // Observe is called.
  };

  explicit Processor(Traits traits) : traits_(std::move(traits)) {}
  virtual ~Processor() = default;

  const Traits& traits() const { return traits_; }

  // Sets `result` in `lanes`, where the chain's value so far is `incoming`. Other lanes are
  // ignored.
  virtual void Evaluate(BatchView& batch, LaneMask lanes, const Rows<float>& incoming,
                        Rows<float>& result) const = 0;
  // Called on every tick, before Evaluate and even if the chain stops short of it. `on` is where it
  // and its set are both active.
  virtual void Observe(BatchView& /*batch*/, LaneMask /*on*/) const {}
  // Adds a lane's debug shapes after the whole tick, if it and its set are both active.
  virtual void Draw(const BatchView& /*batch*/, size_t /*lane*/, Canvas& /*canvas*/) const {}

 private:
  Traits traits_;
};

// One solver of a set.
class Solver {
 public:
  virtual ~Solver() = default;

  // Changes the pose in `lanes`, which are not none. `weight` is above 0 there, and 0 elsewhere.
  virtual void Solve(BatchView& batch, LaneMask lanes, const Rows<float>& weight) const = 0;
  // If NoticesIdling, this is called on every tick with the lanes that Solve is not.
  virtual bool NoticesIdling() const { return false; }
  virtual void Idle(BatchView& /*batch*/, LaneMask /*lanes*/) const {}
  // Fills in all but the name and the weight, which `out` has. Its targets are resolved, but Solve
  // has only run if the weight is above 0.
  virtual void Explain(const BatchView& batch, size_t lane, v1::SolverDiagnostics& out) const = 0;
  // Adds a lane's debug shapes after the whole tick, if it and its set are both active.
  virtual void Draw(const BatchView& /*batch*/, size_t /*lane*/, Canvas& /*canvas*/) const {}
};

}  // namespace sinew
