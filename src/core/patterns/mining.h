#pragma once

// The algorithms for frequent itemsets. All find the same sets; they differ in their work.

#include <algorithm>

#include "core/patterns/constraint.h"
#include "core/patterns/itemsets.h"

namespace lode {

enum class Algorithm { eclat, apriori, dhp, sampling, apriori_b, fpgrowth, projected };

struct Tuning {
  bool hash_tree = false;       // Apriori and DHP: count with a hash tree, not a prefix tree.
  std::size_t buckets = 1;      // DHP.
  std::size_t sample_size = 1;  // Sampling.
  std::uint64_t seed = 0;
  std::size_t memory = 0;  // Projected databases: the most bytes for one FP-tree.
};

// What one run of an algorithm works with.
struct Run {
  Context& context;
  const BasketsView& baskets;
  const ItemsetOptions& options;
  const Tuning& tuning;
  Effort& effort;
  Trace* trace;

  bool may_grow(Span<const Index> items, const Span<const Index>* tail = nullptr) const {
    return !options.may_grow || options.may_grow(items, tail);
  }
};

// The most candidates of one scan. A low limit on the result does not lower it, except in a trace.
inline std::size_t candidate_limit(const Run& run) {
  return run.trace != nullptr ? run.options.limit
                              : std::max<std::size_t>(run.options.limit, 20'000'000);
}

// Each finds the frequent sets, whatever `options.target` says.

// Level by level: join, prune, count (Agrawal and Srikant 1994). With `hash_filter`, each scan also
// hashes the subsets of the next size, and candidates in light buckets go (DHP: Park, Chen and Yu
// 1995). Traces "candidates", "buckets" and "hash_tree".
FoundSets apriori(const Run& run, bool hash_filter);

// Mines a sample at 0.8 times the support, then counts its sets and their negative border in all
// baskets, and scans again while the border has frequent sets (Toivonen 1996). Traces "sample" and
// "candidates".
FoundSets toivonen(const Run& run);

// Jumps to long sets: tries each head with its whole tail, and refines only what fails. A last scan
// counts the subsets, or only the maximal sets if those are the target. Traces "groups".
FoundSets apriori_b(const Run& run);

// Recurses on the prefix paths of a counted prefix tree (Han, Pei and Yin 2000). With `projected`,
// the baskets are first partitioned by their rarest item, again and again until a partition's tree
// fits the memory. Traces "nodes", "paths" and "partitions".
FoundSets fpgrowth(const Run& run, bool projected);

struct MiningOptions {
  ItemsetOptions search;
  Algorithm algorithm = Algorithm::eclat;
  Tuning tuning;
  Constraint* constraint = nullptr;
  bool push = true;  // Whether the constraint narrows the search, or only filters its result.
};

// Mining has two stages, so that the caller can own the tree between them.
FoundSets search_itemsets(Context& context, const BasketsView& baskets,
                          const MiningOptions& options, Effort& effort, Trace* trace);

// Keeps, at the front of `sets`, those that meet the target and the constraint; returns how many.
std::size_t select_itemsets(Context& context, const SetTreeView& tree, Span<Index> sets,
                            const MiningOptions& options);

}  // namespace lode
