#pragma once

// What all glue shares: the line from a running job back to R, and conversions. R counts from 1
// and the core from 0; only the glue translates. The vectors inside baskets and set trees are the
// core's own and count from 0, so that they can be read in place.

#include <Rcpp/Lightest>

#include <algorithm>
#include <cstdint>
#include <string>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/error.h"
#include "core/base/matrix.h"
#include "core/base/trace.h"

namespace lode::bind {

// One call into the core, set up from the list that R's `call_core()` passes.
class Session {
 public:
  explicit Session(const Rcpp::List& settings);
  Context& context() { return context_; }

 private:
  Job job_;
  Context context_;
};

inline MatrixView view(const Rcpp::NumericMatrix& x) {
  return {x.begin(), static_cast<std::size_t>(x.nrow()), static_cast<std::size_t>(x.ncol())};
}

// The storage of an integer vector, which is never converted or copied.
inline Span<Index> integers(SEXP x) {
  require_intact(TYPEOF(x) == INTSXP);
  return {INTEGER(x), static_cast<std::size_t>(XLENGTH(x))};
}

// The same for a double vector or matrix.
Span<const double> real_values(SEXP x);
Span<const double> real_values_or_none(SEXP x);  // Empty for NULL.
MatrixView stored_matrix(SEXP x);

// The element of a list that has this name; NULL if there is none.
SEXP field(SEXP list, const std::string& name);

// A whole number, or SIZE_MAX for `Inf`.
inline std::size_t as_size(SEXP x) {
  const auto value = Rcpp::as<double>(x);
  return value >= 0x1p62 ? SIZE_MAX : static_cast<std::size_t>(value);
}

// The enumerator whose place among its choices R's `check_choice()` found.
template <class Enum>
Enum as_enum(SEXP place) {
  return static_cast<Enum>(Rcpp::as<int>(place) - 1);
}

// A new, uninitialised vector. If memory runs out, the C++ stack unwinds before R reports it.
template <int Type>
Rcpp::Vector<Type> allocate(std::size_t size) {
  Rcpp::Vector<Type> vector(
      Rcpp::unwindProtect([size] { return Rf_allocVector(Type, static_cast<R_xlen_t>(size)); }));
  if constexpr (Type == INTSXP || Type == REALSXP) {
    if (size > 0) prefer_large_pages(vector.begin(), size * sizeof(*vector.begin()));
  }
  return vector;
}

// Copies values, adding `shift`: 1 turns places of the core into R's.
inline Rcpp::IntegerVector to_r(Span<const Index> values, Index shift = 0) {
  Rcpp::IntegerVector result = allocate<INTSXP>(values.size());
  std::transform(values.begin(), values.end(), result.begin(),
                 [shift](Index value) { return value + shift; });
  return result;
}

Rcpp::NumericVector copy_reals(Span<const double> values);

// Uninitialised.
Rcpp::NumericMatrix new_matrix(std::size_t rows, std::size_t columns);

// Turns R's places, which must lie between 1 and `count`, into the core's.
Buffer<Index> from_r(SEXP places, std::size_t count);

// A matrix with one row for each point.
Rcpp::NumericMatrix to_r(const Points& points);

// A list of tables, each a list of columns.
Rcpp::List to_r(const Trace& trace);

}  // namespace lode::bind
