#include "solvers/weights/condition.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "solvers/batch/doubles.h"
#include "solvers/weights/weight_kernel.h"

namespace sinew {
namespace {

constexpr Range kMagnitudeRange = {0, kPositionRange.max};

struct LabelledThreshold {
  Threshold threshold;
  std::string label;  // Such as " < 30".
};

// `message` has an `op` and a `value`.
template <typename Message>
LabelledThreshold ReadThreshold(const Message& message, const Range& range, const Path& path,
                                Problems& problems) {
  const float value = ReadFloat(message.value(), range, path.Field("value"), problems);
  const auto passing = [&](bool below, bool at, bool above, const char* sign) {
    return LabelledThreshold{{value, below, at, above}, absl::StrCat(" ", sign, " ", value)};
  };
  switch (message.op()) {
    case v1::EQUAL:
      return passing(false, true, false, "=");
    case v1::NOT_EQUAL:
      return passing(true, false, true, "!=");
    case v1::LESS:
      return passing(true, false, false, "<");
    case v1::LESS_OR_EQUAL:
      return passing(true, true, false, "<=");
    case v1::GREATER:
      return passing(false, false, true, ">");
    case v1::GREATER_OR_EQUAL:
      return passing(false, true, true, ">=");
    case v1::COMPARISON_UNSPECIFIED:
      problems.Error(
          code::kMissing, path.Field("op"),
          "no comparison is given; use EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER or "
          "GREATER_OR_EQUAL");
      return {};
    default:
      return {};  // Reported with the rig's other unknown values.
  }
}

Condition Passing(const std::string& subject, Column<float> column, const LabelledThreshold& test) {
  return {subject + test.label, [column, threshold = test.threshold](const BatchView& batch) {
            return Passes(batch[column], threshold);
          }};
}

struct MeasuredPoint {
  std::string label;
  // Gives it in world axes from the root, and returns the lanes where it exists.
  std::function<LaneMask(const BatchView&, Rows<Vec3f>&)> measure;
};

MeasuredPoint BonePoint(const std::string& name, std::optional<BoneIndex> bone,
                        Compiler& compiler) {
  if (!bone) return {};
  return {name, [path = compiler.Read(*bone)](const BatchView& batch, Rows<Vec3f>& out) {
            BoneFromRoot(batch.pose, batch.root, path, out);
            return LaneMask::All();
          }};
}

MeasuredPoint SlotPoint(const std::string& name, const std::optional<SlotColumns>& slot) {
  if (!slot) return {};
  return {"target " + name, [columns = *slot](const BatchView& batch, Rows<Vec3f>& out) {
            TargetRows target;
            columns.Read(batch, target);
            TargetFromRoot(batch.root, target, out);
            return target.is.filled;
          }};
}

MeasuredPoint EntityPoint(const std::string& name) {
  const AnchorKey key = {NameHash(name)};
  return {"entity " + name, [key](const BatchView& batch, Rows<Vec3f>& out) {
            const Transformd* entity = batch.anchors.Find(key);
            if (entity == nullptr) return LaneMask();
            Rows<Vec3d> position;
            position.Fill(entity->translation);
            out = Difference(position, batch.root.position);
            return LaneMask::All();
          }};
}

MeasuredPoint ReadPoint(const v1::Condition::Point& point, const Path& path, Compiler& compiler) {
  switch (point.kind_case()) {
    case v1::Condition::Point::kBone:
      return BonePoint(point.bone(), compiler.BoneOrSocket(point.bone(), path.Field("bone")),
                       compiler);
    case v1::Condition::Point::kSocket:
      return BonePoint(point.socket(), compiler.BoneOrSocket(point.socket(), path.Field("socket")),
                       compiler);
    case v1::Condition::Point::kSlot:
      return SlotPoint(point.slot(), compiler.Slot(point.slot(), path.Field("slot")));
    case v1::Condition::Point::kEntity:
      CheckName(point.entity(), compiler.limits(), path.Field("entity"), compiler.problems());
      return EntityPoint(point.entity());
    default:
      compiler.problems().Error(code::kMissing, path,
                                "it names no point; give a bone, a socket, a slot or an entity");
      return {};
  }
}

}  // namespace

Condition ConditionReader::Read(const v1::Condition& tree, const Path& path) {
  const Limits& limits = compiler_.limits();
  Problems& problems = compiler_.problems();
  // Only the first node past the limit is reported.
  if (compiler_.condition_count > limits.conditions) return {};
  ++compiler_.condition_count;
  if (!problems.WithinLimit(compiler_.condition_count, limits.conditions, "conditions", path) ||
      !problems.WithinLimit(depth_ + 1, limits.condition_depth, "condition_depth", path)) {
    return {};
  }
  ++depth_;
  Condition condition = ReadNode(tree, path);
  --depth_;
  return condition;
}

Condition ConditionReader::ReadNode(const v1::Condition& node, const Path& path) {
  switch (node.kind_case()) {
    case v1::Condition::kAll:
      return ReadList(node.all(), true, path.Field("all"));
    case v1::Condition::kAny:
      return ReadList(node.any(), false, path.Field("any"));
    case v1::Condition::kNegate: {
      Condition inner = Read(node.negate(), path.Field("negate"));
      return {absl::StrCat("Not (", inner.label, ")"),
              [holds = std::move(inner.holds)](const BatchView& batch) {
                return LaneMask::All() - holds(batch);
              }};
    }
    case v1::Condition::kCompare:
      return Read(node.compare(), path.Field("compare"));
    case v1::Condition::kTag:
      return ReadTag(node.tag(), path.Field("tag"));
    case v1::Condition::kDistance:
      return ReadDistance(node.distance(), path.Field("distance"));
    case v1::Condition::kSpeed:
      return ReadSpeed(node.speed(), path.Field("speed"));
    case v1::Condition::kState:
      return Read(node.state(), path.Field("state"));
    case v1::Condition::kMode:
      return Read(node.mode(), path.Field("mode"));
    case v1::Condition::kStance:
      return Read(node.stance(), path.Field("stance"));
    default:
      compiler_.problems().Error(code::kMissing, path,
                                 "it tests nothing; give one of all, any, not, compare, tag, "
                                 "distance, speed, state, mode or stance");
      return {};
  }
}

Condition ConditionReader::ReadList(const v1::Condition::List& list, bool all, const Path& path) {
  if (list.of().empty()) {
    compiler_.problems().Error(code::kMissing, path.Field("of"),
                               "the list is empty; give at least one condition");
  }
  std::vector<std::string> labels;
  std::vector<decltype(Condition::holds)> operands;
  for (int i = 0; i < list.of_size(); ++i) {
    Condition operand = Read(list.of(i), path.Item("of", i));
    labels.push_back(std::move(operand.label));
    operands.push_back(std::move(operand.holds));
    if (compiler_.condition_count > compiler_.limits().conditions) break;
  }
  return {absl::StrCat(all ? "All" : "Any", " of (", absl::StrJoin(labels, "; "), ")"),
          [all, operands = std::move(operands)](const BatchView& batch) {
            LaneMask undecided = batch.live;
            for (const auto& holds : operands) {
              undecided = all ? undecided & holds(batch) : undecided - holds(batch);
              if (undecided.none()) break;
            }
            return all ? undecided : batch.live - undecided;
          }};
}

Condition ConditionReader::Read(const v1::WeightProcessor::Compare& compare, const Path& path) {
  const Schema& schema = compiler_.schema();
  const std::optional<uint32_t> number =
      FindDeclared(schema.parameter_names, "parameters", compare.parameter(),
                   path.Field("parameter"), obstacle_);
  return Passing("Parameter " + compare.parameter(),
                 number ? schema.parameters[*number].value : Column<float>(),
                 ReadThreshold(compare, kFloatRange, path, compiler_.problems()));
}

Condition ConditionReader::ReadSpeed(const v1::Condition::Speed& speed, const Path& path) {
  return Passing("Speed", compiler_.Speed(),
                 ReadThreshold(speed, kMagnitudeRange, path, compiler_.problems()));
}

Condition ConditionReader::ReadTag(const std::string& tag, const Path& path) {
  const Schema& schema = compiler_.schema();
  const std::optional<uint32_t> number =
      FindDeclared(schema.tag_names, "tags", tag, path, obstacle_);
  return {"Has tag " + tag, [column = number ? schema.tags[*number] : Column<uint32_t>()](
                                const BatchView& batch) { return IsSet(batch[column]); }};
}

Condition ConditionReader::ReadDistance(const v1::Condition::Distance& distance, const Path& path) {
  MeasuredPoint a = ReadPoint(distance.a(), path.Field("a"), compiler_);
  MeasuredPoint b = ReadPoint(distance.b(), path.Field("b"), compiler_);
  const LabelledThreshold test =
      ReadThreshold(distance, kMagnitudeRange, path, compiler_.problems());
  return {absl::StrCat("Distance from ", a.label, " to ", b.label, test.label),
          [measure_a = std::move(a.measure), measure_b = std::move(b.measure),
           threshold = test.threshold](const BatchView& batch) {
            Rows<Vec3f> from;
            Rows<Vec3f> to;
            const LaneMask both = measure_a(batch, from) & measure_b(batch, to);
            return both.none() ? both : both & Passes(Distances(from, to), threshold);
          }};
}

Condition ConditionReader::Read(const v1::WeightProcessor::AimerHasTarget&, const Path&) {
  return {"Aimer has a target", [target = compiler_.schema().aimer.target](const BatchView& batch) {
            return target.Present(batch);
          }};
}

Condition ConditionReader::Read(const v1::WeightProcessor::TargetExists& exists, const Path& path) {
  if (exists.which_case() == v1::WeightProcessor::TargetExists::kIndex) {
    compiler_.RequireSlot(exists.index(), path.Field("index"));
    return {absl::StrCat("Target #", exists.index(), " exists"),
            [&slots = compiler_.schema().slots, index = exists.index()](const BatchView& batch) {
              return slots[index].Present(batch);
            }};
  }
  const SlotColumns slot =
      compiler_.Slot(exists.slot(), path.Field("slot")).value_or(SlotColumns());
  return {absl::StrCat("Target ", exists.slot(), " exists"),
          [slot](const BatchView& batch) { return slot.Present(batch); }};
}

}  // namespace sinew
