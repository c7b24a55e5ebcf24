// A history to and from plain data.
#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "sinew/v1/saved_history.pb.h"
#include "solvers/base/limits.h"
#include "solvers/base/values.h"
#include "solvers/format/fields.h"
#include "solvers/history/history.h"

namespace sinew {
namespace {

using SavedRecord = v1::SavedHistory::Record;
using SharedList = std::shared_ptr<const HitboxList>;

constexpr int kBoundsNumbers = 6;
constexpr int kFrameNumbers = 10;
// A root on a scaled entity can be beyond any position that a client may send.
constexpr Range kSavedRootRange = {-1e30, 1e30};
constexpr Range kSavedNumberRange = {-kMostHitboxNumber, kMostHitboxNumber};

v1::SavedHistory::List SaveList(const HitboxList& list) {
  v1::SavedHistory::List saved;
  for (const auto& [name, bone, kind] : list.entries()) {
    v1::Hitbox& hitbox = *saved.add_hitboxes();
    hitbox.set_name(name);
    hitbox.set_bone(bone);
    if (kind == HitboxKind::kCapsule) hitbox.mutable_capsule();
    if (kind == HitboxKind::kSphere) hitbox.mutable_sphere();
    if (kind == HitboxKind::kBox) hitbox.mutable_box();
  }
  return saved;
}

template <typename Number>
void Append(google::protobuf::RepeatedField<Number>& field, std::initializer_list<Number> numbers) {
  field.Add(numbers.begin(), numbers.end());
}

void SaveRecord(const TickRecord& record, SavedRecord& out) {
  for (const auto& [id, root, low, high, first_number, list, arrival] : record.bodies) {
    out.add_ids(id);
    out.add_session_lists(list);
    out.add_arrivals(static_cast<uint32_t>(arrival));
    Append(*out.mutable_positions(), {root.x, root.y, root.z});
    Append(*out.mutable_bounds(), {low.x, low.y, low.z, high.x, high.y, high.z});
  }
  out.mutable_numbers()->Add(record.numbers.begin(), record.numbers.end());
  for (const auto& [name, frame] : record.platforms) {
    const auto& [t, q, s] = frame;
    out.add_platforms(name);
    Append(*out.mutable_platform_frames(), {t.x, t.y, t.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z});
  }
}

absl::Status Damaged(std::string_view field, int index, const char* fault) {
  return absl::InvalidArgumentError(absl::StrCat(std::string(code::kSnapshotDamaged.name),
                                                 ": history.", std::string(field), "[", index,
                                                 "]: ", fault, "; use an undamaged copy"));
}

absl::Status PastLimit(std::string_view name, uint64_t limit) {
  return absl::InvalidArgumentError(absl::StrCat("limit-exceeded: history: it is over ",
                                                 DescribeLimit(name, limit),
                                                 "; restore it where that is higher"));
}

absl::Status CheckListLimits(const v1::SavedHistory::List& saved, const Limits& limits) {
  if (std::cmp_greater(saved.hitboxes_size(), limits.hitboxes)) {
    return PastLimit("hitboxes", limits.hitboxes);
  }
  for (const v1::Hitbox& hitbox : saved.hitboxes()) {
    if (std::max(hitbox.name().size(), hitbox.bone().size()) > limits.name_bytes) {
      return PastLimit("name_bytes", limits.name_bytes);
    }
  }
  return absl::OkStatus();
}

// Null if it is not one that a rig could have.
SharedList LoadList(const v1::SavedHistory::List& saved) {
  if (saved.hitboxes().empty()) return nullptr;
  HitboxList list;
  for (const v1::Hitbox& hitbox : saved.hitboxes()) {
    if (hitbox.kind_case() == v1::Hitbox::KIND_NOT_SET) return nullptr;
    const HitboxKind rounded = hitbox.has_sphere() ? HitboxKind::kSphere : HitboxKind::kCapsule;
    list.Add({hitbox.name(), hitbox.bone(), hitbox.has_box() ? HitboxKind::kBox : rounded});
  }
  return std::make_shared<const HitboxList>(std::move(list));
}

template <typename Numbers>
bool AllWithin(const Numbers& numbers, const Range& range) {
  return std::all_of(numbers.begin(), numbers.end(), [&](double n) { return range.Holds(n); });
}

template <typename Numbers>
bool Rises(const Numbers& numbers) {
  return std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal()) == numbers.end();
}

template <typename Number>
bool IsUnitRotation(const Number* q) {
  return std::abs(double{q[0]} * q[0] + double{q[1]} * q[1] + double{q[2]} * q[2] +
                  double{q[3]} * q[3] - 1) < 1e-3;
}

bool CanBeHitboxes(const HitboxList& list, const float* numbers) {
  for (const HitboxList::Entry& entry : list.entries()) {
    const float* end = numbers + NumberCount(entry.kind);
    const bool box = entry.kind == HitboxKind::kBox;
    if (*std::min_element(end - (box ? 3 : 1), end) < 0) return false;
    if (box && !IsUnitRotation(numbers + 3)) return false;
    numbers = end;
  }
  return true;
}

// These return what is wrong, or null.
const char* ReadRecordShape(const SavedRecord& saved, const std::vector<SharedList>& lists,
                            RecordShape& shape) {
  const int64_t count = saved.ids_size();
  if (saved.session_lists_size() != count || saved.arrivals_size() != count ||
      saved.positions_size() != 3 * count || saved.bounds_size() != kBoundsNumbers * count ||
      saved.platform_frames_size() != int64_t{kFrameNumbers} * saved.platforms_size()) {
    return "its columns differ in length";
  }
  for (const uint32_t list : saved.lists()) {
    if (list >= lists.size()) return "it names a list that is not there";
    shape.lists.push_back(lists[list]);
  }
  for (const uint32_t list : saved.session_lists()) {
    if (list >= shape.lists.size()) return "a session names a list that is not there";
    shape.numbers += shape.lists[list]->number_count();
  }
  shape.bodies = static_cast<size_t>(count);
  shape.platforms = static_cast<size_t>(saved.platforms_size());
  if (std::cmp_not_equal(shape.numbers, saved.numbers_size())) {
    return "its numbers do not fit its hitboxes";
  }
  if (!Rises(saved.ids()) || !Rises(saved.platforms())) return "its rows are out of order";
  const bool in_range =
      AllWithin(saved.arrivals(), {0, static_cast<double>(BodyArrival::kMoved)}) &&
      AllWithin(saved.positions(), kSavedRootRange) &&
      AllWithin(saved.bounds(), kSavedNumberRange) &&
      AllWithin(saved.numbers(), kSavedNumberRange) &&
      AllWithin(saved.platform_frames(), kPositionRange);
  return in_range ? nullptr : "a number is out of range";
}

const char* FillRecord(const SavedRecord& saved, TickRecord& record) {
  std::copy(saved.numbers().begin(), saved.numbers().end(), record.numbers.begin());
  size_t first_number = 0;
  for (int i = 0; i < saved.ids_size(); ++i) {
    const double* root = saved.positions().data() + 3 * i;
    const float* b = saved.bounds().data() + kBoundsNumbers * i;
    const auto arrival = static_cast<BodyArrival>(saved.arrivals(i));
    const HitboxList& list = *record.lists[saved.session_lists(i)];
    if (arrival != BodyArrival::kUnplaced && !CanBeHitboxes(list, &record.numbers[first_number])) {
      return "a hitbox has a negative size, or a rotation that is not one";
    }
    record.bodies[i] = {saved.ids(i),
                        {root[0], root[1], root[2]},
                        {b[0], b[1], b[2]},
                        {b[3], b[4], b[5]},
                        first_number,
                        saved.session_lists(i),
                        arrival};
    first_number += list.number_count();
  }
  for (int i = 0; i < saved.platforms_size(); ++i) {
    const double* f = saved.platform_frames().data() + kFrameNumbers * i;
    if (!IsUnitRotation(f + 3)) return "a platform has a rotation that is not one";
    record.platforms[i] = {saved.platforms(i),
                           {{f[0], f[1], f[2]}, {f[3], f[4], f[5], f[6]}, {f[7], f[8], f[9]}}};
  }
  return nullptr;
}

}  // namespace

void History::Save(std::string& bytes) const {
  // By content too, so that a history that was loaded saves as the original would.
  std::map<const HitboxList*, uint32_t> by_address;
  std::map<std::string, uint32_t> by_content;
  for (const Entry& entry : entries_) {
    for (const SharedList& list : entry.record.lists) {
      const auto [known, is_new] = by_address.try_emplace(list.get());
      if (!is_new) continue;
      const v1::SavedHistory::List saved = SaveList(*list);
      const auto [same, added] = by_content.emplace(saved.SerializeAsString(), by_content.size());
      if (added) AppendField(v1::SavedHistory::kListsFieldNumber, saved, bytes);
      known->second = same->second;
    }
  }
  SavedRecord record;
  for (const Entry& entry : entries_) {
    record.Clear();
    for (const SharedList& list : entry.record.lists) record.add_lists(by_address[list.get()]);
    SaveRecord(entry.record, record);
    AppendField(v1::SavedHistory::kRecordsFieldNumber, record, bytes);
  }
}

absl::Status History::Load(std::string_view saved, uint64_t last_number, const Limits& limits,
                           Parse parse) {
  uint64_t count = 0;
  const bool sound = ForEachField(saved, v1::SavedHistory::kRecordsFieldNumber,
                                  [&](std::string_view) { return ++count > 0; });
  if (!sound) return Damaged("records", static_cast<int>(count), "it is not a message");
  if (const uint64_t most = std::min(past_ticks_ + 1, last_number); count > most) {
    return Damaged("records", static_cast<int>(most), "the scene cannot have kept so many ticks");
  }

  // Calls `load(index)` with each value of a field in `message`.
  const auto load_each = [&](int number, auto& message, const auto& load) {
    absl::Status status;
    int index = 0;
    ForEachField(saved, number, [&](std::string_view bytes) {
      message.Clear();
      status = parse(bytes, message);
      if (status.ok()) status = load(index++);
      return status.ok();
    });
    return status;
  };

  std::vector<SharedList> lists;
  v1::SavedHistory::List list;
  absl::Status status = load_each(v1::SavedHistory::kListsFieldNumber, list, [&](int i) {
    if (static_cast<uint64_t>(i) >= count * limits.rigs) {
      return Damaged("lists", i, "its ticks cannot have had so many rigs");
    }
    if (absl::Status within = CheckListLimits(list, limits); !within.ok()) return within;
    lists.push_back(LoadList(list));
    return lists.back() != nullptr ? absl::OkStatus()
                                   : Damaged("lists", i, "no rig could have these hitboxes");
  });
  if (!status.ok()) return status;

  last_number_ = last_number - count;
  SavedRecord record;
  return load_each(v1::SavedHistory::kRecordsFieldNumber, record, [&](int i) {
    RecordShape shape;
    if (const char* fault = ReadRecordShape(record, lists, shape))
      return Damaged("records", i, fault);
    TickRecord* added = Add(last_number_ + 1, shape);
    if (overflowed_) return PastLimit("history_bytes", most_bytes_);
    const char* fault = FillRecord(record, *added);
    return fault == nullptr ? absl::OkStatus() : Damaged("records", i, fault);
  });
}

}  // namespace sinew
