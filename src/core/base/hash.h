#pragma once

#include <cstddef>
#include <cstdint>

namespace lode {

// 2^64 divided by the golden ratio: an odd step that visits all 64-bit values evenly.
constexpr std::uint64_t kGoldenStep = 0x9e3779b97f4a7c15ULL;

// A one-to-one map in which every input bit affects every output bit (SplitMix64's constants).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

// Adds a value to a running hash. Cheap and weak: scramble() the end result.
constexpr std::uint64_t hash_step(std::uint64_t hash, std::uint64_t value) {
  return ((hash << 5 | hash >> 59) ^ (value + 1)) * kGoldenStep;
}

// The size of an open-addressing table for `entries`: a power of two, at most half full.
constexpr std::size_t table_size(std::size_t entries) {
  std::size_t size = 16;
  while (size < 2 * entries) size *= 2;
  return size;
}

}  // namespace lode
