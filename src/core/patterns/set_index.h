#pragma once

#include <cstdint>
#include <vector>

#include "core/patterns/set_tree.h"

namespace lode {

// Finds the node of an itemset in constant time. A set's key is the exclusive or of random keys
// of its items, so adding or removing an item is one operation.
//
// The constructor makes sure that the keys of the tree's sets all differ, so looking one of them up
// is exact without comparing items. Any other set is reported absent, but for a chance of about one
// in 2^64 for each set of the tree.
class SetIndex {
 public:
  using Key = std::uint64_t;

  static constexpr Index kAbsent = -1;

  struct Entry {
    Index node;  // kAbsent if the set is not in the tree.
    Index count;
  };

  // The sets of the tree must be distinct.
  SetIndex(Context& context, const SetTreeView& tree);

  Key item_key(Index item) const { return item_keys_[item]; }

  void prefetch(Key key) const { __builtin_prefetch(&slots_[home(key)]); }

  Entry find(Key key) const {
    if (key == kFree) return root_;
    std::size_t at = home(key);
    for (; slots_[at].key != key; at = next(at)) {
      if (slots_[at].key == kFree) return {kAbsent, 0};
    }
    return slots_[at].entry;
  }

 private:
  static constexpr Key kFree = 0;  // Also the key of the empty set.

  struct Slot {
    Key key;
    Entry entry;
  };

  std::size_t home(Key key) const { return ((key >> 32) * slots_.size()) >> 32; }
  std::size_t next(std::size_t at) const { return at + 1 == slots_.size() ? 0 : at + 1; }
  bool fill(Context& context, const SetTreeView& tree, std::uint64_t seed);

  Entry root_;
  std::vector<Key> item_keys_;
  Buffer<Slot> slots_;
};

}  // namespace lode
