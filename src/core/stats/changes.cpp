#include "core/base/unfused.h"

#include "core/stats/changes.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/base/radix_sort.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

// Counts at ranks, under a tree that knows the extremes of their running sum.
class RunningExtremes {
 public:
  explicit RunningExtremes(std::size_t ranks) {
    while (leaves_ < ranks) leaves_ *= 2;
    nodes_.resize(2 * leaves_);
  }

  void add(std::size_t rank, Index amount) {
    Node& leaf = nodes_[leaves_ + rank];
    leaf.sum += amount;
    leaf = {leaf.sum, leaf.sum, leaf.sum};
  }

  // After any number of add().
  void rebuild() {
    for (std::size_t node = leaves_ - 1; node > 0; --node) join(node);
  }

  // After add() at these ranks. The three paths are independent work for the processor.
  void repair(std::array<std::size_t, 3> ranks) {
    for (std::size_t shift = 1; leaves_ >> shift > 0; ++shift) {
      LODE_UNROLL for (const std::size_t rank : ranks) join((leaves_ + rank) >> shift);
    }
  }

  Index farthest() const { return std::max(nodes_[1].high, -nodes_[1].low); }

 private:
  struct Node {
    Index sum;
    Index high;
    Index low;
  };

  void join(std::size_t node) {
    const Node left = nodes_[2 * node];
    const Node right = nodes_[2 * node + 1];
    nodes_[node] = {left.sum + right.sum, std::max(left.high, left.sum + right.high),
                    std::min(left.low, left.sum + right.low)};
  }

  std::size_t leaves_ = 1;
  std::vector<Node> nodes_;
};

// Ranks from 0 without gaps; equal values share one.
std::vector<Index> dense_ranks(Context& context, Span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::vector<Index> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  radix_sort(context, sorted, places);
  std::vector<Index> ranks(values.size());
  Index rank = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    rank += static_cast<Index>(i > 0 && sorted[i] != sorted[i - 1]);
    ranks[places[i]] = rank;
  }
  return ranks;
}

}  // namespace

std::vector<Alarm> cusum(Context& context, Span<const double> values, CusumOptions options,
                         double* upper, double* lower) {
  std::vector<Alarm> alarms;
  double up = 0;
  double down = 0;
  std::size_t fresh = 0;  // The row after the last alarm.
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double z = (values[i] - options.center) / options.scale;
    up += z - options.drift;
    down -= z + options.drift;
    // max(0, sum) without a branch, which could not be predicted.
    upper[i] = up = (up + std::abs(up)) / 2;
    lower[i] = down = (down + std::abs(down)) / 2;
    if (up > options.threshold || down > options.threshold) {
      const double* sums = up > down ? upper : lower;
      std::size_t start = i;
      while (start > fresh && sums[start - 1] > 0) --start;
      alarms.push_back({static_cast<Index>(i), static_cast<Index>(start), up > down});
      up = down = 0;
      fresh = i + 1;
    }
    context.tick(10);
  }
  return alarms;
}

void sliding_ks(Context& context, Span<const double> values, std::size_t window, double* out) {
  // Ranks are taken within a block, so that the tree is no deeper than the windows require.
  std::size_t span = 256;
  while (span < 5 * window) span *= 2;
  const Blocks blocks(values.size() - 2 * window + 1, span - 2 * window + 1);
  parallel_for(context, blocks, 200, [&](Block block, Context& worker) {
    const std::vector<Index> ranks =
        dense_ranks(worker, values.part(block.first, block.size() + 2 * window - 1));
    RunningExtremes tree(*std::max_element(ranks.begin(), ranks.end()) + 1);
    for (std::size_t i = 0; i < 2 * window; ++i) tree.add(ranks[i], i < window ? 1 : -1);
    tree.rebuild();
    for (std::size_t i = 0;; ++i) {
      out[block.first + i + window] = tree.farthest() / static_cast<double>(window);
      if (i + 1 == block.size()) break;
      const auto rank = [&](std::size_t k) {
        return static_cast<std::size_t>(ranks[i + k * window]);
      };
      tree.add(rank(0), -1);
      tree.add(rank(1), 2);
      tree.add(rank(2), -1);
      tree.repair({rank(0), rank(1), rank(2)});
      worker.tick(100);
    }
    worker.advance(block.size());
  });
}

std::vector<Index> separated_peaks(Context& context, Span<const double> values, double threshold,
                                   std::size_t gap) {
  std::vector<Index> high;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] >= threshold) high.push_back(static_cast<Index>(i));
  }
  std::sort(high.begin(), high.end(), [&](Index a, Index b) {
    context.tick(5);
    return values[a] > values[b] || (values[a] == values[b] && a < b);
  });
  std::vector<char> covered(high.empty() ? 0 : values.size());
  for (const std::size_t place : high) {
    if (covered[place] != 0) continue;
    const std::size_t first = place - std::min(place, gap - 1);
    std::fill_n(&covered[first], std::min(place + gap, values.size()) - first, 1);
    covered[place] = 2;
  }
  std::vector<Index> peaks;
  for (std::size_t i = 0; i < covered.size(); ++i) {
    if (covered[i] == 2) peaks.push_back(static_cast<Index>(i));
  }
  return peaks;
}

}  // namespace lode
