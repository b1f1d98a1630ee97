#pragma once

// Classifiers whose score for a class is a sum of one term for each feature: naive Bayes and the
// linear ones.

#include <vector>

#include "core/base/context.h"
#include "core/classify/features.h"
#include "core/simd/tile.h"

namespace lode {

// One value for each of up to 64 rows.
using RowValues = simd::TileColumn<double>;

struct AdditiveModel {
  Span<const double> base;  // One for each class.
  // For each feature, columns of one value a class. A nominal feature has a column for each level
  // and one for a missing value. A numeric one has the columns m, s and c, and scores (x - m) s, or
  // if `squared`, c - ((x - m) s)^2 and nothing for a missing x.
  std::vector<Span<const double>> terms;
  bool squared = false;
};

// Turns the scores of the classes into shares in proportion to exp(score). Leaves each row's
// highest score in `top`, and log(sum(exp(score - top))) in `log_total`.
void softmax(Simd level, Span<RowValues> scores, RowValues& top, RowValues& log_total);

// The first class with the highest score in a row.
std::size_t highest_class(Span<const RowValues> scores, std::size_t row);

// Writes each row's class, from 1, or the shares of all classes as a column-major matrix; the other
// span is empty. A row in which every class scores -Inf is scored by `base` alone.
void predict_additive(Context& context, const FeatureTable& table, const AdditiveModel& model,
                      Span<Index> classes, Span<double> shares);

}  // namespace lode
