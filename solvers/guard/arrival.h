// The timing of interpolated input. Each new value is reached, at a steady speed, a fixed time
// after it came. A value is new if its hash differs, so one that the game repeats counts as held.
#pragma once

#include <bit>
#include <string>

#include "solvers/core/compiler.h"

namespace sinew {

class Arrival {
 public:
  struct Step {
    LaneMask under_way;  // They do not arrive on this update.
    Rows<float> share;   // Of the way that is left. It is 1 in the other lanes.
  };

  Arrival(const std::string& key, float seconds, Compiler& compiler)
      : seconds_(seconds),
        hash_(compiler.AddColumn(key + "hash", ColumnKind::kState, uint32_t{0})),
        left_(compiler.AddColumn(key + "left", ColumnKind::kState, kNoValueYet, kSecondsRange)) {}

  // A multiplicative hash, with a rotation so that two changes of sign do not cancel.
  template <typename Value>
  static void AddToHash(const Rows<Value>& values, Rows<uint32_t>& hash) {
    using Words = std::array<uint32_t, sizeof(typename Rows<Value>::Scalar) / sizeof(uint32_t)>;
    for (const auto& row : values.row) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        for (const uint32_t word : std::bit_cast<Words>(row[lane])) {
          hash.row[0][lane] = std::rotl(hash.row[0][lane] ^ word, 5) * 16777619U;
        }
      }
    }
  }

  // `lanes` have a value. The first after having none is reached at once.
  Step Advance(const BatchView& batch, LaneMask lanes, const Rows<uint32_t>& hash) const {
    Step step;
    step.share.Fill(1);
    for (const size_t lane : batch.live - lanes) batch[left_].Set(lane, kNoValueYet);
    for (const size_t lane : lanes) {
      const Lane session = {batch.columns, lane};
      float left = session.Get(left_);
      if (left != kNoValueYet && session.Get(hash_) != hash.Get(lane)) left = seconds_;
      const float dt = batch.dt.Get(lane);
      const bool arrives = left <= dt * 1.001F;  // Three 60ths may round to less than a 20th.
      session.Set(hash_, hash.Get(lane));
      session.Set(left_, arrives ? 0 : left - dt);
      if (arrives) continue;
      step.under_way |= LaneMask::Only(lane);
      step.share.Set(lane, dt / left);
    }
    return step;
  }

 private:
  static constexpr float kNoValueYet = -1;

  float seconds_;
  Column<uint32_t> hash_;
  Column<float> left_;  // Seconds until it arrives.
};

}  // namespace sinew
