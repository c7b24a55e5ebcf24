#include <algorithm>

#include "absl/strings/str_cat.h"
#include "solvers/scene/results.h"

namespace sinew {
namespace {

// Keeps the first `count` of `items` as they are, to be overwritten.
template <typename Message>
void Truncate(google::protobuf::RepeatedPtrField<Message>& items, int count) {
  items.DeleteSubrange(count, items.size() - count);
}

template <typename Message>
Message* NextItem(google::protobuf::RepeatedPtrField<Message>& items, int& used) {
  return used++ < items.size() ? items.Mutable(used - 1) : items.Add();
}

char* Sized(std::string* bytes, size_t size) {
  bytes->resize(size);
  return bytes->data();
}

ResultColumns ShapeResultBlock(const OutputPlan& plan, bool has_roots, v1::ResultBlock& block) {
  block.clear_bones();
  block.clear_world();
  if (!plan.all_bones()) {
    for (const BoneIndex bone : plan.bones) block.add_bones(static_cast<uint32_t>(bone));
  }
  for (const OutputPlan::Point& point : plan.points) block.add_world(point.name);

  const size_t rows = block.ids().size() / sizeof(uint64_t);
  const size_t rotations = rows * plan.bones.size();
  const size_t others = plan.all_bones() ? rotations : 0;
  const size_t points = rows * plan.points.size();
  char* roots = Sized(block.mutable_root_positions(), has_roots ? rows * sizeof(Vec3d) : 0);
  return {
      Sized(block.mutable_rotations(), rotations * sizeof(Quatf)),
      Sized(block.mutable_translations(), (plan.has_translations ? rotations : 0) * sizeof(Vec3f)),
      Sized(block.mutable_scales(), others * sizeof(Vec3f)),
      Sized(block.mutable_world_positions(), points * sizeof(Vec3d)),
      Sized(block.mutable_world_rotations(), points * sizeof(Quatf)),
      Sized(block.mutable_world_scales(), points * sizeof(Vec3f)),
      has_roots ? roots : nullptr};
}

}  // namespace

void ResultLayout::Arrange(const Population& population, const Limits& limits, v1::Frame& frame) {
  everyone_.clear();
  for (const auto& [name, group] : population.groups()) {
    for (size_t i = 0; i < group->size(); ++i) {
      Session& session = group->SessionAt(i);
      everyone_.push_back({session.id, group.get(), &session, group->Stands(i)});
    }
  }
  Arrange(everyone_, limits, frame);
}

void ResultLayout::Arrange(std::span<Entry> entries, const Limits& limits, v1::Frame& frame) {
  std::ranges::sort(entries, {}, &Entry::id);

  struct OpenBlock {
    v1::ResultBlock* message;
    ResultColumns* columns;
    bool has_roots;
  };
  absl::flat_hash_map<const OutputPlan*, OpenBlock> open_blocks;
  int readable_used = 0;
  int blocks_used = 0;
  uint64_t bytes = 0;
  columns_.clear();
  left_out_ = 0;
  for (const auto& [id, group, entered, stands] : entries) {
    Session& session = *entered;
    const OutputPlan& plan = *session.output;
    session.result = {};
    if (bytes + plan.frame_bytes > limits.frame_bytes) {
      if (left_out_++ == 0) first_left_out_ = id;
      continue;
    }
    bytes += plan.frame_bytes;
    if (!plan.in_blocks() || plan.explained()) {
      session.result.readable = NextItem(*frame.mutable_sessions(), readable_used);
    }
    if (!plan.in_blocks()) continue;

    OpenBlock& block = open_blocks[&plan];
    if (block.message == nullptr) {
      block = {NextItem(*frame.mutable_blocks(), blocks_used), &columns_.emplace_back()};
      block.message->set_rig(group->name());
      block.message->clear_ids();
    }
    block.has_roots = block.has_roots || stands;
    session.result.columns = block.columns;
    session.result.row = block.message->ids().size() / sizeof(id);
    block.message->mutable_ids()->append(reinterpret_cast<const char*>(&id), sizeof(id));
  }
  Truncate(*frame.mutable_sessions(), readable_used);
  Truncate(*frame.mutable_blocks(), blocks_used);
  for (const auto& [plan, block] : open_blocks) {
    *block.columns = ShapeResultBlock(*plan, block.has_roots, *block.message);
  }
}

void ResultLayout::ReportLeftOut(const Limits& limits, Problems& problems) const {
  if (left_out_ == 0) return;
  problems.set_session(first_left_out_);
  problems.Error(code::kLimitExceeded, Path(),
                 absl::StrCat(left_out_,
                              " sessions, of which this is the first, have no result: the "
                              "frame would be over the limit `frame_bytes` of ",
                              limits.frame_bytes, "; ask for less output, or for blocks"));
}

}  // namespace sinew
