#include "solvers/scene/saving/session_codec.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "solvers/animation/animator.h"
#include "solvers/base/limits.h"
#include "solvers/base/text.h"
#include "solvers/scene/batch.h"
#include "solvers/skeleton/pose_kernel.h"

namespace sinew {
namespace {

using ColumnInfo = Layout::Info;
using CodecFault = SessionCodec::Fault;

constexpr size_t kScalarsForEachMask = 8;

// One session's value of a column, as a list of numbers.
class Scalars {
 public:
  Scalars(const ColumnInfo& column, Lane session)
      : column_(column),
        first_(reinterpret_cast<char*>(session.memory + column.line) +
               session.index * column.scalar_bytes) {}

  size_t size() const { return column_.lines * sizeof(CacheLine) / stride(); }
  char* operator[](size_t i) const { return first_ + i * stride(); }
  bool IsZero(size_t i) const {
    return column_.scalar_bytes == 4 ? As<uint32_t>(i) == 0 : As<uint64_t>(i) == 0;
  }

  bool AreSound() const {
    double square = 0;
    for (size_t i = 0; i < size(); ++i) {
      const double value = ValueOf(i);
      if (!column_.range.Holds(value)) return false;
      if (column_.unit) square += value * value;
    }
    // A little more than a valid solve can leave: see BrokenRotations.
    return !column_.unit || std::abs(square - 1) < 1.01e-4;
  }

  // Some number is beyond any that a client may send, as only extreme inputs can make it.
  bool HaveOverflowed() const {
    for (size_t i = 0; i < size(); ++i) {
      if (!kPositionRange.Holds(ValueOf(i))) return true;
    }
    return false;
  }

 private:
  size_t stride() const { return column_.scalar_bytes * kLanes; }

  template <typename Scalar>
  Scalar As(size_t i) const {
    Scalar scalar;
    std::memcpy(&scalar, (*this)[i], sizeof(scalar));
    return scalar;
  }

  double ValueOf(size_t i) const {
    switch (column_.type) {
      case ScalarType::kFloat:
        return As<float>(i);
      case ScalarType::kDouble:
        return As<double>(i);
      case ScalarType::kInt32:
        return As<int32_t>(i);
      case ScalarType::kUint32:
        return As<uint32_t>(i);
      case ScalarType::kUint64:
        break;
    }
    return static_cast<double>(As<uint64_t>(i));
  }

  const ColumnInfo& column_;
  char* first_;
};

void PutWord(auto word, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&word), sizeof(word));
}

// False if there are too few.
bool TakeBytes(std::string_view& bytes, size_t count, void* to) {
  if (bytes.size() < count) return false;
  std::memcpy(to, bytes.data(), count);
  bytes.remove_prefix(count);
  return true;
}

CodecFault EndsEarly() { return {.cause = "it ends in the middle of a value"}; }

CodecFault Unsound(std::string_view name) {
  return {.cause = absl::StrCat("no session can have its value of ", Quoted(name))};
}

void WriteNumbers(const ColumnInfo& column, const Scalars& scalars, std::string& bytes) {
  size_t mask = 0;
  for (size_t i = 0; i < scalars.size(); ++i) {
    if (i % kScalarsForEachMask == 0) {
      mask = bytes.size();
      bytes += '\0';
    }
    if (scalars.IsZero(i)) continue;
    bytes[mask] = static_cast<char>(bytes[mask] | 1 << i % kScalarsForEachMask);
    bytes.append(scalars[i], column.scalar_bytes);
  }
}

std::optional<CodecFault> ReadNumbers(const ColumnInfo& column, std::string_view& bytes,
                                      Lane session) {
  const Scalars scalars(column, session);
  uint8_t mask = 0;
  for (size_t i = 0; i < scalars.size(); ++i, mask >>= 1) {
    if (i % kScalarsForEachMask == 0 && !TakeBytes(bytes, 1, &mask)) return EndsEarly();
    std::memset(scalars[i], 0, column.scalar_bytes);
    if ((mask & 1) != 0 && !TakeBytes(bytes, column.scalar_bytes, scalars[i])) return EndsEarly();
  }
  if (!scalars.AreSound()) return Unsound(column.name);
  return std::nullopt;
}

bool IsNumbered(const ColumnInfo& column) { return column.lines == Column<uint32_t>::kLines; }

// Of a column with choices that holds one.
const std::string& ChosenName(const ColumnInfo& column, Lane session) {
  return (*column.choices)[IsNumbered(column)
                               ? session.Get(Column<uint32_t>{column.line}) - 1
                               : session.Get(Column<NameBits>{column.line}).First().value_or(0)];
}

uint32_t SkeletonKeyOf(const Schema& schema) {
  uint64_t sum = 0;
  for (size_t bone = 0; bone < schema.skeleton.bone_count(); ++bone) {
    const std::optional<BoneIndex> parent = schema.skeleton.parent(static_cast<BoneIndex>(bone));
    const uint64_t above = parent ? NameHash(schema.bone_names[Number(*parent)]) : 0;
    sum += Scrambled(Scrambled(above) + NameHash(schema.bone_names[bone]));
  }
  return static_cast<uint32_t>(sum);
}

Extent LeastExtentWith(const ColumnInfo& column, const Schema& schema) {
  if (column.line == schema.returned.line) return Extent::kEverything;
  const auto is_of = [&](auto first) {
    return column.line >= first.line && column.line < first[schema.skeleton.node_count()].line;
  };
  const PoseColumns& pose = schema.output;
  const bool in_pose = is_of(pose.rotations) || is_of(pose.translations) || is_of(pose.scales);
  return in_pose || column.line == schema.solved.line || column.line == schema.followed.line
             ? Extent::kWithPose
             : Extent::kCarriedOver;
}

// What the ranges of single columns cannot say.
std::optional<CodecFault> CheckWholeSession(const Schema& schema, const Limits& limits,
                                            Lane session) {
  if (session.Get(schema.detail.given_period) > limits.update_period) {
    return CodecFault{.cause = "its period is past " +
                               DescribeLimit("update_period", limits.update_period)};
  }
  for (const Layer& layer : schema.animator->layers()) {
    double total = 0;
    for (size_t i = 0; i < session.Get(layer.playback_count); ++i) {
      total += session.Get(layer.playbacks[i].weight);
    }
    if (std::abs(total - 1) > 1e-3) return CodecFault{.cause = "a cross-fade does not add up"};
  }
  thread_local std::vector<Rows<float>> products;
  products.resize(std::max(products.size(), schema.skeleton.node_count()));
  if (OverScaled(schema.output.In(session.memory), schema.skeleton,
                 static_cast<float>(kMostCombinedScale * 1.01), products)
          .Has(session.index)) {
    return CodecFault{.cause = "the scales of its pose multiply to an overflow"};
  }
  return std::nullopt;
}

}  // namespace

SessionCodec::SessionCodec(const Schema& schema)
    : schema_(schema), skeleton_key_(SkeletonKeyOf(schema)) {
  for (const ColumnInfo& column : schema.layout.columns()) {
    if (column.line == schema.dt.line) continue;  // Every update sets it first.
    entries_.push_back({&column, 0, LeastExtentWith(column, schema)});
    const uint64_t value = column.lines * sizeof(CacheLine) / kLanes;
    const uint64_t masks = (value / column.scalar_bytes - 1) / kScalarsForEachMask + 1;
    most_bytes_ +=
        sizeof(Entry::key) + (column.choices != nullptr ? sizeof(uint64_t) : masks + value);
    if (column.choices == nullptr || choices_.contains(column.choices)) continue;
    NumbersByHash& numbers = choices_[column.choices];
    for (size_t i = 0; i < column.choices->size(); ++i) {
      numbers.emplace(NameHash((*column.choices)[i]), i);
    }
  }
  AssignKeys();
}

// A key is the top half of a hash. Of two that clash, the greater hash takes the next free key.
void SessionCodec::AssignKeys() {
  std::vector<std::pair<uint64_t, Entry*>> hashed;
  for (Entry& entry : entries_) {
    const ColumnInfo& column = *entry.column;
    const uint64_t shape = uint64_t{column.lines} << 8 | static_cast<uint8_t>(column.type);
    hashed.emplace_back(Scrambled(NameHash(column.name) + Scrambled(shape)), &entry);
  }
  std::ranges::sort(hashed);
  assert(std::ranges::adjacent_find(hashed, {}, &decltype(hashed)::value_type::first) ==
             hashed.end() &&
         "two columns have one name");
  for (const auto& [hash, entry] : hashed) {
    entry->key = static_cast<uint32_t>(hash >> 32);
    while (!by_key_.emplace(entry->key, entry->column).second) ++entry->key;
  }
}

void SessionCodec::Write(Lane session, Extent extent, std::string& bytes) const {
  for (const auto& [column, key, least] : entries_) {
    if (least > extent || schema_.layout.IsInitial(*column, session)) continue;
    const Scalars scalars(*column, session);
    if (!scalars.AreSound()) {
      assert(scalars.HaveOverflowed() && "a stage left a value outside its column's range");
      continue;
    }
    PutWord(key, bytes);
    if (column->choices != nullptr) {
      PutWord(NameHash(ChosenName(*column, session)), bytes);
    } else {
      WriteNumbers(*column, scalars, bytes);
    }
  }
}

std::optional<CodecFault> SessionCodec::Read(std::string_view bytes, const Limits& limits,
                                             Lane session) const {
  while (!bytes.empty()) {
    uint32_t key = 0;
    if (!TakeBytes(bytes, sizeof(key), &key)) return EndsEarly();
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) {
      return Fault{true, "it has a value of a stage, slot, parameter or tag that the rig lacks"};
    }
    const ColumnInfo& column = *found->second;
    std::optional<Fault> fault = column.choices != nullptr ? ReadChosen(column, bytes, session)
                                                           : ReadNumbers(column, bytes, session);
    if (fault) return fault;
  }
  return CheckWholeSession(schema_, limits, session);
}

std::optional<CodecFault> SessionCodec::ReadChosen(const ColumnInfo& column,
                                                   std::string_view& bytes, Lane session) const {
  uint64_t hash = 0;
  if (!TakeBytes(bytes, sizeof(hash), &hash)) return EndsEarly();
  const NumbersByHash& numbers = choices_.at(column.choices);
  const auto number = numbers.find(hash);
  if (number == numbers.end()) {
    return Fault{true, absl::StrCat("its ", Quoted(column.name), " is a name that the rig lacks")};
  }
  if (IsNumbered(column)) {
    session.Set(Column<uint32_t>{column.line}, number->second + 1);
  } else {
    session.Set(Column<NameBits>{column.line}, NameBits::Only(number->second));
  }
  return std::nullopt;
}

void SessionCodec::Copy(Lane from, const Session& to, Extent extent) const {
  const Layout& layout = schema_.layout;
  if (layout.UsesRare(from)) layout.Widen(to.batch->memory);
  for (const Entry& entry : entries_) {
    if (entry.least <= extent) layout.Copy(*entry.column, from, to.lane());
  }
}

}  // namespace sinew
