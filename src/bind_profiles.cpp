#include "bind_space.h"

#include "core/web/matrix_clusters.h"
#include "core/web/overlap_graph.h"
#include "core/web/profiles.h"
#include "core/web/recommend.h"

using namespace lode;
using namespace lode::bind;

namespace {

// Sparse rows keep the core's numbering, from 0, on both sides.
WeightedRowsView weighted_rows(const Rcpp::List& rows, std::size_t items) {
  return {integers(rows["offsets"]), integers(rows["items"]), real_values(rows["values"]), items};
}

WeightedRowsView graph_of(const Rcpp::List& graph) {
  return weighted_rows(graph, integers(graph["offsets"]).size() - 1);
}

Rcpp::List rows_to_r(const WeightedRows& rows) {
  Rcpp::NumericVector values = allocate<REALSXP>(rows.values.size());
  std::copy(rows.values.begin(), rows.values.end(), values.begin());
  return Rcpp::List::create(Rcpp::Named("offsets") = to_r(rows.offsets),
                            Rcpp::Named("items") = to_r(rows.items),
                            Rcpp::Named("values") = values);
}

}  // namespace

// `rows` count from 0.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_mean_topics(const Rcpp::List& settings, SEXP offsets, SEXP rows,
                                     SEXP weights, const Rcpp::NumericMatrix& topics) {
  Session session(settings);
  require_intact(Rf_xlength(offsets) > 0);
  Rcpp::NumericVector means = allocate<REALSXP>((Rf_xlength(offsets) - 1) * topics.ncol());
  mean_topics(session.context(), integers(offsets), integers(rows), real_values(weights),
              view(topics), means.begin());
  return means;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_running_profiles(const Rcpp::List& settings, SEXP offsets,
                                          const Rcpp::NumericMatrix& scores, double recency) {
  Session session(settings);
  Rcpp::NumericVector profiles = allocate<REALSXP>(scores.size());
  running_profiles(session.context(), integers(offsets), view(scores), recency, profiles.begin());
  return profiles;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_overlap_graph(const Rcpp::List& settings, const Rcpp::List& rows, SEXP items,
                              SEXP divisors, double threshold, SEXP limit) {
  Session session(settings);
  return rows_to_r(overlap_graph(session.context(), weighted_rows(rows, as_size(items)),
                                 real_values(divisors), threshold, as_size(limit)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_overlap_components(const Rcpp::List& settings, const Rcpp::List& graph) {
  const Session session(settings);
  const std::vector<Index> components = overlap_components(graph_of(graph));
  return to_r(components, 1);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_overlap_cliques(const Rcpp::List& settings, const Rcpp::List& graph, SEXP limit) {
  Session session(settings);
  const Baskets cliques = overlap_cliques(session.context(), graph_of(graph), as_size(limit));
  return Rcpp::List::create(Rcpp::Named("offsets") = to_r(cliques.offsets),
                            Rcpp::Named("items") = to_r(cliques.items));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_cluster_matrix(const Rcpp::List& settings, const Rcpp::List& graph) {
  Session session(settings);
  const MatrixClusters found = cluster_matrix(session.context(), graph_of(graph));
  return Rcpp::List::create(Rcpp::Named("order") = to_r(found.order, 1),
                            Rcpp::Named("labels") = to_r(found.labels, 1));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_recommend(const Rcpp::List& settings, const Rcpp::List& profiles,
                          const Rcpp::List& windows, SEXP pages, double threshold, SEXP top,
                          SEXP limit) {
  Session session(settings);
  return rows_to_r(recommend(session.context(), weighted_rows(profiles, as_size(pages)),
                             weighted_rows(windows, as_size(pages)),
                             {threshold, as_size(top), as_size(limit)}));
}
