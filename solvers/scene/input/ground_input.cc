// Whether a session's root stands on the ground, and what the client's physics found under its
// feet.

#include "solvers/base/sorted_map.h"
#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

void ReadStanding(UpdateReader& in) {
  if (!in.update.has_stand_on_ground()) return;
  in.effects.stands = {in.update.stand_on_ground() ? "\1" : "\0", 1};
}

void ReadStandingColumns(ColumnReader& in) {
  in.effects.stands = in.block.stand_on_ground();
  if (!in.effects.stands.empty())
    in.CheckSwitches(in.effects.stands, in.path.Field("stand_on_ground"));
}

void DescribeStanding(InputDescriber& out) {
  out.update.set_stand_on_ground(out.lane.Get(out.schema.standing.wanted) != 0);
}

void ReadGroundHits(UpdateReader& in) {
  const NameTable& feet = in.schema.foot_names;
  for (int i = 0; i < in.update.reset_ground_hits_size(); ++i) {
    if (auto foot = feet.Resolve(in.update.reset_ground_hits(i),
                                 in.path.Item("reset_ground_hits", i), in.problems)) {
      in.Set(in.schema.ground_hits[*foot].given, 0);
    }
  }
  ForEachSorted(in.update.ground_hits(), [&](const std::string& name, const v1::GroundHit& hit) {
    const Path at = in.path.Entry("ground_hits", name);
    const std::optional<uint32_t> foot = feet.Resolve(name, at, in.problems);
    if (!foot) return;
    const HitColumns& columns = in.schema.ground_hits[*foot];
    in.Set(columns.given, 1);
    in.Set(columns.found, hit.miss() ? 0 : 1);
    in.Set(columns.point, ReadVector(hit.point(), kPositionRange, at.Field("point"), in.problems));
    in.Set(columns.normal,
           ReadVector(hit.normal(), kPositionRange, at.Field("normal"), in.problems).As<float>());
  });
}

void ReadGroundHitsColumns(ColumnReader& in) {
  for (int i = 0; i < in.block.ground_hits_size(); ++i) {
    const v1::Block::GroundHits& hits = in.block.ground_hits(i);
    const Path at = in.path.Item("ground_hits", i);
    const auto foot = in.schema.foot_names.Resolve(hits.foot(), at.Field("foot"), in.problems);
    const std::string_view found = hits.found();
    if (!foot || (!found.empty() && !in.CheckSwitches(found, at.Field("found")))) continue;
    const HitColumns& columns = in.schema.ground_hits[*foot];
    in.Add(InputColumn<uint32_t>{.column = columns.given, .otherwise = 1}, at);
    in.Add(InputColumn<uint32_t>{.column = columns.found, .otherwise = 1, .filled = found}, at);
    in.Add(
        InputColumn<Vec3d>{"points", hits.points(), columns.point, kPositionRange, {}, {}, found},
        at);
    in.Add(
        InputColumn<Vec3f>{
            "normals", hits.normals(), columns.normal, kPositionRange, Vec3f{}, {}, found},
        at);
  }
}

void DescribeGroundHits(InputDescriber& out) {
  for (size_t i = 0; i < out.schema.foot_names.size(); ++i) {
    const std::string& foot = out.schema.foot_names[i];
    const HitColumns& columns = out.schema.ground_hits[i];
    if (out.lane.Get(columns.given) == 0) continue;
    v1::GroundHit& hit = (*out.update.mutable_ground_hits())[foot];
    hit.set_miss(out.lane.Get(columns.found) == 0);
    Write(out.lane.Get(columns.point), *hit.mutable_point());
    Write(out.lane.Get(columns.normal).As<double>(), *hit.mutable_normal());
  }
}

}  // namespace

const CompoundInput kStandingInput = {ReadStanding, ReadStandingColumns, DescribeStanding};
const CompoundInput kGroundHitsInput = {ReadGroundHits, ReadGroundHitsColumns, DescribeGroundHits};

}  // namespace sinew
