#include "core/base/unfused.h"

#include "core/cluster/criterion.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

constexpr std::size_t kQueries = 8;
constexpr std::size_t kCriterionRun = 512;

// Up to kQueries members of one cluster.
struct Queries {
  std::size_t cluster;
  std::size_t first;
};

void measure_members(Context& context, const Space& space, Span<const Index> from,
                     const std::vector<Index>& members, Span<double> sums, Span<double> largest) {
  std::array<double, kQueries * kCriterionRun> distances;
  std::array<double, kQueries> sum{};
  std::array<double, kQueries> most{};
  for (std::size_t next = 0; next < members.size();) {
    // The members among the next kCriterionRun rows. Where they are few, they are measured singly.
    const std::size_t first = members[next];
    std::size_t end = next;
    while (end < members.size() && members[end] - first < kCriterionRun) ++end;
    const std::size_t last = members[end - 1] + 1;
    const bool dense = 8 * (end - next) >= last - first;
    if (dense) space.measure(context, from, first, last, distances.data(), kCriterionRun);
    for (; next < end; ++next) {
      const std::size_t row = members[next];
      for (std::size_t q = 0; q < from.size(); ++q) {
        const double d =
            dense ? distances[q * kCriterionRun + row - first] : space.between(from[q], row);
        sum[q] += d;
        most[q] = std::max(most[q], d);
      }
    }
    context.tick(from.size() * (last - first) * space.work());
  }
  for (std::size_t q = 0; q < from.size(); ++q) {
    sums[from[q]] = sum[q];
    largest[from[q]] = most[q];
  }
}

}  // namespace

Points squares_to_means(Context& context, MatrixView x, LabelCodes labels, Span<double> squares) {
  require_intact(labels.codes.size() == x.rows());
  std::vector<std::size_t> sizes(labels.count);
  std::vector<std::size_t> first(labels.count);
  for (std::size_t i = 0; i < x.rows(); ++i) {
    const std::size_t cluster = labels.place(i);
    if (sizes[cluster]++ == 0) first[cluster] = i;
  }
  Points means(labels.count, x.columns());
  parallel_for(context, x.columns(), 2 * x.cells(), [&](std::size_t j, Context& worker) {
    // Summed from the cluster's first row, data far from zero keeps its digits.
    const double* column = x.column(j);
    std::vector<double> origins(labels.count);
    std::vector<double> sums(labels.count);
    for (std::size_t c = 0; c < labels.count; ++c) origins[c] = column[first[c]];
    for (std::size_t i = 0; i < x.rows(); ++i) {
      sums[labels.codes[i] - 1] += column[i] - origins[labels.codes[i] - 1];
    }
    for (std::size_t c = 0; c < labels.count; ++c) {
      means[c][j] = origins[c] + sums[c] / static_cast<double>(sizes[c]);
    }
    worker.tick(x.rows());
  });
  parallel_for(context, Blocks(x.rows(), 2048), 2 * x.columns(), [&](Block block, Context& worker) {
    std::fill_n(&squares[block.first], block.size(), 0.0);
    for (std::size_t j = 0; j < x.columns(); ++j) {
      for (std::size_t i = block.first; i < block.last; ++i) {
        const double gap = x(i, j) - means[labels.codes[i] - 1][j];
        squares[i] += gap * gap;
      }
    }
    worker.tick(block.size() * x.columns());
  });
  return means;
}

void distances_within(Context& context, const Space& space, LabelCodes labels, Span<double> sums,
                      Span<double> largest) {
  require_intact(labels.codes.size() == space.size());
  std::vector<std::vector<Index>> members(labels.count);
  for (std::size_t i = 0; i < space.size(); ++i) {
    members[labels.place(i)].push_back(static_cast<Index>(i));
  }
  std::vector<Queries> tasks;
  std::size_t pairs = 0;
  for (std::size_t c = 0; c < labels.count; ++c) {
    for (std::size_t i = 0; i < members[c].size(); i += kQueries) tasks.push_back({c, i});
    pairs += members[c].size() * members[c].size();
  }
  context.plan(pairs);
  parallel_for(context, tasks.size(), pairs * space.work(), [&](std::size_t t, Context& worker) {
    const std::vector<Index>& own = members[tasks[t].cluster];
    const std::size_t count = std::min(kQueries, own.size() - tasks[t].first);
    measure_members(worker, space, {&own[tasks[t].first], count}, own, sums, largest);
    worker.advance(count * own.size());
  });
}

}  // namespace lode
