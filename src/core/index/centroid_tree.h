#pragma once

// A search tree over centroids that merge, move and arrive while it is in use. Its boxes only ever
// grow, and it rebuilds itself when enough has changed. Boxes and leaves screen the candidates;
// Centroids::between() decides, so no answer depends on the shape of the tree.

#include <array>
#include <limits>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/index/centroids.h"
#include "core/simd/tile.h"

namespace lode {

class CentroidTree {
 public:
  // Some of the nearest centroids, padded with -1. No other is nearer than `floor`.
  struct Shortlist {
    static constexpr std::size_t kSize = 12;
    std::array<Index, kSize> members;
    double floor = 0;
  };

  // The search for the centroid that is nearest to `from`, outside its group, and no farther than
  // `distance`. The first wins a tie. `from` need not be in the tree.
  struct Query {
    Index from;
    Index nearest = -1;
    double distance = std::numeric_limits<double>::infinity();
    Shortlist* shortlist = nullptr;  // If given, it is filled.
  };
  // So many queries go through the tree together, and share the leaves that they load.
  static constexpr std::size_t kPacket = 16;

  // Takes the first `count` centroids, each as a group of its own.
  CentroidTree(Context& context, Centroids& centroids, std::size_t count);

  // Answers queries on the calling thread. Queries in the order of place() are quickest.
  void search(Context& context, Span<Query> queries) const;
  void search_in_parallel(Context& context, Span<Query> queries) const;
  void sort_by_place(std::vector<Index>& members) const;

  // `into` absorbs `other`, which leaves the tree if it was in it.
  void merge(Context& context, Index into, Index other);
  void insert(Context& context, Index centroid);
  // Gives every centroid its group, which is named by a member.
  void regroup(Span<const Index> groups);

 private:
  friend struct CentroidSearch;
  static constexpr Index kNone = -1;

  struct Node {
    Index parent = kNone;
    Index children = kNone;  // The first of two.
    Index leaf = kNone;
    Index group = kNone;  // The group of all members, if they share one.
    double spread = 0;    // No member's is larger.
  };

  struct Leaf {
    simd::PerRow<double> spreads;
    simd::PerRow<double> groups;
    simd::PerRow<Index> members;
    Index node;
    std::size_t rows;
  };

  Index place(Index centroid) const {
    return static_cast<std::size_t>(centroid) < places_.size() ? places_[centroid] : kNone;
  }
  double* box(Index node) { return &boxes_[2 * dims_ * node]; }
  const double* box(Index node) const { return &boxes_[2 * dims_ * node]; }
  double* column(std::size_t leaf, std::size_t j) { return tiles_[leaf * dims_ + j].values.data(); }

  void build(Context& context, std::vector<Index> members);
  void rebuild_if_worn(Context& context);
  void add_leaves(std::size_t count);
  void clear_leaf(Index leaf, Index node);
  void write(Index place, Index centroid);
  bool widen(Index node, Index centroid);
  void remove(Index place);

  Centroids& centroids_;
  std::size_t dims_;
  std::vector<Node> nodes_;    // Node 0 is the root. Insertions fill leaves outside it.
  std::vector<double> boxes_;  // For each node the lower and then the upper corner.
  Buffer<Leaf> leaves_;
  Buffer<simd::TileColumn<double>> tiles_;
  std::vector<Index> places_;  // For each centroid, kTileRows * leaf + row.
  std::size_t built_nodes_ = 0;
  std::size_t built_members_ = 0;
  std::size_t members_ = 0;
  std::size_t inserted_ = 0;
  std::size_t wear_ = 0;  // Roughly, the comparisons that inserted members have caused.
};

}  // namespace lode
