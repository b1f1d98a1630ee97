#include "bind.h"

#include "core/stats/distinct.h"
#include "core/stats/pca.h"
#include "core/stats/range.h"

using namespace lode;
using namespace lode::bind;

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

// [[Rcpp::export(rng = false)]]
int core_count_distinct(const Rcpp::List& settings, const Rcpp::NumericMatrix& x, SEXP enough) {
  Session session(settings);
  return static_cast<int>(count_distinct_rows(session.context(), view(x), as_size(enough)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_pca(const Rcpp::List& settings, const Rcpp::NumericMatrix& x) {
  Session session(settings);
  const Covariance spread = covariance(session.context(), view(x));
  const PrincipalAxes principal = principal_axes(spread);
  return Rcpp::List::create(
      Rcpp::Named("means") = spread.means, Rcpp::Named("covariance") = to_r(spread.matrix),
      Rcpp::Named("variances") = principal.variances, Rcpp::Named("axes") = to_r(principal.axes));
}
