#include "solvers/scene/output/result_layout.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "solvers/animation/animator.h"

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

template <typename Value>
void AppendItem(const Value& value, std::string* bytes) {
  bytes->append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// Sizes every column for `rows`.
ResultColumns ShapeResultBlock(const OutputPlan& plan, size_t rows, bool has_roots,
                               v1::ResultBlock& block) {
  block.clear_bones();
  block.clear_world();
  if (!plan.all_bones()) {
    for (const BoneIndex bone : plan.bones) block.add_bones(static_cast<uint32_t>(bone));
  }
  for (const OutputPlan::Point& point : plan.points) block.add_world(point.name);
  block.set_rotation_format(plan.request.rotation_format());
  if (!plan.request.playing()) block.clear_playing();

  const auto sized = [&](std::string* bytes, size_t row_bytes) {
    bytes->resize(rows * row_bytes);
    return row_bytes == 0 ? nullptr : bytes->data();
  };
  const size_t vectors = plan.bones.size() * sizeof(Vec3f);
  const size_t points = plan.points.size();
  sized(block.mutable_ids(), sizeof(uint64_t));
  return {sized(block.mutable_rotations(), plan.bones.size() * BytesOf(plan.packing)),
          sized(block.mutable_translations(), plan.has_translations ? vectors : 0),
          sized(block.mutable_scales(), plan.all_bones() ? vectors : 0),
          sized(block.mutable_world_positions(), points * sizeof(Vec3d)),
          sized(block.mutable_world_rotations(), points * sizeof(Quatf)),
          sized(block.mutable_world_scales(), points * sizeof(Vec3f)),
          sized(block.mutable_skinning_matrices(), plan.matrices * 16 * sizeof(float)),
          sized(block.mutable_levels(), plan.request.level() ? sizeof(uint32_t) : 0),
          sized(block.mutable_checksums(), plan.request.checksum() ? sizeof(uint64_t) : 0),
          sized(block.mutable_root_positions(), has_roots ? sizeof(Vec3d) : 0)};
}

}  // namespace

void ResultLayout::Begin(const Limits& limits, v1::Frame& frame) {
  frame_ = &frame;
  bytes_left_ = limits.frame_bytes;
  readable_.clear();
  some_changed_only_ = false;
  sheets_used_ = 0;
  by_plan_.erase(by_plan_.begin(), by_plan_.end());  // Unlike clear(), this keeps the memory.
  last_sheet_ = nullptr;
  left_out_ = 0;
}

ResultLayout::Sheet& ResultLayout::SheetFor(const OutputPlan& plan, const Group& group) {
  if (last_sheet_ != nullptr && last_sheet_->plan == &plan) return *last_sheet_;
  Sheet*& sheet = by_plan_[&plan];
  if (sheet == nullptr) {
    if (sheets_used_ == sheets_.size()) sheets_.emplace_back();
    sheet = &sheets_[sheets_used_];
    sheet->plan = &plan;
    sheet->message = ItemOrNew(*frame_->mutable_blocks(), sheets_used_++);
    sheet->message->set_rig(group.name());
    sheet->members.clear();
    sheet->has_roots = false;
  }
  last_sheet_ = sheet;
  return *sheet;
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
  if (!plan.in_blocks()) return;
  Sheet& sheet = SheetFor(plan, *session.group);
  sheet.has_roots = sheet.has_roots || session.stands;
  place.columns = &sheet.columns;
  place.row = static_cast<uint32_t>(sheet.members.size());
  sheet.members.push_back({&session, &place});
}

void ResultLayout::End() {
  Truncate(*frame_->mutable_sessions(), readable_.size());
  Truncate(*frame_->mutable_blocks(), sheets_used_);
  for (size_t i = 0; i < sheets_used_; ++i) {
    Sheet& sheet = sheets_[i];
    Hold(sheet.members.size() * sheet.plan->frame_bytes, sheet.held_bytes);
    sheet.columns =
        ShapeResultBlock(*sheet.plan, sheet.members.size(), sheet.has_roots, *sheet.message);
    char* id = sheet.message->mutable_ids()->data();
    for (const Member& member : sheet.members) {
      std::memcpy(id, &member.session->id, sizeof(uint64_t));
      id += sizeof(uint64_t);
    }
  }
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
  bool spoilt = false;
  for (size_t i = 0; i < sheets_used_; ++i) {
    const v1::Output& output = sheets_[i].plan->request;
    if (output.changed_only()) spoilt |= RemoveUnchanged(sheets_[i]);
    if (output.playing()) WritePlaying(sheets_[i]);
  }
  if (!some_changed_only_) return false;
  RemoveItems(*frame_->mutable_blocks(), [&](size_t i) { return sheets_[i].members.empty(); });
  return RemoveItems(*frame_->mutable_sessions(),
                     [&](size_t i) { return readable_[i]->unchanged; }) ||
         spoilt;
}

bool ResultLayout::RemoveUnchanged(Sheet& sheet) {
  const size_t rows = sheet.members.size();
  if (std::erase_if(sheet.members, [](const Member& member) { return member.place->unchanged; }) ==
      0) {
    return false;
  }
  v1::ResultBlock& block = *sheet.message;
  for (std::string* column :
       {block.mutable_ids(), block.mutable_rotations(), block.mutable_translations(),
        block.mutable_scales(), block.mutable_world_positions(), block.mutable_world_rotations(),
        block.mutable_world_scales(), block.mutable_skinning_matrices(), block.mutable_levels(),
        block.mutable_checksums(), block.mutable_root_positions()}) {
    const size_t row_bytes = column->size() / rows;
    for (size_t i = 0; row_bytes > 0 && i < sheet.members.size(); ++i) {
      std::memmove(column->data() + i * row_bytes,
                   column->data() + sheet.members[i].place->row * row_bytes, row_bytes);
    }
    column->resize(sheet.members.size() * row_bytes);
  }
  return true;
}

void ResultLayout::WritePlaying(const Sheet& sheet) {
  v1::PlayingColumns& out = *sheet.message->mutable_playing();
  out.Clear();
  for (const Member& member : sheet.members) {
    uint32_t count = 0;
    const Animator& animator = *member.session->group->rig().schema.animator;
    animator.ForEachPlaying(member.session->lane(), [&](uint32_t layer, const Cue& cue) {
      ++count;
      AppendItem(layer, out.mutable_layers());
      AppendItem(cue.state, out.mutable_states());
      AppendItem(cue.clip->number, out.mutable_clips());
      AppendItem(cue.seconds, out.mutable_seconds());
      AppendItem(static_cast<float>(cue.weight), out.mutable_weights());
      AppendItem(static_cast<uint8_t>(cue.current), out.mutable_current());
    });
    AppendItem(count, out.mutable_counts());
  }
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
