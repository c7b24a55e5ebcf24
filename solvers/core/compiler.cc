#include "solvers/core/compiler.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/targets/frames.h"

namespace sinew {
namespace {

std::optional<BoneIndex> AsBone(std::optional<uint32_t> number) {
  return number ? std::optional(static_cast<BoneIndex>(*number)) : std::nullopt;
}

}  // namespace

std::string ColumnKey(std::string_view kind, const std::string& name) {
  return absl::StrCat(std::string(kind), "[", name.size(), ":", name, "].");
}

std::optional<uint32_t> FindDeclared(const NameTable& names, std::string_view list,
                                     const std::string& name, const Path& path,
                                     std::optional<Obstacle>& obstacle) {
  const std::optional<uint32_t> number = names.Find(name);
  if (!number && !obstacle) {
    obstacle = {SavedPath(path),
                absl::StrCat("the rig declares no ", std::string(names.kind()), " ", Quoted(name),
                             "; add it to `", std::string(list), "`")};
  }
  return number;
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

Joint Compiler::Shift(BoneIndex bone) {
  shifted_[Number(bone)] = true;
  return Move(bone);
}

Joint Compiler::Rescale(BoneIndex bone) {
  schema_.rescaled_bones.push_back(bone);
  return Shift(bone);
}

std::optional<uint32_t> Compiler::SlotNumber(const std::string& name, const Path& path) {
  if (name.empty()) {
    problems_.Error(code::kMissing, path, "no slot is named; any name declares one");
    return std::nullopt;
  }
  if (const std::optional<uint32_t> known = schema_.slot_names.Find(name)) return known;
  if (!CheckName(name, limits(), path, problems_) ||
      !problems_.WithinLimit(slots_.size() + 1, limits().slots, "slots", path)) {
    return std::nullopt;
  }
  slots_.emplace_back();
  schema_.slots.push_back(SlotColumns::Declare(schema_.layout, ColumnKey("slot", name)));
  schema_.layout.MarkHot(schema_.slots.back().flags, schema_.slots.back().position);
  if (corrects_slots) schema_.slots.back().correction = AddScratch<SlotCorrection>();
  return schema_.slot_names.Intern(name);
}

std::optional<SlotColumns> Compiler::Slot(const std::string& name, const Path& path) {
  const std::optional<uint32_t> number = SlotNumber(name, path);
  if (!number) return std::nullopt;
  slots_[*number].unread.reset();
  return schema_.slots[*number];
}

void Compiler::DescribeSlot(const std::string& name, SlotRules rules, const Path& path) {
  if (schema_.slot_names.Find(name)) {
    problems_.Error(code::kDuplicate, path,
                    absl::StrCat("the slot ", Quoted(name), " is listed twice; merge the two"));
  } else if (const std::optional<uint32_t> number = SlotNumber(name, path)) {
    slots_[*number] = {std::move(rules), SavedPath(path)};
  }
}

void Compiler::RequireSlot(uint32_t number, const Path& path) {
  required_slots_.emplace_back(number, path);
}

Scratch<TargetRows> Compiler::Target(const std::string& slot, const Path& path,
                                     std::optional<BoneIndex> tip) {
  const std::optional<uint32_t> number = SlotNumber(slot, path);
  if (!number) return {};
  TargetBinding::Source source = {Slot(slot, path), slots_[*number].rules};
  if (tip) slots_[*number].tips.push_back(*tip);
  std::string key = ColumnKey("target", slot);
  if (source.rules.Has<BlendModifier>()) {
    if (tip) {
      source.tip = Read(*tip);
      key += ColumnKey("tip", schema_.point_names[Number(*tip)]);
    } else {
      problems_.Warning(code::kNoEffect, path,
                        absl::StrCat("no tip goes to ", Quoted(slot),
                                     " here, so its blend is skipped; use a slot without one"));
    }
  }
  return Bind(key, std::move(source));
}

Scratch<TargetRows> Compiler::RestPlaceTarget(BoneIndex tip, BoneIndex measured_in,
                                              bool with_rotation) {
  Read(measured_in);
  BoneFrame place = RestPlace(skeleton(), tip, measured_in);
  place.has_rotation = with_rotation;
  // It has no columns, so its key only has to be unique.
  return Bind(absl::StrCat("rest ", targets.size()), {.rules = {.when_empty = std::move(place)}});
}

Scratch<TargetRows> Compiler::Bind(const std::string& key, TargetBinding::Source source) {
  const auto bound = std::ranges::find(targets, scope + key, &TargetBinding::key);
  if (bound != targets.end()) return bound->target();
  return targets.emplace_back(scope + key, std::move(source), schema_.layout).target();
}

const AimerReader& Compiler::Aimer() {
  if (!aimer.origin.empty()) Read(aimer.origin.back());
  return aimer;
}

Column<float> Compiler::Speed() {
  if (!schema_.speed) schema_.speed = schema_.layout.Add("speed", ColumnKind::kState, kNoSpeedYet);
  return *schema_.speed;
}

Column<uint64_t> Compiler::Seed() {
  if (!std::exchange(schema_.reads_seed, true)) schema_.layout.MarkHot(schema_.seed);
  return schema_.seed;
}

RootColumns Compiler::MoveRoot() {
  schema_.moves_root = true;
  return schema_.world_root;
}

EventKind Compiler::DeclareEvent(const std::string& name, std::optional<BoneIndex> bone) {
  std::vector<DeclaredEvent>& events = schema_.events;
  const DeclaredEvent event = {name, bone};
  const auto number = std::ranges::find(events, event) - events.begin();
  if (number == std::ssize(events)) events.push_back(event);
  return static_cast<EventKind>(number);
}

void Compiler::CheckSlots() {
  for (const auto& [number, where] : required_slots_) {
    if (number < slots_.size()) {
      slots_[number].unread.reset();
    } else {
      problems_.Error(code::kUnknownSlot, where.path(),
                      absl::StrCat("no slot ", number, ": the rig names ", slots_.size(),
                                   ", numbered from 0; give a lower number, or a name"));
    }
  }
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (const std::optional<SavedPath>& where = slots_[i].unread) {
      problems_.Warning(code::kNoEffect, where->path(),
                        absl::StrCat("no solver or processor names the slot ",
                                     Quoted(schema_.slot_names[i]), "; check its spelling"));
    }
  }
}

void Compiler::Finish() {
  CheckSlots();
  for (size_t i = 0; i < read_.size(); ++i) {
    if (read_[i]) schema_.read_bones.push_back(static_cast<BoneIndex>(i));
    if (moved_[i]) schema_.moved_bones.push_back(static_cast<BoneIndex>(i));
    if (shifted_[i]) schema_.shifted_bones.push_back(static_cast<BoneIndex>(i));
  }
}

}  // namespace sinew
