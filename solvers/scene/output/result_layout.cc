#include "solvers/scene/output/result_layout.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "solvers/animation/animator.h"
#include "solvers/base/limits.h"
#include "solvers/scene/output/pose_results.h"

namespace sinew {
namespace {

// The messages that are cut off are kept for later.
template <typename Message>
void Truncate(google::protobuf::RepeatedPtrField<Message>& items, size_t count) {
  while (static_cast<size_t>(items.size()) > count) items.RemoveLast();
}

// An item that is there is left as it is, to be overwritten.
template <typename Message>
Message* ItemOrNew(google::protobuf::RepeatedPtrField<Message>& items, size_t index) {
  return index < static_cast<size_t>(items.size()) ? items.Mutable(static_cast<int>(index))
                                                   : items.Add();
}

// Takes out the items for which `goes(index)`, and keeps the order of the rest.
template <typename Message, typename Goes>
bool RemoveItems(google::protobuf::RepeatedPtrField<Message>& items, const Goes& goes) {
  const int count = items.size();
  int kept = 0;
  for (int i = 0; i < count; ++i) {
    if (!goes(static_cast<size_t>(i))) items.SwapElements(kept++, i);
  }
  Truncate(items, static_cast<size_t>(kept));
  return kept < count;
}

// A list takes a byte or two for each bone. In a packed block of a few sessions, that can be more
// than the rotations which it would save.
void RoundUpToEveryRotation(const OutputPlan& plan, size_t rows, PoseBones& bones) {
  BonePath& turned = bones[Part::kRotation];
  const size_t saved = rows * (plan.bone_count - turned.size()) * BytesOf(plan.packing);
  if (!plan.is_moving() || plan.packing == Packing::kFloats || saved >= turned.size()) return;
  turned.resize(plan.bone_count);
  for (size_t bone = 0; bone < turned.size(); ++bone) turned[bone] = static_cast<BoneIndex>(bone);
}

}  // namespace

// Sizes every column.
void ResultLayout::Shape(ResultTable& table) {
  const OutputPlan& plan = *table.plan;
  const PoseBones& bones = table.columns.bones;
  v1::ResultBlock& block = *table.message;
  ListBones(plan, bones, block);
  block.clear_world();
  for (const OutputPlan::Point& point : plan.points) block.add_world(point.name);
  block.set_rotation_format(plan.request.rotation_format());
  if (!plan.request.playing()) block.clear_playing();
  block.clear_curves();
  for (const OutputPlan::Curve& curve : plan.curves) block.add_curves(curve.name);
  if (plan.request.events()) {
    ListEventKinds(table.members.front().session->group->rig().schema, *block.mutable_events());
  } else {
    block.clear_events();
  }

  const size_t offsets = plan.request.world_offsets() ? plan.points.size() : 0;
  const ResultShape shape = {.output = plan.request,
                             .rotations = bones[Part::kRotation].size(),
                             .translations = bones[Part::kTranslation].size(),
                             .scales = bones[Part::kScale].size(),
                             .points = plan.points.size() - offsets,
                             .offsets = offsets,
                             .matrices = plan.matrices,
                             .curves = plan.curves.size(),
                             .has_roots = table.has_roots || table.has_root_rotations,
                             .has_root_rotations = table.has_root_rotations};
  for (size_t i = 0; i < kResultColumns.size(); ++i) {
    const ResultColumn& column = kResultColumns[i];
    std::string& bytes = *(block.*column.edit)();
    bytes.resize(table.members.size() * column.items(shape) *
                 column.ItemBytes(block.rotation_format()));
    table.columns.bytes[i] = bytes.empty() ? nullptr : bytes.data();
  }
}

void ResultLayout::Begin(const Limits& limits, v1::Frame& frame) {
  frame_ = &frame;
  bytes_left_ = limits.frame_bytes;
  readable_.clear();
  with_readable_events_.clear();
  some_changed_only_ = false;
  tables_used_ = 0;
  by_plan_.erase(by_plan_.begin(), by_plan_.end());  // Unlike clear(), this keeps the memory.
  last_table_ = nullptr;
  left_out_ = 0;
}

ResultLayout::ResultTable& ResultLayout::TableFor(const OutputPlan& plan, const Group& group) {
  if (last_table_ != nullptr && last_table_->plan == &plan) return *last_table_;
  ResultTable*& table = by_plan_[&plan];
  if (table == nullptr) {
    if (tables_used_ == tables_.size()) tables_.emplace_back();
    table = &tables_[tables_used_];
    table->plan = &plan;
    table->message = ItemOrNew(*frame_->mutable_blocks(), tables_used_++);
    table->message->set_rig(group.name());
    table->members.clear();
    table->has_roots = false;
    table->has_root_rotations = plan.moves_root;
  }
  last_table_ = table;
  return *table;
}

void ResultLayout::Add(const Session& session, const OutputPlan& plan, ResultPlace& place) {
  place = {&plan};
  if (plan.frame_bytes > bytes_left_) {
    if (left_out_++ == 0) first_left_out_ = session.id;
    return;
  }
  bytes_left_ -= plan.frame_bytes;
  some_changed_only_ = some_changed_only_ || plan.request.changed_only();
  if (plan.has_readable_part()) {
    place.readable = ItemOrNew(*frame_->mutable_sessions(), readable_.size());
    place.readable->set_id(session.id);
    if (readable_.size() == readable_held_bytes_.size()) readable_held_bytes_.emplace_back();
    Hold(plan.frame_bytes, readable_held_bytes_[readable_.size()]);
    readable_.push_back(&place);
  }
  if (!plan.in_blocks()) {
    if (plan.request.events()) with_readable_events_.push_back({&session, &place});
    return;
  }
  ResultTable& table = TableFor(plan, *session.group);
  table.has_roots = table.has_roots || session.stands;
  table.has_root_rotations = table.has_root_rotations || session.has_velocity;
  place.columns = &table.columns;
  place.row = static_cast<uint32_t>(table.members.size());
  table.members.push_back({&session, &place});
}

void ResultLayout::End() {
  Truncate(*frame_->mutable_sessions(), readable_.size());
  Truncate(*frame_->mutable_blocks(), tables_used_);
  for (size_t i = 0; i < tables_used_; ++i) {
    ResultTable& table = tables_[i];
    Hold(table.members.size() * table.plan->frame_bytes, table.held_bytes);
    table.columns.bones = table.plan->bones;
    RoundUpToEveryRotation(*table.plan, table.members.size(), table.columns.bones);
    Shape(table);
    char* id = table.message->mutable_ids()->data();
    for (const Member& member : table.members) {
      std::memcpy(id, &member.session->id, sizeof(uint64_t));
      id += sizeof(uint64_t);
    }
  }
}

bool ResultLayout::FitMovingBlocks(
    absl::FunctionRef<std::span<const OffRest>(const Batch&)> off_rest_of) {
  thread_local PartSet parts;
  thread_local PoseBones bones;
  bool reshaped = false;
  for (size_t i = 0; i < tables_used_; ++i) {
    ResultTable& table = tables_[i];
    if (!table.plan->is_moving()) continue;
    parts.Reset(table.plan->bones, table.plan->bone_count);
    for (const Member& member : table.members) {
      parts.Add(off_rest_of(*member.session->batch), member.session->index);
    }
    parts.List(bones);
    RoundUpToEveryRotation(*table.plan, table.members.size(), bones);
    if (bones == table.columns.bones) continue;
    table.columns.bones = bones;
    Shape(table);
    reshaped = true;
  }
  return reshaped;
}

void ResultLayout::Hold(uint64_t bytes, uint64_t& held) {
  if (bytes <= held) return;
  held_bytes_ += bytes - held;
  held = bytes;
}

void ResultLayout::Release() {
  google::protobuf::RepeatedPtrField<v1::SessionResult>().Swap(frame_->mutable_sessions());
  google::protobuf::RepeatedPtrField<v1::ResultBlock>().Swap(frame_->mutable_blocks());
  *this = {};
}

bool ResultLayout::Complete() {
  bool invalidated = false;
  for (size_t i = 0; i < tables_used_; ++i) {
    const v1::Output& output = tables_[i].plan->request;
    if (output.changed_only()) invalidated |= RemoveUnchanged(tables_[i]);
    if (output.playing()) WritePlaying(tables_[i]);
    if (output.events()) WriteEvents(tables_[i]);
  }
  for (const auto& [session, place] : with_readable_events_) {
    readable_events_.Write(*session, *place->readable);
  }
  if (!some_changed_only_) return false;
  RemoveItems(*frame_->mutable_blocks(), [&](size_t i) { return tables_[i].members.empty(); });
  return RemoveItems(*frame_->mutable_sessions(),
                     [&](size_t i) { return readable_[i]->unchanged; }) ||
         invalidated;
}

bool ResultLayout::RemoveUnchanged(ResultTable& table) {
  const size_t rows = table.members.size();
  if (std::erase_if(table.members, [](const Member& member) { return member.place->unchanged; }) ==
      0) {
    return false;
  }
  for (const ResultColumn& entry : kResultColumns) {
    std::string* column = (table.message->*entry.edit)();
    const size_t row_bytes = column->size() / rows;
    for (size_t i = 0; row_bytes > 0 && i < table.members.size(); ++i) {
      std::memmove(column->data() + i * row_bytes,
                   column->data() + table.members[i].place->row * row_bytes, row_bytes);
    }
    column->resize(table.members.size() * row_bytes);
  }
  return true;
}

void ResultLayout::WritePlaying(const ResultTable& table) {
  v1::PlayingColumns& out = *table.message->mutable_playing();
  out.Clear();
  for (const Member& member : table.members) {
    uint32_t count = 0;
    const Animator& animator = *member.session->group->rig().schema.animator;
    animator.ForEachPlaying(member.session->lane(), [&](uint32_t layer, const ClipSample& sample) {
      ++count;
      AppendItem(layer, out.mutable_layers());
      AppendItem(sample.state, out.mutable_states());
      AppendItem(sample.clip->number, out.mutable_clips());
      AppendItem(sample.seconds, out.mutable_seconds());
      AppendItem(static_cast<float>(sample.weight), out.mutable_weights());
      AppendItem(static_cast<uint8_t>(sample.current), out.mutable_current());
    });
    AppendItem(count, out.mutable_counts());
  }
}

void ResultLayout::WriteEvents(const ResultTable& table) {
  v1::EventColumns& out = *table.message->mutable_events();
  ClearEventRows(out);
  for (const Member& member : table.members) AppendEvents(*member.session, out);
}

void ResultLayout::ReportLeftOut(const Limits& limits, Problems& problems) const {
  if (left_out_ == 0) return;
  problems.set_session(first_left_out_);
  problems.Error(code::kLimitExceeded, Path(),
                 absl::StrCat(left_out_,
                              " sessions, of which this is the first, have no result: the "
                              "frame would be over ",
                              DescribeLimit("frame_bytes", limits.frame_bytes),
                              "; ask for less output, or for blocks"));
}

}  // namespace sinew
