#include "bind_paths.h"

#include "core/distance/path_space.h"
#include "core/web/path_means.h"
#include "core/web/session_graph.h"

using namespace lode;
using namespace lode::bind;

namespace {

PathList path_list(const Rcpp::List& paths, std::size_t universe) {
  return {integers(paths["offsets"]), integers(paths["items"]), real_values(paths["values"]),
          universe};
}

PathList path_list(const Rcpp::List& paths) { return path_list(paths, as_size(paths["universe"])); }

// `pages` is a table of similarities, or the tokens of URLs.
PageSimilarity page_similarity(SEXP pages, std::size_t universe) {
  if (Rf_isMatrix(pages) != 0) return PageSimilarity(stored_matrix(pages));
  const Rcpp::List urls(pages);
  return {integers(urls["offsets"]), integers(urls["tokens"]), universe};
}

}  // namespace

std::unique_ptr<Space> bind::make_path_space(const Rcpp::List& space, SEXP queries) {
  const Rcpp::List metric = space["metric"];
  const auto name = Rcpp::as<std::string>(metric["name"]);
  if (name == "repeated") {
    return repeated_space(real_values(space["x"]), as_size(space["distinct"]),
                          integers(space["numbers"]));
  }
  PathRows paths{path_list(space), std::nullopt};
  const std::size_t universe = paths.rows.universe();
  if (Rf_isNull(queries) == 0) paths.queries = path_list(queries, universe);
  if (name == "angle") return angle_space(paths);
  if (name == "weighted_lcs") return weighted_lcs_space(paths);
  if (name == "edit") {
    return edit_space(paths, {metric["indel"], metric["reorder"], metric["normalize"]});
  }
  return alignment_space(paths, page_similarity(metric["pages"], universe),
                         {metric["match"], metric["mismatch"], metric["gap"], metric["longer"]});
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_number_paths(const Rcpp::List& settings, const Rcpp::List& paths) {
  Session session(settings);
  return to_r(number_paths(session.context(), path_list(paths)), 1);
}

// The cells of the square table.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_url_similarity(const Rcpp::List& settings, SEXP urls, int pages) {
  Session session(settings);
  const PageSimilarity similarity = page_similarity(urls, pages);
  Rcpp::NumericVector table = allocate<REALSXP>(static_cast<std::size_t>(pages) * pages);
  double* cell = table.begin();
  for (Index p = 0; p < pages; ++p) {
    for (Index q = 0; q < pages; ++q) *cell++ = similarity(p, q);
    session.context().tick(10 * static_cast<std::size_t>(pages));
  }
  return table;
}

// The cells of the square table.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_usage_cosines(const Rcpp::List& settings, const Rcpp::List& paths) {
  Session session(settings);
  const PathList sessions = path_list(paths);
  Rcpp::NumericVector table = allocate<REALSXP>(sessions.universe() * sessions.universe());
  usage_cosines(session.context(), sessions, table.begin());
  return table;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_session_graph(const Rcpp::List& settings, const Rcpp::List& paths, double threshold,
                              SEXP most_edges) {
  Session session(settings);
  const SessionGraph graph =
      session_graph(session.context(), path_list(paths), threshold, as_size(most_edges));
  return Rcpp::List::create(Rcpp::Named("ends") = to_r(graph.ends, 1),
                            Rcpp::Named("weights") = copy_reals(graph.weights));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_path_means(const Rcpp::List& settings, const Rcpp::List& vectors,
                           const Rcpp::List& given) {
  Session session(settings);
  const PathMeansOptions options{as_size(given["k"]), as_size(given["starts"]),
                                 as_size(given["max_iter"]), as_size(given["seed"])};
  const PathMeans fit = path_means(session.context(), path_list(vectors), options);
  return Rcpp::List::create(Rcpp::Named("cluster") = to_r(fit.labels, 1),
                            Rcpp::Named("centers") = copy_reals(fit.centers),
                            Rcpp::Named("cost") = fit.cost,
                            Rcpp::Named("converged") = fit.converged);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_nearest_path_mean(const Rcpp::List& settings, const Rcpp::List& vectors,
                                           SEXP centers) {
  Session session(settings);
  return to_r(nearest_path_mean(session.context(), path_list(vectors), stored_matrix(centers)), 1);
}
