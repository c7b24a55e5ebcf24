#include "solvers/rig/types.h"

#include "solvers/ik/limb.h"
#include "solvers/weights/processors.h"

namespace sinew {

// A list, because the linker drops a static library's self-registering objects.
const Registry& BuiltInTypes() {
  static const Registry types = {
      .processors =
          {
              {"parameter", CompileFromParameter},
              {"target_exists", CompileTargetExists},
          },
      .solvers =
          {
              {"limb", CompileLimb},
          },
  };
  return types;
}

}  // namespace sinew
