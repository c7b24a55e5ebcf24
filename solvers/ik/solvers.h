// The factories of the built-in solvers, but for the limb's. See Registry::Factory.
#pragma once

#include <memory>

#include "sinew/v1/solvers.pb.h"
#include "solvers/core/compiler.h"
#include "solvers/core/stage.h"

namespace sinew {

std::unique_ptr<Solver> CompileAim(const v1::Solver& message, const Path& path, Compiler& compiler);
std::unique_ptr<Solver> CompileChain(const v1::Solver& message, const Path& path,
                                     Compiler& compiler);
std::unique_ptr<Solver> CompileGrounder(const v1::Solver& message, const Path& path,
                                        Compiler& compiler);
std::unique_ptr<Solver> CompileHumanoid(const v1::Solver& message, const Path& path,
                                        Compiler& compiler);
std::unique_ptr<Solver> CompileLookAt(const v1::Solver& message, const Path& path,
                                      Compiler& compiler);
std::unique_ptr<Solver> CompileWeaponAim(const v1::Solver& message, const Path& path,
                                         Compiler& compiler);
std::unique_ptr<Solver> CompileWholeBody(const v1::Solver& message, const Path& path,
                                         Compiler& compiler);

}  // namespace sinew
