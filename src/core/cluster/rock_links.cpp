#include "core/cluster/rock_links.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/select.h"
#include "core/distance/set_space.h"

namespace lode {
namespace {

// The allowance keeps a similarity of exactly theta, which 1 - theta may round away.
double farthest_neighbor(double theta) { return 1 - theta + 1e-12; }

// Measures all pairs in small tiles. `pick(query, first, distances, list)` adds what it wants of
// the distances to the rows from `first` on; `finish(query, list)` then gets the whole list.
template <class Entry, class Pick, class Finish>
void sweep_pairs(Context& context, const Space& space, Pick pick, Finish finish) {
  constexpr std::size_t queries = 16;
  constexpr std::size_t run = 1024;
  struct Scratch {
    Buffer<double> distances = Buffer<double>(queries * run);
    std::vector<Entry> lists[queries];
  };
  PerWorker<Scratch> spaces(context);
  parallel_for(context, Blocks(space.queries(), queries), space.size() * space.work(),
               [&](Block block, Context& worker) {
                 Scratch& own = spaces.get(worker);
                 Index from[queries];
                 std::iota(from, from + queries, static_cast<Index>(block.first));
                 for (std::size_t first = 0; first < space.size(); first += run) {
                   const std::size_t count = std::min(run, space.size() - first);
                   space.measure(worker, {from, block.size()}, first, first + count,
                                 own.distances.data(), run);
                   for (std::size_t i = 0; i < block.size(); ++i) {
                     pick(block.first + i, first,
                          Span<const double>(&own.distances[i * run], count), own.lists[i]);
                   }
                 }
                 for (std::size_t i = 0; i < block.size(); ++i) {
                   finish(block.first + i, own.lists[i]);
                   own.lists[i].clear();
                 }
                 worker.advance(block.size());
               });
}

// A list for each row, with `most` entries in all.
template <class Entry, class Pick>
std::vector<std::vector<Entry>> list_pairs(Context& context, const Space& space, std::size_t most,
                                           Pick pick) {
  std::vector<std::vector<Entry>> lists(space.size());
  std::atomic<std::size_t> total{0};
  sweep_pairs<Entry>(context, space, pick, [&](std::size_t row, const std::vector<Entry>& list) {
    if ((total += list.size()) > most) throw LimitError("pairs");
    lists[row] = list;
  });
  return lists;
}

}  // namespace

// The sets of neighbours form a space of their own, whose distance
// is the number of neighbours that two rows do not share.
std::vector<std::vector<linking::Link>> linking::find_links(Context& context, const Space& space,
                                                            const RockOptions& options,
                                                            Buffer<Index>& degrees) {
  const double reach = farthest_neighbor(options.theta);
  auto neighbors = list_pairs<Index>(
      context, space, 2 * options.most_pairs,
      [&](std::size_t row, std::size_t first, Span<const double> to, std::vector<Index>& list) {
        for_each_if(
            0, to.size(), [&](std::size_t j) { return to[j] <= reach; },
            [&](std::size_t j) {
              if (first + j != row) list.push_back(static_cast<Index>(first + j));
            });
      });
  Buffer<Index> offsets{0};
  for (const std::vector<Index>& list : neighbors) {
    degrees.push_back(static_cast<Index>(list.size()));
    offsets.push_back(offsets.back() + degrees.back());
  }
  Buffer<Index> items;
  items.reserve(offsets.back());
  for (const std::vector<Index>& list : std::exchange(neighbors, {})) {
    items.insert(items.end(), list.begin(), list.end());
  }

  const SetSpace shared({offsets, items}, std::nullopt, space.size(), SetMeasure::mismatches, 1);
  return list_pairs<Link>(
      context, shared, 2 * options.most_pairs,
      [&](std::size_t row, std::size_t first, Span<const double> to, std::vector<Link>& list) {
        const auto twice = [&](std::size_t j) {
          return degrees[row] + degrees[first + j] - static_cast<Index>(to[j]);
        };
        for_each_if(
            0, to.size(), [&](std::size_t j) { return twice(j) > 0; },
            [&](std::size_t j) {
              if (first + j != row) list.push_back(make_link(first + j, twice(j) / 2));
            });
      });
}

Buffer<Index> rock_assign(Context& context, const Space& space, Span<const Index> labels,
                          std::size_t clusters, double theta) {
  require_intact(labels.size() == space.size());
  std::vector<double> expected(clusters, 1);
  for (const Index label : labels) {
    if (label >= 0) ++expected[label];
  }
  for (double& size : expected) size = std::pow(size, linking::link_exponent(theta));
  const double reach = farthest_neighbor(theta);
  Buffer<Index> result(space.queries());
  context.plan(space.queries());
  sweep_pairs<Index>(
      context, space,
      [&](std::size_t /*query*/, std::size_t first, Span<const double> to,
          std::vector<Index>& counts) {
        counts.resize(clusters + 1);
        for_each_if(
            0, to.size(), [&](std::size_t j) { return to[j] <= reach; },
            [&](std::size_t j) { ++counts[labels[first + j] + 1]; });
      },
      [&](std::size_t query, const std::vector<Index>& counts) {
        double best = 0;
        result[query] = -1;
        for (std::size_t c = 0; c + 1 < counts.size(); ++c) {
          if (counts[c + 1] / expected[c] <= best) continue;
          best = counts[c + 1] / expected[c];
          result[query] = static_cast<Index>(c);
        }
      });
  return result;
}

}  // namespace lode
