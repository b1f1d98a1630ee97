#pragma once

#include <array>
#include <vector>

#include "core/index/neighbor_search.h"

namespace lode {

// Takes a group of nearby queries through a PointTree together, each in a vector lane. A node is
// entered if any lane can still reach its box, so in many dimensions the walk turns into a scan in
// blocks. One thread uses it.
class TreeWalk {
 public:
  struct Setup {
    const PointTree& tree;
    const PointTree& queries;
    const Norm& norm;
    const SearchPlan& plan;
    const Screen* screen;  // Or null.
    const float* targets;
    Span<const Index> least_ranks;  // By node, or none.
  };

  explicit TreeWalk(const Setup& setup);

  // Runs the queries at these places of `setup.queries`.
  void run(Context& context, Span<const Index> places);

 private:
  friend struct WalkKernel;
  using Lanes = std::uint64_t;

  struct Visit {
    Index node;
    Lanes lanes;
  };

  void open(Span<const Index> places);
  void set_reach(std::size_t lane, double reach);
  void offer(std::size_t lane, Index place, std::size_t count, double cost);
  Lanes within_rank(Index node, Lanes lanes) const;
  // Deals with a leaf for those lanes that the screen can serve, and returns the others.
  Lanes screen_leaf(Simd level, const PointTree::Node& leaf, Lanes lanes);

  const Setup setup_;
  std::vector<std::unique_ptr<Collector>> collectors_;
  std::size_t width_ = 0;  // The lanes in use.
  simd::PerRow<const double*> points_{};
  std::vector<simd::TileColumn<double>> tile_;
  simd::PerRow<double> reach_{};
  simd::PerRow<double> limits_{};  // The costs that the reaches allow.
  std::vector<Visit> stack_;
  std::vector<Visit> homes_;
  std::vector<Lanes> finished_;  // By node: the lanes that have been through it.

  std::vector<simd::TileColumn<float>> screen_tile_;
  simd::PerRow<double> lengths_{};
  simd::PerRow<float> greatest_{};
  Lanes stale_ = 0;     // Lanes whose `greatest_` predates their reach.
  Lanes screened_ = 0;  // Lanes for which it is of use.
  std::vector<Lanes> passed_;
};

}  // namespace lode
