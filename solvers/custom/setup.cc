#include "sinew/engine/custom_setup.h"

#include <exception>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"
#include "solvers/custom/custom_compiler.h"

namespace sinew {
namespace {

template <typename Id, typename Item>
Id AppendForId(std::vector<Item>& items, const Item& item) {
  items.push_back(item);
  return static_cast<Id>(items.size() - 1);
}

}  // namespace

namespace internal {

CustomCompiler::CustomCompiler(const v1::Custom& message, Kind kind, const Path& path,
                               Compiler& compiler)
    : message_(message),
      kind_(kind),
      path_(path),
      compiler_(compiler),
      inputs_{.schema = &compiler.schema(), .aimer = compiler.Aimer(), .speed = compiler.Speed()} {}

bool CustomCompiler::Build(std::span<const uint32_t> initial_state,
                           absl::FunctionRef<void()> construct) {
  const uint64_t errors = problems().error_count();
  const auto report = [&](const std::string& what) {
    problems().Error(code::kCustomFailed, path_,
                     absl::StrCat("its constructor threw ", what, "; check its settings"));
  };
  try {
    construct();
    RefuseUnreadKeys();
  } catch (const std::exception& error) {
    report(Quoted(error.what()));
  } catch (...) {
    report("an exception");
  }
  inputs_.state_words = initial_state.size();
  if (!initial_state.empty()) {
    // With the type in its name, state carries over only to a stage of the same type.
    inputs_.state = compiler_.schema().layout.AddWords(
        compiler_.scope + ColumnKey("state", message_.type()), ColumnKind::kState, initial_state);
  }
  return problems().error_count() == errors;
}

BoneId CustomCompiler::AddBone(std::optional<BoneIndex> bone) {
  if (bone) compiler_.Read(*bone);
  return AppendForId<BoneId>(inputs_.bones, bone.value_or(BoneIndex{}));
}

std::optional<uint32_t> CustomCompiler::Declared(const std::string& key, const std::string& name,
                                                 const NameTable& names, std::string_view list) {
  return kind_ == Kind::kSolver ? names.Resolve(name, PathOf(key), problems())
                                : FindDeclared(names, list, name, PathOf(key), obstacle_);
}

}  // namespace internal

BoneId CustomSetup::Bone(const std::string& key, const std::string& otherwise) {
  return custom_.AddBone(
      custom_.compiler().BoneOrSocket(Text(key, otherwise), custom_.PathOf(key)));
}

SlotId CustomSetup::Slot(const std::string& key, const std::string& otherwise) {
  using Slot = internal::CustomInputs::Slot;
  Compiler& compiler = custom_.compiler();
  const std::string name = Text(key, otherwise);
  const Path path = custom_.PathOf(key);
  const Slot slot = custom_.kind() == internal::CustomCompiler::Kind::kSolver
                        ? Slot{compiler.Target(name, path)}
                        : Slot{compiler.AddScratch<TargetRows>(), compiler.Slot(name, path)};
  return AppendForId<SlotId>(custom_.inputs().slots, slot);
}

ParameterId CustomSetup::Parameter(const std::string& key, const std::string& otherwise) {
  const Schema& schema = custom_.compiler().schema();
  const auto number =
      custom_.Declared(key, Text(key, otherwise), schema.parameter_names, "parameters");
  return AppendForId<ParameterId>(custom_.inputs().parameters,
                                  number ? schema.parameters[*number].value : Column<float>());
}

TagId CustomSetup::Tag(const std::string& key, const std::string& otherwise) {
  const Schema& schema = custom_.compiler().schema();
  const auto number = custom_.Declared(key, Text(key, otherwise), schema.tag_names, "tags");
  return AppendForId<TagId>(custom_.inputs().tags,
                            number ? schema.tags[*number] : Column<uint32_t>());
}

float CustomSetup::Metres(double metres) const { return custom_.compiler().Metres(metres); }
Vec3d CustomSetup::forward() const { return custom_.compiler().forward; }
Vec3d CustomSetup::up() const { return custom_.compiler().up; }

}  // namespace sinew
