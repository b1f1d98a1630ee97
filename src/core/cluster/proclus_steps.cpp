#include "core/base/unfused.h"

#include "core/cluster/proclus_steps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/infinity.h"
#include "core/base/parallel.h"
#include "core/base/select.h"
#include "core/distance/segmental.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

constexpr std::size_t kProclusRun = 256;

using RunValues = std::array<double, kProclusRun>;

struct NearerKernel {
  template <class Isa>
  LODE_INLINE static void run(const RunValues& distances, double label, double radius,
                              std::size_t rows, std::array<RunValues, 4>& found) {
    using V = simd::Vector<double, Isa>;
    V labels;
    Isa::fill(labels, label);
    for (std::size_t i = 0; i < rows; i += simd::kLanes<double, Isa>) {
      V distance;
      V now[4];  // The label, the nearest, the second, and the least excess over a radius.
      simd::load(distance, &distances[i]);
      LODE_UNROLL for (std::size_t v = 0; v < 4; ++v) simd::load(now[v], &found[v][i]);
      Isa::mark(now[0], labels, distance, now[1]);
      V loser = distance;
      Isa::raise(loser, now[1]);
      Isa::lower(now[2], loser);
      Isa::lower(now[1], distance);
      distance -= radius;
      Isa::lower(now[3], distance);
      LODE_UNROLL for (std::size_t v = 0; v < 4; ++v) simd::store(&found[v][i], now[v]);
    }
  }
};

// Sums, by cluster and column, of some rows' differences from their centres.
class Differences {
 public:
  Differences(MatrixView x, const Points& centers)
      : x_(x), centers_(centers), sums_(centers.size(), x.columns()), counts_(centers.size()) {}

  // Four columns at a time, whose sums do not wait for each other.
  template <bool Absolute>
  void add(std::size_t cluster, Span<const Index> rows) {
    std::size_t j = 0;
    for (; j + 4 <= x_.columns(); j += 4) add_columns<Absolute, 4>(cluster, rows, j);
    for (; j < x_.columns(); ++j) add_columns<Absolute, 1>(cluster, rows, j);
    counts_[cluster] += rows.size();
  }

  void merge(const Differences& other) {
    for (std::size_t c = 0; c < counts_.size(); ++c) {
      counts_[c] += other.counts_[c];
      for (std::size_t j = 0; j < x_.columns(); ++j) sums_[c][j] += other.sums_[c][j];
    }
  }

  Points means() && {
    for (std::size_t c = 0; c < counts_.size(); ++c) {
      for (std::size_t j = 0; j < x_.columns(); ++j) sums_[c][j] /= std::max(counts_[c], 1.0);
    }
    return std::move(sums_);
  }

 private:
  template <bool Absolute, std::size_t Count>
  void add_columns(std::size_t cluster, Span<const Index> rows, std::size_t first) {
    std::array<double, Count> sums{};
    const double* center = centers_[cluster] + first;
    for (const Index row : rows) {
      LODE_UNROLL for (std::size_t j = 0; j < Count; ++j) {
        const double difference = x_(row, first + j) - center[j];
        sums[j] += Absolute ? std::abs(difference) : difference;
      }
    }
    for (std::size_t j = 0; j < Count; ++j) sums_[cluster][first + j] += sums[j];
  }

  MatrixView x_;
  const Points& centers_;
  Points sums_;
  std::vector<double> counts_;
};

// The means of what `add(differences, first, last, worker)` adds for each run of rows.
template <class Add>
Points mean_differences(Context& context, MatrixView x, const Points& centers, std::size_t work,
                        Add add) {
  constexpr std::size_t kLongRun = 2048;
  const Blocks blocks(x.rows(), std::max(2 * kLongRun, x.rows() / 32));
  std::vector<Differences> parts(blocks.size(), Differences(x, centers));
  parallel_for(context, blocks, work, [&](Block block, Context& worker) {
    for (std::size_t first = block.first; first < block.last; first += kLongRun) {
      add(parts[block.index], first, std::min(block.last, first + kLongRun), worker);
      worker.tick(kLongRun * work);
    }
  });
  for (std::size_t i = 1; i < parts.size(); ++i) parts[0].merge(parts[i]);
  return std::move(parts[0]).means();
}

template <bool Absolute>
Points cluster_differences(Context& context, MatrixView x, Span<const Index> labels,
                           const Points& centers) {
  const auto add = [&](Differences& sums, std::size_t first, std::size_t last, Context&) {
    std::vector<Index> ends(centers.size() + 2);
    for (std::size_t i = first; i < last; ++i) ++ends[labels[i] + 2];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    Buffer<Index> rows(last - first);
    for (std::size_t i = first; i < last; ++i) rows[ends[labels[i] + 1]++] = static_cast<Index>(i);
    for (std::size_t c = 0; c < centers.size(); ++c) {
      sums.add<Absolute>(c, Span<const Index>(rows).part(ends[c], ends[c + 1] - ends[c]));
    }
  };
  return mean_differences(context, x, centers, x.columns(), add);
}

}  // namespace

SubspaceLabels assign_to_subspaces(Context& context, MatrixView x, const Subspaces& subspaces,
                                   Span<const double> radii) {
  const std::size_t n = x.rows();
  SubspaceLabels result{Buffer<Index>(n), Buffer<double>(n), Buffer<double>(n)};
  std::size_t work = 0;
  for (const std::vector<Index>& columns : subspaces.columns) work += 1 + columns.size() / 3;
  parallel_for(context, Blocks(n, kProclusRun), work, [&](Block run, Context& worker) {
    RunValues distances{};
    std::array<RunValues, 4> found;
    for (RunValues& values : found) values.fill(kInfinity);
    for (std::size_t c = 0; c < subspaces.columns.size(); ++c) {
      segmental_distances(worker.simd(), x, run.first, run.last, subspaces.centers[c],
                          subspaces.columns[c], distances.data());
      simd::dispatch<NearerKernel>(worker.simd(), distances, static_cast<double>(c),
                                   radii.empty() ? kInfinity : radii[c], run.size(), found);
    }
    for (std::size_t i = 0; i < run.size(); ++i) {
      result.labels[run.first + i] = found[3][i] > 0 ? -1 : static_cast<Index>(found[0][i]);
    }
    std::copy_n(found[1].begin(), run.size(), &result.nearest[run.first]);
    std::copy_n(found[2].begin(), run.size(), &result.second[run.first]);
  });
  return result;
}

std::vector<double> subspace_radii(Context& context, const Subspaces& subspaces) {
  const Points& centers = subspaces.centers;
  std::vector<double> radii(centers.size(), kInfinity);
  for (std::size_t c = 0; c < centers.size(); ++c) {
    for (std::size_t other = 0; other < centers.size(); ++other) {
      if (other == c) continue;
      double distance = 0;
      segmental_distances(Simd::baseline, {centers[other], 1, centers.dims()}, 0, 1, centers[c],
                          subspaces.columns[c], &distance);
      radii[c] = std::min(radii[c], distance);
    }
    context.tick(centers.size() * centers.dims());
  }
  return radii;
}

std::vector<Index> cluster_sizes(Span<const Index> labels, std::size_t k) {
  std::vector<Index> sizes(k);
  for (const Index label : labels) {
    if (label >= 0) ++sizes[label];
  }
  return sizes;
}

Points cluster_centroids(Context& context, MatrixView x, Span<const Index> labels,
                         const Points& near) {
  Points centroids = cluster_differences<false>(context, x, labels, near);
  for (std::size_t c = 0; c < near.size(); ++c) {
    for (std::size_t j = 0; j < near.dims(); ++j) centroids[c][j] += near[c][j];
  }
  return centroids;
}

Points cluster_spreads(Context& context, MatrixView x, Span<const Index> labels,
                       const Points& centers) {
  return cluster_differences<true>(context, x, labels, centers);
}

Points locality_spreads(Context& context, MatrixView x, const Points& medoids) {
  std::vector<Index> all(x.columns());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<double> radii = subspace_radii(context, {medoids, {medoids.size(), all}});
  const auto add = [&](Differences& sums, std::size_t first, std::size_t last, Context& worker) {
    Buffer<double> distances(last - first);
    Buffer<Index> rows(last - first);
    for (std::size_t c = 0; c < medoids.size(); ++c) {
      segmental_distances(worker.simd(), x, first, last, medoids[c], all, distances.data());
      std::size_t count = 0;
      for_each_if(
          first, last, [&](std::size_t i) { return distances[i - first] <= radii[c]; },
          [&](std::size_t i) { rows[count++] = static_cast<Index>(i); });
      sums.add<true>(c, {rows.data(), count});
    }
  };
  return mean_differences(context, x, medoids, medoids.size() * x.columns() / 2, add);
}

Points spread_scores(const Points& spreads) {
  const std::size_t d = spreads.dims();
  Points scores(spreads.size(), d);
  for (std::size_t c = 0; c < spreads.size(); ++c) {
    const auto [least, most] = std::minmax_element(spreads[c], spreads[c] + d);
    if (*least == *most) continue;
    // Scaled to [0, 1] first, so that no square can vanish.
    double* score = scores[c];
    for (std::size_t j = 0; j < d; ++j) score[j] = (spreads[c][j] - *least) / (*most - *least);
    const double mean = std::accumulate(score, score + d, 0.0) / d;
    double squares = 0;
    for (std::size_t j = 0; j < d; ++j) squares += (score[j] - mean) * (score[j] - mean);
    const double deviation = std::sqrt(squares / (d - 1));
    for (std::size_t j = 0; j < d; ++j) score[j] = (score[j] - mean) / deviation;
  }
  return scores;
}

std::vector<std::vector<Index>> choose_columns(const Points& scores, std::size_t total) {
  const std::size_t d = scores.dims();
  std::vector<std::pair<double, std::size_t>> cells(scores.size() * d);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = {scores[0][i], i};
  for (auto own = cells.begin(); own != cells.end(); own += d) {
    std::partial_sort(own, own + 2, own + d);
    own[0].first = own[1].first = -kInfinity;
  }
  std::nth_element(cells.begin(), cells.begin() + total - 1, cells.end());
  std::vector<std::vector<Index>> columns(scores.size());
  for (std::size_t i = 0; i < total; ++i) {
    columns[cells[i].second / d].push_back(static_cast<Index>(cells[i].second % d));
  }
  for (std::vector<Index>& own : columns) std::sort(own.begin(), own.end());
  return columns;
}

double subspace_cost(const Points& spreads, const Subspaces& subspaces, Span<const Index> sizes) {
  double cost = 0;
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    double sum = 0;
    for (const Index j : subspaces.columns[c]) sum += spreads[c][j];
    cost += sizes[c] * sum / subspaces.columns[c].size();
  }
  return cost / std::accumulate(sizes.begin(), sizes.end(), 0.0);
}

}  // namespace lode
