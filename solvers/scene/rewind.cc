#include "solvers/scene/rewind.h"

#include "absl/strings/str_cat.h"
#include "solvers/base/limits.h"

namespace sinew {
namespace {

constexpr size_t kBatchesForEachRecording = 32;

}  // namespace

Rewind::Rewind(const v1::History& settings, const Population& population, const Ground& ground,
               const Limits& limits, SceneThreads threads, Problems& problems)
    : population_(population),
      ground_(ground),
      limits_(limits),
      threads_(threads),
      history_(settings.ticks(), limits.history_bytes) {
  const Path top;
  const Path path = top.Field("history");
  problems.WithinLimit(settings.ticks(), limits.history_ticks, "history_ticks",
                       path.Field("ticks"));
}

void Rewind::EndTick(uint64_t number, Problems& problems) {
  if (history_.past_ticks() == 0) return;
  Record(number);
  if (!history_.overflowed()) return;
  const uint64_t kept = history_.first_number() == 0 ? 0 : number + 1 - history_.first_number();
  const Path top;
  problems.set_session(0);
  problems.Warning(code::kLimitExceeded, top.Field("history"),
                   absl::StrCat("only ", kept, " ticks fit in ",
                                DescribeLimit("history_bytes", limits_.history_bytes),
                                "; keep fewer ticks, or use fewer hitboxes"));
}

void Rewind::Answer(const RayMessages& rays, uint64_t number, Problems& problems,
                    RayResults& results) {
  if (!rays.empty() && history_.last_number() != number) Record(number);
  AnswerRays(rays, history_, ground_, limits_, problems, results, threads_.host);
}

void Rewind::Record(uint64_t number) {
  if (!std::exchange(arranged_, true)) Arrange();
  const size_t batches = recorder_.Begin(number, ground_, history_);
  threads_.ForEach(batches, kBatchesForEachRecording, [&](size_t i, bool /*has_next*/) {
    recorder_.RecordBatch(i, batches_[i]->memory.data(), batches_[i]->due);
  });
}

void Rewind::Arrange() {
  recorder_.Clear();
  batches_.clear();
  for (const auto& entry : population_.groups()) {
    const Rig& rig = entry.second->rig();
    if (rig.hitboxes == nullptr || entry.second->size() == 0) continue;
    recorder_.AddRig(*rig.hitboxes);
    entry.second->ForEachBatch([&](Batch& batch) {
      std::array<uint64_t, kLanes> ids;
      for (const size_t lane : batch.live()) ids[lane] = batch.sessions[lane]->id;
      recorder_.AddBatch(*rig.hitboxes, rig.schema, std::span(ids).first(batch.count));
      batches_.push_back(&batch);
    });
  }
  recorder_.Arrange();
}

}  // namespace sinew
