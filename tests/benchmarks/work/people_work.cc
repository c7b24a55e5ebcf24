// Whole ticks of an embedded scene, columns in to columns out.
#include <malloc.h>

#include <algorithm>
#include <cstring>

#include "sinew/engine/thread_pool.h"
#include "tests/benchmarks/library.h"
#include "tests/benchmarks/peer.h"
#include "tests/benchmarks/scenes.h"

namespace sinew::bench {
namespace {

// `poses`, with the bones that `frame` returns in place of theirs.
Rotations Returned(const v1::Frame& frame, size_t bone_count, Rotations poses) {
  const v1::ResultBlock& block = frame.blocks(0);
  Rotations returned(block.rotations().size() / sizeof(Quatf));
  std::memcpy(static_cast<void*>(returned.data()), block.rotations().data(),
              block.rotations().size());
  if (block.bones().empty()) return returned;
  auto next = returned.begin();
  for (size_t first = 0; first < poses.size(); first += bone_count) {
    for (const uint32_t bone : block.bones()) poses[first + bone] = *next++;
  }
  return poses;
}

Works HumanoidWorks(int count) {
  const Body body = PlainBody();
  const std::vector<Character> characters = RandomCharacters(body, count);
  const Rotations poses = RandomPoses(body, count);
  const std::shared_ptr<Stepper> ours = StartHumanoids(body, characters, poses);
  Works works = {{"humanoid/sinew", TicksOf(ours)}};
  if (const std::optional<Peer> ozz = OzzHumanoids(body, characters, poses)) {
    ozz->pass();
    CheckSamePoses(body, characters, Returned(ours->Step(), body.bones.size(), poses),
                   ozz->rotations());
    works["humanoid/ozz"] = {ozz->pass, 1.0 * count};
  }
  return works;
}

// The poses of a crowd's frame, in the order of `ids`.
Rotations InRowOrder(const v1::Frame& frame, size_t bone_count, const std::vector<uint64_t>& ids) {
  const Rotations by_id = Returned(frame, bone_count, {});
  std::vector<uint64_t> sorted = ids;
  std::ranges::sort(sorted);
  Rotations rotations;
  for (const uint64_t id : ids) {
    const auto first = by_id.begin() + (std::ranges::lower_bound(sorted, id) - sorted.begin()) *
                                           static_cast<ptrdiff_t>(bone_count);
    std::copy_n(first, bone_count, std::back_inserter(rotations));
  }
  return rotations;
}

enum class Crowd : uint8_t { kNew, kChurned, kChurnedOnRealClips };

Works CrowdBesideOzz(const std::string& suite, const Body& body, Crowd kind, int count) {
  const std::vector<Character> characters = RandomCharacters(body, count);
  const std::shared_ptr<Stepper> ours = StartCrowd(body, characters);
  const std::vector<uint64_t> ids =
      kind == Crowd::kNew ? IdsFrom(1, characters.size()) : Churn(body, characters, *ours);
  Works works = {{suite + "/sinew", TicksOf(ours)}};
  const std::optional<Peer> ozz = OzzCrowd(body, characters, MeasureClocks(body, ids, *ours));
  if (!ozz) return works;
  for (int tick = 0; tick < 5; ++tick) {
    ozz->pass();
    const Rotations returned = InRowOrder(ours->Step(), body.bones.size(), ids);
    if (kind == Crowd::kChurnedOnRealClips) {
      CheckSimilarPoses(body, returned, ozz->rotations());
    } else {
      CheckSamePoses(body, characters, returned, ozz->rotations());
    }
  }
  works[suite + "/ozz"] = {ozz->pass, 1.0 * count};
  return works;
}

constexpr size_t kManyTrios = 13;

Works CrowdWorks(int count) { return CrowdBesideOzz("crowd", FullBody(), Crowd::kNew, count); }

Works ManyClipsWorks(int count) {
  return CrowdBesideOzz("many_clips", FullBody(0, kManyTrios), Crowd::kChurned, count);
}

Works LibraryWorks(int count) {
  const std::optional<Body> body = LibraryBody(kManyTrios);
  return body ? CrowdBesideOzz("library", *body, Crowd::kChurnedOnRealClips, count) : Works();
}

Work CrowdOf(int count, const SceneOptions& options = {}) {
  const Body body = FullBody();
  return TicksOf(StartCrowd(body, RandomCharacters(body, count), options));
}

Works ThreadWorks(int count) {
  static ThreadPool pool(1);
  return {{"threads/one", CrowdOf(count)}, {"threads/two", CrowdOf(count, {.pool = &pool})}};
}

Works ScaleWorks(int count) {
  const int small = 10'000 * count / kCharacters;
  return {{"scale/1x", CrowdOf(small)}, {"scale/10x", CrowdOf(10 * small)}};
}

size_t AllocatedBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// All that the scene holds counts: its rig, its index and its frame too. The caller's tick does
// not.
void MeasureSessionBytes(Summary& summary) {
  Body body = FullBody();
  body.clips = {};
  const std::vector<Character> characters = RandomCharacters(body, summary.characters);
  const Rotations poses = RandomPoses(body, summary.characters);
  const size_t before = AllocatedBytes();
  const std::shared_ptr<Stepper> stepper = StartHumanoids(body, characters, poses);
  for (int tick = 0; tick < 3; ++tick) stepper->Step();
  v1::Tick().Swap(&stepper->tick);
  const size_t after = AllocatedBytes();
  // Another allocator, such as a sanitizer's, leaves glibc's count as it was.
  summary.Add("session_bytes", after > before ? std::optional(static_cast<double>(after - before) /
                                                              summary.characters)
                                              : std::nullopt);
}

}  // namespace

const Suite kHumanoidSuite = {
    "humanoid", HumanoidWorks,
    [](Summary& summary) { summary.AddRatio("humanoid_vs_ozz", "humanoid/ozz", "humanoid/sinew"); },
    2};

const Suite kCrowdSuite = {
    "crowd", CrowdWorks,
    [](Summary& summary) { summary.AddRatio("crowd_vs_ozz", "crowd/ozz", "crowd/sinew"); }, 3};

const Suite kManyClipsSuite = {"many_clips", ManyClipsWorks,
                               [](Summary& summary) {
                                 summary.AddRatio("many_clips_vs_ozz", "many_clips/ozz",
                                                  "many_clips/sinew");
                               },
                               3};

const Suite kLibrarySuite = {
    "library", LibraryWorks,
    [](Summary& summary) { summary.AddRatio("library_vs_ozz", "library/ozz", "library/sinew"); },
    3};

const Suite kThreadsSuite = {
    "threads", ThreadWorks,
    [](Summary& summary) { summary.AddRatio("two_threads", "threads/one", "threads/two"); }, 1.5,
    Clock::kWall};

const Suite kScaleSuite = {
    "scale", ScaleWorks,
    [](Summary& summary) { summary.AddRatio("cost_at_10x", "scale/10x", "scale/1x"); }, 4};

const Suite kMemorySuite = {"memory", nullptr, MeasureSessionBytes};

}  // namespace sinew::bench
