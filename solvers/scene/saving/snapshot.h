// A scene to and from a SavedScene.
//
// State is saved in three ways. A snapshot is the whole scene as sealed bytes, which any process
// can restore. A session's state is the same for one session (session_state.h). Both store columns
// by name (session_codec.h), and both are checked when they are read, like any other input. A
// checkpoint is a plain copy in memory, which only the scene that saved it can roll back to
// (checkpoint.cc).
#pragma once

#include "sinew/engine/scene.h"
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

struct SceneParts;

// Both take a SavedScene one part at a time, so that the scene is never in memory as a message too.
// This one appends to `bytes`, and stops early once they are past kMostSealedBytes.
void SaveScene(const SceneParts& scene, std::string& bytes);
absl::StatusOr<std::unique_ptr<Scene>> LoadScene(std::string_view saved,
                                                 const SceneOptions& options);

// Its floats and doubles, at any depth. It does not look inside columns.
bool AllNumbersAreFinite(const google::protobuf::Message& message);

}  // namespace sinew
