#include "core/cluster/linkage.h"

#include <algorithm>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/cluster/linkage_rank.h"
#include "core/cluster/linker.h"
#include "core/cluster/spanning_tree.h"
#include "core/distance/vector_space.h"

namespace lode {
namespace {

bool has_centroids(Linkage linkage) {
  return linkage == Linkage::centroid || linkage == Linkage::median || linkage == Linkage::ward;
}

// With very many columns, the matrix is quicker, and not much larger than the data.
bool works_on_centroids(const Space& space, Linkage linkage) {
  const VectorSpace* vectors = space.vectors();
  return has_centroids(linkage) && vectors != nullptr && vectors->norm().is_euclidean() &&
         space.size() > 16 * vectors->data().columns();
}

// Rank linkage up to a low height needs only that many neighbours of each row.
bool works_on_neighbors(const Space& space, const LinkageOptions& options) {
  return options.linkage == Linkage::rank && !options.stepwise &&
         options.stop.height < static_cast<double>(std::min<std::size_t>(space.size() / 4, 1000));
}

// Single linkage whose costs are the places of the pairs in the order of a spanning tree's edges,
// so that no two are tied.
class UntiedSingleLinker final : public Linker {
 public:
  UntiedSingleLinker(Context& context, const Space& space) {
    const std::size_t n = space.size();
    for (Index high = 1; high < static_cast<Index>(n); ++high) {
      for (Index low = 0; low < high; ++low)
        edges_.push_back({space.between(low, high), low, high});
      context.tick(4 * n * space.work());
    }
    std::sort(edges_.begin(), edges_.end(), EdgeOrder());
    std::vector<double> places(edges_.size());
    for (std::size_t i = 0; i < edges_.size(); ++i) {
      places[pair_place(n, edges_[i].low, edges_[i].high)] = static_cast<double>(i);
    }
    inner_ = matrix_linker(context, GivenSpace(places, n), Linkage::single, {});
  }

  double height(double cost) const override {
    return edges_[static_cast<std::size_t>(cost)].height;
  }
  double cost(Context& context, Index low, Index high) override {
    return inner_->cost(context, low, high);
  }
  std::vector<Watch> first_watches(Context& context) override {
    return inner_->first_watches(context);
  }
  Watch watch(Context& context, Index owner) override { return inner_->watch(context, owner); }
  void merge(Context& context, Index low, Index high, std::vector<Watch>& cheaper) override {
    inner_->merge(context, low, high, cheaper);
  }

 private:
  Merges edges_;
  std::unique_ptr<Linker> inner_;
};

Merges single_linkage(Context& context, const Space& space, const LinkageOptions& options,
                      Trace* trace) {
  if (!options.stepwise) return spanning_tree(context, space);
  UntiedSingleLinker linker(context, space);
  return merge_stepwise(context, linker, space.size(), options.stop, trace);
}

Merges find_merges(Context& context, const Space& space, const LinkageOptions& options,
                   Trace* trace) {
  const std::size_t n = space.size();
  if (options.linkage == Linkage::single) return single_linkage(context, space, options, trace);
  if (works_on_neighbors(space, options)) {
    return rank_forest(context, space, static_cast<std::size_t>(options.stop.height));
  }
  if (options.linkage == Linkage::rank) {
    const Buffer<double> ranks = mutual_ranks(context, space);
    return single_linkage(context, GivenSpace(ranks, n), options, trace);
  }
  if (works_on_centroids(space, options.linkage)) {
    return centroid_linkage(context, space.vectors()->data(), options, trace);
  }
  const std::unique_ptr<Linker> linker =
      options.linkage == Linkage::neighbor
          ? neighbor_linker(context, space, options.neighbors)
          : matrix_linker(context, space, options.linkage, options.weights);
  return options.stepwise ? merge_stepwise(context, *linker, n, options.stop, trace)
                          : merge_by_queue(context, *linker, n, options.stop);
}

}  // namespace

bool linkage_stores_pairs(const Space& space, const LinkageOptions& options) {
  return options.stepwise ||
         !(options.linkage == Linkage::single || works_on_centroids(space, options.linkage) ||
           works_on_neighbors(space, options));
}

Merges linkage(Context& context, const Space& space, const LinkageOptions& options, Trace* trace) {
  const std::size_t n = space.size();
  require_intact(n > 0 && (options.weights.empty() || options.weights.size() == n));
  Merges merges = find_merges(context, space, options, trace);
  std::size_t kept = 0;
  while (kept < merges.size() && options.stop.allows(n - kept, merges[kept].height)) ++kept;
  merges.resize(kept);
  // Where heights cannot fall, rounding may not lower them either.
  if (options.linkage == Linkage::average || options.linkage == Linkage::ward) {
    for (std::size_t i = 1; i < kept; ++i) {
      merges[i].height = std::max(merges[i].height, merges[i - 1].height);
    }
  }
  return merges;
}

std::vector<Index> ward_clusters(Context& context, MatrixView points, Span<const double> weights,
                                 std::size_t k) {
  LinkageOptions options;
  options.linkage = Linkage::ward;
  options.weights = weights;
  options.stop.clusters = k;
  const VectorSpace space(points, Norm(points.columns(), 2, 2));
  const Dendrogram tree = to_dendrogram(linkage(context, space, options, nullptr), points.rows());
  return cut_dendrogram(tree.left, tree.right, points.rows());
}

}  // namespace lode
