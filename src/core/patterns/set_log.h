#pragma once

#include <vector>

#include "core/patterns/quota.h"
#include "core/patterns/set_tree.h"

namespace lode {

// What one task of a search found, as the steps that build its part of a set tree. The size of
// the result is thus known, and can be refused, before any memory is spent on it.
class SetLog {
 public:
  // Nodes count from 1 in each log; kEmptySet is the shared root.
  Index add(Index parent, Index item, Index count) {
    steps_.push_back({parent, item, count});
    return static_cast<Index>(++nodes_);
  }

  // Adds every node from `first` on once more, extended by an item that leaves its count as it is.
  void extend_all(Index first, Index item) {
    steps_.push_back({first, item, kExtendAll});
    nodes_ += nodes_ + 1 - first;
  }

  // Makes a node part of the result. Without any such call, all nodes are.
  void report(Index node) { reported_.push_back(node); }

  // Takes back the nodes from `first` on, unless one of them is reported. Not after extend_all().
  void drop_unreported(Index first) {
    if (!reported_.empty() && reported_.back() >= first) return;
    nodes_ = first - 1;
    steps_.resize(nodes_);
  }

  std::size_t nodes() const { return nodes_; }
  std::size_t reported() const { return reported_.size(); }
  std::size_t sets() const { return reported_.empty() ? nodes_ : reported_.size(); }

  // Writes the nodes from place `base + 1` on, and the numbers of the reported ones into `sets`.
  void replay(Index base, const SetTreeSpans& tree, Index* sets) const;

 private:
  static constexpr Index kExtendAll = -1;

  struct Step {
    Index node;
    Index item;
    Index count;
  };

  Buffer<Step> steps_;
  Buffer<Index> reported_;
  std::size_t nodes_ = 0;
};

// The result of a search: the logs of its tasks, in task order.
class FoundSets {
 public:
  FoundSets(std::vector<SetLog> logs, Index baskets);

  std::size_t nodes() const { return first_node_.back() + 1; }
  std::size_t sets() const { return first_set_.back(); }

  // Fills a tree of nodes() nodes, and `sets` with the sets() nodes that form the result.
  void write(Context& context, const SetTreeSpans& tree, Span<Index> sets) const;

 private:
  std::vector<SetLog> logs_;
  Index baskets_;
  std::vector<std::size_t> first_node_{0};
  std::vector<std::size_t> first_set_{0};
};

}  // namespace lode
