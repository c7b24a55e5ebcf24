// Yes-or-no tests of sessions. Most processors are one of these, and `conditions` is a tree of
// them.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sinew/v1/weights.pb.h"
#include "solvers/core/compiler.h"

namespace sinew {

struct Condition {
  std::string label;
  // The lanes where it holds; those that are not live may be among them. It can be called only if
  // reading it met no error and no obstacle.
  std::function<LaneMask(const BatchView&)> holds;
};

// Reads the tests of one processor.
class ConditionReader {
 public:
  explicit ConditionReader(Compiler& compiler) : compiler_(compiler) {}

  Condition Read(const v1::Condition& tree, const Path& path);
  Condition Read(const v1::WeightProcessor::Compare& compare, const Path& path);
  Condition Read(const v1::WeightProcessor::AimerHasTarget& message, const Path& path);
  Condition Read(const v1::WeightProcessor::TargetExists& exists, const Path& path);
  Condition Read(const v1::WeightProcessor::State& state, const Path& path);
  Condition Read(const v1::WeightProcessor::Mode& mode, const Path& path);
  Condition Read(const v1::WeightProcessor::Stance& stance, const Path& path);

  // The first reason met why the processor cannot work.
  const std::optional<Obstacle>& obstacle() const { return obstacle_; }

 private:
  using Names = google::protobuf::RepeatedPtrField<std::string>;

  Condition ReadNode(const v1::Condition& node, const Path& path);
  Condition ReadList(const v1::Condition::List& list, bool all, const Path& path);
  Condition ReadTag(const std::string& tag, const Path& path);
  Condition ReadDistance(const v1::Condition::Distance& distance, const Path& path);
  Condition ReadSpeed(const v1::Condition::Speed& speed, const Path& path);
  // Some of the controller's `known` names, from the field `field`.
  NameBits ReadNames(const Names& names, const NameTable& known, std::string_view field,
                     const Path& path);
  void WarnIfEmpty(const Names& names, const Path& path);

  Compiler& compiler_;
  std::optional<Obstacle> obstacle_;
  uint64_t depth_ = 0;
};

}  // namespace sinew
