#include "solvers/scene/input/input_readers.h"

namespace sinew {

uint64_t InputReader::AnchorName(const std::string& name, const Path& at) const {
  return !name.empty() && CheckName(name, limits, at, problems) ? NameHash(name) : 0;
}

void ColumnReader::Add(const AnyInputColumn& column, const Path& message) {
  if (!rows.empty()) {
    CheckValues(column, rows, message, problems, checked.bad_numbers);
    checked.Add(column);
    return;
  }
  ++column_count;
  const auto check_length = [&](const auto& input) {
    effects.writes_rare_columns |= schema.layout.IsRare(input.column.line);
    if (input.bytes.empty() && input.otherwise) return;
    CheckColumnLength(input.bytes, row_count, input.row_bytes(), message.Field(input.field),
                      problems, input.bones == nullptr ? "" : ", or list other bones in `bones`");
  };
  std::visit(check_length, column);
}

bool ColumnReader::CheckNames(const v1::Block::Names& names, const Path& at) const {
  if (!names.names().empty()) return true;
  problems.Error(code::kMissing, at.Field("names"),
                 "the list is empty; give the names that `indices` choose from");
  return false;
}

}  // namespace sinew
