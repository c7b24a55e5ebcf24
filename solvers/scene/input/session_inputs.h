// The one list of a Block's columns, and of the session columns that they feed.
#pragma once

#include <algorithm>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "solvers/scene/input/input_column.h"

namespace sinew {

inline PoseChange PoseChangeOf(const v1::Block& block, const BoneList& bones) {
  const uint32_t parts = (block.rotations().empty() ? 0 : kRotations) |
                         (block.translations().empty() ? 0 : kTranslations) |
                         (block.scales().empty() ? 0 : kScales);
  return {.some = parts == 0 ? 0 : parts | kStreamed, .all = bones.covers_all() ? parts : 0};
}

inline bool HasRoots(const v1::Block& block) {
  return !block.root_positions().empty() || !block.root_rotations().empty() ||
         !block.root_scales().empty();
}

inline bool SetsDetail(const v1::Block& block) {
  return !block.update_periods().empty() || !block.levels().empty();
}

inline bool FollowsSessions(const v1::Block& block) {
  const auto follows = [](const v1::Block::Targets& targets) {
    return !targets.sessions().empty();
  };
  return follows(block.aimers().targets()) || std::ranges::any_of(block.targets(), follows);
}

struct FeedSource {
  const v1::Block& block;
  size_t rows;
  const Schema& schema;
  const BoneList& bones;
  const Limits& limits;
  const Path& path;
  Problems& problems;
};

// Lists a block's feeds to `visit(feed, path of its message)`, and reports the names that do not
// resolve.
template <typename Visit>
class FeedLister {
 public:
  FeedLister(const FeedSource& source, const Visit& visit)
      : source_(source), schema_(source.schema), problems_(source.problems), visit_(visit) {}

  void List() const {
    const v1::Block& block = source_.block;
    const Path& path = source_.path;
    ListRoots(block, path);
    ListPose(block, path);
    IfGiven(
        Feed<float>{"global_weights", block.global_weights(), schema_.global_weight, kUnitRange},
        path);
    IfGiven(Feed<float>{"pose_weights", block.pose_weights(), schema_.pose_weight, kUnitRange},
            path);
    IfGiven(Feed<uint32_t>{.field = "update_periods",
                           .bytes = block.update_periods(),
                           .column = schema_.detail.given_period,
                           .range = PeriodRange(source_.limits),
                           .limit = "update_period"},
            path);
    IfGiven(Feed<int32_t>{"levels", block.levels(), schema_.detail.given_level, kLevelRange}, path);
    if (!block.guarded().empty()) {
      ListSwitches(block.guarded(), schema_.guarded, 1U, path.Field("guarded"));
    }
    if (block.has_aimers()) ListAimers(block.aimers(), path.Field("aimers"));
    if (block.has_controllers()) ListControllers(block.controllers(), path.Field("controllers"));
    ListEach(block.sockets(), "sockets");
    ListEach(block.targets(), "targets");
    ListEach(block.parameters(), "parameters");
    ListEach(block.tags(), "tags");
    ListEach(block.controls(), "controls");
    ListEach(block.ground_hits(), "ground_hits");
  }

 private:
  template <typename Value>
  void IfGiven(const Feed<Value>& feed, const Path& path) const {
    if (!feed.bytes.empty()) visit_(feed, path);
  }

  template <typename Messages>
  void ListEach(const Messages& messages, std::string_view field) const {
    for (int i = 0; i < messages.size(); ++i) List(messages[i], source_.path.Item(field, i));
  }

  // A byte for each row: `on` where it is not 0.
  template <typename Value>
  void ListSwitches(std::string_view bytes, Column<Value> column, Value on,
                    const Path& path) const {
    if (CheckColumnLength(bytes, source_.rows, 1, path, problems_)) {
      visit_(Feed<Value>{.column = column, .otherwise = on, .filled = bytes}, path);
    }
  }

  // `read(name, path)` gives what the column holds for a name.
  template <typename Value, typename Read>
  void ListNames(const v1::Block::Names& names, Column<Value> column, const Path& path,
                 const Read& read, std::string_view filled = {}) const {
    absl::InlinedVector<Value, 32> choices;
    for (int i = 0; i < names.names_size(); ++i) {
      choices.push_back(read(names.names(i), path.Item("names", i)));
    }
    if (choices.empty()) {
      ReportNoNames(path, problems_);
      return;
    }
    visit_(Feed<Value>{.field = "indices",
                       .bytes = names.indices(),
                       .column = column,
                       .filled = filled,
                       .choices = {choices.data(), choices.size()}},
           path);
  }

  void ListRoots(const v1::Block& block, const Path& path) const {
    if (block.has_root_entities()) {
      ListNames(block.root_entities(), schema_.root_entity, path.Field("root_entities"),
                [&](const std::string& name, const Path& at) {
                  return ReadAnchorName(name, source_.limits, at, problems_);
                });
    }
    if (!HasRoots(block)) return;
    const RootColumns& root = schema_.root;
    visit_(Feed<Vec3d>{"root_positions", block.root_positions(), root.position, kPositionRange,
                       Vec3d{}},
           path);
    visit_(Feed<Quatf>{"root_rotations", block.root_rotations(), root.rotation, {}, Quatf{}}, path);
    visit_(Feed<Vec3f>{"root_scales", block.root_scales(), root.scale, kScaleRange, Vec3f{1, 1, 1}},
           path);
  }

  void ListPose(const v1::Block& block, const Path& path) const {
    const PoseColumns& pose = schema_.input;
    const BoneList* bones = &source_.bones;
    IfGiven(Feed<Quatf>{.field = "rotations",
                        .bytes = block.rotations(),
                        .column = pose.rotations,
                        .bones = bones,
                        .packing = ReadPacking(block.rotation_format(), path, problems_)},
            path);
    IfGiven(
        Feed<Vec3f>{
            "translations", block.translations(), pose.translations, kPositionRange, {}, bones},
        path);
    IfGiven(Feed<Vec3f>{"scales", block.scales(), pose.scales, kScaleRange, {}, bones}, path);
  }

  void ListAnchors(const v1::Block::Targets& targets, const SlotColumns& slot,
                   const Path& path) const {
    const Limits& limits = source_.limits;
    const std::string_view filled = targets.filled();
    // The slot's flags will say that it has no anchor, so its columns are not read.
    if (targets.sessions().empty() && targets.entity().empty() && !targets.has_entities()) return;
    visit_(
        Feed<uint64_t>{
            "sessions", targets.sessions(), slot.anchor_session, {1, 0x1p64}, 0, {}, filled},
        path);
    if (!targets.has_entities()) {
      const uint64_t name =
          targets.sessions().empty()
              ? ReadAnchorName(targets.entity(), limits, path.Field("entity"), problems_)
              : ReadAnchorName(targets.socket(), limits, path.Field("socket"), problems_);
      visit_(Feed<uint64_t>{.column = slot.anchor_name, .otherwise = name}, path);
    } else if (targets.entity().empty()) {
      const auto read = [&](const std::string& name, const Path& at) {
        return CheckName(name, limits, at, problems_) ? NameHash(name) : 0;
      };
      ListNames(targets.entities(), slot.anchor_name, path.Field("entities"), read, filled);
    } else {
      problems_.Error(code::kConflict, path, "it has both `entity` and `entities`; keep one");
    }
  }

  void ListTargets(const v1::Block::Targets& targets, const SlotColumns& slot,
                   const Path& path) const {
    const std::string_view filled = targets.filled();
    if (!filled.empty())
      CheckColumnLength(filled, source_.rows, 1, path.Field("filled"), problems_);
    const uint32_t flags =
        ReadSlotFlags({.space = targets.space(),
                       .has_rotation = !targets.rotations().empty(),
                       .on_entity = !targets.entity().empty() || targets.has_entities(),
                       .on_session = !targets.sessions().empty(),
                       .socket = targets.socket()},
                      path, problems_);
    visit_(Feed<uint32_t>{.column = slot.flags, .otherwise = flags, .filled = filled}, path);
    visit_(
        Feed<Vec3d>{
            "positions", targets.positions(), slot.position, kPositionRange, {}, {}, filled},
        path);
    visit_(Feed<Quatf>{"rotations", targets.rotations(), slot.rotation, {}, Quatf{}, {}, filled},
           path);
    ListAnchors(targets, slot, path);
  }

  void ListAimers(const v1::Block::Aimers& aimers, const Path& path) const {
    const AimerColumns& aimer = schema_.aimer;
    const uint32_t space = ReadSpace(aimers.space(), path.Field("space"), problems_);
    visit_(Feed<Vec3f>{"directions", aimers.directions(), aimer.direction, kPositionRange, Vec3f{}},
           path);
    visit_(Feed<uint32_t>{.column = aimer.direction_flags, .otherwise = space}, path);
    if (aimers.has_targets()) {
      ListTargets(aimers.targets(), aimer.target, path.Field("targets"));
    } else {
      visit_(Feed<uint32_t>{.column = aimer.target.flags, .otherwise = 0}, path);
    }
  }

  void ListControllers(const v1::Block::Controllers& given, const Path& path) const {
    const ControllerColumns& columns = schema_.controller;
    const ControllerNames& known = schema_.controller_names;
    const auto list = [&](const v1::Block::Names& names, const NameTable& table,
                          Column<NameBits> column, std::string_view field) {
      ListNames(names, column, path.Field(field), [&](const std::string& name, const Path& at) {
        return ReadChoice(name, table, at, problems_);
      });
    };
    if (given.has_states()) list(given.states(), known.states, columns.state, "states");
    if (given.has_modes()) list(given.modes(), known.modes, columns.mode, "modes");
    if (given.has_stances()) list(given.stances(), known.stances, columns.stance, "stances");
    IfGiven(Feed<int32_t>{"profiles", given.profiles(), columns.profile, kFloatRange}, path);
    IfGiven(Feed<int32_t>{"abilities", given.abilities(), columns.ability, kFloatRange}, path);
  }

  void List(const v1::Block::Sockets& offsets, const Path& path) const {
    const std::optional<size_t> socket =
        ResolveSocket(offsets.name(), schema_, path.Field("name"), problems_);
    if (!socket) return;
    const PoseColumns& pose = schema_.input;
    visit_(Feed<Vec3f>{"translations", offsets.translations(), pose.translations[*socket],
                       kPositionRange, Vec3f{}},
           path);
    visit_(Feed<Quatf>{"rotations", offsets.rotations(), pose.rotations[*socket], {}, Quatf{}},
           path);
    visit_(
        Feed<Vec3f>{"scales", offsets.scales(), pose.scales[*socket], kScaleRange, Vec3f{1, 1, 1}},
        path);
  }

  void List(const v1::Block::Targets& targets, const Path& path) const {
    if (auto slot = schema_.slot_names.Resolve(targets.slot(), path.Field("slot"), problems_)) {
      ListTargets(targets, schema_.slots[*slot], path);
    }
  }

  void List(const v1::Block::Parameters& values, const Path& path) const {
    if (auto number =
            schema_.parameter_names.Resolve(values.name(), path.Field("name"), problems_)) {
      const ParameterColumn& parameter = schema_.parameters[*number];
      visit_(Feed<float>{.field = "values",
                         .bytes = values.values(),
                         .column = parameter.value,
                         .range = parameter.range,
                         .skips_zeros = parameter.is_trigger},
             path);
    }
  }

  void List(const v1::Block::GroundHits& hits, const Path& path) const {
    const std::optional<uint32_t> foot =
        schema_.foot_names.Resolve(hits.foot(), path.Field("foot"), problems_);
    const std::string_view found = hits.found();
    if (!foot || (!found.empty() &&
                  !CheckColumnLength(found, source_.rows, 1, path.Field("found"), problems_))) {
      return;
    }
    const HitColumns& columns = schema_.ground_hits[*foot];
    visit_(Feed<uint32_t>{.column = columns.given, .otherwise = 1}, path);
    visit_(Feed<uint32_t>{.column = columns.found, .otherwise = 1, .filled = found}, path);
    visit_(Feed<Vec3d>{"points", hits.points(), columns.point, kPositionRange, {}, {}, found},
           path);
    visit_(
        Feed<Vec3f>{"normals", hits.normals(), columns.normal, kPositionRange, Vec3f{}, {}, found},
        path);
  }

  void List(const v1::Block::Tags& tags, const Path& path) const {
    if (auto tag = schema_.tag_names.Resolve(tags.name(), path.Field("name"), problems_)) {
      ListSwitches(tags.values(), schema_.tags[*tag], 1U, path.Field("values"));
    }
  }

  void List(const v1::Block::Controls& controls, const Path& path) const {
    const std::optional<Dial> dial = ResolveDial(controls, schema_, path, problems_);
    if (!dial) return;
    IfGiven(Feed<float>{"weights", controls.weights(), dial->weight, kUnitRange}, path);
    if (!controls.active().empty()) {
      ListSwitches(controls.active(), dial->active, 1.0F, path.Field("active"));
    }
  }

  const FeedSource& source_;
  const Schema& schema_;
  Problems& problems_;
  const Visit& visit_;
};

template <typename Visit>
void VisitFeeds(const FeedSource& source, const Visit& visit) {
  FeedLister<Visit>(source, visit).List();
}

}  // namespace sinew
