#include "core/patterns/set_index.h"

#include <algorithm>
#include <atomic>

#include "core/base/parallel.h"
#include "core/base/random.h"

namespace lode {

SetIndex::SetIndex(Context& context, const SetTreeView& tree)
    : root_{kEmptySet, tree.count(kEmptySet)},
      item_keys_(tree.item_count()),
      slots_(2 * tree.size()) {
  // Two of ten million keys collide in about three tries of a million.
  for (std::uint64_t seed = 0; !fill(context, tree, seed); ++seed) require_intact(seed < 8);
}

// Returns false if two sets have the same key.
bool SetIndex::fill(Context& context, const SetTreeView& tree, std::uint64_t seed) {
  Random random(seed, 0);
  for (Key& key : item_keys_) key = random.bits();
  Buffer<Key> keys(tree.size());
  keys[kEmptySet] = kFree;
  for (Index node = 1; static_cast<std::size_t>(node) < tree.size(); ++node) {
    keys[node] = keys[tree.parent(node)] ^ item_keys_[tree.item(node)];
  }
  parallel_for(context, Blocks(slots_.size(), 1U << 17), 4, [&](Block block, Context&) {
    std::fill_n(&slots_[block.first], block.size(), Slot{});
  });

  std::atomic<bool> distinct{true};
  parallel_for(context, Blocks(tree.size(), 1U << 14), 40, [&](Block block, Context&) {
    for (std::size_t i = std::max<std::size_t>(block.first, 1); i < block.last; ++i) {
      prefetch(keys[std::min(i + 16, block.last - 1)]);
      const auto node = static_cast<Index>(i);
      for (std::size_t at = home(keys[i]);; at = next(at)) {
        Key found = kFree;
        if (__atomic_compare_exchange_n(&slots_[at].key, &found, keys[i], false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) &&
            keys[i] != kFree) {
          slots_[at].entry = {node, tree.count(node)};
          break;
        }
        if (found == keys[i]) {
          distinct = false;
          break;
        }
      }
    }
  });
  return distinct;
}

}  // namespace lode
