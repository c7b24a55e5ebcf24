#include "solvers/rig/shared_rig.h"

#include <utility>
#include <vector>

#include "solvers/base/shared_by_content.h"

namespace sinew {
namespace {

struct CheckedRig {
  std::shared_ptr<const Rig> rig;
  std::vector<v1::Problem> warnings;  // Their paths start inside the rig.
};

void ReportUnder(const Path& rig, const std::vector<v1::Problem>& found, Problems& problems) {
  for (const v1::Problem& problem : found) {
    const Path path = problem.path().empty() ? rig : rig.Field(problem.path());
    if (problem.severity() == v1::Problem::SEVERITY_ERROR) {
      problems.Error({problem.code()}, path, problem.message());
    } else {
      problems.Warning({problem.code()}, path, problem.message());
    }
  }
}

}  // namespace

std::shared_ptr<const Rig> CompileOrShareRig(const v1::Rig& message, const Path& path,
                                             const RigOptions& options, Problems& problems) {
  std::string content = SortedBytes(message);
  AppendContent(reinterpret_cast<uintptr_t>(options.types), content);
  AppendContent(options.limits, content);
  AppendContent(options.metres_per_unit, content);
  AppendContent(options.world_up, content);

  const auto checked = SharedByContent<CheckedRig>(std::move(content), [&] {
    Problems found(options.limits.problems);
    std::shared_ptr<const Rig> rig = CompileRig(message, Path(), options, found);
    if (rig != nullptr)
      return std::make_shared<CheckedRig>(CheckedRig{std::move(rig), found.Take()});
    ReportUnder(path, found.Take(), problems);
    return std::shared_ptr<CheckedRig>();
  });
  if (checked == nullptr) return nullptr;
  ReportUnder(path, checked->warnings, problems);
  return {checked, checked->rig.get()};
}

}  // namespace sinew
