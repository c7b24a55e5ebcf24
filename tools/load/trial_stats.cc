#include "tools/load/trial_stats.h"

#include <algorithm>

namespace sinew::load {

Clock::time_point Schedule::Due(size_t scene, uint64_t tick) const {
  const double turns =
      static_cast<double>(tick) - 1 + static_cast<double>(scene) / static_cast<double>(scenes);
  return start + std::chrono::duration_cast<Clock::duration>(period * turns);
}

TrialStats::TrialStats(const Schedule& schedule, uint64_t last_kept)
    : last_kept_(last_kept), schedule_(schedule), frames_(schedule.scenes) {}

Schedule TrialStats::StartAt(Clock::time_point start) {
  const std::lock_guard lock(mutex_);
  schedule_.start = start;
  return schedule_;
}

void TrialStats::Sent(size_t scene, uint64_t tick, size_t bytes, Clock::time_point when) {
  const std::lock_guard lock(mutex_);
  if (tick < schedule_.first_timed) return;
  counts_.lateness.Add(Seconds(when - schedule_.Due(scene, tick)).count());
  counts_.sent_bytes += bytes;
}

void TrialStats::Received(size_t scene, const grpc::ByteBuffer& frame, Clock::time_point when) {
  const std::lock_guard lock(mutex_);
  const uint64_t tick = frames_[scene]++;
  last_frame_ = when;
  KeepSome(scene, tick, frame);
  if (tick < schedule_.first_timed) return;
  const Seconds latency = when - schedule_.Due(scene, tick);
  counts_.latency.Add(latency.count());
  if (latency > schedule_.period) ++counts_.missed;
  counts_.received_bytes += frame.Length();
}

// Evenly spaced ticks, each from another scene. Tick 0 is always among them.
void TrialStats::KeepSome(size_t scene, uint64_t tick, const grpc::ByteBuffer& frame) {
  constexpr uint64_t kMostFrames = 32;
  constexpr size_t kMostBytes = size_t{64} << 20;
  constexpr uint64_t kSceneStep = 10'007;  // A prime above the most scenes.
  const uint64_t spacing = last_kept_ / kMostFrames + 1;
  if (tick > last_kept_ || tick % spacing != 0) return;
  if (scene != tick / spacing * kSceneStep % schedule_.scenes) return;
  // Large frames are kept less often, and still from the whole run.
  if (kept_bytes_ * last_kept_ > kMostBytes * tick) return;
  kept_[tick] = frame;
  if (tick > 0) kept_bytes_ += frame.Length();
}

void TrialStats::ThreadEnded(double busy_share) {
  const std::lock_guard lock(mutex_);
  counts_.busiest_thread = std::max(counts_.busiest_thread, busy_share);
}

void TrialStats::Fail(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  failure_.Update(reason);
}

void TrialStats::GiveUp(Clock::time_point when) {
  const std::lock_guard lock(mutex_);
  for (size_t scene = 0; scene < frames_.size(); ++scene) {
    for (uint64_t tick = std::max(frames_[scene], schedule_.first_timed); tick <= schedule_.last;
         ++tick) {
      const Seconds latency = when - schedule_.Due(scene, tick);
      if (latency <= schedule_.period) break;
      counts_.latency.Add(latency.count());
      ++counts_.missed;
      ++counts_.unanswered;
    }
  }
}

TrialStats::Backlog TrialStats::backlog() const {
  const std::lock_guard lock(mutex_);
  const auto last_in_line = std::ranges::min_element(frames_);
  return {.fewest_frames = *last_in_line,
          .oldest_due = schedule_.Due(last_in_line - frames_.begin(), *last_in_line),
          .last_frame = last_frame_,
          .failure = failure_};
}

Counts TrialStats::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

KeptFrames TrialStats::kept() const {
  const std::lock_guard lock(mutex_);
  return kept_;
}

}  // namespace sinew::load
