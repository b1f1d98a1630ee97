#pragma once

// Linear classifiers: each class scores a weighted sum of the terms of a row, and the highest wins.

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"
#include "core/base/trace.h"
#include "core/classify/scores.h"

namespace lode {

// A number made of a feature: (x - center) * factor, or whether a category is `level`, with
// `center` standing in for a missing category.
struct LinearTerm {
  Feature feature;
  std::size_t level;
  double center;
  double factor;
};

// At least two classes, each with some weight, and no missing number. Weights have a row for each
// class, with the intercept first and then one for each term.
struct LinearProblem {
  LabelledTable table;
  std::vector<LinearTerm> terms;

  std::size_t width() const { return terms.size() + 1; }
  std::size_t classes() const { return table.classes.levels; }

  // The terms of up to 64 rows, after a column of ones. The design matrix never exists as a whole.
  void encode(std::size_t first, std::size_t rows, Span<RowValues> columns) const;
};

// The score of each class for the encoded rows.
void linear_scores(Simd level, Span<const RowValues> columns, const Points& weights,
                   Span<RowValues> scores);

struct LogisticFit {
  Points weights;  // Zero for the first class.
  // The upper Cholesky factor of the information about the other classes' weights.
  Points factor;
  std::vector<Index> aliased;     // Terms that the ones before them determine; their weight is 0.
  std::vector<double> deviances;  // At the start, and after each round.
  bool converged = false;
  bool separated = false;  // The likelihood has no maximum, and the weights are merely large.
};

// Multinomial logistic regression by Newton's method with step halving. It minimises the negative
// log-likelihood plus `penalty` times the squared deviations of the classes' weights, intercepts
// excepted, from their mean. A round is O(rows * (classes * terms)^2).
LogisticFit logistic(Context& context, const LinearProblem& problem, double penalty,
                     std::size_t max_rounds);

struct PerceptronFit {
  Points weights;              // Those at the end of the first round with the fewest errors.
  std::vector<Index> updates;  // In each round.
  std::vector<double> errors;  // The weight of the rows that are wrong at the end of each round.
};

// Rosenblatt's rule, with the rows in order: a wrong row is added to the weights of its class and
// taken from those of the predicted one. With two classes, the first keeps its weights.
PerceptronFit perceptron(Context& context, const LinearProblem& problem, Points start, double rate,
                         std::size_t max_rounds, Trace* trace);

}  // namespace lode
