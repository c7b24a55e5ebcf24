// A plain humanoid for demos and tests, which needs no file. Its bones come from a table of
// offsets. Its clips are procedural: code poses the body at each time, with two-bone IK for the
// feet and hands, and the poses are recorded as keys. It has the same bits on every machine.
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
