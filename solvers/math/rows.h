// Values of 16 characters, one in each lane. These plain structs are all that crosses into a
// kernel.
#pragma once

#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "sinew/engine/geometry.h"

namespace sinew {

// The same on every CPU, so that storage does not depend on the SIMD target.
inline constexpr size_t kLanes = 16;

// A set of lanes. Iterating gives their numbers, rising.
class LaneMask {
 public:
  class Iterator {
   public:
    explicit Iterator(uint32_t bits) : bits_(bits) {}
    size_t operator*() const { return static_cast<size_t>(std::countr_zero(bits_)); }
    void operator++() { bits_ &= bits_ - 1; }
    bool operator==(const Iterator&) const = default;

   private:
    uint32_t bits_;
  };

  constexpr LaneMask() = default;
  constexpr explicit LaneMask(uint32_t bits) : bits_(bits) {}
  static constexpr LaneMask First(size_t count) { return LaneMask((1U << count) - 1); }
  static constexpr LaneMask Only(size_t lane) { return LaneMask(1U << lane); }
  // That lane or none, without a branch.
  static constexpr LaneMask If(bool has, size_t lane) { return LaneMask((has ? 1U : 0U) << lane); }
  static constexpr LaneMask All() { return First(kLanes); }

  uint32_t bits() const { return bits_; }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  size_t count() const { return static_cast<size_t>(std::popcount(bits_)); }
  bool Has(size_t lane) const { return ((bits_ >> lane) & 1) != 0; }
  Iterator begin() const { return Iterator(bits_); }
  static Iterator end() { return Iterator(0); }

  LaneMask operator&(LaneMask other) const { return LaneMask(bits_ & other.bits_); }
  LaneMask operator|(LaneMask other) const { return LaneMask(bits_ | other.bits_); }
  LaneMask operator-(LaneMask other) const { return LaneMask(bits_ & ~other.bits_); }
  void operator&=(LaneMask other) { *this = *this & other; }
  void operator|=(LaneMask other) { *this = *this | other; }
  void operator-=(LaneMask other) { *this = *this - other; }
  bool operator==(const LaneMask&) const = default;

 private:
  uint32_t bits_ = 0;
};

template <typename Value>
struct ScalarOf {
  using Type = Value;
};

template <typename Value>
  requires std::is_class_v<Value>
struct ScalarOf<Value> {
  using Type = typename Value::Scalar;
};

// One `Value` for each lane, with a row for each component: sixteen x, then sixteen y, and so on.
template <typename Value>
struct alignas(64) Rows {
  using Scalar = typename ScalarOf<Value>::Type;
  static constexpr size_t kCount = sizeof(std::array<Value, 1>) / sizeof(Scalar);
  using Components = std::array<Scalar, kCount>;

  Scalar row[kCount][kLanes];

  Value Get(size_t lane) const {
    assert(lane < kLanes);
    Components components;
#pragma GCC unroll 4
    for (size_t i = 0; i < kCount; ++i) components[i] = row[i][lane];
    return std::bit_cast<Value>(components);
  }

  void Set(size_t lane, const Value& value) {
    assert(lane < kLanes);
    const auto components = std::bit_cast<Components>(value);
#pragma GCC unroll 4
    for (size_t i = 0; i < kCount; ++i) row[i][lane] = components[i];
  }

  void Fill(const Value& value) {
    for (size_t lane = 0; lane < kLanes; ++lane) Set(lane, value);
  }

  void CopyLanes(const Rows& from, LaneMask lanes) {
    if (lanes == LaneMask::All()) {
      *this = from;
    } else {
      for (const size_t lane : lanes) Set(lane, from.Get(lane));
    }
  }
};

// Transforms in character space, or in a bone's.
struct TransformRows {
  Rows<Vec3f> translation;
  Rows<Quatf> rotation;
  Rows<Vec3f> scale;

  Transformd Get(size_t lane) const {
    return {translation.Get(lane).As<double>(), rotation.Get(lane).As<double>(),
            scale.Get(lane).As<double>()};
  }
};

}  // namespace sinew
