// A scene as it was, for rolling back to. See Scene::Save.
#pragma once

#include <memory>

namespace sinew {

struct SceneContents;

// It holds copies of what ticks change, and shares rigs and ground with its scene. Saving into it
// again reuses its memory. It may outlive the scene.
class Checkpoint {
 public:
  Checkpoint();
  Checkpoint(Checkpoint&&) noexcept;
  Checkpoint& operator=(Checkpoint&&) noexcept;
  ~Checkpoint();

 private:
  friend class Scene;
  struct Copies;

  void Take(const SceneContents& contents);
  // False, and nothing changes, unless it was taken of these contents.
  bool PutBack(const SceneContents& contents) const;

  std::unique_ptr<Copies> copies_;
};

}  // namespace sinew
