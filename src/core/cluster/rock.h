#pragma once

// ROCK (Guha, Rastogi and Shim, ICDE 1999). Distinct rows are neighbours if their similarity,
// 1 minus their distance, is at least theta. The links of two rows are their common neighbours.

#include <vector>

#include "core/base/buffer.h"
#include "core/distance/space.h"

namespace lode {

struct RockOptions {
  std::size_t k = 1;
  double theta = 0.5;
  bool goodness = true;      // Divide links by their expected number; else merge by the raw count.
  std::size_t min_size = 1;  // Smaller clusters are noise, and do not count towards k.
  std::size_t most_pairs = 0;  // Of neighbours, and of linked rows; beyond, it throws LimitError.
};

// Clusters are named by their first rows.
struct RockMerge {
  Index first;
  Index second;
  double links;
  double goodness;
};

struct RockResult {
  Buffer<Index> labels;     // In order of first rows; -1 for noise.
  Buffer<Index> neighbors;  // How many each row has.
  std::vector<RockMerge> merges;
  Buffer<Index> shown_links;  // A square matrix for the rows in `shown`.
};

constexpr std::size_t kMostRockRows = 1'000'000;

// Merges the best pair of clusters, the one with the lowest rows on a tie, until k remain or none
// are linked. Time is quadratic in the rows; memory is 16 bytes for each linked pair.
RockResult rock(Context& context, const Space& space, const RockOptions& options,
                Span<const Index> shown);

// For each query of `space`, the cluster in which it has most neighbours for the cluster's size,
// or -1 if it has none. `labels` are those of the rows, below `clusters`.
Buffer<Index> rock_assign(Context& context, const Space& space, Span<const Index> labels,
                          std::size_t clusters, double theta);

}  // namespace lode
