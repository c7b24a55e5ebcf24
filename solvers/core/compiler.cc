#include "solvers/core/compiler.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/core/text.h"

namespace sinew {
namespace {

std::optional<BoneIndex> AsBone(std::optional<uint32_t> number) {
  return number ? std::optional(static_cast<BoneIndex>(*number)) : std::nullopt;
}

}  // namespace

std::string ColumnKey(std::string_view kind, const std::string& name) {
  return absl::StrCat(std::string(kind), "[", name.size(), ":", name, "].");
}

Compiler::Compiler(Schema& schema, BonePath cut_off, const RigOptions& options, Problems& problems)
    : schema_(schema),
      cut_off_(std::move(cut_off)),
      options_(options),
      problems_(problems),
      read_(schema.skeleton.node_count()),
      moved_(schema.skeleton.node_count()) {}

std::optional<BoneIndex> Compiler::Bone(const std::string& name, const Path& path) const {
  return AsBone(schema_.bone_names.Resolve(name, path, problems_));
}

std::optional<BoneIndex> Compiler::BoneOrSocket(const std::string& name, const Path& path) const {
  return AsBone(schema_.point_names.Resolve(name, path, problems_));
}

bool Compiler::RequireBelow(BoneIndex bone, BoneIndex ancestor, const Path& path) const {
  if (skeleton().IsBelow(bone, ancestor)) return true;
  // Under a parent that is in error, this may be the same fault again.
  const BoneIndex top = skeleton().PathTo(bone).front();
  if (std::find(cut_off_.begin(), cut_off_.end(), top) == cut_off_.end()) {
    problems_.Error(
        code::kNotBelow, path,
        absl::StrCat(QuotedName(bone), " is not below ", QuotedName(ancestor), "; ",
                     skeleton().IsBelow(ancestor, bone)
                         ? "it is above it, so swap the two"
                         : "name one of its descendants (`sinew bones` shows the tree)"));
  }
  return false;
}

std::string Compiler::QuotedName(BoneIndex bone) const {
  return Quoted(schema_.point_names[Number(bone)]);
}

BonePath Compiler::Read(BoneIndex bone) {
  BonePath path = skeleton().PathTo(bone);
  for (const BoneIndex step : path) read_[Number(step)] = true;
  return path;
}

Joint Compiler::Move(BoneIndex bone) {
  read_[Number(bone)] = true;
  moved_[Number(bone)] = true;
  moves.push_back(bone);
  return joints[Number(bone)];
}

std::optional<SlotColumns> Compiler::Slot(const std::string& name, const Path& path) {
  if (name.empty()) {
    problems_.Error(code::kMissing, path, "no slot is named; any name declares one");
    return std::nullopt;
  }
  if (!CheckName(name, limits(), path, problems_)) return std::nullopt;
  const uint32_t number = schema_.slot_names.Intern(name);
  if (number == schema_.slots.size()) {
    schema_.slots.push_back(
        SlotColumns::Declare(schema_.layout, ColumnKey("slot", name), ColumnKind::kValue));
  }
  return schema_.slots[number];
}

Scratch<TargetRows> Compiler::Target(const std::string& slot, const Path& path) {
  const std::optional<SlotColumns> columns = Slot(slot, path);
  if (!columns) return {};
  for (const TargetBinding& binding : targets) {
    if (binding.slot_name() == slot) return binding.target();
  }
  return targets.emplace_back(slot, *columns, AddScratch<TargetRows>()).target();
}

void Compiler::Finish() {
  for (size_t i = 0; i < read_.size(); ++i) {
    if (read_[i]) schema_.read_bones.push_back(static_cast<BoneIndex>(i));
    if (moved_[i]) schema_.moved_bones.push_back(static_cast<BoneIndex>(i));
  }
}

}  // namespace sinew
