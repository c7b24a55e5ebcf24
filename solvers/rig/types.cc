// The one list of built-in processors and solvers.

#include "sinew/engine/registry.h"
#include "solvers/ik/aim/aim.h"
#include "solvers/ik/chain/chain.h"
#include "solvers/ik/grounding/grounder.h"
#include "solvers/ik/humanoid/humanoid.h"
#include "solvers/ik/limb/limb.h"
#include "solvers/ik/look_at/look_at.h"
#include "solvers/ik/weapon_aim/weapon_aim.h"
#include "solvers/ik/whole_body/whole_body.h"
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
