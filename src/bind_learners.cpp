#include "bind_features.h"
#include "bind_patterns.h"
#include "bind_space.h"

#include "core/classify/bayes.h"
#include "core/classify/knn.h"
#include "core/classify/linear.h"
#include "core/classify/rule_list.h"

using namespace lode;
using namespace lode::bind;

namespace {

LinearProblem linear_problem(const Rcpp::List& training, const Rcpp::List& terms) {
  LinearProblem problem{labelled_table(training), {}};
  const Buffer<Index> features = from_r(terms["feature"], problem.table.features.size());
  const Span<const Index> levels = integers(terms["level"]);
  const Span<const double> centers = real_values(terms["center"]);
  const Span<const double> factors = real_values(terms["factor"]);
  for (std::size_t j = 0; j < features.size(); ++j) {
    problem.terms.push_back({problem.table.features[features[j]],
                             static_cast<std::size_t>(levels[j] - 1), centers[j], factors[j]});
  }
  return problem;
}

Conditions left_sides(const Rcpp::List& rules) {
  return {tree_view(rules), integers(field(rules, "lhs"))};
}

// What `write(classes, matrix)` fills: the rows' classes, or with `shares` their probabilities.
template <class Write>
SEXP predictions(std::size_t rows, std::size_t classes, bool shares, Write write) {
  if (!shares) {
    Rcpp::IntegerVector result = allocate<INTSXP>(rows);
    write({result.begin(), rows}, {});
    return result;
  }
  Rcpp::NumericVector result = allocate<REALSXP>(rows * classes);
  write({}, {result.begin(), rows * classes});
  result.attr("dim") = Rcpp::Dimension(rows, classes);
  return result;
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
  AdditiveModel model{real_values(field(given, "base")), {}, Rcpp::as<bool>(given["squared"])};
  const Rcpp::List terms = field(given, "terms");
  for (SEXP term : terms) model.terms.push_back(real_values(term));
  return predictions(table.rows, model.base.size(), shares,
                     [&](Span<Index> classes, Span<double> matrix) {
                       predict_additive(session.context(), table, model, classes, matrix);
                     });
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

// The classes of the queries, or with `shares` the shares of their votes.
// [[Rcpp::export(rng = false)]]
SEXP core_vote_nearest(const Rcpp::List& settings, SEXP space, SEXP queries,
                       const Rcpp::List& voters, SEXP k, bool by_distance, bool shares) {
  Session session(settings);
  const std::unique_ptr<Space> rows = make_space(space, queries);
  const LabelledTable training = labelled_table(voters);
  const NeighborSearch search(session.context(), *rows);
  return predictions(rows->queries(), training.classes.levels, shares,
                     [&](Span<Index> classes, Span<double> matrix) {
                       vote_nearest(session.context(), search, training, {as_size(k), by_distance},
                                    classes, matrix);
                     });
}
