// The tree of a run of rows is made from the trees of its halves and a few edges between them.
// List the first half's rows as its dendrogram does, with the height of the merge in each gap: the
// longest edge on the path between two rows is then the greatest gap between them. One pass along
// that list thus tells which edges from a further row close no cycle of shorter edges, and it can
// do so for many such rows at once, one in each vector lane.

#include "core/cluster/spanning_tree.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <mutex>
#include <numeric>

#include "core/base/buffer.h"
#include "core/base/infinity.h"
#include "core/base/parallel.h"
#include "core/distance/vector_space.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

constexpr std::size_t kSmallRun = 64;
constexpr std::size_t kFurtherRows = 256;
constexpr std::size_t kBand = 8;

Merges united(const Merges& a, const Merges& b) {
  Merges both;
  both.reserve(a.size() + b.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both), EdgeOrder());
  return both;
}

// Prim's algorithm.
Merges small_tree(Context& context, const Space& space, std::size_t first, std::size_t last) {
  const std::size_t count = last - first;
  std::vector<Index> outside(count);
  std::iota(outside.begin(), outside.end(), static_cast<Index>(first));
  Buffer<double> distances(count * count);
  space.measure(context, outside, first, last, distances.data(), count);
  Merges edges(count - 1, Merge{kInfinity, 0, 0});
  for (std::size_t left = count - 1; left > 0; --left) {
    const Index newest = outside[left];
    const double* lengths = &distances[(newest - first) * count];
    std::size_t best = 0;
    for (std::size_t i = 0; i < left; ++i) {
      const Merge edge = merge_of(lengths[outside[i] - first], newest, outside[i]);
      if (EdgeOrder()(edge, edges[i])) edges[i] = edge;
      if (EdgeOrder()(edges[i], edges[best])) best = i;
    }
    std::swap(edges[best], edges[left - 1]);
    std::swap(outside[best], outside[left - 1]);
  }
  std::sort(edges.begin(), edges.end(), EdgeOrder());
  return edges;
}

// The rows of a tree in the order of its dendrogram, and the gap after each.
struct Path {
  std::vector<Index> rows;
  std::vector<double> gaps;

  Path(const Merges& tree, std::size_t first) : gaps(tree.size() + 1) {
    RowChains chains(gaps.size());
    std::vector<double> after(gaps.size(), kInfinity);
    for (const Merge& edge : tree) {
      const Index front = chains.find(edge.low - first);
      after[chains.tail(front)] = edge.height;
      chains.join(front, chains.find(edge.high - first));
    }
    rows = chains.rows(0);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      gaps[i] = after[rows[i]];
      rows[i] += static_cast<Index>(first);
    }
  }
};

// The pass of some further rows along a path.
struct Pass {
  using Lanes = std::array<double, kFurtherRows>;

  // For each, the longest edge on its best way to the current row of the path; and the far end of
  // that edge if it is its own and still on trial, or else -1.
  alignas(64) Lanes longest;
  alignas(64) Lanes ends;
  Block further;
  Merges found;

  explicit Pass(Block block) : further(block) {
    longest.fill(kInfinity);
    ends.fill(-1);
  }

  template <class Isa>
  LODE_INLINE static void run(Pass& self, const double* distances, Span<const Index> rows,
                              const double* gaps) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    const std::size_t count = self.further.size();
    for (std::size_t p = 0; p < rows.size(); ++p) {
      V row;
      V gap;
      Isa::fill(row, static_cast<double>(rows[p]));
      Isa::fill(gap, gaps[p]);
      for (std::size_t first = 0; first < count; first += 8 * kLanes) {
        // An edge that is shorter than the next gap has passed its trial.
        V shortest = V{} + kInfinity;
        LODE_UNROLL for (std::size_t i = first; i < first + 8 * kLanes; i += kLanes) {
          V length;
          V most;
          V old;
          simd::load(length, distances + p * kFurtherRows + i);
          simd::load(most, &self.longest[i]);
          simd::load(old, &self.ends[i]);
          V end = old;
          Isa::lower(end, row);
          Isa::mark(end, old, most, length);
          Isa::mark(end, row, length, most);
          Isa::lower(most, length);
          V on_trial = most;
          Isa::mark(on_trial, V{} + kInfinity, end, V{});
          Isa::lower(shortest, on_trial);
          V next = most;
          Isa::raise(next, gap);
          Isa::mark(next, most, on_trial, gap);
          simd::store(&self.longest[i], next);
          simd::store(&self.ends[i], end);
        }
        if (simd::least(shortest) < gaps[p]) self.accept(first, first + 8 * kLanes, gaps[p]);
      }
    }
  }

  __attribute__((noinline)) void accept(std::size_t first, std::size_t last, double gap) {
    for (std::size_t i = first; i < last; ++i) {
      if (longest[i] >= gap) continue;
      found.push_back(
          {longest[i], static_cast<Index>(ends[i]), static_cast<Index>(further.first + i)});
      longest[i] = gap;
      ends[i] = -1;
    }
  }
};

// The edges, in order, that the `further` rows could add to a tree whose rows start at `first`.
Merges bridges(Context& context, const Space& space, const Path& path, std::size_t first,
               Block further) {
  Pass pass(further);
  std::vector<double> distances(kBand * kFurtherRows, kInfinity);
  const Blocks bands(path.rows.size(), kBand);
  for (std::size_t i = 0; i < bands.size(); ++i) {
    const Span<const Index> rows(&path.rows[bands[i].first], bands[i].size());
    space.measure(context, rows, further.first, further.last, distances.data(), kFurtherRows);
    simd::dispatch<Pass>(context.simd(), pass, distances.data(), rows, &path.gaps[bands[i].first]);
    if (pass.found.size() > 2 * (further.last - first)) {
      std::sort(pass.found.begin(), pass.found.end(), EdgeOrder());
      drop_cycles(pass.found, first, further.last);
    }
  }
  std::sort(pass.found.begin(), pass.found.end(), EdgeOrder());
  context.advance(path.rows.size() * further.size());
  return std::move(pass.found);
}

Merges tree_of_run(Context& context, const Space& space, std::size_t first, std::size_t last) {
  if (last - first <= kSmallRun) return small_tree(context, space, first, last);
  const std::size_t unit = last - first > 2 * kFurtherRows ? kFurtherRows : kSmallRun;
  const std::size_t middle = first + (last - first + unit - 1) / unit / 2 * unit;
  Merges halves[2];
  // Long halves keep all threads busy on their own.
  const std::size_t work = (last - first) * (last - first) / 4 * space.work();
  parallel_for(context, 2, last - first <= 8 * kFurtherRows ? work : 0,
               [&](std::size_t half, Context& worker) {
                 halves[half] = half == 0 ? tree_of_run(worker, space, first, middle)
                                          : tree_of_run(worker, space, middle, last);
               });

  const Path path(halves[0], first);
  Merges edges = united(halves[0], halves[1]);
  std::mutex adding;
  parallel_for(context, Blocks(last - middle, kFurtherRows), (middle - first) * space.work(),
               [&](Block block, Context& worker) {
                 const Merges found = bridges(worker, space, path, first,
                                              {0, middle + block.first, middle + block.last});
                 const std::lock_guard<std::mutex> lock(adding);
                 edges = united(edges, found);
                 if (edges.size() > 4 * (last - first)) drop_cycles(edges, first, last);
               });
  drop_cycles(edges, first, last);
  return edges;
}

}  // namespace

void drop_cycles(Merges& edges, std::size_t first, std::size_t last) {
  RowChains chains(last - first);
  std::size_t kept = 0;
  for (const Merge& edge : edges) {
    const Index a = chains.find(edge.low - first);
    const Index b = chains.find(edge.high - first);
    if (a == b) continue;
    chains.join(a, b);
    edges[kept++] = edge;
  }
  edges.resize(kept);
}

Merges spanning_tree(Context& context, const Space& space) {
  const std::size_t n = space.size();
  const VectorSpace* vectors = space.vectors();
  if (vectors != nullptr && vectors->norm().is_euclidean()) {
    const std::size_t dims = vectors->data().columns();
    if (dims <= 12 && n > std::size_t{64} << dims) {
      return spanning_tree_of_points(context, vectors->data());
    }
  }
  context.plan(n * n / 2);
  return tree_of_run(context, space, 0, n);
}

}  // namespace lode
