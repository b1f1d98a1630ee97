#include "bind_space.h"

#include "bind_paths.h"
#include "core/base/parallel.h"
#include "core/distance/axioms.h"
#include "core/distance/gower_space.h"
#include "core/distance/set_space.h"
#include "core/distance/vector_space.h"
#include "core/stats/range.h"
#include "core/web/user_space.h"

using namespace lode;
using namespace lode::bind;

namespace {

double number(SEXP list, const std::string& name) {
  const Span<const double> values = real_values(field(list, name));
  require_intact(values.size() == 1);
  return values[0];
}

MatrixView coordinates(SEXP space) { return stored_matrix(field(space, "x")); }

SetList sets(SEXP space) {
  return {integers(field(space, "offsets")), integers(field(space, "items"))};
}

template <class Read>
auto unless_null(SEXP queries, Read read) {
  return Rf_isNull(queries) != 0 ? std::nullopt : std::optional(read(queries));
}

Norm norm_of(SEXP metric, std::size_t dims) {
  const Span<const double> given = real_values_or_none(field(metric, "weights"));
  const std::vector<double> weights(given.begin(), given.end());
  return {dims, number(metric, "r"), number(metric, "q"), number(metric, "factor"), weights};
}

std::vector<GowerColumn> gower_columns(SEXP metric) {
  const Span<const double> scales = real_values(field(metric, "scales"));
  const Span<const double> weights = real_values(field(metric, "weights"));
  const Span<const double> presence = real_values(field(metric, "presence"));
  require_intact(weights.size() == scales.size() && presence.size() == scales.size());
  std::vector<GowerColumn> columns;
  for (std::size_t j = 0; j < scales.size(); ++j) {
    columns.push_back({scales[j], weights[j], presence[j] != 0});
  }
  return columns;
}

UserRows user_rows(SEXP space) {
  return {coordinates(space),
          {integers(field(space, "offsets")), integers(field(space, "items")),
           real_values(field(space, "values")), as_size(field(space, "universe"))}};
}

}  // namespace

std::unique_ptr<Space> bind::make_space(SEXP space, SEXP queries) {
  SEXP metric = field(space, "metric");
  require_intact(Rf_isString(field(space, "kind")) != 0);
  const std::string kind = CHAR(Rf_asChar(field(space, "kind")));
  if (kind == "vectors") {
    const MatrixView x = coordinates(space);
    return std::make_unique<VectorSpace>(x, norm_of(metric, x.columns()),
                                         unless_null(queries, coordinates));
  }
  if (kind == "paths") return make_path_space(space, queries);
  if (kind == "mixed") {
    return std::make_unique<GowerSpace>(coordinates(space), unless_null(queries, coordinates),
                                        gower_columns(metric));
  }
  if (kind == "sets") {
    // New rows can bring new items.
    if (Rf_isNull(queries) == 0) metric = field(queries, "metric");
    return std::make_unique<SetSpace>(
        sets(space), unless_null(queries, sets), as_size(field(metric, "universe")),
        as_enum<SetMeasure>(field(metric, "measure")), number(metric, "scale"));
  }
  if (kind == "users") {
    const std::optional<UserRows> others = unless_null(queries, user_rows);
    return std::make_unique<UserSpace>(
        user_rows(space), others ? &*others : nullptr,
        UserBlocks{real_values(field(metric, "scales")), integers(field(metric, "widths")),
                   real_values(field(metric, "weights")), number(metric, "path_weight")});
  }
  require_intact(kind == "given" && Rf_isNull(queries) != 0);
  return std::make_unique<GivenSpace>(real_values(field(space, "x")),
                                      as_size(field(space, "size")));
}

// The distances of all pairs or, with `queries`, of all rows to them. The `attributes` are set
// here, since R would copy the result to set them.
// [[Rcpp::export(rng = false)]]
SEXP core_distances(const Rcpp::List& settings, SEXP space, SEXP queries, SEXP attributes) {
  Session session(settings);
  const std::unique_ptr<Space> rows = make_space(space, queries);
  const std::size_t n = rows->size();
  Rcpp::NumericVector result =
      allocate<REALSXP>(rows->own_queries() ? n * (n - 1) / 2 : n * rows->queries());
  (rows->own_queries() ? all_pairs : all_distances)(session.context(), *rows, result.begin());
  SEXP names = Rf_getAttrib(attributes, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    Rf_setAttrib(result, Rf_installChar(STRING_ELT(names, i)), VECTOR_ELT(attributes, i));
  }
  return result;
}

// [[Rcpp::export(rng = false)]]
bool core_all_between(const Rcpp::List& settings, SEXP x, double lower, double upper) {
  Session session(settings);
  const Span<const double> values = real_values(x);
  std::atomic<bool> inside{true};
  parallel_for(
      session.context(), Blocks(values.size(), 1 << 18), 1, [&](Block block, Context& worker) {
        const Range range = column_ranges(worker, {&values[block.first], block.size(), 1})[0];
        if (!(range.lower >= lower && range.upper <= upper)) inside = false;
      });
  return inside;
}

// The rows `from`, `via` and `to` that break the triangle inequality, or none.
// [[Rcpp::export(rng = false)]]
SEXP core_shorter_detour(const Rcpp::List& settings, const Rcpp::NumericMatrix& d,
                         double tolerance) {
  require_intact(d.nrow() == d.ncol());
  Session session(settings);
  std::vector<Index> rows;
  if (const auto detour = shorter_detour(session.context(), view(d), tolerance)) {
    rows = {detour->from, detour->via, detour->to};
  }
  return to_r(rows, 1);
}
