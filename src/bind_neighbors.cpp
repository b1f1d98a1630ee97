#include "bind_space.h"

#include "core/base/parallel.h"
#include "core/cluster/dbscan.h"
#include "core/cluster/optics.h"
#include "core/cluster/outliers.h"
#include "core/index/neighbors.h"

using namespace lode;
using namespace lode::bind;

// Matrices `index` and `distance`, with a row for each query.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_nearest(const Rcpp::List& settings, SEXP space, SEXP queries, int k,
                        SEXP dimnames) {
  Session session(settings);
  const std::unique_ptr<Space> rows = make_space(space, queries);
  const NearestNeighbors nearest =
      nearest_neighbors(session.context(), NeighborSearch(session.context(), *rows), k);
  const std::size_t count = rows->queries();
  Rcpp::IntegerVector index = allocate<INTSXP>(nearest.rows.size());
  Rcpp::NumericVector distance = allocate<REALSXP>(nearest.rows.size());
  Index* indexes = index.begin();
  double* distances = distance.begin();
  parallel_for(session.context(), Blocks(count, 512), 4 * nearest.k, [&](Block block, Context&) {
    for (std::size_t j = 0; j < nearest.k; ++j) {
      for (std::size_t i = block.first; i < block.last; ++i) {
        indexes[j * count + i] = nearest.rows[i * nearest.k + j] + 1;
        distances[j * count + i] = nearest.distances[i * nearest.k + j];
      }
    }
  });
  for (SEXP matrix : {SEXP(index), SEXP(distance)}) {
    Rf_setAttrib(matrix, R_DimSymbol, Rcpp::IntegerVector::create(static_cast<int>(count), k));
    Rf_setAttrib(matrix, R_DimNamesSymbol, dimnames);
  }
  return Rcpp::List::create(Rcpp::Named("index") = index, Rcpp::Named("distance") = distance);
}

// Lists `index` and `distance`, with a vector for each query.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_within(const Rcpp::List& settings, SEXP space, SEXP queries, double radius,
                       SEXP most) {
  Session session(settings);
  const std::unique_ptr<Space> rows = make_space(space, queries);
  std::vector<std::vector<Neighbor>> lists = neighbors_within(
      session.context(), NeighborSearch(session.context(), *rows), radius, as_size(most));
  const Rcpp::List index = allocate<VECSXP>(lists.size());
  const Rcpp::List distance = allocate<VECSXP>(lists.size());
  // One guard for all allocations: a guard for each would cost more than filling the vectors.
  for (std::size_t first = 0; first < lists.size(); first += 1024) {
    Rcpp::unwindProtect([&] {
      for (std::size_t i = first; i < std::min(first + 1024, lists.size()); ++i) {
        const auto size = static_cast<R_xlen_t>(lists[i].size());
        const auto at = static_cast<R_xlen_t>(i);
        Index* indexes = INTEGER(SET_VECTOR_ELT(index, at, Rf_allocVector(INTSXP, size)));
        double* distances = REAL(SET_VECTOR_ELT(distance, at, Rf_allocVector(REALSXP, size)));
        for (const Neighbor& neighbor : lists[i]) {
          *indexes++ = neighbor.row + 1;
          *distances++ = neighbor.distance;
        }
        lists[i] = std::vector<Neighbor>();
      }
      return R_NilValue;
    });
    session.context().poll();
  }
  return Rcpp::List::create(Rcpp::Named("index") = index, Rcpp::Named("distance") = distance);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_dbscan(const Rcpp::List& settings, SEXP space, double eps, SEXP min_pts,
                       bool sequential, bool traced) {
  Session session(settings);
  const std::unique_ptr<Space> rows = make_space(space);
  Trace trace;
  const Dbscan fit = sequential ? sequential_dbscan(session.context(), *rows, eps, as_size(min_pts),
                                                    traced ? &trace : nullptr)
                                : dbscan(session.context(), *rows, eps, as_size(min_pts));
  Rcpp::LogicalVector core = allocate<LGLSXP>(fit.core.size());
  std::copy(fit.core.begin(), fit.core.end(), core.begin());
  return Rcpp::List::create(Rcpp::Named("cluster") = to_r(fit.labels), Rcpp::Named("core") = core,
                            Rcpp::Named("trace") = to_r(trace));
}

// `core_labels` is 0 for rows that are not core rows.
// [[Rcpp::export(rng = false)]]
SEXP core_label_by_cores(const Rcpp::List& settings, SEXP space, SEXP queries, double eps,
                         SEXP core_labels) {
  Session session(settings);
  const std::unique_ptr<Space> rows = make_space(space, queries);
  const Span<Index> given = integers(core_labels);
  require_intact(given.size() == rows->size());
  Buffer<Index> ranks(given.begin(), given.end());
  std::replace(ranks.begin(), ranks.end(), 0, kNoCore);
  Buffer<Index> labels(rows->queries());
  label_by_cores(session.context(), NeighborSearch(session.context(), *rows), eps, ranks, {},
                 labels);
  return to_r(labels);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_optics(const Rcpp::List& settings, SEXP space, double eps, SEXP min_pts,
                       bool sequential, bool traced) {
  Session session(settings);
  Trace trace;
  const Optics fit = optics(session.context(), *make_space(space), eps, as_size(min_pts),
                            sequential, traced ? &trace : nullptr);
  Rcpp::IntegerVector predecessor = to_r(fit.predecessor, 1);
  std::replace(predecessor.begin(), predecessor.end(), 0, NA_INTEGER);
  return Rcpp::List::create(
      Rcpp::Named("order") = to_r(fit.order, 1), Rcpp::Named("reachability") = fit.reachability,
      Rcpp::Named("core_distance") = fit.core_distance, Rcpp::Named("predecessor") = predecessor,
      Rcpp::Named("trace") = to_r(trace));
}

// The `first` and `last` place of each valley. `predecessor` holds places, from 0, or -1.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_steep_valleys(const Rcpp::List& settings, SEXP reachability, SEXP predecessor,
                              double xi, SEXP min_pts, SEXP min_size) {
  Session session(settings);
  require_intact(real_values(reachability).size() == integers(predecessor).size());
  Buffer<Index> first;
  Buffer<Index> last;
  for (const Valley& valley :
       steep_valleys(session.context(), real_values(reachability), integers(predecessor), xi,
                     as_size(min_pts), as_size(min_size))) {
    first.push_back(valley.first);
    last.push_back(valley.last);
  }
  return Rcpp::List::create(Rcpp::Named("first") = to_r(first, 1),
                            Rcpp::Named("last") = to_r(last, 1));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_knn_scores(const Rcpp::List& settings, SEXP space, SEXP queries, SEXP k,
                                    SEXP score) {
  Session session(settings);
  return knn_scores(session.context(), *make_space(space, queries), as_size(k),
                    as_enum<DistanceScore>(score));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_lof(const Rcpp::List& settings, SEXP space, SEXP k, bool spread) {
  Session session(settings);
  const Lof fit = lof(session.context(), *make_space(space), as_size(k), spread);
  return Rcpp::List::create(Rcpp::Named("score") = fit.score,
                            Rcpp::Named("k_distance") = fit.k_distance,
                            Rcpp::Named("density") = fit.density);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_lof_of_queries(const Rcpp::List& settings, SEXP space, SEXP queries,
                                        SEXP k, SEXP k_distance, SEXP density) {
  Session session(settings);
  return lof_of_queries(session.context(), *make_space(space, queries), as_size(k),
                        real_values(k_distance), real_values(density));
}
