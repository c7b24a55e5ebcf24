// The types of processor and solver that rigs can name.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sinew/v1/solvers.pb.h"
#include "sinew/v1/weights.pb.h"

namespace sinew {

class Compiler;
class Path;
class Processor;
class Solver;

// Add to it with RegisterProcessor and RegisterSolver: its members are the engine's. A built-in
// type has the name of its field in the message's `kind`.
struct Registry {
  // Checks `message`, whose `kind` field is at `path`, and declares what it needs. It returns null
  // only after reporting why.
  template <typename Stage, typename Message>
  using Factory =
      std::function<std::unique_ptr<Stage>(const Message& message, const Path& path, Compiler&)>;

  std::map<std::string, Factory<Processor, v1::WeightProcessor>, std::less<>> processors;
  std::map<std::string, Factory<Solver, v1::Solver>, std::less<>> solvers;
};

// Copy it to add types of your own.
const Registry& BuiltInTypes();

}  // namespace sinew
