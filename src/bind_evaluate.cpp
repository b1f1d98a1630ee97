#include "bind.h"

#include "bind_space.h"
#include "core/classify/labels.h"
#include "core/classify/losses.h"
#include "core/classify/roc.h"
#include "core/cluster/criterion.h"
#include "core/cluster/stirling.h"

using namespace lode;
using namespace lode::bind;

namespace {

// Of an integer or logical vector. Asking only to read spares R a copy.
Span<const Index> read_integers(SEXP x) {
  require_intact(TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP);
  return {INTEGER_RO(x), static_cast<std::size_t>(XLENGTH(x))};
}

Span<double> write_doubles(Rcpp::NumericVector& x) {
  return {x.begin(), static_cast<std::size_t>(x.size())};
}

}  // namespace

// NULL if `x` is not whole numbers that lie close together.
// [[Rcpp::export(rng = false)]]
SEXP core_number_labels(const Rcpp::List& settings, SEXP x) {
  Session session(settings);
  const Rcpp::IntegerVector codes = allocate<INTSXP>(XLENGTH(x));
  const auto numbers = TYPEOF(x) == REALSXP
                           ? number_labels(session.context(), real_values(x), integers(codes))
                           : number_labels(session.context(), read_integers(x), integers(codes));
  if (!numbers) return R_NilValue;
  return Rcpp::List::create(Rcpp::Named("codes") = codes, Rcpp::Named("numbers") = to_r(*numbers));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_cross_labels(const Rcpp::List& settings, SEXP a, SEXP a_count, SEXP b,
                             SEXP b_count) {
  Session session(settings);
  const LabelCells cells = cross_labels(session.context(), {read_integers(a), as_size(a_count)},
                                        {read_integers(b), as_size(b_count)});
  return Rcpp::List::create(Rcpp::Named("a") = to_r(cells.rows, 1),
                            Rcpp::Named("b") = to_r(cells.columns, 1),
                            Rcpp::Named("count") = to_r(cells.counts));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_deal_within_strata(const Rcpp::List& settings, SEXP strata, SEXP count,
                                            SEXP deck, SEXP seed) {
  Session session(settings);
  Rcpp::IntegerVector dealt = allocate<INTSXP>(XLENGTH(strata));
  deal_within_strata(session.context(), {read_integers(strata), as_size(count)},
                     read_integers(deck), as_size(seed), integers(dealt));
  return dealt;
}

// In the order of ErrorSums.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_sum_errors(const Rcpp::List& settings, SEXP truth, SEXP predicted,
                                    SEXP baseline) {
  Session session(settings);
  const ErrorSums sums = sum_errors(session.context(), real_values(truth), real_values(predicted),
                                    real_values(baseline));
  return {sums.squared,      sums.absolute,         sums.baseline_squared, sums.baseline_absolute,
          sums.truth_spread, sums.predicted_spread, sums.joint_spread};
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_probability_losses(const Rcpp::List& settings, SEXP truth,
                                   const Rcpp::NumericMatrix& probabilities) {
  Session session(settings);
  Rcpp::NumericVector quadratic = allocate<REALSXP>(XLENGTH(truth));
  Rcpp::NumericVector informational = allocate<REALSXP>(XLENGTH(truth));
  probability_losses(session.context(), read_integers(truth), view(probabilities),
                     write_doubles(quadratic), write_doubles(informational));
  return Rcpp::List::create(Rcpp::Named("quadratic") = quadratic,
                            Rcpp::Named("informational") = informational);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_roc(const Rcpp::List& settings, SEXP truth, SEXP positive, SEXP score) {
  Session session(settings);
  const RankedScores ranked(session.context(), read_integers(truth), Rcpp::as<Index>(positive),
                            real_values(score));
  Rcpp::NumericVector threshold = allocate<REALSXP>(ranked.corners());
  const Rcpp::IntegerVector tp = allocate<INTSXP>(ranked.corners());
  const Rcpp::IntegerVector fp = allocate<INTSXP>(ranked.corners());
  ranked.write_curve(session.context(), write_doubles(threshold), integers(tp), integers(fp));
  const RocAreas areas = roc_areas(session.context(), integers(tp), integers(fp));
  return Rcpp::List::create(Rcpp::Named("auc") = areas.auc, Rcpp::Named("se") = areas.auc_error,
                            Rcpp::Named("average_precision") = areas.average_precision,
                            Rcpp::Named("threshold") = threshold, Rcpp::Named("tp") = tp,
                            Rcpp::Named("fp") = fp);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_squares_to_means(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                                 SEXP cluster, SEXP count) {
  Session session(settings);
  Rcpp::NumericVector squares = allocate<REALSXP>(x.nrow());
  const Points means = squares_to_means(
      session.context(), view(x), {read_integers(cluster), as_size(count)}, write_doubles(squares));
  return Rcpp::List::create(Rcpp::Named("means") = to_r(means), Rcpp::Named("squares") = squares);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_distances_within(const Rcpp::List& settings, SEXP space, SEXP cluster, SEXP count) {
  Session session(settings);
  Rcpp::NumericVector sums = allocate<REALSXP>(XLENGTH(cluster));
  Rcpp::NumericVector largest = allocate<REALSXP>(XLENGTH(cluster));
  distances_within(session.context(), *make_space(space), {read_integers(cluster), as_size(count)},
                   write_doubles(sums), write_doubles(largest));
  return Rcpp::List::create(Rcpp::Named("sums") = sums, Rcpp::Named("largest") = largest);
}

// `k` has at least one value, and none is negative.
// [[Rcpp::export(rng = false)]]
std::vector<std::string> core_count_partitions(const Rcpp::List& settings, SEXP n, SEXP k,
                                               bool labelled, bool empty) {
  Session session(settings);
  return count_partitions(session.context(), as_size(n), read_integers(k), {labelled, empty});
}
