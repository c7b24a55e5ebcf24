// A plain humanoid for demos and tests.
#pragma once

#include "sinew/v1/rig.pb.h"

namespace sinew {

// 22 bones named for their roles, parents first, and no sets. It is 1.75 m tall, stands on
// the origin in a T-pose and faces +Z, with +Y up and its left at +X. Every rest rotation is the
// identity. Its elbows point a little back and its knees a little forward, so limbs need no hint.
//
// It has the clips idle, walk, run, lean and attack, and no animator, so it stays at rest until it
// is told to play. The sockets crossbow, muzzle and foregrip ride its right hand.
v1::Rig Mannequin();

}  // namespace sinew
