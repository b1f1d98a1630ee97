#include "bind.h"

#include <numeric>

#include "core/cluster/birch.h"

using namespace lode;
using namespace lode::bind;

namespace {

Span<const double> feature_numbers(SEXP x) {
  require_intact(TYPEOF(x) == REALSXP);
  return {REAL(x), static_cast<std::size_t>(XLENGTH(x))};
}

// A view of R's features: `n`, `spread` and `centroids`.
FeatureTable feature_table(const Rcpp::List& features) {
  SEXP centroids = features["centroids"];
  require_intact(Rf_isMatrix(centroids) != 0);
  const FeatureTable table{
      MatrixView(feature_numbers(centroids).data(), Rf_nrows(centroids), Rf_ncols(centroids)),
      feature_numbers(features["n"]), feature_numbers(features["spread"])};
  require_intact(table.counts.size() == table.spreads.size() &&
                 table.counts.size() == table.means.rows());
  return table;
}

Rcpp::List features_to_r(const ClusterFeatures& features) {
  Rcpp::NumericVector counts = allocate<REALSXP>(features.size());
  Rcpp::NumericVector spreads = allocate<REALSXP>(features.size());
  for (R_xlen_t i = 0; i < counts.size(); ++i) {
    counts[i] = features[i].count;
    spreads[i] = features[i].spread;
  }
  return Rcpp::List::create(Rcpp::Named("n") = counts, Rcpp::Named("spread") = spreads,
                            Rcpp::Named("centroids") = to_r(features.means()));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_birch(const Rcpp::List& settings, const Rcpp::NumericMatrix& x, SEXP sizes,
                      const Rcpp::List& entries, const Rcpp::List& given, bool traced) {
  Session session(settings);
  const FeatureTable table = feature_table(entries);
  require_intact(table.means.columns() == view(x).columns());
  std::vector<Index> own(table.means.rows());
  std::iota(own.begin(), own.end(), 0);
  const Span<Index> nodes = integers(sizes);
  const FlatCfTree tree{{nodes.begin(), nodes.end()},
                        merge_features(session.context(), table, own, own.size())};
  const CfRules rules{given["threshold"], Rcpp::as<std::string>(given["criterion"]) == "diameter",
                      as_size(given["branching"]), as_size(given["leaf_size"]), given["refine"]};
  const std::size_t budget = as_size(given["max_subclusters"]);
  require_intact(budget > 0);

  Trace trace;
  const BirchResult fit =
      birch(session.context(), view(x), tree, rules, budget, traced ? &trace : nullptr);
  return Rcpp::List::create(Rcpp::Named("sizes") = to_r(fit.tree.sizes),
                            Rcpp::Named("entries") = features_to_r(fit.tree.entries),
                            Rcpp::Named("threshold") = fit.threshold,
                            Rcpp::Named("rebuilds") = static_cast<int>(fit.rebuilds),
                            Rcpp::Named("rows") = to_r(fit.rows, 1),
                            Rcpp::Named("earlier") = to_r(fit.earlier, 1),
                            Rcpp::Named("trace") = to_r(trace));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_cluster_features(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                                 SEXP cluster, SEXP clusters) {
  Session session(settings);
  const std::size_t k = as_size(clusters);
  const Buffer<Index> labels = from_r(cluster, k);
  return features_to_r(merge_features(session.context(), {view(x), {}, {}}, labels, k));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_group_features(const Rcpp::List& settings, const Rcpp::List& parts, SEXP k) {
  Session session(settings);
  const FeatureGroups result = group_features(session.context(), feature_table(parts), as_size(k));
  return Rcpp::List::create(Rcpp::Named("centers") = to_r(result.groups.means()),
                            Rcpp::Named("cluster") = to_r(result.labels, 1));
}
