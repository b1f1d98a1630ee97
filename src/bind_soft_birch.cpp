#include "bind.h"

#include <numeric>

#include "core/cluster/birch.h"
#include "core/cluster/fuzzy.h"
#include "core/cluster/gmm.h"

using namespace lode;
using namespace lode::bind;

namespace {

void read_soft_options(const Rcpp::List& given, SoftOptions& options) {
  options.k = as_size(given["k"]);
  options.starts = as_size(given["starts"]);
  options.max_rounds = as_size(given["max_iter"]);
  options.tolerance = given["tol"];
  options.seed = as_size(given["seed"]);
}

// Lets `assign` fill the vectors that R asks for. Without `memberships`, their matrix has no
// columns.
template <class Assign>
Rcpp::List soft_assignment(std::size_t rows, std::size_t clusters, bool memberships,
                           const Assign& assign) {
  Rcpp::NumericVector weights = allocate<REALSXP>(memberships ? rows * clusters : 0);
  Rcpp::IntegerVector labels = allocate<INTSXP>(rows);
  Rcpp::NumericVector scores = allocate<REALSXP>(rows);
  assign(SoftAssignment{memberships ? weights.begin() : nullptr, labels.begin(), scores.begin()});
  weights.attr("dim") = Rcpp::Dimension(rows, memberships ? clusters : 0);
  for (int& label : labels) ++label;
  return Rcpp::List::create(Rcpp::Named("membership") = weights, Rcpp::Named("cluster") = labels,
                            Rcpp::Named("score") = scores);
}

// A view of R's features: `n`, `spread` and `centroids`.
StoredFeatures stored_features(const Rcpp::List& features) {
  SEXP centroids = features["centroids"];
  require_intact(Rf_isMatrix(centroids) != 0);
  const StoredFeatures table{
      MatrixView(real_values(centroids).data(), Rf_nrows(centroids), Rf_ncols(centroids)),
      real_values(features["n"]), real_values(features["spread"])};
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

// `covariances` has a row for each component.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_gmm(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                    const Rcpp::List& given, bool traced) {
  Session session(settings);
  GmmOptions options;
  read_soft_options(given, options);
  options.shape = as_enum<MixtureShape>(given["covariance"]);
  options.shared = given["shared"];
  options.floor = given["min_variance"];
  const Buffer<Index> labels = from_r(given["labels"], options.k);
  options.labels = labels;
  Trace trace;
  const GmmResult fit = gmm(session.context(), view(x), options, traced ? &trace : nullptr);
  return Rcpp::List::create(
      Rcpp::Named("weights") = fit.mixture.weights, Rcpp::Named("means") = to_r(fit.mixture.means),
      Rcpp::Named("covariances") = to_r(fit.mixture.covariances),
      Rcpp::Named("floors") = fit.floors, Rcpp::Named("floored") = to_r(fit.floored),
      Rcpp::Named("collapse") = fit.collapse, Rcpp::Named("loglik") = fit.log_likelihood,
      Rcpp::Named("iter") = static_cast<int>(fit.rounds), Rcpp::Named("converged") = fit.converged,
      Rcpp::Named("start_logliks") = fit.start_likelihoods, Rcpp::Named("trace") = to_r(trace));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_gmm_assign(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                           const Rcpp::NumericVector& weights, const Rcpp::NumericMatrix& means,
                           const Rcpp::NumericMatrix& covariances, bool full, bool memberships) {
  Session session(settings);
  const Mixture mixture{
      {weights.begin(), weights.end()}, Points(view(means)), Points(view(covariances)), full};
  const std::size_t k = mixture.weights.size();
  const std::size_t dims = x.ncol();
  require_intact(k > 0 && mixture.means.size() == k && mixture.means.dims() == dims &&
                 mixture.covariances.size() == k &&
                 mixture.covariances.dims() == (full ? dims * dims : dims));
  return soft_assignment(x.nrow(), k, memberships, [&](SoftAssignment to) {
    assign_to_mixture(session.context(), view(x), mixture, to);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fuzzy(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                      const Rcpp::List& given, bool traced) {
  Session session(settings);
  FuzzyOptions options;
  read_soft_options(given, options);
  options.fuzzifier = given["fuzzifier"];
  if (!Rf_isNull(given["centers"])) options.centers = Points(view(given["centers"]));
  Trace trace;
  const FuzzyResult fit = fuzzy(session.context(), view(x), options, traced ? &trace : nullptr);
  return Rcpp::List::create(
      Rcpp::Named("centers") = to_r(fit.centers), Rcpp::Named("cost") = fit.cost,
      Rcpp::Named("iter") = static_cast<int>(fit.rounds), Rcpp::Named("converged") = fit.converged,
      Rcpp::Named("start_costs") = fit.start_costs, Rcpp::Named("trace") = to_r(trace));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_fuzzy_assign(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                             const Rcpp::NumericMatrix& centers, double fuzzifier,
                             bool memberships) {
  require_intact(centers.ncol() == x.ncol() && centers.nrow() > 0 && fuzzifier > 1);
  Session session(settings);
  return soft_assignment(x.nrow(), centers.nrow(), memberships, [&](SoftAssignment to) {
    assign_fuzzily(session.context(), view(x), Points(view(centers)), fuzzifier, to);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_birch(const Rcpp::List& settings, const Rcpp::NumericMatrix& x, SEXP sizes,
                      const Rcpp::List& entries, const Rcpp::List& given, bool traced) {
  Session session(settings);
  const StoredFeatures table = stored_features(entries);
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
  const FeatureGroups result =
      group_features(session.context(), stored_features(parts), as_size(k));
  return Rcpp::List::create(Rcpp::Named("centers") = to_r(result.groups.means()),
                            Rcpp::Named("cluster") = to_r(result.labels, 1));
}
