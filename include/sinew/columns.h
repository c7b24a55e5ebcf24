// The byte columns of v1::Block and v1::ResultBlock, as numbers.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <span>
#include <string>

namespace sinew {

static_assert(std::endian::native == std::endian::little, "columns are little-endian");

// The types that columns hold. Each field's comment says which.
template <typename T>
concept ColumnNumber =
    std::same_as<T, uint8_t> || std::same_as<T, int32_t> || std::same_as<T, uint32_t> ||
    std::same_as<T, uint64_t> || std::same_as<T, float> || std::same_as<T, double>;

// A copy of `numbers`: `block.set_ids(ToColumn(ids))`.
template <std::ranges::contiguous_range Numbers>
  requires ColumnNumber<std::ranges::range_value_t<Numbers>>
std::string ToColumn(const Numbers& numbers) {
  const auto bytes = std::as_bytes(std::span(numbers));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Makes `column` `count` numbers long, to be filled in place. Numbers that it had are kept.
template <ColumnNumber T>
std::span<T> WriteColumn(std::string* column, size_t count) {
  column->resize(count * sizeof(T));
  return {reinterpret_cast<T*>(column->data()), count};
}

// Makes `column` `rows` long, and fills it with the std::array that `row_of(i)` gives for each.
template <typename RowOf>
void FillColumn(std::string* column, size_t rows, RowOf row_of) {
  constexpr size_t kRowBytes = sizeof(row_of(rows));
  static_assert(ColumnNumber<typename decltype(row_of(rows))::value_type>);
  column->resize(rows * kRowBytes);
  for (size_t i = 0; i < rows; ++i) {
    std::memcpy(column->data() + i * kRowBytes, row_of(i).data(), kRowBytes);
  }
}

// A view of the whole numbers in `column`, which lasts until the column changes.
template <ColumnNumber T>
std::span<const T> ReadColumn(const std::string& column) {
  return {reinterpret_cast<const T*>(column.data()), column.size() / sizeof(T)};
}

template <ColumnNumber T>
void ReadColumn(const std::string&& column) = delete;

}  // namespace sinew
