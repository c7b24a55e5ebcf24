#include "sinew/engine/custom_setup.h"

#include <exception>

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

template <typename Id, typename Item>
Id AppendForId(std::vector<Item>& items, const Item& item) {
  items.push_back(item);
  return static_cast<Id>(items.size() - 1);
}

}  // namespace

CustomSetup::CustomSetup(const v1::Custom& message, Role role, const Path& path, Compiler& compiler)
    : CustomSettings(message.settings(), path, compiler.problems()),
      role_(role),
      custom_path_(path),
      compiler_(compiler),
      inputs_{.schema = &compiler.schema(), .aimer = compiler.Aimer(), .speed = compiler.Speed()} {}

BoneId CustomSetup::Bone(const std::string& key, const std::string& otherwise) {
  return AddBone(compiler_.BoneOrSocket(Text(key, otherwise), PathOf(key)));
}

BoneId CustomSetup::AddBone(std::optional<BoneIndex> bone) {
  if (bone) compiler_.Read(*bone);
  return AppendForId<BoneId>(inputs_.bones, bone.value_or(BoneIndex{}));
}

SlotId CustomSetup::Slot(const std::string& key, const std::string& otherwise) {
  const std::string name = Text(key, otherwise);
  const CustomInputs::Slot slot = role_ == Role::kSolver
                                      ? CustomInputs::Slot{compiler_.Target(name, PathOf(key))}
                                      : CustomInputs::Slot{compiler_.AddScratch<TargetRows>(),
                                                           compiler_.Slot(name, PathOf(key))};
  return AppendForId<SlotId>(inputs_.slots, slot);
}

ParameterId CustomSetup::Parameter(const std::string& key, const std::string& otherwise) {
  const Schema& schema = compiler_.schema();
  const auto number = Declared(key, otherwise, schema.parameter_names, "parameters");
  return AppendForId<ParameterId>(inputs_.parameters,
                                  number ? schema.parameters[*number].value : Column<float>());
}

TagId CustomSetup::Tag(const std::string& key, const std::string& otherwise) {
  const Schema& schema = compiler_.schema();
  const auto number = Declared(key, otherwise, schema.tag_names, "tags");
  return AppendForId<TagId>(inputs_.tags, number ? schema.tags[*number] : Column<uint32_t>());
}

bool CustomSetup::Build(absl::FunctionRef<void()> construct) {
  Problems& problems = compiler_.problems();
  const uint64_t errors = problems.error_count();
  const auto report = [&](const std::string& what) {
    problems.Error(code::kCustomFailed, custom_path_,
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
  return problems.error_count() == errors;
}

std::optional<uint32_t> CustomSetup::Declared(const std::string& key, const std::string& otherwise,
                                              const NameTable& names, std::string_view list) {
  const std::string name = Text(key, otherwise);
  return role_ == Role::kSolver ? names.Resolve(name, PathOf(key), compiler_.problems())
                                : FindDeclared(names, list, name, PathOf(key), obstacle_);
}

}  // namespace sinew
