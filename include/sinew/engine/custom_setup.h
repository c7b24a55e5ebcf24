// What the constructor of a custom processor or solver is given: its settings, and ids for the
// things that they name.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "sinew/v1/custom.pb.h"
#include "solvers/core/compiler.h"
#include "sinew/engine/character.h"
#include "solvers/custom/context.h"

namespace sinew {

// It lasts for the constructor's call.
class CustomSetup : public CustomSettings {
 public:
  enum class Role : uint8_t { kProcessor, kSolver };

  // `path` is that of `message`.
  CustomSetup(const v1::Custom& message, Role role, const Path& path, Compiler& compiler);

  // Each reads a name from the setting `key`, or takes `otherwise` if that is absent. A name that
  // is missing or unknown refuses the rig, except that a processor whose parameter or tag is not
  // declared warns and is inactive.
  BoneId Bone(const std::string& key, const std::string& otherwise = "");  // Or a socket.
  SlotId Slot(const std::string& key, const std::string& otherwise = "");
  ParameterId Parameter(const std::string& key, const std::string& otherwise = "");
  TagId Tag(const std::string& key, const std::string& otherwise = "");

  // A length in metres, in the scene's units.
  float Metres(double metres) const { return compiler_.Metres(metres); }
  // Unit vectors in character space.
  Vec3d forward() const { return compiler_.forward; }
  Vec3d up() const { return compiler_.up; }

  // The rest is for the engine.

  // Runs the author's `construct`, then refuses the keys that it did not read. False after any
  // error, an exception included.
  bool Build(absl::FunctionRef<void()> construct);
  const CustomInputs& inputs() const { return inputs_; }
  // Why a processor cannot work.
  const std::optional<Obstacle>& obstacle() const { return obstacle_; }

 protected:
  Compiler& compiler() const { return compiler_; }
  // Lets the stage read `bone`. Nothing stands for one that was in error.
  BoneId AddBone(std::optional<BoneIndex> bone);

 private:
  std::optional<uint32_t> Declared(const std::string& key, const std::string& otherwise,
                                   const NameTable& names, std::string_view list);

  Role role_;
  const Path& custom_path_;
  Compiler& compiler_;
  CustomInputs inputs_;
  std::optional<Obstacle> obstacle_;
};

}  // namespace sinew
