#pragma once

#include <cstdint>
#include <vector>

#include "core/base/hash.h"
#include "core/base/span.h"

namespace lode::logs {

// Numbers 64-bit keys from 0, in order of first appearance.
class KeyNumbers {
 public:
  static std::uint64_t pair(Index a, Index b) {
    return std::uint64_t{static_cast<std::uint32_t>(a)} << 32 | static_cast<std::uint32_t>(b);
  }

  bool contains(std::uint64_t key) const { return slots_[place(key)].number != kFree; }

  Index number(std::uint64_t key) {
    Slot& slot = slots_[place(key)];
    if (slot.number != kFree) return slot.number;
    slot = {key, size_++};
    if (2 * static_cast<std::size_t>(size_) > slots_.size()) {
      std::vector<Slot> old(2 * slots_.size());
      old.swap(slots_);
      for (const Slot& moved : old) {
        if (moved.number != kFree) slots_[place(moved.key)] = moved;
      }
    }
    return size_ - 1;
  }

 private:
  static constexpr Index kFree = -1;
  struct Slot {
    std::uint64_t key = 0;
    Index number = kFree;
  };

  std::size_t place(std::uint64_t key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = scramble(key) & mask;
    while (slots_[at].number != kFree && slots_[at].key != key) at = (at + 1) & mask;
    return at;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  Index size_ = 0;
};

}  // namespace lode::logs
