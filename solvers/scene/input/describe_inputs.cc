#include "solvers/scene/input/describe_inputs.h"

#include <string>

#include "absl/container/flat_hash_set.h"
#include "solvers/scene/input/session_inputs.h"

namespace sinew {
namespace {

void DescribeVectors(const v1::Rig& rig, const Anchors& anchors, v1::Tick& tick) {
  for (const v1::IkSet& set : rig.sets()) {
    for (const v1::WeightProcessor& processor : set.processors()) {
      const std::string& name = processor.look_at_range().up_vector();
      const Vec3d* vector = anchors.FindVector(NameHash(name));
      if (vector != nullptr) Write(*vector, (*tick.mutable_vectors())[name]);
    }
  }
}

}  // namespace

v1::Tick DescribeInputs(const Population& population, const Anchors& anchors,
                        std::span<const uint64_t> sessions) {
  v1::Tick tick;
  absl::flat_hash_set<uint64_t> seen;
  absl::flat_hash_set<const Group*> groups;
  for (const uint64_t id : sessions) {
    const Session* session = population.Find(id);
    if (session == nullptr || !seen.insert(id).second) continue;
    v1::Spawn& spawn = *tick.add_spawn();
    spawn.set_id(id);
    spawn.set_rig(session->group->name());
    InputDescriber describer = {population,      anchors, session->group->rig().schema,
                                session->lane(), tick,    *tick.add_updates()};
    describer.update.set_id(id);
    DescribeInputs(describer);
    if (groups.insert(session->group).second) {
      DescribeVectors(session->group->rig().message, anchors, tick);
    }
  }
  return tick;
}

}  // namespace sinew
