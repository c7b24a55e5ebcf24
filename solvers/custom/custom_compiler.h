// What is behind a CustomSetup while a custom type is constructed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "sinew/v1/custom.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/custom/lane_view.h"
#include "solvers/weights/typed_message.h"

namespace sinew::internal {

class CustomCompiler {
 public:
  enum class Kind : uint8_t { kProcessor, kSolver };
  using Value = google::protobuf::Value;

  // `path` is that of `message`. All that it is given must outlive it.
  CustomCompiler(const v1::Custom& message, Kind kind, const Path& path, Compiler& compiler);

  // Runs the author's `construct`, declares the state, and refuses the settings that were not read.
  // False after any error, an exception included.
  bool Build(std::span<const uint32_t> initial_state, absl::FunctionRef<void()> construct);

  Kind kind() const { return kind_; }
  Compiler& compiler() const { return compiler_; }
  Problems& problems() const { return compiler_.problems(); }
  CustomInputs& inputs() { return inputs_; }
  // Why a processor cannot work.
  const std::optional<Obstacle>& obstacle() const { return obstacle_; }

  // It points to `key`.
  Path PathOf(const std::string& key) const { return path_.Entry("settings", key); }
  bool Has(const std::string& key);
  // Null if it is absent or, after an error, of another kind.
  const Value* Find(const std::string& key, Value::KindCase kind);

  // Lets the stage read `bone`. Nothing stands for one that was in error.
  BoneId AddBone(std::optional<BoneIndex> bone);
  // The number of `name`, which the setting `key` gave, in the rig's field `list`.
  std::optional<uint32_t> Declared(const std::string& key, const std::string& name,
                                   const NameTable& names, std::string_view list);

 private:
  void RefuseUnreadKeys();

  const v1::Custom& message_;
  Kind kind_;
  const Path& path_;
  Compiler& compiler_;
  std::vector<std::string> asked_;
  CustomInputs inputs_;
  std::optional<Obstacle> obstacle_;
};

// Adds a custom type to Registry::processors or Registry::solvers, unless its name is taken.
template <typename Message, typename Factories>
absl::Status AddCustomType(Factories& factories, const std::string& type,
                           typename Factories::mapped_type factory) {
  if (type.empty()) return absl::InvalidArgumentError("a custom type needs a name");
  if (IsBuiltIn<Message>(type) || !factories.emplace(type, std::move(factory)).second) {
    return absl::AlreadyExistsError("there is already a type called \"" + type + "\"; rename one");
  }
  return absl::OkStatus();
}

}  // namespace sinew::internal
