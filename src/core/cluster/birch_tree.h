#pragma once

// The CF-tree of BIRCH (Zhang, Ramakrishnan and Livny 1996). Nearness is the Euclidean distance of
// centroids throughout, and ties go to the first entry.

#include <utility>
#include <vector>

#include "core/base/trace.h"
#include "core/cluster/birch_feature.h"
#include "core/cluster/birch_node.h"

namespace lode {

struct CfRules {
  double threshold = 0;       // The largest radius of a leaf entry.
  bool diameter = false;      // Whether the threshold bounds the diameter instead.
  std::size_t branching = 2;  // The most entries of an inner node, at least 2.
  std::size_t leaf_size = 2;  // The most entries of a leaf, at least 2.
  bool refine = true;         // Whether merge refinement follows a split.
};

// A tree as plain vectors. Nodes and their entries are listed level by level, so entry e of an
// inner node has the child e + 1, and the leaf entries come last.
struct FlatCfTree {
  std::vector<Index> sizes;  // By node. Empty for a tree without rows.
  ClusterFeatures entries;

  std::size_t first_leaf_entry() const { return sizes.empty() ? 0 : sizes.size() - 1; }
};

// What the table "events" of a trace calls `event`.
enum class CfEvent { split, root, merge, resplit, rebuild };

// Inserting costs O(B d) on each level, and a split O(B^2 d), for nodes of B entries.
class CfTree {
 public:
  // Checks the shape of `flat`. Its leaf entries get the tags from 0 on.
  CfTree(const FlatCfTree& flat, const CfRules& rules);

  // Adds a feature to the nearest leaf entry if the threshold allows, and otherwise as a new entry
  // that is known by `tag`. Returns the tag of the entry that holds it.
  // Traces "insertions" and "events", under the number `step`.
  Index insert(Context& context, ClusterFeature feature, Index tag, Trace* trace = nullptr,
               std::size_t step = 0);

  const CfRules& rules() const { return rules_; }
  std::size_t leaf_entries() const { return leaf_entries_; }

  // `tags` receives those of the leaf entries, in order.
  FlatCfTree flatten(std::vector<Index>& tags) const;

  // A higher threshold, under which about a third of the leaf entries could join a neighbour.
  double next_threshold(Context& context) const;

 private:
  struct Visit {
    Index node;
    CfNode::Nearest nearest;
  };
  using Pair = std::pair<std::size_t, std::size_t>;

  std::size_t capacity(const CfNode& node) const {
    return node.leaf() ? rules_.leaf_size : rules_.branching;
  }
  double extent(ClusterFeature a, ClusterFeature b, double cost) const;
  void append(Index node, Index entry) { nodes_[node].append(entry, entries_[entry].mean); }
  Index add_node(bool leaf);
  Index add_entry(Index link);
  void add_child(Index parent, Index child);
  void summarise(Index entry);
  void absorb(const Visit& visit, ClusterFeature feature);
  Pair extreme_pair(Context& context, const CfNode& node, bool farthest);
  void distribute(Context& context, Index full, Index empty);
  void split_upwards(Context& context, Index node, Trace* trace, std::size_t step);
  void refine(Context& context, Index parent, Pair split, Trace* trace, std::size_t step);

  CfRules rules_;
  ClusterFeatures entries_;
  std::vector<Index> links_;  // By entry: its child or, in a leaf, its tag.
  std::vector<CfNode> nodes_;
  Index root_ = 0;
  std::size_t leaf_entries_ = 0;
  std::size_t dropped_nodes_ = 0;
  std::vector<Visit> path_;  // The inner nodes of the present insertion, from the root.
  std::vector<double> costs_;
};

// `depth` counts from 0 at the root.
void trace_cf_event(Trace* trace, std::size_t step, CfEvent event, std::size_t depth);

}  // namespace lode
