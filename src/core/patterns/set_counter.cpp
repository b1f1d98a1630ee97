#include "core/patterns/set_counter.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

constexpr std::size_t kBlockWords = 8;

struct alignas(64) BlockBits {
  std::array<std::uint64_t, kBlockWords> words;
};

// The nodes in preorder, so a walk is a loop that can jump over a subtree.
struct PrefixTree {
  struct Node {
    Index item;
    Index depth;    // From 1.
    Index end;      // The first node after its subtree.
    Index counter;  // Its place among the counts, or -1.
  };

  Buffer<Node> nodes;
  std::vector<Index> roots;  // The nodes at depth 1.
  Buffer<Index> counter_of_set;
  std::size_t counters = 0;
  std::size_t height = 0;

  PrefixTree(Context& context, const Baskets& sets) {
    nodes.reserve(sets.size() + sets.size() / 2);
    counter_of_set.reserve(sets.size());
    std::vector<Index> path;
    const auto shorten = [&](std::size_t depth) {
      for (; path.size() > depth; path.pop_back())
        nodes[path.back()].end = static_cast<Index>(nodes.size());
    };
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const Span<const Index> set = sets[i];
      std::size_t shared = 0;
      while (shared < std::min(set.size(), path.size()) && nodes[path[shared]].item == set[shared])
        ++shared;
      if (shared < set.size()) shorten(shared);
      while (path.size() < set.size()) {
        nodes.push_back({set[path.size()], static_cast<Index>(path.size() + 1), 0, -1});
        path.push_back(static_cast<Index>(nodes.size() - 1));
        if (path.size() == 1) roots.push_back(path[0]);
      }
      Index& counter = nodes[path[set.size() - 1]].counter;
      if (counter < 0) counter = static_cast<Index>(counters++);
      counter_of_set.push_back(counter);
      height = std::max(height, set.size());
      context.tick(10 * set.size());
    }
    shorten(0);
  }
};

struct WalkKernel {
  // Walks the nodes below a root, whose items are now places in `by_item`. `held[d]` are the
  // baskets that hold the path down to depth d. Returns the nodes visited.
  template <class Isa>
  LODE_INLINE static std::size_t run(const PrefixTree& tree, Index root, const BlockBits* by_item,
                                     BlockBits* held, Index* counts) {
    using V = simd::Vector<std::uint64_t, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<std::uint64_t, Isa>;
    std::size_t visited = 0;
    const PrefixTree::Node* nodes = tree.nodes.data();
    for (Index at = root + 1, end = nodes[root].end; at < end; ++visited) {
      const PrefixTree::Node node = nodes[at];
      V both[kBlockWords / kLanes];
      V any{};
      LODE_UNROLL for (std::size_t v = 0; v < kBlockWords / kLanes; ++v) {
        V own;
        simd::load(both[v], &held[node.depth - 1].words[v * kLanes]);
        simd::load(own, &by_item[node.item].words[v * kLanes]);
        both[v] &= own;
        any |= both[v];
      }
      std::uint64_t found = 0;
      LODE_UNROLL for (std::size_t i = 0; i < kLanes; ++i) found |= any[i];
      if (found == 0) {
        at = node.end;
        continue;
      }
      ++at;
      V total{};
      LODE_UNROLL for (std::size_t v = 0; v < kBlockWords / kLanes; ++v) {
        simd::store(&held[node.depth].words[v * kLanes], both[v]);
        Isa::count_bits(both[v]);
        total += both[v];
      }
      if (node.counter < 0) continue;
      std::uint64_t sum = 0;
      LODE_UNROLL for (std::size_t i = 0; i < kLanes; ++i) sum += total[i];
      counts[node.counter] += static_cast<Index>(sum);
    }
    return visited;
  }
};

// One thread's work on the subtrees of the roots.
class SubtreeCounter {
 public:
  SubtreeCounter(const Ranking& ranking, PrefixTree& tree, Index* counts)
      : ranking_(ranking),
        tree_(tree),
        counts_(counts),
        places_(ranking.size()),
        held_(tree.height + 1) {
    held_[1].words.fill(~std::uint64_t{0});
  }

  void count(Context& context, Index root) {
    const PrefixTree::Node top = tree_.nodes[root];
    const Span<const Index> holders = ranking_.holders()[top.item];
    if (top.counter >= 0) counts_[top.counter] = static_cast<Index>(holders.size());
    if (top.end == root + 1) return;

    // The subtree's items get places from 1, and all others share place 0.
    items_.clear();
    for (Index at = root + 1; at < top.end; ++at) {
      Index& item = tree_.nodes[at].item;
      if (places_[item] == 0) {
        items_.push_back(item);
        places_[item] = static_cast<Index>(items_.size());
      }
      item = places_[item];
    }
    const Index least = *std::min_element(items_.begin(), items_.end());
    const Blocks blocks(holders.size(), 64 * kBlockWords);
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      load(holders.part(blocks[b].first, blocks[b].size()), least);
      const std::size_t visited = simd::dispatch<WalkKernel>(
          context.simd(), tree_, root, by_item_.data(), held_.data(), counts_);
      context.tick(10 * visited + 50 * blocks[b].size());
    }
    for (const Index item : items_) places_[item] = 0;
  }

 private:
  void load(Span<const Index> holders, Index least) {
    by_item_.assign(items_.size() + 1, {});
    const Baskets& baskets = ranking_.baskets();
    const Index* places = places_.data();
    BlockBits* by_item = by_item_.data();
    for (std::size_t i = 0; i < holders.size(); ++i) {
      __builtin_prefetch(&baskets.offsets[holders[std::min(i + 16, holders.size() - 1)]]);
      __builtin_prefetch(baskets[holders[std::min(i + 6, holders.size() - 1)]].end() - 1);
      const Span<const Index> basket = baskets[holders[i]];
      for (const Index* item = basket.end(); item != basket.begin() && *--item >= least;) {
        by_item[places[*item]].words[i / 64] |= std::uint64_t{1} << (i % 64);
      }
    }
  }

  const Ranking& ranking_;
  PrefixTree& tree_;
  Index* counts_;
  std::vector<Index> places_;
  std::vector<Index> items_;
  std::vector<BlockBits> by_item_;
  std::vector<BlockBits> held_;
};

}  // namespace

Buffer<Index> count_by_prefix_tree(Context& context, const Ranking& ranking, const Baskets& sets) {
  PrefixTree tree(context, sets);
  std::vector<Index> totals(tree.counters);
  PerWorker<SubtreeCounter> counters(context);
  context.plan(tree.roots.size());
  const std::size_t work = 20 * (ranking.baskets().items.size() + tree.nodes.size());
  parallel_for(context, tree.roots.size(), work, [&](std::size_t i, Context& worker) {
    counters.get(worker, ranking, tree, totals.data()).count(worker, tree.roots[i]);
    worker.advance(1);
  });

  Buffer<Index> counts(sets.size());
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = totals[tree.counter_of_set[i]];
  return counts;
}

SetLevel count_all_pairs(const Run& run, const Ranking& ranking, Span<const Index> chosen) {
  // The array is filled a stripe of rows at a time, which bounds its memory.
  constexpr std::size_t kStripeCells = std::size_t{1} << 21;
  const Baskets& baskets = ranking.baskets();
  const std::size_t width = ranking.size();
  const Blocks stripes(width, std::clamp<std::size_t>(kStripeCells / width, 1, width / 4 + 1));
  std::vector<char> is_chosen(width);
  for (const Index rank : chosen) is_chosen[rank] = 1;

  std::vector<std::vector<std::array<Index, 3>>> found(stripes.size());
  parallel_for(run.context, stripes, width + 10 * baskets.items.size() / width,
               [&](Block stripe, Context& worker) {
                 const std::size_t stride = width - stripe.first;
                 std::vector<Index> counts(stripe.size() * stride);
                 const auto first = static_cast<Index>(stripe.first);
                 for (std::size_t i = 0; i < baskets.size(); ++i) {
                   const Span<const Index> basket = baskets[i];
                   const Index* a = basket.begin();
                   while (a != basket.end() && *a < first) ++a;
                   for (; a != basket.end() && static_cast<std::size_t>(*a) < stripe.last; ++a) {
                     Index* row = &counts[(*a - first) * stride];
                     for (const Index* b = a + 1; b != basket.end(); ++b) ++row[*b - first];
                     worker.tick(basket.size());
                   }
                 }
                 for (std::size_t a = stripe.first; a < stripe.last; ++a) {
                   const Index* row = &counts[(a - stripe.first) * stride];
                   for (std::size_t b = a + 1; b < width && is_chosen[a] != 0; ++b) {
                     if (row[b - stripe.first] < run.options.min_count || is_chosen[b] == 0)
                       continue;
                     found[stripe.index].push_back(
                         {static_cast<Index>(a), static_cast<Index>(b), row[b - stripe.first]});
                   }
                 }
               });
  run.effort.candidates += chosen.size() * (chosen.size() - 1) / 2;

  SetLevel pairs;
  const Quota quota(run.options.limit, "itemsets");
  for (const auto& stripe : found) {
    for (const std::array<Index, 3>& pair : stripe) {
      const std::array<Index, 2> items{ranking.item(pair[0]), ranking.item(pair[1])};
      if (run.may_grow({items.data(), 2})) pairs.add({pair.data(), 2}, pair[2]);
      run.context.tick(50);
    }
    quota.foresee(pairs.size());
  }
  return pairs;
}

}  // namespace lode
