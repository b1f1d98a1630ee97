#include "core/base/unfused.h"

#include "core/index/tree_walk.h"

#include "core/simd/mask.h"
#include "core/simd/tile_sweep.h"

namespace lode {

using simd::kSweepPoints;
using simd::kSweepVectors;

struct WalkKernel {
  using Lanes = TreeWalk::Lanes;
  template <class Isa>
  using V = simd::Vector<double, Isa>;

  // Those of `lanes` that reach the box of `node`.
  template <class Isa, class Term>
  LODE_INLINE static Lanes reach_box(const TreeWalk& walk, const Term& term, Index node,
                                     Lanes lanes) {
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    const std::size_t dims = walk.tile_.size();
    const double* box = walk.setup_.tree.lower(node);
    Lanes near = 0;
    for (std::size_t row = 0; row < walk.width_; row += kSweepVectors * kLanes) {
      if (simd::bit_run(lanes, row, kSweepVectors * kLanes) == 0) continue;
      V<Isa> sums[kSweepVectors] = {};
      for (std::size_t j = 0; j < dims; ++j) {
        V<Isa> lower;
        V<Isa> upper;
        Isa::fill(lower, box[j]);
        Isa::fill(upper, box[dims + j]);
        LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
          V<Isa> query;
          simd::load(query, &walk.tile_[j].values[row + v * kLanes]);
          V<Isa> nearest = query;
          Isa::raise(nearest, lower);
          Isa::lower(nearest, upper);
          simd::add_term(term, sums[v], query, nearest, j);
        }
      }
      LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
        V<Isa> limits;
        simd::load(limits, &walk.limits_[row + v * kLanes]);
        near |= simd::Mask<Isa>::at_most(sums[v], limits) << (row + v * kLanes);
      }
    }
    return near & lanes;
  }

  // Keeps the costs of a sweep by point, then lane, and a bit for each that is within the limit.
  template <class Isa>
  struct Sink {
    const double* limits;
    double* costs;
    std::uint64_t hits;
    LODE_INLINE void take(std::size_t p, std::size_t v, V<Isa>& sum) {
      constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
      V<Isa> limit;
      simd::load(limit, limits + v * kLanes);
      simd::store(costs + (p * kSweepVectors + v) * kLanes, sum);
      hits |= simd::Mask<Isa>::at_most(sum, limit) << ((p * kSweepVectors + v) * kLanes);
    }
  };

  template <class Isa, class Term>
  LODE_INLINE static void measure_leaf(TreeWalk& walk, const Term& term,
                                       const PointTree::Node& leaf, Lanes lanes) {
    constexpr std::size_t kRows = simd::kSweepRows<double, Isa>;
    const simd::TileView<double> tile{walk.tile_.data(), walk.tile_.size(), walk.width_};
    const double* points = walk.setup_.tree.point(leaf.first);
    const std::size_t size = leaf.copies() ? 1 : leaf.size();
    const std::size_t copies = leaf.copies() ? leaf.size() : 1;
    for (std::size_t row = 0; row < walk.width_; row += kRows) {
      const Lanes own = simd::bit_run(lanes, row, kRows);
      if (own == 0) continue;
      for (std::size_t p = 0; p < size; p += kSweepPoints) {
        double costs[kSweepPoints * kRows];
        Sink<Isa> sink{&walk.limits_[row], costs, 0};
        simd::sweep_points<Isa, Term, kSweepPoints>(tile, row, points + p * tile.dims, 0, sink,
                                                    term);
        if (sink.hits == 0) continue;
        Lanes allowed = 0;
        for (std::size_t i = 0; i < std::min(kSweepPoints, size - p); ++i) {
          allowed |= own << (i * kRows);
        }
        simd::for_each_bit(sink.hits & allowed, [&](std::size_t i) {
          walk.offer(row + i % kRows, static_cast<Index>(leaf.first + p + i / kRows), copies,
                     costs[i]);
        });
      }
    }
  }

  // Visits the nodes from `start` down, with the lanes of `group`; first on the side of its middle.
  template <class Isa, class Term>
  LODE_INLINE static void run(const Term& term, TreeWalk& walk, Context& context, Index start,
                              Lanes group) {
    const PointTree::Node* nodes = walk.setup_.tree.nodes().data();
    const double* point = walk.points_[(__builtin_ctzll(group) + 63 - __builtin_clzll(group)) / 2];
    walk.stack_.push_back({start, group});
    while (!walk.stack_.empty()) {
      auto [i, lanes] = walk.stack_.back();
      walk.stack_.pop_back();
      for (;;) {
        lanes &= ~walk.finished_[i];
        if (!walk.setup_.least_ranks.empty()) lanes = walk.within_rank(i, lanes);
        lanes = reach_box<Isa>(walk, term, i, lanes);
        if (lanes == 0) break;
        const PointTree::Node& node = nodes[i];
        if (node.leaf() || node.copies()) {
          if (walk.setup_.screen != nullptr) lanes = walk.screen_leaf(context.simd(), node, lanes);
          measure_leaf<Isa>(walk, term, node, lanes);
          context.tick(walk.setup_.tree.leaf_size() * walk.width_ * walk.tile_.size() / 4);
          break;
        }
        const bool left = point[node.column] < node.pivot;
        walk.stack_.push_back({left ? node.right : i + 1, lanes});
        i = left ? i + 1 : node.right;
      }
    }
    walk.finished_[start] |= group;
  }
};

TreeWalk::TreeWalk(const Setup& setup)
    : setup_(setup),
      tile_(setup.tree.dims()),
      finished_(setup.tree.nodes().size()),
      screen_tile_(setup.screen != nullptr ? tile_.size() : 0),
      passed_(setup.tree.leaf_size()) {}

inline void TreeWalk::set_reach(std::size_t lane, double reach) {
  reach_[lane] = reach;
  limits_[lane] = setup_.norm.cost_bound(reach);
  stale_ |= Lanes{1} << lane;
}

inline void TreeWalk::offer(std::size_t lane, Index place, std::size_t count, double cost) {
  if (cost > limits_[lane]) return;
  const double distance = setup_.norm.distance(cost);
  if (distance > reach_[lane]) return;
  set_reach(lane, collectors_[lane]->take(setup_.tree.rows().part(place, count), distance));
}

__attribute__((noinline)) TreeWalk::Lanes TreeWalk::within_rank(Index node, Lanes lanes) const {
  simd::for_each_bit(lanes, [&](std::size_t lane) {
    if (setup_.least_ranks[node] >= collectors_[lane]->wanted_rank) lanes ^= Lanes{1} << lane;
  });
  return lanes;
}

__attribute__((noinline)) TreeWalk::Lanes TreeWalk::screen_leaf(Simd level,
                                                                const PointTree::Node& leaf,
                                                                Lanes lanes) {
  if (leaf.copies()) return lanes;
  simd::for_each_bit(stale_ & lanes, [&](std::size_t lane) {
    greatest_[lane] = setup_.screen->greatest_score(lengths_[lane], limits_[lane]);
    screened_ &= ~(Lanes{1} << lane);
    screened_ |= static_cast<Lanes>(!std::isnan(greatest_[lane])) << lane;
  });
  stale_ &= ~lanes;
  if ((lanes & screened_) == 0) return lanes;

  const std::size_t dims = tile_.size();
  Screen::within(level, {screen_tile_.data(), dims, width_}, lanes & screened_, greatest_.data(),
                 setup_.targets + leaf.first * (dims + 1), leaf.size(), passed_.data());
  for (std::size_t p = 0; p < leaf.size(); ++p) {
    const auto place = static_cast<Index>(leaf.first + p);
    const double* point = setup_.tree.point(place);
    simd::for_each_bit(passed_[p], [&](std::size_t lane) {
      double cost = 0;
      for (std::size_t j = 0; j < dims; ++j)
        terms::Euclidean::add(cost, points_[lane][j], point[j]);
      offer(lane, place, 1, cost);
    });
  }
  return lanes & ~screened_;
}

void TreeWalk::open(Span<const Index> places) {
  width_ = places.size();
  while (collectors_.size() < width_) collectors_.push_back(setup_.plan.collector());
  for (std::size_t lane = 0; lane < width_; ++lane) {
    const double* point = points_[lane] = setup_.queries.point(places[lane]);
    for (std::size_t j = 0; j < tile_.size(); ++j) tile_[j].values[lane] = point[j];
    if (setup_.screen != nullptr) {
      lengths_[lane] = setup_.screen->place(point, screen_tile_.data(), lane);
    }
    set_reach(lane, collectors_[lane]->open(setup_.queries.rows()[places[lane]]));
  }
}

void TreeWalk::run(Context& context, Span<const Index> places) {
  // Wide groups share more of the reading, narrow ones visit fewer nodes.
  const std::size_t width = tile_.size() <= 4 ? 16 : simd::kTileRows;
  Index home = 0;
  for (std::size_t first = 0; first < places.size(); first += width) {
    open(places.part(first, std::min(width, places.size() - first)));
    const auto visit = [&](Index start, Lanes group) {
      setup_.norm.with_term([&](auto term) {
        simd::dispatch<WalkKernel>(context.simd(), term, *this, context, start, group);
      });
    };
    // Each query starts at home, which gives it a short reach for the rest of the tree.
    homes_.clear();
    for (std::size_t lane = 0; lane < width_; ++lane) {
      // The tree's own points come in its order, so most share the home of the one before.
      if (&setup_.queries != &setup_.tree ||
          places[first + lane] >= setup_.tree.nodes()[home].last || home == 0) {
        home = setup_.tree.home(points_[lane], setup_.plan.expected);
      }
      if (homes_.empty() || homes_.back().node != home) homes_.push_back({home, 0});
      homes_.back().lanes |= Lanes{1} << lane;
    }
    for (const Visit& start : homes_) visit(start.node, start.lanes);
    visit(0, ~Lanes{0} >> (64 - width_));
    finished_[0] = 0;
    for (const Visit& start : homes_) finished_[start.node] = 0;
    for (std::size_t lane = 0; lane < width_; ++lane) collectors_[lane]->close();
  }
}

}  // namespace lode
