#include "bind_features.h"
#include "bind_patterns.h"

#include "core/classify/bayes.h"
#include "core/classify/linear.h"
#include "core/classify/rule_list.h"

using namespace lode;
using namespace lode::bind;

namespace {

Span<const double> stored_doubles(SEXP x) {
  require_intact(TYPEOF(x) == REALSXP);
  return {REAL(x), static_cast<std::size_t>(XLENGTH(x))};
}

LinearProblem linear_problem(const Rcpp::List& training, const Rcpp::List& terms) {
  LinearProblem problem{labelled_table(training), {}};
  const Buffer<Index> features = from_r(terms["feature"], problem.table.features.size());
  const Span<const Index> levels = integers(terms["level"]);
  const Span<const double> centers = stored_doubles(terms["center"]);
  const Span<const double> factors = stored_doubles(terms["factor"]);
  for (std::size_t j = 0; j < features.size(); ++j) {
    problem.terms.push_back({problem.table.features[features[j]],
                             static_cast<std::size_t>(levels[j] - 1), centers[j], factors[j]});
  }
  return problem;
}

Conditions left_sides(const Rcpp::List& rules) {
  return {tree_view(rules), integers(field(rules, "lhs"))};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_summarise_by_class(const Rcpp::List& settings, const Rcpp::List& training) {
  Session session(settings);
  const auto summaries = summarise_by_class(session.context(), labelled_table(training));
  Rcpp::List result(summaries.size());
  for (std::size_t j = 0; j < summaries.size(); ++j) {
    result[static_cast<R_xlen_t>(j)] = Rcpp::wrap(summaries[j]);
  }
  return result;
}

// The classes of the rows, or with `shares` their probabilities.
// [[Rcpp::export(rng = false)]]
SEXP core_predict_additive(const Rcpp::List& settings, const Rcpp::List& rows,
                           const Rcpp::List& given, bool shares) {
  Session session(settings);
  const FeatureTable table = feature_table(rows);
  AdditiveModel model{stored_doubles(field(given, "base")), {}, Rcpp::as<bool>(given["squared"])};
  const Rcpp::List terms = field(given, "terms");
  for (R_xlen_t j = 0; j < terms.size(); ++j) model.terms.push_back(stored_doubles(terms[j]));
  if (!shares) {
    Rcpp::IntegerVector classes = allocate<INTSXP>(table.rows);
    predict_additive(session.context(), table, model, {classes.begin(), table.rows}, {});
    return classes;
  }
  const std::size_t cells = table.rows * model.base.size();
  Rcpp::NumericVector result = allocate<REALSXP>(cells);
  predict_additive(session.context(), table, model, {}, {result.begin(), cells});
  result.attr("dim") = Rcpp::Dimension(table.rows, model.base.size());
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_logistic(const Rcpp::List& settings, const Rcpp::List& training,
                         const Rcpp::List& terms, double penalty, SEXP max_iter) {
  Session session(settings);
  const LogisticFit fit =
      logistic(session.context(), linear_problem(training, terms), penalty, as_size(max_iter));
  return Rcpp::List::create(
      Rcpp::Named("weights") = to_r(fit.weights), Rcpp::Named("factor") = to_r(fit.factor),
      Rcpp::Named("aliased") = to_r(fit.aliased, 1), Rcpp::Named("deviances") = fit.deviances,
      Rcpp::Named("converged") = fit.converged, Rcpp::Named("separated") = fit.separated);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_perceptron(const Rcpp::List& settings, const Rcpp::List& training,
                           const Rcpp::List& terms, const Rcpp::NumericMatrix& start, double rate,
                           SEXP max_iter, bool traced) {
  Session session(settings);
  Trace trace;
  const PerceptronFit fit =
      perceptron(session.context(), linear_problem(training, terms), Points(view(start)), rate,
                 as_size(max_iter), traced ? &trace : nullptr);
  return Rcpp::List::create(Rcpp::Named("weights") = to_r(fit.weights),
                            Rcpp::Named("updates") = to_r(fit.updates),
                            Rcpp::Named("errors") = fit.errors, Rcpp::Named("trace") = to_r(trace));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_cover_rows(const Rcpp::List& settings, const Rcpp::List& training,
                           const Rcpp::List& rules, SEXP classes) {
  Session session(settings);
  const LabelledTable table = labelled_table(training);
  const Buffer<Index> concluded = from_r(classes, table.classes.levels);
  const Coverage found = cover_rows(session.context(), table, left_sides(rules), concluded);
  return Rcpp::List::create(Rcpp::Named("rules") = to_r(found.rules, 1),
                            Rcpp::Named("matched") = to_r(found.matched),
                            Rcpp::Named("covered") = to_r(found.covered));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_first_rules(const Rcpp::List& settings, const Rcpp::List& rows,
                                     const Rcpp::List& rules) {
  Session session(settings);
  const Buffer<Index> first =
      first_rules(session.context(), feature_table(rows), left_sides(rules));
  return to_r(first, 1);
}
