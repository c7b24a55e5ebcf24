#include "solvers/rig/types.h"

#include "solvers/ik/limb/limb.h"
#include "solvers/ik/solvers.h"
#include "solvers/weights/processors.h"

namespace sinew {

// A list, because the linker drops a static library's self-registering objects.
const Registry& BuiltInTypes() {
  static const Registry kTypes = {
      .processors =
          {
              {"aimer_has_target", CompileAimerHasTarget},
              {"animator_state", CompileAnimatorState},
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
              {"aim", CompileAim},
              {"chain", CompileChain},
              {"grounder", CompileGrounder},
              {"humanoid", CompileHumanoid},
              {"limb", CompileLimb},
              {"look_at", CompileLookAt},
              {"weapon_aim", CompileWeaponAim},
              {"whole_body", CompileWholeBody},
          },
  };
  return kTypes;
}

}  // namespace sinew
