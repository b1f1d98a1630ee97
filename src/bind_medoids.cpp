#include "bind_space.h"

#include "core/base/parallel.h"
#include "core/cluster/ensemble.h"
#include "core/cluster/hypergraph.h"
#include "core/cluster/medoids.h"
#include "core/cluster/medoids_state.h"
#include "core/cluster/proclus.h"
#include "core/distance/segmental.h"

using namespace lode;
using namespace lode::bind;

namespace {

std::vector<Index> places(SEXP from, std::size_t count) {
  const Buffer<Index> values = from_r(from, count);
  return {values.begin(), values.end()};
}

ClimbOptions climb_options(const Rcpp::List& given) {
  return {as_size(given["max_failures"]), given["min_deviation"]};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_medoids(const Rcpp::List& settings, SEXP rows, const Rcpp::List& given,
                        bool traced) {
  Session session(settings);
  const auto space = make_space(rows);
  MedoidsOptions options;
  options.k = as_size(given["k"]);
  options.search = as_enum<MedoidSearch>(given["search"]);
  options.medoids = places(given["medoids"], space->size());
  options.starts = as_size(given["starts"]);
  options.also_pam = given["also_pam"];
  options.climb = climb_options(given);
  options.seed = as_size(given["seed"]);
  require_intact(options.k <= space->size());
  Trace trace;
  const MedoidsResult fit =
      find_medoids(session.context(), *space, options, traced ? &trace : nullptr);
  return Rcpp::List::create(Rcpp::Named("medoids") = to_r(fit.best.medoids, 1),
                            Rcpp::Named("swaps") = static_cast<int>(fit.best.swaps),
                            Rcpp::Named("best_start") = static_cast<int>(fit.best_start) + 1,
                            Rcpp::Named("start_costs") = copy_reals(fit.start_costs),
                            Rcpp::Named("trace") = to_r(trace));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_draw_medoids(const Rcpp::List& settings, SEXP rows, SEXP k, SEXP seed) {
  Session session(settings);
  Random random(as_size(seed), 0);
  const std::vector<Index> medoids =
      draw_medoids(session.context(), *make_space(rows), as_size(k), random);
  return to_r(medoids, 1);
}

// The cost of each of several sets of medoids.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_medoid_costs(const Rcpp::List& settings, SEXP rows,
                                      const Rcpp::List& sets) {
  Session session(settings);
  const auto space = make_space(rows);
  std::vector<double> costs;
  session.context().plan(sets.size());
  for (SEXP medoids : sets) {
    costs.push_back(MedoidState(session.context(), *space, places(medoids, space->size())).cost);
    session.context().advance(1);
  }
  return copy_reals(costs);
}

// `medoids` are numbers of `queries` or, if that is NULL, of `rows`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_assign_medoids(const Rcpp::List& settings, SEXP rows, SEXP queries, SEXP medoids,
                               double reject) {
  Session session(settings);
  const auto space = make_space(rows, queries);
  require_intact(Rf_xlength(medoids) > 0);
  const MedoidClusters fit =
      assign_to_medoids(session.context(), *space, places(medoids, space->queries()), reject);
  return Rcpp::List::create(Rcpp::Named("cluster") = to_r(fit.labels, 1),
                            Rcpp::Named("distance") = copy_reals(fit.distances),
                            Rcpp::Named("size") = to_r(fit.sizes),
                            Rcpp::Named("costs") = copy_reals(fit.costs));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_choose_representatives(const Rcpp::List& settings, SEXP rows,
                                                double reject) {
  Session session(settings);
  const std::vector<Index> chosen =
      choose_representatives(session.context(), *make_space(rows), reject);
  return to_r(chosen, 1);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_proclus(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                        const Rcpp::List& given, bool traced) {
  Session session(settings);
  ProclusOptions options;
  options.k = as_size(given["k"]);
  options.total_columns = as_size(given["total_columns"]);
  options.starts = as_size(given["starts"]);
  options.sample_size = as_size(given["sample_size"]);
  options.climb = climb_options(given);
  options.repair = given["repair"];
  options.outliers = given["outliers"];
  options.seed = as_size(given["seed"]);
  Trace trace;
  const ProclusResult fit = proclus(session.context(), view(x), options, traced ? &trace : nullptr);
  Rcpp::List columns(options.k);
  for (std::size_t c = 0; c < options.k; ++c) columns[c] = to_r(fit.subspaces.columns[c], 1);
  return Rcpp::List::create(
      Rcpp::Named("cluster") = to_r(fit.labels, 1), Rcpp::Named("medoids") = to_r(fit.medoids, 1),
      Rcpp::Named("dimensions") = columns, Rcpp::Named("radius") = copy_reals(fit.radii),
      Rcpp::Named("spread") = to_r(fit.spreads), Rcpp::Named("score") = to_r(fit.scores),
      Rcpp::Named("cost") = fit.cost, Rcpp::Named("start_costs") = copy_reals(fit.start_costs),
      Rcpp::Named("trace") = to_r(trace));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_assign_subspaces(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                                          const Rcpp::NumericMatrix& centers,
                                          const Rcpp::List& columns,
                                          const Rcpp::NumericVector& radii) {
  require_intact(centers.ncol() == x.ncol() && centers.nrow() > 0 &&
                 columns.size() == centers.nrow() && radii.size() == centers.nrow());
  Session session(settings);
  Subspaces subspaces{Points(view(centers)), {}};
  for (SEXP own : columns) {
    require_intact(Rf_xlength(own) > 0);
    subspaces.columns.push_back(places(own, x.ncol()));
  }
  const SubspaceLabels found = assign_to_subspaces(session.context(), view(x), subspaces,
                                                   Span<const double>(radii.begin(), radii.size()));
  return to_r(found.labels, 1);
}

// A matrix with a column for each row of `to`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_segmental(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                                   const Rcpp::NumericMatrix& to, const Rcpp::List& columns) {
  require_intact(to.ncol() == x.ncol() && columns.size() == to.nrow());
  Session session(settings);
  const MatrixView rows = view(x);
  const Points points(view(to));
  Rcpp::NumericVector result = allocate<REALSXP>(rows.rows() * points.size());
  for (std::size_t c = 0; c < points.size(); ++c) {
    const std::vector<Index> own = places(columns[c], rows.columns());
    double* out = result.begin() + c * rows.rows();
    parallel_for(session.context(), Blocks(rows.rows(), 4096), own.size(),
                 [&](Block block, Context& worker) {
                   segmental_distances(worker.simd(), rows, block.first, block.last, points[c], own,
                                       out + block.first);
                 });
  }
  return result;
}

// `offsets` count from 0, and `pins` from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_partition_hypergraph(const Rcpp::List& settings, SEXP vertices, SEXP offsets,
                                     SEXP pins, const Rcpp::NumericVector& weights, SEXP capacities,
                                     SEXP starts, SEXP seed) {
  Session session(settings);
  const Buffer<Index> own_pins = from_r(pins, as_size(vertices));
  const Hypergraph graph{as_size(vertices), integers(offsets), own_pins,
                         Span<const double>(weights.begin(), weights.size())};
  const Span<Index> most = integers(capacities);
  const HypergraphParts found = partition_hypergraph(
      session.context(), graph, {{most.begin(), most.end()}, as_size(starts), as_size(seed)});
  return Rcpp::List::create(Rcpp::Named("part") = to_r(found.parts, 1),
                            Rcpp::Named("cut") = found.cut);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_hyperedge_distances(const Rcpp::List& settings, SEXP labels,
                                             SEXP clusters) {
  Session session(settings);
  const Labelings labelings(integers(labels), integers(clusters));
  Rcpp::NumericVector result = allocate<REALSXP>(labelings.edges() * (labelings.edges() - 1) / 2);
  hyperedge_distances(session.context(), labelings, Span<double>(result.begin(), result.size()));
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_vote_for_groups(const Rcpp::List& settings, SEXP labels, SEXP clusters, SEXP groups,
                                SEXP k) {
  Session session(settings);
  const Buffer<Index> own_groups = from_r(groups, as_size(k));
  const MetaVotes votes = vote_for_groups(
      session.context(), Labelings(integers(labels), integers(clusters)), own_groups, as_size(k));
  return Rcpp::List::create(Rcpp::Named("cluster") = to_r(votes.groups, 1),
                            Rcpp::Named("confidence") = copy_reals(votes.confidence));
}
