// A scene's contents to and from a SavedScene.
//
// State is saved in three ways. A snapshot is the whole scene as sealed bytes, which any process
// can restore. A session's state is the same for one session (session_state.h). Both store columns
// by name (session_codec.h), and both are checked when they are read, like any other input. A
// checkpoint is a plain copy in memory, which only the scene that saved it can roll back to
// (checkpoint.cc).
#pragma once

#include "sinew/v1/saved_scene.pb.h"
#include "solvers/ground/ground.h"
#include "solvers/history/history.h"
#include "solvers/scene/population.h"

namespace sinew {

// All of a scene that ticks change, and that outlasts them.
struct SceneContents {
  Population& population;
  Anchors& anchors;
  Ground& ground;
  History& history;
  v1::Frame& last_frame;
  bool& frame_is_restored;  // It came from a snapshot, so no part of it may be used again.
};

// Both leave the settings and the rigs to the caller.
void SaveContents(const SceneContents& contents, v1::SavedScene& saved);
// `contents` are those of a new scene, and are of no use after an error. `problems` are the ones
// that its population reports to. The history is left to History::Load.
void LoadContents(const v1::SavedScene& saved, const Limits& limits, const SceneContents& contents,
                  Problems& problems);

// Its floats and doubles, at any depth. It does not look inside columns.
bool AllNumbersAreFinite(const google::protobuf::Message& message);

}  // namespace sinew
