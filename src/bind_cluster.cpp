#include "bind.h"

#include "core/cluster/kmeans.h"
#include "core/cluster/silhouette.h"
#include "core/index/center_search.h"

using namespace lode;
using namespace lode::bind;

namespace {

KMeansOptions kmeans_options(const Rcpp::List& given) {
  KMeansOptions options;
  options.k = as_size(given["k"]);
  options.metric = as_enum<Metric>(given["metric"]);
  if (!Rf_isNull(given["centers"])) options.centers = Points(view(given["centers"]));
  options.seeding = as_enum<Seeding>(given["init"]);
  options.draws = as_size(given["draws"]);
  options.starts = as_size(given["starts"]);
  options.sample_size = as_size(given["sample_size"]);
  options.transfers = Rcpp::as<std::string>(given["algorithm"]) == "hartigan";
  options.max_rounds = as_size(given["max_iter"]);
  options.tolerance = given["tol"];
  options.seed = as_size(given["seed"]);
  return options;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_kmeans(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                       const Rcpp::List& options, bool traced) {
  Session session(settings);
  Trace trace;
  const KMeansResult fit =
      kmeans(session.context(), view(x), kmeans_options(options), traced ? &trace : nullptr);
  return Rcpp::List::create(
      Rcpp::Named("cluster") = to_r(fit.labels, 1), Rcpp::Named("centers") = to_r(fit.centers),
      Rcpp::Named("size") = to_r(fit.sizes), Rcpp::Named("costs") = fit.costs,
      Rcpp::Named("iter") = static_cast<int>(fit.rounds),
      Rcpp::Named("refills") = static_cast<int>(fit.refills),
      Rcpp::Named("stop") = static_cast<int>(fit.stop) + 1,
      Rcpp::Named("start_costs") = fit.start_costs, Rcpp::Named("trace") = to_r(trace));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_nearest_center(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                                        const Rcpp::NumericMatrix& centers, SEXP metric) {
  require_intact(centers.ncol() == x.ncol() && centers.nrow() > 0);
  Session session(settings);
  const Screen screen(session.context(), view(x), as_enum<Metric>(metric));
  const Buffer<Index> labels = nearest_centers(session.context(), screen, Points(view(centers)));
  return to_r(labels, 1);
}

// `x` is a matrix of points or a `dist`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_silhouette(const Rcpp::List& settings, const Rcpp::NumericVector& x, SEXP cluster,
                           SEXP clusters, SEXP metric, bool lecture) {
  Session session(settings);
  const SilhouetteOptions options{as_size(clusters), lecture};
  const Buffer<Index> labels = from_r(cluster, options.clusters);
  const Silhouette result =
      Rf_isMatrix(x) != 0
          ? silhouette(session.context(), view(Rcpp::NumericMatrix(SEXP(x))),
                       as_enum<Metric>(metric), labels, options)
          : silhouette(session.context(), Span<const double>(x.begin(), x.size()), labels, options);
  return Rcpp::List::create(Rcpp::Named("width") = result.widths,
                            Rcpp::Named("neighbor") = to_r(result.neighbors, 1));
}
