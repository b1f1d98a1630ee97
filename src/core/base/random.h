#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "core/base/hash.h"

namespace lode {

// A random stream (SplitMix64). It belongs to a task, never to a thread, and its distributions
// are written out here, because those of the standard library differ between platforms.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t task) : state_(scramble(scramble(seed) + task)) {}

  std::uint64_t bits() { return scramble(state_ += kGoldenStep); }

  // Uniform on [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  // Uniform on 0 to `count - 1`. The bias, below count / 2^64, cannot be observed.
  std::size_t below(std::size_t count) { return bits() % count; }

 private:
  std::uint64_t state_;
};

// Draws from 0 to `count - 1` without replacement, in memory that grows with the draws only.
class Urn {
 public:
  explicit Urn(std::size_t count) : left_(count) {}

  bool empty() const { return left_ == 0; }

  std::size_t draw(Random& random) {
    const std::size_t place = random.below(left_);
    const std::size_t drawn = at(place);
    moved_[place] = at(--left_);
    moved_.erase(left_);
    return drawn;
  }

 private:
  std::size_t at(std::size_t place) const {
    const auto found = moved_.find(place);
    return found == moved_.end() ? place : found->second;
  }

  std::size_t left_;
  std::unordered_map<std::size_t, std::size_t> moved_;
};

}  // namespace lode
