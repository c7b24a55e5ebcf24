// The three forms that an input takes: a field of an update, a column of a block, and a description
// of what a session was given. Each input has a function for each, and these are their arguments.
#pragma once

#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "sinew/v1/tick.pb.h"
#include "solvers/scene/input/checked_block.h"
#include "solvers/scene/input/play_input.h"

namespace sinew {

// What the two forms that clients send have in common.
struct InputReader {
  // What a column holds for an entity, bone or socket that a session names: 0 for none.
  uint64_t AnchorName(const std::string& name, const Path& at) const;
  // How inputs are numbered for BadNumbers. Without a guard, the numbers are not used.
  BadNumberColumns numbering() const { return schema.bad_numbers.value_or(BadNumberColumns()); }

  Population& population;
  const Schema& schema;
  const Limits& limits;
  const Path& path;  // Of the update or the block.
  Problems& problems;
  InputEffects& effects;
};

// One number of an update, and the line of the session's columns that it goes to.
struct ScalarWrite {
  uint64_t bits;
  uint32_t line;
  uint32_t bytes;
};

struct UpdateReader : InputReader {
  template <typename Value>
  void Set(Column<Value> column, const std::type_identity_t<Value>& value) const {
    using Scalar = typename Rows<Value>::Scalar;
    uint32_t line = column.line;
    effects.writes_rare_columns |= schema.layout.IsRare(line);
    for (const Scalar scalar : std::bit_cast<typename Rows<Value>::Components>(value)) {
      ScalarWrite& write = writes.emplace_back(ScalarWrite{0, line, sizeof(Scalar)});
      std::memcpy(&write.bits, &scalar, sizeof(Scalar));
      line += Column<Scalar>::kLines;
    }
  }

  // Sets the column to `read(problems)`, for an input that a player's client may have chosen.
  template <typename Value, typename Read>
  void SetUntrusted(size_t input, Column<Value> column, const Read& read) const {
    if (bad_numbers == nullptr) return Set(column, read(problems));
    Problems unlisted(0);
    Set(column, read(unlisted));
    if (unlisted.error_count() > 0) {
      bad_numbers->Add(schema, 0, static_cast<uint32_t>(input), column);
    }
  }

  // Gives the column its value in a new session.
  template <typename Value>
  void Reset(Column<Value> column) const {
    Set(column, column.In(schema.layout.initial().data()).Get(0));
  }

  const v1::SessionUpdate& update;
  std::vector<ScalarWrite>& writes;
  BadNumbers* bad_numbers;  // Null unless the session is guarded.
};

// A block is read twice for each rig. The first reading checks names and lengths, which every
// session depends on. The second has `rows`: it checks their numbers, and fills `checked`.
struct ColumnReader : InputReader {
  // `message` is the path of the message that has the column.
  void Add(const AnyInputColumn& column, const Path& message);

  template <typename Value>
  void AddIfGiven(const InputColumn<Value>& column, const Path& message) {
    if (!column.bytes.empty()) Add(column, message);
  }

  // Whether `bytes` has one for each row; an error if not.
  bool CheckSwitches(std::string_view bytes, const Path& at) const {
    return CheckColumnLength(bytes, row_count, 1, at, problems);
  }

  // The column gets 1 in the rows whose byte is not 0.
  template <typename Value>
  void AddSwitches(std::string_view bytes, Column<Value> column, const Path& at) {
    if (CheckSwitches(bytes, at)) {
      Add(InputColumn<Value>{.column = column, .otherwise = Value{1}, .filled = bytes}, at);
    }
  }

  // Whether the list has any; an error if not.
  bool CheckNames(const v1::Block::Names& names, const Path& at) const;

  // `read(name, path)` gives what the column holds for a name.
  template <typename Value, typename Read>
  void AddNames(const v1::Block::Names& names, Column<Value> column, const Path& at,
                const Read& read, std::string_view filled = {}) {
    if (!CheckNames(names, at)) return;
    absl::InlinedVector<Value, 32> choices;
    for (int i = 0; i < names.names_size(); ++i) {
      choices.push_back(read(names.names(i), at.Item("names", i)));
    }
    Add(InputColumn<Value>{.field = "indices",
                           .bytes = names.indices(),
                           .column = column,
                           .filled = filled,
                           .choices = {choices.data(), choices.size()}},
        at);
  }

  const v1::Block& block;
  size_t row_count;  // Of the whole block.
  CheckedBlock& checked;
  BlockPlays& plays;
  std::span<BlockRow> rows;
  uint64_t column_count = 0;
};

struct InputDescriber {
  const Population& population;
  const Anchors& anchors;
  const Schema& schema;
  Lane lane;
  v1::Tick& tick;  // It gets the entities that the session follows.
  v1::SessionUpdate& update;
};

}  // namespace sinew
