#pragma once

// One scan of the baskets that counts many given sets of ranks.

#include "core/patterns/set_level.h"

namespace lode {

// With a prefix tree, which shares the work of sets that follow each other and begin alike. Each
// branch of the root is given the baskets that hold its item, 512 at once, as bits.
Buffer<Index> count_by_prefix_tree(Context& context, const Ranking& ranking, const Baskets& sets);

// With the lecture's hash tree, for sets of one size: depth i hashes a set's i-th item, and a
// basket descends with each of its remaining items. Traces "hash_tree".
Buffer<Index> count_by_hash_tree(const Run& run, const Ranking& ranking, const Baskets& sets);

// Whether the pairs of so many items are too many to list as candidates.
inline bool has_many_pairs(std::size_t items) { return items > 200; }

// Counts all pairs of the `chosen` items, which are rising, in a triangular array, and returns the
// frequent ones that the run may keep, in lexicographic order.
SetLevel count_all_pairs(const Run& run, const Ranking& ranking, Span<const Index> chosen);

}  // namespace lode
