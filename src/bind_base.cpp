#include "bind.h"

#include "core/base/records.h"
#include "core/simd/level.h"

namespace lode::bind {
namespace {

// An interrupt, or an error in `progress`, becomes a C++ exception: the threads are joined and
// all memory is freed before R carries on with it.
Job::Hook make_hook(const Rcpp::Function& progress) {
  return [progress](double seconds, double done) {
    Rcpp::unwindProtect([] {
      R_CheckUserInterrupt();
      return R_NilValue;
    });
    progress(seconds, done);
  };
}

SEXP to_r(const Trace& trace, const Trace::Column& column) {
  if (column.kind == Trace::Kind::positions) {
    Rcpp::List lists(column.values.size());
    for (R_xlen_t i = 0; i < lists.size(); ++i)
      lists[i] = bind::to_r(trace.list(column.values[i]), 1);
    return lists;
  }
  const Rcpp::NumericVector values(column.values.begin(), column.values.end());
  if (column.kind == Trace::Kind::number) return values;
  if (column.kind == Trace::Kind::flag) return Rcpp::LogicalVector(values);
  const Rcpp::IntegerVector whole(values);
  return bind::to_r(integers(whole), column.kind == Trace::Kind::position ? 1 : 0);
}

}  // namespace

Session::Session(const Rcpp::List& settings)
    : job_(make_hook(settings["progress"])),
      context_(job_, as_size(settings["threads"]), best_simd(as_enum<Simd>(settings["simd"]))) {}

Buffer<Index> from_r(SEXP places, std::size_t count) {
  const Span<Index> from = integers(places);
  Buffer<Index> result(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) {
    require_intact(from[i] >= 1 && static_cast<std::size_t>(from[i]) <= count);
    result[i] = from[i] - 1;
  }
  return result;
}

Span<const double> real_values(SEXP x) {
  require_intact(TYPEOF(x) == REALSXP);
  return {REAL_RO(x), static_cast<std::size_t>(XLENGTH(x))};
}

Span<const double> real_values_or_none(SEXP x) {
  return Rf_isNull(x) != 0 ? Span<const double>() : real_values(x);
}

MatrixView stored_matrix(SEXP x) {
  require_intact(Rf_isMatrix(x) != 0);
  return {real_values(x).data(), static_cast<std::size_t>(Rf_nrows(x)),
          static_cast<std::size_t>(Rf_ncols(x))};
}

SEXP field(SEXP list, const std::string& name) {
  require_intact(TYPEOF(list) == VECSXP);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (name == CHAR(STRING_ELT(names, i))) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

Rcpp::NumericVector copy_reals(Span<const double> values) {
  Rcpp::NumericVector result = allocate<REALSXP>(values.size());
  std::copy(values.begin(), values.end(), result.begin());
  return result;
}

Rcpp::NumericMatrix new_matrix(std::size_t rows, std::size_t columns) {
  Rcpp::NumericVector values = allocate<REALSXP>(rows * columns);
  values.attr("dim") = Rcpp::IntegerVector::create(rows, columns);
  return {SEXP(values)};
}

Rcpp::NumericMatrix to_r(const Points& points) {
  Rcpp::NumericMatrix result(static_cast<int>(points.size()), static_cast<int>(points.dims()));
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < points.dims(); ++j) result(i, j) = points[i][j];
  }
  return result;
}

Rcpp::List to_r(const Trace& trace) {
  Rcpp::List tables;
  for (const auto& [name, table] : trace.tables()) {
    Rcpp::List columns;
    for (const Trace::Column& column : table) {
      columns.push_back(Rcpp::RObject(to_r(trace, column)), column.name);
    }
    tables.push_back(columns, name);
  }
  return tables;
}

}  // namespace lode::bind

using namespace lode;
using namespace lode::bind;

// [[Rcpp::export(rng = false)]]
int core_simd(const Rcpp::List& settings) {
  return static_cast<int>(Session(settings).context().simd()) + 1;
}

// `fields` are places in `values`, with NA for an empty field.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_split_records(const Rcpp::List& settings, const Rcpp::RawVector& text,
                              const std::string& separator, SEXP skip, SEXP most_records) {
  Session session(settings);
  const std::string_view bytes(reinterpret_cast<const char*>(text.begin()), text.size());
  const Records records = split_records(session.context(), bytes,
                                        {separator.at(0), as_size(skip), as_size(most_records)});

  const Rcpp::CharacterVector values = allocate<STRSXP>(records.values.size());
  Rcpp::unwindProtect([&] {
    R_xlen_t i = 0;
    for (const std::string& value : records.values) {
      SET_STRING_ELT(values, i++,
                     Rf_mkCharLenCE(value.data(), static_cast<int>(value.size()), CE_UTF8));
    }
    return R_NilValue;
  });
  Rcpp::IntegerVector fields = to_r(records.fields, 1);
  std::replace(fields.begin(), fields.end(), Records::kEmpty + 1, NA_INTEGER);
  return Rcpp::List::create(Rcpp::Named("values") = values, Rcpp::Named("fields") = fields,
                            Rcpp::Named("offsets") = to_r(records.offsets),
                            Rcpp::Named("lines") = to_r(records.lines));
}
