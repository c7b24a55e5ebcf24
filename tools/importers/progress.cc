#include "tools/importers/progress.h"

#include <utility>

namespace sinew {
namespace {

thread_local const ImportProgress* innermost = nullptr;

}  // namespace

ImportProgress::ImportProgress(Listener listener)
    : listener_(std::move(listener)), outer_(std::exchange(innermost, this)) {}

ImportProgress::~ImportProgress() { innermost = outer_; }

void ImportProgress::Report(std::string_view step) {
  if (innermost != nullptr) innermost->listener_(step);
}

}  // namespace sinew
