#include "bind.h"

#include "core/base/parallel.h"
#include "core/stats/changes.h"
#include "core/stats/distinct.h"
#include "core/stats/moments.h"
#include "core/stats/pca.h"
#include "core/stats/products.h"
#include "core/stats/range.h"
#include "core/stats/tally.h"

using namespace lode;
using namespace lode::bind;

namespace {

// A double matrix or vector with at least one row.
MatrixView filled_columns(SEXP x) {
  require_intact(!real_values(x).empty());
  return {real_values(x).data(), static_cast<std::size_t>(Rf_nrows(x)),
          static_cast<std::size_t>(Rf_ncols(x))};
}

// A matrix with one column for each point.
Rcpp::NumericVector as_columns(const Points& points) {
  Rcpp::NumericVector result = new_matrix(points.dims(), points.size());
  std::copy_n(points[0], result.size(), result.begin());
  return result;
}

}  // namespace

// The largest absolute value of each column; NaN if it holds a value that is not finite.
// [[Rcpp::export(rng = false)]]
std::vector<double> core_magnitudes(const Rcpp::List& settings, const Rcpp::NumericMatrix& x) {
  Session session(settings);
  std::vector<double> magnitudes;
  for (const Range& range : column_ranges(session.context(), view(x))) {
    magnitudes.push_back(std::max(std::abs(range.lower), std::abs(range.upper)));
  }
  return magnitudes;
}

// NaN for a column with a value that is not finite.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_extremes(const Rcpp::List& settings, SEXP x) {
  Session session(settings);
  std::vector<double> lower, upper;
  for (const Range& range : column_ranges(session.context(), filled_columns(x))) {
    lower.push_back(range.lower);
    upper.push_back(range.upper);
  }
  return Rcpp::List::create(Rcpp::Named("min") = lower, Rcpp::Named("max") = upper);
}

// [[Rcpp::export(rng = false)]]
int core_count_distinct(const Rcpp::List& settings, const Rcpp::NumericMatrix& x, SEXP enough) {
  Session session(settings);
  return static_cast<int>(count_distinct_rows(session.context(), view(x), as_size(enough)));
}

// `scatter` is a matrix if `pairs`, and else its diagonal.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_moments(const Rcpp::List& settings, SEXP x, bool pairs) {
  Session session(settings);
  const MatrixView values = filled_columns(x);
  const Centers centers = column_centers(session.context(), values);
  const Rcpp::NumericVector scatter =
      pairs ? as_columns(scatter_matrix(session.context(), values, centers))
            : Rcpp::NumericVector(Rcpp::wrap(column_scatter(session.context(), values, centers)));
  return Rcpp::List::create(
      Rcpp::Named("sum") = centers.sums, Rcpp::Named("sum_rest") = centers.sum_rests,
      Rcpp::Named("origin") = centers.means, Rcpp::Named("offset") = centers.rests,
      Rcpp::Named("scatter") = scatter);
}

// `rotation` has a column for each axis.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_pca(const Rcpp::List& settings, const Rcpp::NumericMatrix& x, bool center = true,
                    bool scale = false) {
  Session session(settings);
  const PrincipalAxes principal = principal_axes(session.context(), view(x), {center, scale});
  return Rcpp::List::create(Rcpp::Named("means") = principal.means,
                            Rcpp::Named("scales") = principal.scales,
                            Rcpp::Named("variances") = principal.variances,
                            Rcpp::Named("rotation") = as_columns(principal.axes));
}

// (x - shifts) %*% weights + offsets, where empty shifts or offsets are zeros.
// [[Rcpp::export(rng = false)]]
SEXP core_project(const Rcpp::List& settings, const Rcpp::NumericMatrix& x, SEXP shifts,
                  const Rcpp::NumericMatrix& weights, SEXP offsets, SEXP names) {
  Session session(settings);
  require_intact(weights.nrow() == x.ncol() && x.ncol() > 0);
  require_intact(Rf_xlength(shifts) == 0 || Rf_xlength(shifts) == x.ncol());
  require_intact(Rf_xlength(offsets) == 0 || Rf_xlength(offsets) == weights.ncol());
  Points axes(weights.ncol(), weights.nrow());
  std::copy(weights.begin(), weights.end(), axes[0]);
  Rcpp::NumericVector result = new_matrix(x.nrow(), weights.ncol());
  project_rows(session.context(), view(x), real_values(shifts), axes, real_values(offsets),
               result.begin());
  // Named here, since R would copy the result to name it.
  Rcpp::unwindProtect([&] { return Rf_setAttrib(result, R_DimNamesSymbol, names); });
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_cusum(const Rcpp::List& settings, const Rcpp::NumericMatrix& x, SEXP centers,
                      SEXP scales, double drift, double threshold) {
  Session session(settings);
  const MatrixView series = view(x);
  const Span<const double> center = real_values(centers);
  const Span<const double> scale = real_values(scales);
  require_intact(center.size() == series.columns() && scale.size() == series.columns());
  Rcpp::NumericVector upper = new_matrix(series.rows(), series.columns());
  Rcpp::NumericVector lower = new_matrix(series.rows(), series.columns());
  std::vector<std::vector<Alarm>> alarms(series.columns());
  parallel_for(session.context(), series.columns(), 10 * series.cells(),
               [&, up = upper.begin(), down = lower.begin()](std::size_t j, Context& worker) {
                 alarms[j] = cusum(worker, {series.column(j), series.rows()},
                                   {center[j], scale[j], drift, threshold}, up + j * series.rows(),
                                   down + j * series.rows());
               });
  std::vector<Index> rows, starts, columns, upward;
  for (std::size_t j = 0; j < alarms.size(); ++j) {
    for (const Alarm& alarm : alarms[j]) {
      rows.push_back(alarm.row);
      starts.push_back(alarm.start);
      columns.push_back(static_cast<Index>(j));
      upward.push_back(static_cast<Index>(alarm.upward));
    }
  }
  return Rcpp::List::create(
      Rcpp::Named("upper") = upper, Rcpp::Named("lower") = lower,
      Rcpp::Named("row") = to_r(rows, 1), Rcpp::Named("start") = to_r(starts, 1),
      Rcpp::Named("column") = to_r(columns, 1), Rcpp::Named("upward") = to_r(upward));
}

// T-squared of all columns if `joint`, and else the KS distance of each; NA where no pair of
// windows fits.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_compare_windows(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                                SEXP window_rows, bool joint, double threshold) {
  Session session(settings);
  Context& context = session.context();
  const MatrixView series = view(x);
  const std::size_t rows = series.rows();
  const std::size_t window = as_size(window_rows);
  require_intact(window >= 2 && window <= rows / 2);
  const std::size_t count = joint ? 1 : series.columns();
  Rcpp::NumericVector statistic = new_matrix(rows, count);
  std::vector<Index> peaks, columns;
  context.plan(count * (rows - 2 * window + 1));
  for (std::size_t j = 0; j < count; ++j) {
    double* out = statistic.begin() + j * rows;
    std::fill_n(out, window, NA_REAL);
    std::fill_n(out + rows - window + 1, window - 1, NA_REAL);
    if (joint) {
      sliding_t2(context, series, window, out);
    } else {
      sliding_ks(context, {series.column(j), rows}, window, out);
    }
    for (const Index peak : separated_peaks(context, {out, rows}, threshold, window)) {
      peaks.push_back(peak);
      columns.push_back(static_cast<Index>(j));
    }
  }
  return Rcpp::List::create(Rcpp::Named("statistic") = statistic,
                            Rcpp::Named("row") = to_r(peaks, 1),
                            Rcpp::Named("column") = to_r(columns, 1));
}

// The distinct `values` of `x` and `y` together, rising; how many values are `at_most` each; and
// how many of those are from `x`, if `y` has any.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_tally(const Rcpp::List& settings, SEXP x, SEXP y) {
  Session session(settings);
  const SortedSamples samples(session.context(), real_values(x), real_values(y));
  Rcpp::NumericVector values = allocate<REALSXP>(samples.distinct());
  Rcpp::IntegerVector at_most = allocate<INTSXP>(samples.distinct());
  Rcpp::IntegerVector from_x = allocate<INTSXP>(real_values(y).empty() ? 0 : samples.distinct());
  samples.tally(values.begin(), at_most.begin(), real_values(y).empty() ? nullptr : from_x.begin());
  return Rcpp::List::create(Rcpp::Named("values") = values, Rcpp::Named("at_most") = at_most,
                            Rcpp::Named("from_x") = from_x);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_compare_tallies(const Rcpp::List& settings, SEXP at_most, SEXP from_x) {
  const Session session(settings);
  const SampleGaps gaps = compare_tallies(integers(at_most), integers(from_x));
  return Rcpp::List::create(Rcpp::Named("gaps") = std::vector<double>{gaps.above, gaps.below},
                            Rcpp::Named("places") = to_r(gaps.places, 1),
                            Rcpp::Named("rank_sum") = gaps.rank_sum,
                            Rcpp::Named("ties") = gaps.ties);
}

// [[Rcpp::export(rng = false)]]
double core_smirnov_tail(const Rcpp::List& settings, SEXP at_most, SEXP size, double above,
                         double below) {
  Session session(settings);
  return smirnov_tail(session.context(), integers(at_most), as_size(size), above, below);
}

// [[Rcpp::export(rng = false)]]
SEXP core_midranks(const Rcpp::List& settings, const Rcpp::NumericMatrix& x) {
  Session session(settings);
  const MatrixView values = view(x);
  Rcpp::NumericVector ranks = new_matrix(values.rows(), values.columns());
  parallel_for(session.context(), values.columns(), 20 * values.cells(),
               [&, out = ranks.begin()](std::size_t j, Context& worker) {
                 SortedSamples(worker, {values.column(j), values.rows()}, {})
                     .midranks(out + j * values.rows());
               });
  return ranks;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_count_between(const Rcpp::List& settings, SEXP x, SEXP cuts) {
  Session session(settings);
  const std::vector<Index> counts =
      count_between(session.context(), real_values(x), real_values(cuts));
  return to_r(counts);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_extremes_between(const Rcpp::List& settings, SEXP x, SEXP cuts) {
  Session session(settings);
  return extremes_between(session.context(), real_values(x), real_values(cuts));
}
