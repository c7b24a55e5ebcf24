// How an import says what it is doing, to whoever waits for it.
#pragma once

#include <functional>
#include <string_view>

namespace sinew {

// While one exists, the imports of its thread tell it each step that may take long.
class ImportProgress {
 public:
  // `step` is empty once the import is over.
  using Listener = std::function<void(std::string_view step)>;

  explicit ImportProgress(Listener listener);
  ~ImportProgress();

  ImportProgress(const ImportProgress&) = delete;
  ImportProgress& operator=(const ImportProgress&) = delete;

  // Such as `reading walk.fbx`. A long step repeats it now and then.
  static void Report(std::string_view step);

 private:
  Listener listener_;
  const ImportProgress* outer_;
};

}  // namespace sinew
