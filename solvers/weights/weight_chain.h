// A set's processors, in order.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sinew/v1/rig.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"
#include "solvers/weights/weight_kernel.h"

namespace sinew {

class WeightChain {
 public:
  WeightChain(const v1::IkSet& set, const Path& path, Compiler& compiler, NamedControls& controls);

  // Sets `chain` in `lanes`, where the set is active, and returns those where it is above 0.
  LaneMask Evaluate(BatchView& batch, LaneMask lanes, Rows<float>& chain) const;
  // Adds the processors, and names in `held_by` the one that took the chain to 0.
  void Explain(const BatchView& batch, size_t lane, v1::SetDiagnostics& out) const;
  void Draw(const BatchView& batch, size_t lane, Canvas& canvas) const;

 private:
  struct Record {
    Rows<float> result;
    Rows<float> running;
    LaneMask evaluated;
  };

  struct Link {
    std::unique_ptr<Processor> processor;
    std::string name;
    std::string label;
    CombineRule rule;
    StageControl control;
    Scratch<Record> record;
  };

  std::vector<Link> links_;
};

// Warns that a processor cannot work, and returns a stand-in that the chain skips.
std::unique_ptr<Processor> MakeInactiveProcessor(std::string label, const Obstacle& obstacle,
                                                 Compiler& compiler);

}  // namespace sinew
