#include "solvers/batch/columns.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <unordered_map>

namespace sinew {
namespace {

const std::byte* Bytes(const CacheLine* line) { return reinterpret_cast<const std::byte*>(line); }
std::byte* Bytes(CacheLine* line) { return reinterpret_cast<std::byte*>(line); }

template <size_t kScalarBytes>
void CopyScalars(size_t lines, const CacheLine* from, size_t from_lane, CacheLine* to,
                 size_t to_lane) {
  for (size_t row = 0; row < lines * sizeof(CacheLine); row += kScalarBytes * kLanes) {
    std::memcpy(Bytes(to) + row + to_lane * kScalarBytes,
                Bytes(from) + row + from_lane * kScalarBytes, kScalarBytes);
  }
}

std::vector<uint32_t> Renumber(const Choices& from, const Choices& to) {
  if (from == nullptr || to == nullptr) return {};
  std::unordered_map<std::string_view, uint32_t> numbers;
  for (size_t i = 0; i < to->size(); ++i) numbers.emplace((*to)[i], i + 1);
  std::vector<uint32_t> renumbered = {0};
  for (const std::string& name : *from) renumbered.push_back(numbers[name]);
  return renumbered;
}

}  // namespace

Layout::Layout() : initial_(1) { initial_[0].bytes[0] = std::byte{1}; }

void Layout::BeginRare() { narrow_lines_ = static_cast<uint32_t>(initial_.size()); }

bool Layout::UsesRare(Lane session) const {
  return IsWide(session.memory) && std::ranges::any_of(columns_, [&](const Info& column) {
           return IsRare(column.line) && !IsInitial(column, session);
         });
}

std::vector<CacheLine> Layout::NewNarrowBatch() const {
  const auto lines = static_cast<ptrdiff_t>(std::min<size_t>(narrow_lines_, initial_.size()));
  std::vector<CacheLine> batch(initial_.begin(), initial_.begin() + lines);
  batch[0] = {};
  return batch;
}

void Layout::Widen(std::vector<CacheLine>& batch) const {
  if (IsWide(batch.data())) return;
  batch.reserve(initial_.size());
  batch.insert(batch.end(), initial_.begin() + std::ssize(batch), initial_.end());
  batch[0] = initial_[0];
}

Column<uint32_t> Layout::AddWords(std::string name, ColumnKind kind,
                                  std::span<const uint32_t> initial) {
  const Column<uint32_t> first = {static_cast<uint32_t>(initial_.size())};
  initial_.resize(initial_.size() + initial.size());
  for (size_t i = 0; i < initial.size(); ++i) first[i].In(initial_.data()).Fill(initial[i]);
  Register({std::move(name), kind, first.line, static_cast<uint32_t>(initial.size()),
            sizeof(uint32_t), ScalarType::kUint32, kAnyNumber, false});
  return first;
}

Column<NameBits> Layout::AddChoice(std::string name, ColumnKind kind,
                                   std::vector<std::string> choices) {
  const Column<NameBits> column = Add(std::move(name), kind, NameBits{});
  columns_.back().choices = std::make_shared<const std::vector<std::string>>(std::move(choices));
  return column;
}

Column<uint32_t> Layout::AddNumbered(std::string name, ColumnKind kind, Choices choices) {
  const Column<uint32_t> column = Add(std::move(name), kind, uint32_t{0});
  columns_.back().choices = std::move(choices);
  return column;
}

void Layout::Register(Info column) {
  if (column.kind == ColumnKind::kState) {
    assert(!IsRare(column.line) && "a narrow batch could not undo a solve");
    state_columns_.push_back(static_cast<uint32_t>(columns_.size()));
    for (uint32_t i = 0; i < column.lines; ++i) state_lines_.push_back(column.line + i);
    AddHotLines(column.line, column.lines);
  }
  if (runs_.empty() || runs_.back().scalar_bytes != column.scalar_bytes ||
      column.line == narrow_lines_) {
    runs_.push_back({column.line, 0, column.scalar_bytes});
  }
  runs_.back().lines += column.lines;
  columns_.push_back(std::move(column));
}

void Layout::AddHotLines(uint32_t first, uint32_t count) {
  is_hot_.resize(initial_.size());
  is_hot_[first] = 1;
  Lines& last = hot_lines_.back();
  if (last.first + last.count == first) {
    last.count += count;
  } else {
    hot_lines_.push_back({first, count});
  }
}

void Layout::CopyValue(const auto& column, const CacheLine* from, size_t from_lane, CacheLine* to,
                       size_t to_lane) {
  if (column.scalar_bytes == 4) {
    CopyScalars<4>(column.lines, from, from_lane, to, to_lane);
  } else {
    CopyScalars<8>(column.lines, from, from_lane, to, to_lane);
  }
}

void Layout::CopyIfKept(const auto& column, const CacheLine* from, size_t from_lane,
                        Lane to) const {
  if (!Has(column.line, to.memory)) return;
  CopyValue(column, Source(column.line, from) + column.line, from_lane, to.memory + column.line,
            to.index);
}

bool Layout::IsInitial(const Info& column, Lane session) const {
  if (!Has(column.line, session.memory)) return true;
  const size_t end = (column.line + column.lines) * sizeof(CacheLine);
  for (size_t at = column.line * sizeof(CacheLine) + session.index * column.scalar_bytes; at < end;
       at += column.scalar_bytes * kLanes) {
    if (std::memcmp(Bytes(session.memory) + at, Bytes(initial_.data()) + at, column.scalar_bytes) !=
        0) {
      return false;
    }
  }
  return true;
}

void Layout::Reset(Lane session) const {
  for (const Run& run : runs_) CopyIfKept(run, initial_.data(), 0, session);
}

void Layout::ResetState(Lane session) const {
  for (const uint32_t number : state_columns_) {
    const Info& column = columns_[number];
    CopyValue(column, &initial_[column.line], 0, session.memory + column.line, session.index);
  }
}

void Layout::Copy(Lane from, Lane to) const {
  assert((IsWide(to.memory) || !UsesRare(from)) && "its rare columns would be lost");
  for (const Run& run : runs_) CopyIfKept(run, from.memory, from.index, to);
}

void Layout::Copy(const Info& column, Lane from, Lane to) const {
  CopyIfKept(column, from.memory, from.index, to);
}

void Layout::SaveState(const CacheLine* batch, CacheLine* saved) const {
  for (const uint32_t line : state_lines_) *saved++ = batch[line];
}

void Layout::RestoreState(const CacheLine* saved, Lane session) const {
  for (const uint32_t number : state_columns_) {
    const Info& column = columns_[number];
    CopyValue(column, saved, session.index, session.memory + column.line, session.index);
    saved += column.lines;
  }
}

Migration::Migration(const Layout& from, const Layout& to) : from_(&from), to_(&to) {
  std::unordered_map<std::string_view, const Layout::Info*> old_columns;
  for (const Layout::Info& column : from.columns_) old_columns.emplace(column.name, &column);
  for (const Layout::Info& column : to.columns_) {
    const auto old = old_columns.find(column.name);
    if (column.kind != ColumnKind::kDerived && old != old_columns.end() &&
        old->second->lines == column.lines && old->second->scalar_bytes == column.scalar_bytes) {
      matches_.push_back({old->second, &column, Renumber(old->second->choices, column.choices)});
    }
  }
}

bool Migration::NeedsWide(Lane from) const {
  return std::ranges::any_of(matches_, [&](const Match& match) {
    return to_->IsRare(match.to->line) && !from_->IsInitial(*match.from, from);
  });
}

void Migration::Carry(Lane from, Lane to) const {
  for (const Match& match : matches_) {
    if (match.from->kind == ColumnKind::kSetting && from_->IsInitial(*match.from, from)) continue;
    if (match.renumbered.empty()) {
      Layout::CopyValue(*match.to, from.memory + match.from->line, from.index,
                        to.memory + match.to->line, to.index);
    } else if (match.to->lines == Column<uint32_t>::kLines) {
      to.Set(Column<uint32_t>{match.to->line},
             match.renumbered[from.Get(Column<uint32_t>{match.from->line})]);
    } else if (const auto choice = from.Get(Column<NameBits>{match.from->line}).First()) {
      const uint32_t number = match.renumbered[*choice + 1];
      to.Set(Column<NameBits>{match.to->line},
             number == 0 ? NameBits() : NameBits::Only(number - 1));
    }
  }
}

}  // namespace sinew
