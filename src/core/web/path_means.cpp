#include "core/base/unfused.h"

#include "core/web/path_means.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <numeric>
#include <string>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

// Squared distances below this are rounding errors.
constexpr double kSame = 1e-12;

struct Assignment {
  explicit Assignment(std::size_t rows) : labels(rows), squares(rows) {}
  std::vector<Index> labels;
  std::vector<double> squares;
};

// Centres by item, with room for whole vectors, and with one more item that is 0 in all.
struct PaddedCenters {
  explicit PaddedCenters(MatrixView centers)
      : stride((centers.rows() + 7) / 8 * 8),
        items(centers.columns()),
        values((items + 1) * stride),
        norms(centers.rows()) {
    for (std::size_t j = 0; j < items; ++j) {
      for (std::size_t c = 0; c < norms.size(); ++c) {
        values[j * stride + c] = centers(c, j);
        norms[c] += centers(c, j) * centers(c, j);
      }
    }
  }
  std::size_t stride;
  std::size_t items;
  std::vector<double> values;
  std::vector<double> norms;
};

// A lane follows one centre.
struct NearestMean {
  template <class Isa>
  LODE_INLINE static void run(const PathList& vectors, const PaddedCenters& centers,
                              const Block& block, Assignment& out) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    const std::size_t k = centers.norms.size();
    for (std::size_t i = block.first; i < block.last; ++i) {
      double least = std::numeric_limits<double>::infinity();
      std::size_t nearest = 0;
      for (std::size_t first = 0; first < k; first += kLanes) {
        const double* value = vectors.values(i).data();
        V dots{};
        for (const Index item : vectors.pages(i)) {
          const std::size_t j = std::min<std::size_t>(item, centers.items);
          V coordinates;
          simd::load(coordinates, &centers.values[j * centers.stride + first]);
          dots += coordinates * *value++;
        }
        double sums[kLanes];
        simd::store(sums, dots);
        for (std::size_t c = first; c < std::min(k, first + kLanes); ++c) {
          const double square = 1 + centers.norms[c] - 2 * sums[c - first];
          nearest = square < least ? c : nearest;
          least = std::min(least, square);
        }
      }
      out.labels[i] = static_cast<Index>(nearest);
      out.squares[i] = least < kSame ? 0 : least;
    }
  }
};

void assign(Context& context, const PathList& vectors, MatrixView centers, Assignment& out) {
  const PaddedCenters padded(centers);
  const std::size_t work = vectors.mean_length() * (2 + centers.rows() / 4);
  parallel_for(context, Blocks(vectors.size(), 2048), work, [&](Block block, Context& worker) {
    simd::dispatch<NearestMean>(worker.simd(), vectors, padded, block, out);
    worker.tick(block.size() * work);
  });
}

void add_vector(const PathList& vectors, std::size_t i, double* center, std::size_t stride) {
  const double* value = vectors.values(i).data();
  for (const Index item : vectors.pages(i)) center[item * stride] += *value++;
}

// A place, drawn in proportion to its weight; weights.size() if all are 0.
std::size_t draw_weighted(const std::vector<double>& weights, Random& random) {
  double left = random.uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  std::size_t drawn = weights.size();
  for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
    if (weights[i] > 0) drawn = i;
    left -= weights[i];
  }
  return drawn;
}

// Each vector's squared distance to vector `i`, or its entry of `squares` if that is less.
std::vector<double> squares_with(Context& context, const PathList& vectors, std::size_t i,
                                 const std::vector<double>& squares) {
  std::vector<double> center(vectors.universe());
  add_vector(vectors, i, center.data(), 1);
  Assignment found(vectors.size());
  assign(context, vectors, {center.data(), 1, center.size()}, found);
  std::transform(squares.begin(), squares.end(), found.squares.begin(), found.squares.begin(),
                 [](double a, double b) { return std::min(a, b); });
  return std::move(found.squares);
}

// Most sparse vectors are equally far from each other, so a single draw would often take an odd one
// that attracts no other. Each centre is therefore the best of several.
std::vector<double> first_centers(Context& context, const PathList& vectors, std::size_t k,
                                  Random& random) {
  constexpr std::size_t kDraws = 4;
  std::vector<double> centers(k * vectors.universe());
  std::vector<double> squares(vectors.size(), 4);
  for (std::size_t c = 0; c < k; ++c) {
    std::vector<double> best;
    std::size_t chosen = 0;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t draw = 0; draw < kDraws; ++draw) {
      const std::size_t drawn = draw_weighted(squares, random);
      if (drawn == vectors.size()) throw LimitError(std::to_string(c));
      std::vector<double> tried = squares_with(context, vectors, drawn, squares);
      const double cost = std::accumulate(tried.begin(), tried.end(), 0.0);
      if (cost >= least && draw > 0) continue;
      least = cost;
      chosen = drawn;
      best = std::move(tried);
    }
    add_vector(vectors, chosen, &centers[c], k);
    squares = std::move(best);
  }
  return centers;
}

// Returns the sizes of the clusters.
std::vector<Index> fill_empty(Assignment& found, std::size_t k) {
  std::vector<Index> sizes(k);
  for (const Index label : found.labels) ++sizes[label];
  for (std::size_t c = 0; c < k; ++c) {
    if (sizes[c] > 0) continue;
    std::size_t farthest = 0;
    double most = -1;
    for (std::size_t i = 0; i < found.labels.size(); ++i) {
      if (sizes[found.labels[i]] < 2 || found.squares[i] <= most) continue;
      farthest = i;
      most = found.squares[i];
    }
    --sizes[std::exchange(found.labels[farthest], static_cast<Index>(c))];
    sizes[c] = 1;
  }
  return sizes;
}

PathMeans run_start(Context& context, const PathList& vectors, const PathMeansOptions& options,
                    std::size_t start) {
  const std::size_t k = options.k;
  Random random(options.seed, start);
  PathMeans fit;
  fit.centers = first_centers(context, vectors, k, random);
  Assignment found(vectors.size());
  for (std::size_t round = 0; round < options.max_iter; ++round) {
    assign(context, vectors, {fit.centers.data(), k, vectors.universe()}, found);
    const std::vector<Index> sizes = fill_empty(found, k);
    fit.converged = found.labels == fit.labels;
    if (fit.converged) break;
    fit.labels = found.labels;
    std::fill(fit.centers.begin(), fit.centers.end(), 0.0);
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      add_vector(vectors, i, &fit.centers[fit.labels[i]], k);
    }
    fit.cost = static_cast<double>(vectors.size());
    for (std::size_t j = 0; j < fit.centers.size(); j += k) {
      for (std::size_t c = 0; c < k; ++c) {
        const double sum = fit.centers[j + c];
        fit.centers[j + c] = sum / sizes[c];
        fit.cost -= sum * fit.centers[j + c];
      }
    }
    context.tick(vectors.views() + fit.centers.size());
  }
  fit.cost = std::max(0.0, fit.cost);
  return fit;
}

}  // namespace

PathMeans path_means(Context& context, const PathList& vectors, const PathMeansOptions& options) {
  require_intact(vectors.has_values() && options.k > 0 && options.max_iter > 0);
  PathMeans best;
  std::size_t best_start = SIZE_MAX;
  std::mutex lock;
  context.plan(options.starts);
  // Large centres exist for one start at a time, which then uses all threads itself.
  const bool large = options.k * vectors.universe() > 4'000'000;
  const std::size_t work = large ? 0 : 40 * options.starts * vectors.views();
  parallel_for(context, options.starts, work, [&](std::size_t start, Context& worker) {
    PathMeans fit = run_start(worker, vectors, options, start);
    const std::lock_guard<std::mutex> guard(lock);
    if (best_start == SIZE_MAX || std::pair(fit.cost, start) < std::pair(best.cost, best_start)) {
      best = std::move(fit);
      best_start = start;
    }
    worker.advance(1);
  });
  return best;
}

std::vector<Index> nearest_path_mean(Context& context, const PathList& vectors,
                                     MatrixView centers) {
  require_intact(vectors.has_values() && centers.rows() > 0);
  Assignment found(vectors.size());
  assign(context, vectors, centers, found);
  return std::move(found.labels);
}

}  // namespace lode
