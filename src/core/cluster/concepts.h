#pragma once

// Summaries of groups of rows with nominal and numeric columns, and their category utility (Gluck
// and Corter; for numbers Gennari, Langley and Fisher).
//
// A concept's *score* is how many of its rows' values one expects to guess: for a nominal column
// the known values times the sum of their squared shares, and for a numeric one the known values
// over 2 sqrt(pi) max(sd, acuity). The category utility of k parts of n rows is the sum of their
// scores minus the score of the whole, over n k.

#include <vector>

#include "core/base/context.h"
#include "core/base/matrix.h"

namespace lode {

// A row is a double for each column: a number or a level from 0, and NaN if it is missing.
struct ConceptColumns {
  static constexpr Index kNumeric = -1;

  std::vector<Index> levels;  // How many each column has, or kNumeric.
  double acuity = 1;
  std::size_t most_bytes = 0;  // For all concepts; beyond, LimitError is thrown.
};

class Concepts {
 public:
  explicit Concepts(const ConceptColumns& columns);

  std::size_t columns() const { return columns_.size(); }
  Index rows(Index c) const { return rows_[c]; }
  double score(Index c) const { return scores_[c]; }
  double column_score(Index c, std::size_t column) const;
  // The score that `c` would have with `row`, and that of the row alone.
  double score_with(Index c, const double* row) const;
  double score_alone(const double* row) const;
  // No concept scores more for each of its rows, so no k parts have a utility above this over k.
  double most_row_score() const;

  // A concept without rows. Released numbers are used again.
  Index create();
  void release(Index c) { free_.push_back(c); }
  void add_row(Index c, const double* row);
  void add_concept(Index c, Index other);

  // Copies row i of `x`, whose levels count from 1, and checks them.
  void read_row(MatrixView x, std::size_t i, double* row) const;

  // The stored form of a concept: a count for each level of each nominal column; and for each
  // numeric column the known values, their mean and their summed squared deviations.
  std::size_t count_cells() const { return count_cells_; }
  std::size_t moment_cells() const { return moment_cells_; }
  void store(Index c, Index* counts_out, double* moments) const;
  Index restore(Index rows, const Index* counts_in, const double* moments);

 private:
  struct Column {
    Index levels;
    std::size_t counts;  // Where its counts begin.
    std::size_t sums;    // Where its sums begin: the known values, and the summed squared counts
                         // or the mean and the deviations.
    bool numeric() const { return levels == ConceptColumns::kNumeric; }
  };

  double numeric_score(double known, double deviations) const;
  double score_of(const Column& column, const double* sums) const;
  void rescore(Index c);
  Index* counts(Index c) { return counts_.data() + c * count_cells_; }
  const Index* counts(Index c) const { return counts_.data() + c * count_cells_; }
  double* sums(Index c) { return sums_.data() + c * sum_cells_; }
  const double* sums(Index c) const { return sums_.data() + c * sum_cells_; }

  std::vector<Column> columns_;
  double acuity_;
  std::size_t most_concepts_ = 0;
  std::size_t count_cells_ = 0;
  std::size_t moment_cells_ = 0;
  std::size_t sum_cells_ = 0;
  std::vector<Index> counts_;
  std::vector<double> sums_;
  std::vector<Index> rows_;
  std::vector<double> scores_;
  std::vector<Index> free_;
};

// The scores by column of the clusters 0 to k - 1 of `x`, and last of all its rows.
Points concept_scores(Context& context, const ConceptColumns& columns, MatrixView x,
                      Span<const Index> labels, std::size_t k);

}  // namespace lode
