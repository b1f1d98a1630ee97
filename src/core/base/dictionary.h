#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/hash.h"
#include "core/base/span.h"

namespace lode {

// Numbers strings in order of first appearance, and lists them in `values`.
class Dictionary {
 public:
  explicit Dictionary(std::vector<std::string>& values) : values_(values), slots_(1024) {}

  Index code(std::string_view value) {
    const std::uint64_t key = key_of(value);
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = scramble(key) & mask;; at = (at + 1) & mask) {
      Slot& slot = slots_[at];
      if (slot.code == kFree) return add(slot, key, value);
      if (slot.key == key && (value.size() < 8 || values_[slot.code] == value)) return slot.code;
    }
  }

 private:
  static constexpr Index kFree = -1;

  struct Slot {
    std::uint64_t key = 0;
    Index code = kFree;
  };

  // A value of up to seven bytes is its own key, and needs no comparison; others have a hash.
  static std::uint64_t key_of(std::string_view value) {
    if (value.size() >= 8) return std::hash<std::string_view>()(value) | std::uint64_t{1} << 63;
    std::uint64_t key = value.size();
    for (const char byte : value) key = key << 8 | static_cast<unsigned char>(byte);
    return key;
  }

  Index add(Slot& slot, std::uint64_t key, std::string_view value) {
    const auto code = static_cast<Index>(values_.size());
    values_.emplace_back(value);
    slot = {key, code};
    if (2 * values_.size() > slots_.size()) grow();
    return code;
  }

  void grow() {
    std::vector<Slot> larger(2 * slots_.size());
    const std::size_t mask = larger.size() - 1;
    for (const Slot& slot : slots_) {
      if (slot.code == kFree) continue;
      std::size_t at = scramble(slot.key) & mask;
      while (larger[at].code != kFree) at = (at + 1) & mask;
      larger[at] = slot;
    }
    slots_ = std::move(larger);
  }

  std::vector<std::string>& values_;
  std::vector<Slot> slots_;
};

}  // namespace lode
