// A place in a request, such as rigs["guard"].sets[0].weight.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sinew {

// A link in a chain on the stack, so it costs nothing until a problem prints it. It points to its
// parent and its text, which is why a temporary cannot be a parent.
class Path {
 public:
  Path() = default;

  Path Field(std::string_view name) const& { return {this, name, -1, std::nullopt}; }
  Path Item(std::string_view name, int64_t index) const& {
    return {this, name, index, std::nullopt};
  }
  Path Entry(std::string_view name, std::string_view key) const& { return {this, name, -1, key}; }

  Path Field(std::string_view) && = delete;
  Path Item(std::string_view, int64_t) && = delete;
  Path Entry(std::string_view, std::string_view) && = delete;

  std::string ToString() const;

 private:
  Path(const Path* parent, std::string_view name, int64_t index,
       std::optional<std::string_view> key)
      : parent_(parent), name_(name), index_(index), key_(key) {}

  const Path* parent_ = nullptr;
  std::string_view name_;
  int64_t index_ = -1;
  std::optional<std::string_view> key_;
};

// A path that outlives the stack, for a problem that comes to light later.
class SavedPath {
 public:
  explicit SavedPath(const Path& path) : text_(path.ToString()) {}

  // It points into this.
  Path path() const { return top_.Field(text_); }

 private:
  Path top_;
  std::string text_;
};

}  // namespace sinew
