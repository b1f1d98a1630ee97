#include "core/cluster/dbscan_links.h"

#include "core/base/parallel.h"
#include "core/distance/vector_space.h"

namespace lode {
namespace {

// Compares nodes of the tree in pairs. Once the core points of both are known to lie in one set,
// a pair needs no look, so the work does not grow with the size of the neighbourhoods. The members
// of the sets are places.
class TreeLinker {
 public:
  TreeLinker(Context& context, const PointTree& tree, const Norm& norm, double eps,
             Span<const Index> core, SharedSets& sets)
      : tree_(tree),
        nodes_(tree.nodes()),
        norm_(norm),
        limit_(norm.greatest_cost(eps)),
        tiles_(context, tree.point(0), tree.size(), tree.dims()),
        sets_(sets),
        core_(tree.size()),
        united_(nodes_.size()),
        costs_(context) {
    parallel_for(context, Blocks(tree.size(), 1 << 14), 10, [&](Block block, Context&) {
      for (std::size_t p = block.first; p < block.last; ++p) core_[p] = core[tree.rows()[p]] != 0;
    });
    first_core_ = tree.reduce([&](Index place) { return core_[place] != 0 ? place : kNone; },
                              [](Index a, Index b) { return std::min(a, b); });
  }

  void run(Context& context) {
    std::vector<Index> parts;
    list_parts(0, parts);
    const std::size_t work = tree_.size() * tree_.leaf_size() * (tree_.dims() + 4);
    context.plan(2 * parts.size());
    parallel_for(context, parts.size(), work, [&](std::size_t i, Context& worker) {
      link_within(worker, parts[i]);
      worker.advance(1);
    });
    parallel_for(context, parts.size(), work, [&](std::size_t i, Context& worker) {
      for (std::size_t j = i + 1; j < parts.size(); ++j) link(worker, parts[i], parts[j]);
      worker.advance(1);
    });
  }

 private:
  static constexpr Index kNone = INT32_MAX;

  void list_parts(Index i, std::vector<Index>& parts) const {
    if (nodes_[i].leaf() || nodes_[i].size() <= tree_.size() / 64) return parts.push_back(i);
    list_parts(i + 1, parts);
    list_parts(nodes_[i].right, parts);
  }

  bool united(Index i) const { return united_[i].load(std::memory_order_relaxed); }
  bool in_one_set(Index a, Index b) {
    return united(a) && united(b) &&
           (first_core_[a] == kNone || first_core_[b] == kNone ||
            sets_.root(first_core_[a]) == sets_.root(first_core_[b]));
  }

  // Notes if all core points of a node have come to lie in one set.
  void review(Index i) {
    if (united(i)) return;
    const PointTree::Node& node = nodes_[i];
    if (!node.leaf()) {
      if (!in_one_set(i + 1, node.right)) return;
    } else if (first_core_[i] != kNone) {
      const Index root = sets_.root(first_core_[i]);
      for (Index p = first_core_[i] + 1; p < node.last; ++p) {
        if (core_[p] != 0 && sets_.root(p) != root) return;
      }
    }
    united_[i].store(true, std::memory_order_relaxed);
  }

  void link_within(Context& context, Index i) {
    const PointTree::Node& node = nodes_[i];
    if (!node.leaf()) {
      link_within(context, i + 1);
      link_within(context, node.right);
      link(context, i + 1, node.right);
    } else if (norm_.cost(tree_.lower(i), tree_.upper(i)) <= limit_) {
      for (Index p = node.first; p < node.last; ++p) {
        if (core_[p] != 0) sets_.join(first_core_[i], p);
      }
    } else if (first_core_[i] != kNone) {
      link_leaves(context, i, i);
    }
    review(i);
  }

  double gap(Index a, Index b) const {
    return norm_.gap_cost(tree_.lower(a), tree_.upper(a), tree_.lower(b), tree_.upper(b));
  }

  void link(Context& context, Index a, Index b) {
    if (first_core_[a] == kNone || first_core_[b] == kNone) return;
    context.tick(4 * tree_.dims());
    if (in_one_set(a, b) || gap(a, b) > limit_) return;
    if (nodes_[a].leaf() && nodes_[b].leaf()) {
      link_leaves(context, a, b);
      review(b);
    } else {
      if (nodes_[a].leaf() || (!nodes_[b].leaf() && nodes_[b].size() > nodes_[a].size())) {
        std::swap(a, b);
      }
      link(context, a + 1, b);
      link(context, nodes_[a].right, b);
    }
    review(a);
  }

  void link_leaves(Context& context, Index a, Index b) {
    const Index first = nodes_[b].first;
    const std::size_t size = nodes_[b].size();
    double* costs = scratch(costs_.get(context), kBand * size);
    context.tick(nodes_[a].size() * size * tree_.dims());
    // One link is enough if it joins two united leaves, and one for each point if `b` is united.
    const bool both = a != b && united(a) && united(b);
    const bool one = a != b && united(b);
    for (Index band = first_core_[a]; band < nodes_[a].last; band += kBand) {
      const auto count = std::min<std::size_t>(kBand, nodes_[a].last - band);
      const std::size_t end = a == b ? band + count : first + size;
      tiles_.costs(context.simd(), norm_, tree_.point(band), count, first, end, costs, size);
      for (std::size_t k = 0; k < count; ++k) {
        const auto p = static_cast<Index>(band + k);
        const bool linked =
            core_[p] != 0 && link_point(p, &costs[k * size], first, a == b ? p - first : size, one);
        if (linked && both) return;
      }
    }
  }

  bool link_point(Index p, const double* costs, Index first, std::size_t count, bool once) {
    bool linked = false;
    for (std::size_t i = 0; i < count; ++i) {
      if (costs[i] > limit_ || core_[first + i] == 0) continue;
      sets_.join(p, static_cast<Index>(first + i));
      linked = true;
      if (once) break;
    }
    return linked;
  }

  static constexpr std::size_t kBand = 4;

  const PointTree& tree_;
  Span<const PointTree::Node> nodes_;
  const Norm& norm_;
  double limit_;
  TiledPoints tiles_;
  SharedSets& sets_;
  Buffer<std::uint8_t> core_;  // By place.
  Buffer<Index> first_core_;   // By node: a place, or kNone.
  std::vector<std::atomic<bool>> united_;
  PerWorker<Buffer<double>> costs_;
};

class LinkCollector final : public Collector {
 public:
  LinkCollector(double eps, Span<const Index> core, SharedSets& sets)
      : eps_(eps), core_(core), sets_(sets) {}

  double open(Index query) override {
    query_ = query;
    return eps_;
  }
  double take(Span<const Index> rows, double /*distance*/) override {
    if (rows[0] < query_ && core_[rows[0]] != 0) sets_.join(query_, rows[0]);
    return eps_;
  }
  void close() override {}

 private:
  double eps_;
  Span<const Index> core_;
  SharedSets& sets_;
  Index query_ = 0;
};

}  // namespace

Buffer<Index> link_cores(Context& context, const NeighborSearch& search, double eps,
                         Span<const Index> core) {
  SharedSets sets(core.size());
  const PointTree* tree = search.tree();
  if (tree != nullptr) {
    TreeLinker(context, *tree, search.space().vectors()->norm(), eps, core, sets).run(context);
  } else {
    SearchPlan plan = search_plan<LinkCollector>(eps, core, sets);
    plan.wanted = [&](Index row) { return core[row] != 0; };
    search.run(context, plan);
  }
  Buffer<Index> roots(core.size());
  parallel_for(context, Blocks(core.size(), 1 << 14), 10, [&](Block block, Context&) {
    for (std::size_t i = block.first; i < block.last; ++i) {
      roots[tree != nullptr ? tree->rows()[i] : i] = sets.root(static_cast<Index>(i));
    }
  });
  return roots;
}

}  // namespace lode
