#pragma once

// Views of what R's `as_training()` and `as_new_features()` return.

#include "bind.h"

#include "core/classify/features.h"

namespace lode::bind {

inline Feature feature_view(SEXP column, std::size_t rows) {
  Feature feature;
  feature.nominal = TYPEOF(column) == INTSXP;
  require_intact((feature.nominal || TYPEOF(column) == REALSXP) &&
                 static_cast<std::size_t>(XLENGTH(column)) == rows);
  if (feature.nominal) {
    feature.codes = INTEGER(column);
    feature.levels = static_cast<std::size_t>(Rf_xlength(Rf_getAttrib(column, R_LevelsSymbol)));
  } else {
    feature.numbers = REAL(column);
  }
  return feature;
}

inline FeatureTable feature_table(const Rcpp::List& given) {
  FeatureTable table;
  table.rows = as_size(given["rows"]);
  const Rcpp::List columns = given["x"];
  for (SEXP column : columns) table.features.push_back(feature_view(column, table.rows));
  return table;
}

inline LabelledTable labelled_table(const Rcpp::List& given) {
  LabelledTable table{feature_table(given), {}, nullptr};
  table.classes = feature_view(given["y"], table.rows);
  bool known = table.classes.nominal;
  for (std::size_t i = 0; known && i < table.rows; ++i) {
    known = table.classes.level(i) < table.classes.levels;
  }
  require_intact(known);
  if (!Rf_isNull(given["weights"])) {
    table.weights = feature_view(given["weights"], table.rows).numbers;
  }
  return table;
}

}  // namespace lode::bind
