#include "sinew/engine/chain_authoring.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "solvers/authoring/hinge_guess.h"
#include "solvers/base/text.h"
#include "solvers/core/joints.h"
#include "solvers/ik/chain/chain_joints.h"
#include "solvers/math/float_mode.h"
#include "solvers/rig/read_skeleton.h"

namespace sinew {
namespace {

using JointList = google::protobuf::RepeatedPtrField<v1::Joint>;

bool IsHinge(const v1::Joint& joint) {
  return joint.hinge() != v1::Joint::FREE || joint.limit().has_axis();
}

bool IsFreeBall(const v1::Joint& joint) {
  return !IsHinge(joint) && !joint.has_slide() && !joint.has_cone_degrees() && !joint.has_twist();
}

bool IsHeldAtRest(const v1::Joint& joint) {
  return IsHinge(joint) && joint.has_limit() && joint.limit().min_degrees() == 0 &&
         joint.limit().max_degrees() == 0;
}

// A rig's skeleton, and what is wrong with an edit of one of its chains.
class ChainEdit {
 public:
  ChainEdit(const v1::Rig& rig, const v1::Chain& chain, const Limits& limits)
      : problems_(limits.problems) {
    const auto within = [&](int count, uint64_t limit, const char* name, const char* field) {
      return problems_.WithinLimit(static_cast<uint64_t>(count), limit, name, top_.Field(field));
    };
    if (within(rig.bones_size(), limits.bones, "bones", "bones") &&
        within(rig.sockets_size(), limits.sockets, "sockets", "sockets") &&
        within(rig.joints_size(), limits.bones, "bones", "joints") &&
        within(chain.joints_size(), limits.bones, "bones", "chain.joints") &&
        within(chain.tips_size(), limits.bones, "bones", "chain.tips")) {
      ReadSkeleton(rig, top_, limits, problems_, schema_);
    }
  }

  const Schema& schema() const { return schema_; }
  const std::string& NameOf(BoneIndex bone) const { return schema_.point_names[Number(bone)]; }
  // The bone's own, if `name` is that of its role.
  std::string_view OwnName(const std::string& name) const {
    const std::optional<uint32_t> bone = schema_.bone_names.Find(name);
    return bone ? std::string_view(schema_.bone_names[*bone]) : name;
  }

  // Null if there is none.
  template <typename List>
  auto* EntryFor(const std::string& bone, List& joints) const {
    const std::string_view own = OwnName(bone);
    const auto entry = std::find_if(joints.begin(), joints.end(), [&](const v1::Joint& joint) {
      return OwnName(joint.bone()) == own;
    });
    return entry == joints.end() ? nullptr : &*entry;
  }

  Problems& problems() { return problems_; }
  bool failed() const { return problems_.error_count() > 0; }

  void Error(ProblemCode code, const char* field, std::string message) {
    problems_.Error(code, top_.Field(field), std::move(message));
  }

  absl::Status Refusal() {
    std::string lines;
    for (const v1::Problem& problem : problems_.Take()) {
      if (problem.severity() != v1::Problem::SEVERITY_ERROR) continue;
      absl::StrAppend(&lines, lines.empty() ? "" : "\n", ToLine(problem));
    }
    return absl::InvalidArgumentError(lines);
  }

  std::optional<BoneIndex> Bone(const std::string& name, const char* field) {
    return Resolve(schema_.bone_names, name, field);
  }
  std::optional<BoneIndex> Tip(const std::string& name) {
    return Resolve(schema_.point_names, name, "tip");
  }

  // The ancestors of `tip`, from `root` down; all of them if that is empty. None after an error.
  BonePath Ancestors(const std::string& root, std::optional<BoneIndex> tip) {
    const std::optional<BoneIndex> first = root.empty() ? std::nullopt : Bone(root, "root");
    if (!tip || (!first && !root.empty())) return {};
    BonePath bones = schema_.skeleton.PathTo(*tip);
    bones.pop_back();
    if (first) bones.erase(bones.begin(), std::ranges::find(bones, *first));
    if (bones.empty()) {
      Error(code::kNotBelow, "tip",
            absl::StrCat(Quoted(NameOf(*tip)), " is not below ", first ? Quoted(root) : "any bone",
                         "; name a tip that the root carries"));
    }
    return bones;
  }

  // The joints that `chain` gives to `tip`, however it names them.
  BonePath JointsOf(const v1::Chain& chain, std::optional<BoneIndex> tip) {
    BonePath bones;
    if (chain.root().empty() && chain.bones_above_tip() == 0 && !chain.joints().empty()) {
      for (const v1::Joint& entry : chain.joints()) {
        if (const auto bone = Bone(entry.bone(), "joints")) bones.push_back(*bone);
      }
      return bones;
    }
    bones = Ancestors(chain.root(), tip);
    if (chain.bones_above_tip() > 0 && chain.bones_above_tip() < bones.size()) {
      bones.erase(bones.begin(), bones.end() - chain.bones_above_tip());
    }
    return bones;
  }

 private:
  std::optional<BoneIndex> Resolve(const NameTable& names, const std::string& name,
                                   const char* field) {
    const std::optional<uint32_t> number = names.Resolve(name, top_.Field(field), problems_);
    return number ? std::optional(BoneIndex{*number}) : std::nullopt;
  }

  StandardFloatMode float_mode_;
  Path top_;
  Problems problems_;
  Schema schema_;
};

// An entry for each of `bones`: the chain's own, if it has one with settings.
JointList Relisted(const v1::Chain& chain, BoneSpan bones, const ChainEdit& edit) {
  JointList list;
  for (const BoneIndex bone : bones) list.Add()->set_bone(edit.NameOf(bone));
  for (const v1::Joint& old : chain.joints()) {
    v1::Joint* entry = edit.EntryFor(old.bone(), list);
    if (entry != nullptr && !DescribesJoint(*entry)) *entry = old;
  }
  return list;
}

// Gives each of `bones` an entry in a list that has no faults. Entries above them stay.
void ListEveryJoint(BoneSpan bones, const ChainEdit& edit, v1::Chain& chain) {
  const JointList below = Relisted(chain, bones, edit);
  JointList list;
  for (const v1::Joint& entry : chain.joints()) {
    if (edit.EntryFor(entry.bone(), below) == nullptr) *list.Add() = entry;
  }
  list.MergeFrom(below);
  *chain.mutable_joints() = std::move(list);
}

// The chain's entries with settings that neither `list` nor the rig has, and that the rig can take.
JointList EntriesLeftOver(const v1::Rig& rig, const v1::Chain& chain, const JointList& list,
                          ChainEdit& edit) {
  JointList left_over;
  for (const v1::Joint& old : chain.joints()) {
    if (!DescribesJoint(old) || !edit.Bone(old.bone(), "joints")) continue;
    const v1::Joint* kept = edit.EntryFor(old.bone(), list);
    if (kept == nullptr) kept = edit.EntryFor(old.bone(), rig.joints());
    if (kept == nullptr) kept = edit.EntryFor(old.bone(), left_over);
    if (kept == nullptr) {
      *left_over.Add() = old;
    } else if (kept->SerializeAsString() != old.SerializeAsString()) {
      edit.Error(code::kConflict, "joints",
                 absl::StrCat(Quoted(old.bone()),
                              " has two entries with different settings, and "
                              "this would lose one; remove one first"));
    }
  }
  return left_over;
}

struct CharacterAxes {
  Vec3d forward = {0, 0, 1};
  Vec3d up = {0, 1, 0};
};

CharacterAxes CharacterAxesOf(const v1::Rig& rig, Problems& problems) {
  const Path top;
  CharacterAxes axes;
  if (rig.has_forward())
    axes.forward = ReadDirection(rig.forward(), top.Field("forward"), problems);
  if (rig.has_up()) axes.up = ReadDirection(rig.up(), top.Field("up"), problems);
  if (Length(Cross(axes.forward, axes.up)) > 1e-3) return axes;
  return rig.has_up() ? CharacterAxes{{0, -1, 0}, axes.up} : CharacterAxes{axes.forward, {0, 0, 1}};
}

// The settings that `bone` has in `chain`.
v1::Joint JointInEffect(const std::string& bone, const v1::Rig& rig, const v1::Chain& chain,
                        const ChainEdit& edit) {
  const v1::Joint* entry = edit.EntryFor(bone, chain.joints());
  if (entry == nullptr || !DescribesJoint(*entry)) entry = edit.EntryFor(bone, rig.joints());
  v1::Joint joint = entry == nullptr ? v1::Joint() : *entry;
  joint.set_bone(bone);
  return joint;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> BuildChain(v1::Rig& rig, v1::Chain& chain,
                                                    const std::string& root, const std::string& tip,
                                                    const Limits& limits) {
  ChainEdit edit(rig, chain, limits);
  if (!chain.tips().empty()) {
    edit.Error(code::kConflict, "tips",
               "a chain with several tips has no one list; make a new one");
  }
  if (edit.failed()) return edit.Refusal();
  BonePath bones = edit.Ancestors(root, edit.Tip(tip));
  if (edit.failed()) return edit.Refusal();

  const BoneIndex parent = bones.back();
  std::erase_if(bones, [&](BoneIndex bone) {
    const v1::Joint* own = edit.EntryFor(edit.NameOf(bone), chain.joints());
    return (own == nullptr || !DescribesJoint(*own)) &&
           IsHeldAtRest(JointInEffect(edit.NameOf(bone), rig, chain, edit));
  });
  // A tip that slides moves itself, but a list cannot be empty.
  if (bones.empty() && JointInEffect(tip, rig, chain, edit).has_slide()) bones = {parent};
  if (bones.empty()) {
    edit.Error(code::kMissing, "root",
               "every joint from it to the tip is held fixed; start higher");
  }
  const Path top;
  edit.problems().WithinLimit(bones.size(), limits.chain_joints, "chain_joints", top.Field("root"));
  JointList list = Relisted(chain, bones, edit);
  const JointList left_over = EntriesLeftOver(rig, chain, list, edit);
  if (edit.failed()) return edit.Refusal();

  chain.set_tip(tip);
  chain.clear_root();
  chain.clear_bones_above_tip();
  *chain.mutable_joints() = std::move(list);
  std::vector<std::string> moved;
  for (const v1::Joint& joint : left_over) {
    *rig.add_joints() = joint;
    moved.push_back(joint.bone());
  }
  return moved;
}

absl::StatusOr<std::vector<std::string>> AddJoints(const v1::Rig& rig, v1::Chain& chain,
                                                   std::span<const std::string> bones,
                                                   const Limits& limits) {
  ChainEdit edit(rig, chain, limits);
  if (edit.failed()) return edit.Refusal();
  absl::flat_hash_set<std::string> listed;
  for (const v1::Joint& entry : chain.joints()) listed.emplace(edit.OwnName(entry.bone()));
  std::vector<std::string> added;
  for (const std::string& bone : bones) {
    if (edit.Bone(bone, "bones") && listed.emplace(edit.OwnName(bone)).second)
      added.push_back(bone);
  }
  const Path top;
  edit.problems().WithinLimit(static_cast<size_t>(chain.joints_size()) + added.size(),
                              limits.chain_joints, "chain_joints", top.Field("bones"));
  if (edit.failed()) return edit.Refusal();

  for (const std::string& bone : added) chain.add_joints()->set_bone(bone);
  return added;
}

absl::StatusOr<std::vector<SuggestedHinge>> SuggestHinges(v1::Rig& rig, v1::Chain& chain,
                                                          const Limits& limits) {
  ChainEdit edit(rig, chain, limits);
  if (edit.failed()) return edit.Refusal();
  for (const ChainFault& fault : FindChainFaults(chain, edit.schema())) {
    edit.Error(fault.code, "joints", absl::StrCat(fault.cause, "; first ", MendOf(fault)));
  }
  const auto [forward, up] = CharacterAxesOf(rig, edit.problems());
  if (edit.failed()) return edit.Refusal();

  const bool one_tip = chain.tips().empty();
  std::vector<std::pair<std::optional<BoneIndex>, BonePath>> lines;
  for (int i = 0; i < std::max(chain.tips_size(), 1); ++i) {
    const std::optional<BoneIndex> tip = edit.Tip(one_tip ? chain.tip() : chain.tips(i).bone());
    lines.emplace_back(tip, edit.JointsOf(chain, tip));
  }
  if (edit.failed()) return edit.Refusal();

  std::vector<SuggestedHinge> suggested;
  for (const auto& [tip, bones] : lines) {
    const auto guesses =
        GuessHinges(edit.schema().skeleton, bones, tip.value_or(BoneIndex{}), forward, up);
    for (size_t i = 0; i < bones.size(); ++i) {
      v1::Joint joint = JointInEffect(edit.NameOf(bones[i]), rig, chain, edit);
      const std::optional<HingeGuess>& guess = guesses[i];
      if (!guess || !IsFreeBall(joint)) continue;
      // A list that was empty would otherwise come to name only the new hinges.
      if (one_tip && suggested.empty()) ListEveryJoint(bones, edit, chain);
      SetHingeAxis(guess->axis, joint);
      const v1::Joint* own = edit.EntryFor(joint.bone(), chain.joints());
      const bool in_chain = one_tip || (own != nullptr && DescribesJoint(*own));
      JointList& list = in_chain ? *chain.mutable_joints() : *rig.mutable_joints();
      v1::Joint* entry = edit.EntryFor(joint.bone(), list);
      *(entry != nullptr ? entry : list.Add()) = joint;
      suggested.push_back({joint.bone(), guess->axis, guess->basis});
    }
  }
  return suggested;
}

void SetHingeAxis(const Vec3d& axis, v1::Joint& joint) {
  joint.clear_custom_axis();
  if (axis.x > 0 && axis.y == 0 && axis.z == 0) return joint.set_hinge(v1::Joint::X);
  if (axis.x == 0 && axis.y > 0 && axis.z == 0) return joint.set_hinge(v1::Joint::Y);
  if (axis.x == 0 && axis.y == 0 && axis.z > 0) return joint.set_hinge(v1::Joint::Z);
  joint.set_hinge(v1::Joint::CUSTOM);
  Write(axis + Vec3d{}, *joint.mutable_custom_axis());  // Adding 0 turns -0 into 0.
}

}  // namespace sinew
