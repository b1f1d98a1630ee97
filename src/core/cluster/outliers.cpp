#include "core/base/unfused.h"

#include "core/cluster/outliers.h"

#include "core/base/error.h"
#include "core/base/infinity.h"
#include "core/base/parallel.h"
#include "core/index/neighbors.h"

namespace lode {
namespace {

// How many of `rows` are not the query itself.
std::size_t others(const Space& space, Span<const Index> rows, Index query) {
  return rows.size() -
         static_cast<std::size_t>(space.own_queries() &&
                                  std::binary_search(rows.begin(), rows.end(), query));
}

// The k nearest rows of each query are stored. Where more are tied with the k-th, they could be all
// rows, so these neighbourhoods are searched again whenever they are needed.
class Neighborhoods {
 public:
  Neighborhoods(Context& context, const NeighborSearch& search, std::size_t k)
      : search_(search), k_(k) {
    const std::size_t available =
        search.space().size() - static_cast<std::size_t>(search.space().own_queries());
    require_intact(k > 0 && k <= available);
    nearest_ = nearest_neighbors(context, search, std::min(k + 1, available));
  }

  double k_distance(std::size_t query) const {
    return nearest_.distances[query * nearest_.k + k_ - 1];
  }

  // For each query, the mean of `value(row, distance)` over its neighbourhood.
  template <class Value>
  std::vector<double> means(Context& context, Value value) const {
    std::vector<double> result(search_.space().queries());
    parallel_for(context, Blocks(result.size(), 4096), 10 * k_, [&](Block block, Context&) {
      for (std::size_t i = block.first; i < block.last; ++i) {
        double sum = 0;
        for (std::size_t j = i * nearest_.k; j < i * nearest_.k + k_; ++j) {
          sum += value(nearest_.rows[j], nearest_.distances[j]);
        }
        result[i] = sum / static_cast<double>(k_);
      }
    });
    SearchPlan plan = search_plan<TieCollector<Value>>(*this, value, result);
    plan.wanted = [&](Index query) {
      return nearest_.k > k_ && nearest_.distances[query * nearest_.k + k_] == k_distance(query);
    };
    search_.run(context, plan);
    return result;
  }

 private:
  template <class Value>
  class TieCollector final : public Collector {
   public:
    TieCollector(const Neighborhoods& all, const Value& value, std::vector<double>& means)
        : all_(all), value_(value), means_(means) {}

    double open(Index query) override {
      query_ = query;
      terms_.clear();
      count_ = 0;
      return reach_ = all_.k_distance(query);
    }
    double take(Span<const Index> rows, double distance) override {
      const std::size_t count = others(all_.search_.space(), rows, query_);
      if (count > 0) terms_.push_back(value_(rows[0], distance) * static_cast<double>(count));
      count_ += count;
      return reach_;
    }
    void close() override {
      std::sort(terms_.begin(), terms_.end());  // The order of the search is not fixed.
      double sum = 0;
      for (const double term : terms_) sum += term;
      means_[query_] = sum / static_cast<double>(count_);
    }

   private:
    const Neighborhoods& all_;
    const Value& value_;
    std::vector<double>& means_;
    std::vector<double> terms_;
    std::size_t count_ = 0;
    double reach_ = 0;
    Index query_ = 0;
  };

  const NeighborSearch& search_;
  std::size_t k_;
  NearestNeighbors nearest_{};
};

// Counts a row's copies, and finds the nearest row that differs.
class SpreadCollector final : public Collector {
 public:
  SpreadCollector(const Space& space, std::size_t k, std::vector<double>& k_distance)
      : space_(space), k_(k), k_distance_(k_distance) {}

  double open(Index query) override {
    query_ = query;
    copies_ = 0;
    return gap_ = kInfinity;
  }
  double take(Span<const Index> rows, double distance) override {
    if (distance > 0) return gap_ = distance;
    copies_ += others(space_, rows, query_);
    return gap_;
  }
  void close() override {
    if (gap_ < kInfinity) {
      k_distance_[query_] = gap_ * (static_cast<double>(k_) / static_cast<double>(copies_));
    }
  }

 private:
  const Space& space_;
  std::size_t k_;
  std::vector<double>& k_distance_;
  Index query_ = 0;
  std::size_t copies_ = 0;
  double gap_ = 0;
};

std::vector<double> densities(Context& context, const Neighborhoods& neighborhoods,
                              Span<const double> k_distance) {
  std::vector<double> values = neighborhoods.means(
      context, [=](Index row, double distance) { return std::max(k_distance[row], distance); });
  for (double& value : values) value = 1 / value;
  return values;
}

std::vector<double> factors(Context& context, const Neighborhoods& neighborhoods,
                            Span<const double> density, Span<const double> own_density) {
  std::vector<double> values =
      neighborhoods.means(context, [=](Index row, double /*distance*/) { return density[row]; });
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = values[i] == own_density[i] ? 1 : values[i] / own_density[i];
  }
  return values;
}

}  // namespace

std::vector<double> knn_scores(Context& context, const Space& space, std::size_t k,
                               DistanceScore score) {
  std::vector<double> scores(space.queries());
  require_intact(k > 0 && k <= space.size());
  visit_nearest(context, NeighborSearch(context, space), k, kInfinity,
                [&](Index query, Span<const Neighbor> nearest) {
                  require_intact(nearest.size() == k);
                  double sum = 0;
                  for (const Neighbor& neighbor : nearest) sum += neighbor.distance;
                  scores[query] = score == DistanceScore::kth   ? nearest[k - 1].distance
                                  : score == DistanceScore::sum ? sum
                                                                : sum / static_cast<double>(k);
                });
  return scores;
}

Lof lof(Context& context, const Space& space, std::size_t k, bool spread) {
  const NeighborSearch search(context, space);
  const Neighborhoods neighborhoods(context, search, k);
  Lof result;
  for (std::size_t i = 0; i < space.size(); ++i) {
    result.k_distance.push_back(neighborhoods.k_distance(i));
  }
  if (spread) {
    SearchPlan plan = search_plan<SpreadCollector>(space, k, result.k_distance);
    plan.wanted = [&](Index row) { return neighborhoods.k_distance(row) == 0; };
    search.run(context, plan);
  }
  result.density = densities(context, neighborhoods, result.k_distance);
  result.score = factors(context, neighborhoods, result.density, result.density);
  return result;
}

std::vector<double> lof_of_queries(Context& context, const Space& space, std::size_t k,
                                   Span<const double> k_distance, Span<const double> density) {
  require_intact(k_distance.size() == space.size() && density.size() == space.size());
  const NeighborSearch search(context, space);
  const Neighborhoods neighborhoods(context, search, k);
  const std::vector<double> own = densities(context, neighborhoods, k_distance);
  return factors(context, neighborhoods, density, own);
}

}  // namespace lode
