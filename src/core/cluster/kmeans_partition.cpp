#include "core/cluster/kmeans_partition.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"

namespace lode {
namespace {

// Reorders the values. For an even count, the midpoint of the middle two.
double median(Span<double> values) {
  double* middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return (*std::max_element(values.begin(), middle) + *middle) / 2;
}

}  // namespace

Partition::Partition(MatrixView x, Metric metric, Points centers)
    : x_(x),
      metric_(metric),
      centers_(std::move(centers)),
      sizes_(centers_.size()),
      changed_(centers_.size()),
      stride_(centers_.size() + 2),  // The gap keeps two threads off one cache line.
      sums_(metric == Metric::euclidean ? stride_ * Blocks(x.columns(), kGroup).size() : 0) {}

void Partition::apply(Context& context, Span<const Buffer<Move>> moves, Span<const Index> labels) {
  std::fill(changed_.begin(), changed_.end(), 0);
  std::size_t count = 0;
  for (const Buffer<Move>& part : moves) {
    count += part.size();
    for (const Move move : part) {
      ++sizes_[move.to];
      changed_[move.to] = 1;
      if (move.from == kUnassigned) continue;
      --sizes_[move.from];
      changed_[move.from] = 1;
    }
  }
  if (metric_ == Metric::euclidean) {
    update_means(context, moves, count);
  } else {
    update_medians(context, labels);
  }
}

// A group of columns is one task and takes the moves in row order, so the sums need no merging.
void Partition::update_means(Context& context, Span<const Buffer<Move>> moves, std::size_t count) {
  parallel_for(context, Blocks(x_.columns(), kGroup), 10 * count, [&](Block group, Context&) {
    const auto column = [&](std::size_t j) {
      return x_.column(std::min(group.first + j, group.last - 1));
    };
    const std::array<const double*, kGroup> from{column(0), column(1), column(2), column(3)};
    Sums* sums = &sums_[group.index * stride_];
    for (const Buffer<Move>& part : moves) {
      for (std::size_t i = 0, size = part.size(); i < size; ++i) {
        const Index ahead = part[std::min(i + 16, size - 1)].row;
#pragma GCC unroll 4
        for (const double* values : from) __builtin_prefetch(values + ahead);
        const auto [row, source, target] = part[i];
        const Sums::Values values{from[0][row], from[1][row], from[2][row], from[3][row]};
        sums[target].add(values);
        if (source != kUnassigned)
          sums[source].add({-values[0], -values[1], -values[2], -values[3]});
      }
    }
    for (std::size_t c = 0; c < sizes_.size(); ++c) {
      if (sizes_[c] == 0) sums[c] = {};
      if (sizes_[c] == 0 || changed_[c] == 0) continue;
      for (std::size_t j = 0; j < group.size(); ++j) {
        centers_[c][group.first + j] = sums[c].mean(j, sizes_[c]);
      }
    }
  });
}

void Partition::update_medians(Context& context, Span<const Index> labels) {
  const std::size_t k = sizes_.size();
  std::vector<std::size_t> first(k + 1);
  for (std::size_t c = 0; c < k; ++c) first[c + 1] = first[c] + (changed_[c] != 0 ? sizes_[c] : 0);
  Buffer<Index> rows(first[k]);
  std::vector<std::size_t> next = first;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (changed_[labels[i]] != 0) rows[next[labels[i]]++] = static_cast<Index>(i);
  }

  parallel_for(context, x_.columns(), 30 * rows.size() * x_.columns(),
               [&](std::size_t j, Context& worker) {
                 Buffer<double> values;
                 for (std::size_t c = 0; c < k; ++c) {
                   const std::size_t size = first[c + 1] - first[c];
                   if (size == 0) continue;
                   const Span<double> own(scratch(values, size), size);
                   for (std::size_t i = 0; i < size; ++i) own[i] = x_(rows[first[c] + i], j);
                   centers_[c][j] = median(own);
                   worker.tick(30 * size);
                 }
               });
}

}  // namespace lode
