// Samples single tracks, for whatever studies clips while a rig compiles.
#pragma once

#include "solvers/animation/clip.h"

namespace sinew {

// One part of `bone`, at each lane's own moment.
void SampleRotation(Cursors& at, BoneIndex bone, Rows<Quatf>& out);
void SampleVector(Cursors& at, Part part, BoneIndex bone, Rows<Vec3f>& out);

// Fills in what `key` holds of its arcs.
void MeasureArcs(const Rows<Quatf>& next, Strip::Key& key);

}  // namespace sinew
