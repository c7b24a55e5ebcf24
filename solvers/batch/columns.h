// Where sessions keep their data. A stage keeps none of its own: it declares named, typed columns,
// so that spawning, moving, resetting and undoing are each one loop, written here.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "sinew/engine/range.h"
#include "solvers/base/name_bits.h"
#include "solvers/math/rows.h"

namespace sinew {

// A batch's memory is counted in these. A row of floats is one, and a row of doubles two.
struct alignas(64) CacheLine {
  std::byte bytes[64];
};

// A `T` at a fixed place in a batch's memory, or in its scratch.
template <typename T, typename Memory>
struct Handle {
  static constexpr uint32_t kLines = (sizeof(T) + sizeof(CacheLine) - 1) / sizeof(CacheLine);

  uint32_t line = 0;

  // For handles that were declared one after another.
  Handle operator[](size_t index) const { return {line + static_cast<uint32_t>(index) * kLines}; }
  T& In(CacheLine* memory) const { return *reinterpret_cast<T*>(memory + line); }
  const T& In(const CacheLine* memory) const { return *reinterpret_cast<const T*>(memory + line); }
};

// One `Value` for each session, kept from tick to tick.
template <typename Value>
using Column = Handle<Rows<Value>, struct BatchMemory>;

// A `T` that lasts while one batch goes through one tick, and starts as garbage.
template <typename T>
using Scratch = Handle<T, struct ScratchMemory>;

enum class ColumnKind : uint8_t {
  // Set by the client, or an output.
  kValue,
  // The same, but it starts as a setting of the rig. If it still has that value when the rig is
  // replaced, it takes the new rig's.
  kSetting,
  // What a stage carries over. An invalid solve undoes it, and a teleport resets it.
  kState,
  // Means nothing under another rig, and starts again there.
  kDerived,
};

// One session's place in a batch's memory.
struct Lane {
  CacheLine* memory;
  size_t index;

  template <typename Value>
  Value Get(Column<Value> column) const {
    return column.In(memory).Get(index);
  }

  template <typename Value>
  void Set(Column<Value> column, const std::type_identity_t<Value>& value) const {
    column.In(memory).Set(index, value);
  }
};

// The names that a column chooses among.
using Choices = std::shared_ptr<const std::vector<std::string>>;

enum class ScalarType : uint8_t { kFloat, kDouble, kInt32, kUint32, kUint64 };

template <typename Scalar>
constexpr ScalarType TypeOfScalar() {
  if (std::is_floating_point_v<Scalar>) {
    return sizeof(Scalar) == 4 ? ScalarType::kFloat : ScalarType::kDouble;
  }
  if (sizeof(Scalar) == 8) return ScalarType::kUint64;
  return std::is_signed_v<Scalar> ? ScalarType::kInt32 : ScalarType::kUint32;
}

// The columns of one rig. The last are **rare**: most sessions never change them, so a batch is
// narrow, and lacks them, until one does. Every method here takes batches of either width.
class Layout {
 public:
  Layout();

  struct Info {
    std::string name;
    ColumnKind kind;
    uint32_t line;
    uint32_t lines;
    uint32_t scalar_bytes;
    ScalarType type;
    Range range;
    bool unit;        // A rotation of length 1.
    Choices choices;  // Null in most.
  };

  // Names are unique, and carry a session's values from one rig to another. A column
  // holds its initial value, or else one within `range`. Saved sessions are held to that, since
  // anyone can write one. Without a range, numbers are within 1e30 and a rotation is of length 1.
  template <typename Value>
  Column<Value> Add(std::string name, ColumnKind kind, const Value& initial,
                    std::optional<Range> range = std::nullopt) {
    using Scalar = typename Rows<Value>::Scalar;
    const Column<Value> column = {static_cast<uint32_t>(initial_.size())};
    initial_.resize(initial_.size() + column.kLines);
    column.In(initial_.data()).Fill(initial);
    Register({std::move(name), kind, column.line, column.kLines, sizeof(Scalar),
              TypeOfScalar<Scalar>(), range.value_or(kAnyNumber),
              std::is_same_v<Value, Quatf> && !range});
    return column;
  }

  // A column of as many 32-bit words as `initial` has. The handle is the first word's.
  Column<uint32_t> AddWords(std::string name, ColumnKind kind, std::span<const uint32_t> initial);
  // A column that holds one of `choices`, or none. Another rig may list them in another order.
  Column<NameBits> AddChoice(std::string name, ColumnKind kind, std::vector<std::string> choices);
  // The same for a long list: it holds 0 for none, or else the choice's index plus 1.
  Column<uint32_t> AddNumbered(std::string name, ColumnKind kind, Choices choices);

  // Says that most updates read these, as all do state, so that they are worth fetching ahead.
  void MarkHot(const auto&... columns) { (AddHotLines(columns.line, columns.kLines), ...); }

  struct Lines {
    uint32_t first;
    uint32_t count;
  };

  std::span<const Lines> hot_lines() const { return hot_lines_; }
  bool IsHot(uint32_t line) const { return line < is_hot_.size() && is_hot_[line] != 0; }

  template <typename T>
  Scratch<T> AddScratch(size_t count = 1) {
    const Scratch<T> scratch = {scratch_lines_};
    scratch_lines_ = scratch[count].line;
    return scratch;
  }

  // The columns that are added from now on are rare. None may be state.
  void BeginRare();
  bool IsRare(uint32_t line) const { return line >= narrow_lines_; }
  // A batch's first line holds only this.
  static bool IsWide(const CacheLine* batch) { return batch->bytes[0] != std::byte{0}; }
  bool Has(uint32_t line, const CacheLine* batch) const { return !IsRare(line) || IsWide(batch); }
  // The memory to read the column at `line` from.
  const CacheLine* Source(uint32_t line, const CacheLine* batch) const {
    return Has(line, batch) ? batch : initial_.data();
  }
  // Whether it needs a wide batch.
  bool UsesRare(Lane session) const;
  std::vector<CacheLine> NewNarrowBatch() const;
  // It moves, if it was narrow.
  void Widen(std::vector<CacheLine>& batch) const;

  std::span<const Info> columns() const { return columns_; }
  // A wide batch in which every session is new.
  const std::vector<CacheLine>& initial() const { return initial_; }
  size_t session_bytes() const { return initial_.size() * sizeof(CacheLine) / kLanes; }
  size_t scratch_lines() const { return scratch_lines_; }
  size_t state_lines() const { return state_lines_.size(); }

  void Reset(Lane session) const;
  void ResetState(Lane session) const;
  void Copy(Lane from, Lane to) const;
  void Copy(const Info& column, Lane from, Lane to) const;
  bool IsInitial(const Info& column, Lane session) const;

  // `saved` has room for state_lines().
  void SaveState(const CacheLine* batch, CacheLine* saved) const;
  void RestoreState(const CacheLine* saved, Lane session) const;

 private:
  friend class Migration;

  static constexpr Range kAnyNumber = {-1e30, 1e30};

  // Neighbouring lines whose scalars are of one size.
  struct Run {
    uint32_t line;
    uint32_t lines;
    uint32_t scalar_bytes;
  };

  void Register(Info column);
  void AddHotLines(uint32_t first, uint32_t count);
  // Each copies one session's value of a column, given the column's first line in both batches.
  static void CopyValue(const auto& column, const CacheLine* from, size_t from_lane, CacheLine* to,
                        size_t to_lane);
  void CopyIfKept(const auto& column, const CacheLine* from, size_t from_lane, Lane to) const;

  std::vector<Info> columns_;
  std::vector<Run> runs_;
  std::vector<CacheLine> initial_;
  std::vector<uint32_t> state_columns_;
  std::vector<uint32_t> state_lines_;
  std::vector<Lines> hot_lines_ = {{0, 1}};
  std::vector<uint8_t> is_hot_;  // By a column's first line.
  uint32_t narrow_lines_ = UINT32_MAX;
  uint32_t scratch_lines_ = 0;
};

// Moves sessions from one layout to another, which must both outlive it.
class Migration {
 public:
  Migration(const Layout& from, const Layout& to);

  // Gives a new session `to` the values of `from` whose names it shares. Its batch must be wide
  // if NeedsWide says so.
  void Carry(Lane from, Lane to) const;
  bool NeedsWide(Lane from) const;

 private:
  struct Match {
    const Layout::Info* from;
    const Layout::Info* to;
    // What each choice of `from` becomes. Both count from 1, and 0 is none.
    std::vector<uint32_t> renumbered;
  };

  const Layout* from_;
  const Layout* to_;
  std::vector<Match> matches_;
};

}  // namespace sinew
