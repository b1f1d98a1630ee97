#pragma once

#include <vector>

#include "core/cluster/merges.h"
#include "core/index/centroid_tree.h"

namespace lode {

// Finds the nearest of merging centroids. With many columns a search is dear, so it leaves a
// shortlist that can answer later ones.
//
// Under Ward's rule, where only clusters that are each other's nearest may merge, an answer covers
// all clusters. Under the others it covers those that have not merged since the one that asks.
class NearestClusters {
 public:
  using Query = CentroidTree::Query;

  NearestClusters(Context& context, Centroids& centroids);

  Query find(Context& context, Index cluster);
  // Uses the threads. The answers come in any order, but always the same.
  std::vector<Query> find(Context& context, const std::vector<Index>& clusters);

  // `low` absorbs `high`.
  void merge(Context& context, Index low, Index high);
  // Drops all shortlists.
  void forget();

 private:
  struct Memory {
    CentroidTree::Shortlist shortlist;
    std::size_t merges = 0;  // How many had been made when it was filled.
    bool moved = false;      // Whether the cluster has merged since.
  };

  bool recall(Context& context, Query& query);
  Query fresh_query(Index cluster);

  Centroids& centroids_;
  CentroidTree tree_;
  RowChains chains_;
  std::vector<Memory> memories_;  // Empty with few columns.
  std::vector<Index> merged_;     // The result of each merge.
};

}  // namespace lode
