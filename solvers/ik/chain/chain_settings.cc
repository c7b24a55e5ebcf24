#include "solvers/ik/chain/chain_settings.h"

#include <algorithm>

#include "solvers/ik/read_links.h"
#include "solvers/math/series.h"

namespace sinew {
namespace {

// DLS's defaults, unless the limits are lower.
constexpr uint64_t kLeastSquaresSweeps = 500;
constexpr uint64_t kLeastSquaresRestarts = 100;

LeastSquaresSettings ReadLeastSquares(const v1::Chain& chain, float tolerance, const Path& path,
                                      const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const uint64_t most = compiler.limits().restarts;
  const uint64_t restarts =
      chain.has_restarts() ? chain.restarts() : std::min(kLeastSquaresRestarts, most);
  problems.WithinLimit(restarts, most, "restarts", path.Field("restarts"));
  if (chain.has_tolerance_degrees() && !chain.match_rotation() && !chain.has_match_axis()) {
    problems.Warning(
        code::kNoEffect, path.Field("tolerance_degrees"),
        "it does nothing without `match_rotation` or `match_axis`; set one, or remove it");
  }
  const double at_a_metre = tolerance * compiler.options().metres_per_unit / kRadiansPerDegree;
  return {
      .restarts = static_cast<uint32_t>(restarts),
      .seed = chain.seed(),
      .tolerance_degrees = ReadFloat(
          chain.has_tolerance_degrees() ? chain.tolerance_degrees() : std::min(at_a_metre, 180.0),
          {0, 180}, path.Field("tolerance_degrees"), problems)};
}

void WarnOfLeastSquaresSettings(const v1::Chain& chain, const Path& path, Problems& problems) {
  const auto warn_if = [&](bool given, const char* field) {
    if (!given) return;
    problems.Warning(code::kNoEffect, path.Field(field),
                     "only DLS uses it; set `method` to DLS, or remove it");
  };
  warn_if(chain.has_restarts(), "restarts");
  warn_if(chain.seed() != 0, "seed");
  warn_if(chain.has_tolerance_degrees(), "tolerance_degrees");
}

std::optional<Vec3f> ReadMatchAxis(const v1::Chain& chain, const Path& path, Problems& problems) {
  if (!chain.has_match_axis()) return std::nullopt;
  const Path at = path.Field("match_axis");
  if (chain.match_rotation()) {
    problems.Error(
        code::kConflict, at,
        "`match_rotation` would fix the roll that it leaves free; remove one of the two");
  } else if (chain.method() == v1::Chain::TWO_BONE) {
    problems.Error(code::kConflict, at,
                   "TWO_BONE matches a whole rotation or none; use another method, such as DLS");
  }
  return ReadDirection(chain.match_axis(), at, problems).As<float>();
}

bool ReadLimitSpeed(const v1::Chain& chain, const Path& path, Problems& problems) {
  if (!chain.limit_speed()) return false;
  const Path at = path.Field("limit_speed");
  if (chain.method() == v1::Chain::TWO_BONE) {
    problems.Error(code::kConflict, at,
                   "TWO_BONE keeps no last pose to move from; use another method, such as DLS");
  } else if (chain.start_from() != v1::Chain::LAST_SOLUTION) {
    problems.Warning(code::kNoEffect, at,
                     "only a chain that follows its target has a speed; set `start_from` to "
                     "LAST_SOLUTION");
    return false;
  }
  return true;
}

}  // namespace

ChainSettings ReadChainSettings(const v1::Chain& chain, const Path& path,
                                const Compiler& compiler) {
  Problems& problems = compiler.problems();
  const bool least_squares = chain.method() == v1::Chain::DLS;
  const auto most_sweeps =
      static_cast<uint32_t>(std::min(kLeastSquaresSweeps, compiler.limits().iterations));
  ChainSettings settings = {
      .fabrik = chain.method() == v1::Chain::FABRIK,
      .iterations = least_squares ? ReadIterations(chain, path, compiler, most_sweeps)
                                  : ReadIterations(chain, path, compiler),
      .tolerance = ReadFloat(chain.has_tolerance() ? chain.tolerance() : compiler.Metres(0.001),
                             {0, kPositionRange.max}, path.Field("tolerance"), problems),
      .spread = ReadFloat(chain.spread(), {0, 0.95}, path.Field("spread"), problems),
      .match_rotation = chain.match_rotation() || chain.has_match_axis(),
      .match_axis = ReadMatchAxis(chain, path, problems),
      .remembers = chain.start_from() == v1::Chain::LAST_SOLUTION,
      .bend_strength =
          ReadFloat(chain.bend_strength(), kUnitRange, path.Field("bend_strength"), problems),
  };
  settings.limit_speed = ReadLimitSpeed(chain, path, problems);
  if (least_squares) {
    settings.least_squares = ReadLeastSquares(chain, settings.tolerance, path, compiler);
  } else {
    WarnOfLeastSquaresSettings(chain, path, problems);
  }
  if (settings.bend_strength < 1) {
    settings.bend_halvings_per_second =
        static_cast<float>(60 * Halvings(1.0 - settings.bend_strength));
  }
  if (chain.spread() > 0 && chain.method() != v1::Chain::CCD) {
    problems.Warning(code::kNoEffect, path.Field("spread"), "only CCD has a spread; remove it");
  }
  if (!chain.bend_toward().empty() && chain.bend_strength() == 0 &&
      chain.method() != v1::Chain::TWO_BONE) {
    problems.Warning(code::kNoEffect, path.Field("bend_toward"),
                     "it does nothing while `bend_strength` is 0; give a strength up to 1");
  }
  return settings;
}

}  // namespace sinew
