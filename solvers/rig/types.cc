#include "solvers/rig/types.h"

#include "solvers/ik/limb.h"
#include "solvers/weights/processors.h"

namespace sinew {

// A list, because the linker drops a static library's self-registering objects.
const Registry& BuiltInTypes() {
  static const Registry types = {
      .processors =
          {
              {"aimer_has_target", CompileAimerHasTarget},
              {"compare", CompileCompare},
              {"conditions", CompileConditions},
              {"look_at_range", CompileLookAtRange},
              {"mode", CompileMode},
              {"parameter", CompileFromParameter},
              {"stance", CompileStance},
              {"state", CompileState},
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
