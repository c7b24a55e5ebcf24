// The types of processor and solver that rigs can name.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "sinew/v1/solvers.pb.h"
#include "sinew/v1/weights.pb.h"

namespace sinew {

class Compiler;
class Path;
class Processor;
class Solver;

// A built-in type has the name of its field in the message's `kind`, and a custom one the name that
// it was registered under.
struct Registry {
  // Checks `message`, whose `kind` field is at `path`, and declares what it needs. It returns null
  // only after reporting why.
  template <typename Stage, typename Message>
  using Factory =
      std::function<std::unique_ptr<Stage>(const Message& message, const Path& path, Compiler&)>;

  std::map<std::string, Factory<Processor, v1::WeightProcessor>, std::less<>> processors;
  std::map<std::string, Factory<Solver, v1::Solver>, std::less<>> solvers;
};

// Whether `type` is a field of `Message`'s `kind`.
template <typename Message>
bool IsBuiltIn(const std::string& type) {
  const auto* field = Message::descriptor()->FindFieldByName(type);
  return field != nullptr && field->containing_oneof() != nullptr &&
         field->containing_oneof()->name() == "kind";
}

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

}  // namespace sinew
