#include "solvers/animation/bone_tracer.h"

#include "solvers/animation/clip_sampler.h"

namespace sinew {

BoneTracer::BoneTracer(const Skeleton& skeleton, BoneSpan bones) {
  std::vector<std::optional<size_t>> node_of(skeleton.node_count());
  for (const BoneIndex traced : bones) {
    std::optional<size_t> parent;
    for (const BoneIndex bone : skeleton.PathTo(traced)) {
      if (!node_of[Number(bone)]) {
        node_of[Number(bone)] = nodes_.size();
        nodes_.push_back({bone, parent});
      }
      parent = node_of[Number(bone)];
    }
    traced_.push_back(*parent);
  }
}

std::vector<std::vector<Transformd>> BoneTracer::Trace(const Clip& clip, double start,
                                                       double seconds, size_t count) const {
  std::vector<std::vector<Transformd>> paths(traced_.size());
  std::vector<std::array<Transformd, kLanes>> placed(nodes_.size());
  for (size_t first = 0; first <= count; first += kLanes) {
    const size_t lanes = std::min(kLanes, count + 1 - first);
    ClipSampler sampler(clip, [&](size_t lane) {
      return start + seconds * static_cast<double>(first + lane) / static_cast<double>(count);
    });
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const TransformRows local = sampler.Sample(nodes_[i].bone);
      const std::optional<size_t> parent = nodes_[i].parent;
      for (size_t lane = 0; lane < lanes; ++lane) {
        placed[i][lane] =
            parent ? Compose(placed[*parent][lane], local.Get(lane)) : local.Get(lane);
      }
    }
    for (size_t i = 0; i < traced_.size(); ++i) {
      paths[i].insert(paths[i].end(), placed[traced_[i]].begin(),
                      placed[traced_[i]].begin() + lanes);
    }
  }
  return paths;
}

}  // namespace sinew
