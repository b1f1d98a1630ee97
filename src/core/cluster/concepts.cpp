#include "core/base/unfused.h"

#include "core/cluster/concepts.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"

namespace lode {
namespace {

constexpr double kTwoRootPi = 3.5449077018110320546;

// Joins the count, mean and summed squared deviations of `from` to those of `to`.
inline void join_moments(double* to, const double* from) {
  if (from[0] == 0) return;
  const double shift = from[1] - to[1];
  const double share = from[0] / (to[0] + from[0]);
  to[2] += from[2] + shift * (shift * (to[0] * share));
  to[1] += shift * share;
  to[0] += from[0];
}

}  // namespace

Concepts::Concepts(const ConceptColumns& columns) : acuity_(columns.acuity) {
  require_intact(acuity_ > 0 && !columns.levels.empty());
  for (const Index levels : columns.levels) {
    require_intact(levels >= ConceptColumns::kNumeric);
    const bool numeric = columns_.emplace_back(Column{levels, count_cells_, sum_cells_}).numeric();
    count_cells_ += numeric ? 0 : levels;
    moment_cells_ += numeric ? 3 : 0;
    sum_cells_ += numeric ? 3 : 2;
  }
  most_concepts_ =
      columns.most_bytes / (count_cells_ * sizeof(Index) + sum_cells_ * sizeof(double));
}

inline double Concepts::numeric_score(double known, double deviations) const {
  const bool narrow = deviations <= acuity_ * acuity_ * known;
  return known / (kTwoRootPi * (narrow ? acuity_ : std::sqrt(deviations / known)));
}

inline double Concepts::score_of(const Column& column, const double* sums) const {
  return column.numeric() ? numeric_score(sums[0], sums[2]) : sums[1] / (sums[0] > 0 ? sums[0] : 1);
}

double Concepts::column_score(Index c, std::size_t column) const {
  return score_of(columns_[column], sums(c) + columns_[column].sums);
}

double Concepts::score_with(Index c, const double* row) const {
  const Index* own_counts = counts(c);
  const double* own_sums = sums(c);
  double score = 0;
  for (const Column& column : columns_) {
    const double value = *row++;
    const double* own = own_sums + column.sums;
    if (std::isnan(value)) {
      score += score_of(column, own);
    } else if (column.numeric()) {
      double joined[3] = {own[0], own[1], own[2]};
      const double single[3] = {1, value, 0};
      join_moments(joined, single);
      score += numeric_score(joined[0], joined[2]);
    } else {
      const double count = own_counts[column.counts + static_cast<Index>(value)];
      score += (own[1] + 2 * count + 1) / (own[0] + 1);
    }
  }
  return score;
}

double Concepts::score_alone(const double* row) const {
  const double numeric = numeric_score(1, 0);
  double score = 0;
  for (const Column& column : columns_) {
    if (!std::isnan(*row++)) score += column.numeric() ? numeric : 1;
  }
  return score;
}

double Concepts::most_row_score() const {
  return score_alone(std::vector<double>(columns()).data());
}

Index Concepts::create() {
  if (free_.empty()) {
    if (rows_.size() >= most_concepts_) throw LimitError("bytes");
    counts_.resize(counts_.size() + count_cells_);
    sums_.resize(sums_.size() + sum_cells_);
    scores_.push_back(0);
    rows_.push_back(0);
    return static_cast<Index>(rows_.size() - 1);
  }
  const Index c = free_.back();
  free_.pop_back();
  std::fill_n(counts(c), count_cells_, 0);
  std::fill_n(sums(c), sum_cells_, 0);
  scores_[c] = 0;
  rows_[c] = 0;
  return c;
}

void Concepts::add_row(Index c, const double* row) {
  double score = 0;
  for (const Column& column : columns_) {
    const double value = *row++;
    double* own = sums(c) + column.sums;
    if (!std::isnan(value) && column.numeric()) {
      const double single[3] = {1, value, 0};
      join_moments(own, single);
    } else if (!std::isnan(value)) {
      own[0] += 1;
      own[1] += 2.0 * counts(c)[column.counts + static_cast<Index>(value)]++ + 1;
    }
    score += score_of(column, own);
  }
  scores_[c] = score;
  ++rows_[c];
}

void Concepts::add_concept(Index c, Index other) {
  std::transform(counts(c), counts(c) + count_cells_, counts(other), counts(c), std::plus<>());
  for (const Column& column : columns_) {
    if (column.numeric()) join_moments(sums(c) + column.sums, sums(other) + column.sums);
  }
  rows_[c] += rows_[other];
  rescore(c);
}

// Derives the sums of the nominal columns from their counts, and then the score.
void Concepts::rescore(Index c) {
  double score = 0;
  for (const Column& column : columns_) {
    double* own = sums(c) + column.sums;
    if (!column.numeric()) {
      std::int64_t known = 0;
      std::int64_t squares = 0;
      for (const std::int64_t count : Span<Index>(counts(c) + column.counts, column.levels)) {
        known += count;
        squares += count * count;
      }
      own[0] = static_cast<double>(known);
      own[1] = static_cast<double>(squares);
    }
    score += score_of(column, own);
  }
  scores_[c] = score;
}

void Concepts::read_row(MatrixView x, std::size_t i, double* row) const {
  require_intact(x.columns() == columns());
  for (std::size_t j = 0; j < columns(); ++j) {
    row[j] = x(i, j);
    if (columns_[j].numeric() || std::isnan(row[j])) continue;
    require_intact(row[j] >= 1 && row[j] <= columns_[j].levels);
    row[j] -= 1;
  }
}

void Concepts::store(Index c, Index* counts_out, double* moments) const {
  std::copy_n(counts(c), count_cells_, counts_out);
  for (const Column& column : columns_) {
    if (column.numeric()) moments = std::copy_n(sums(c) + column.sums, 3, moments);
  }
}

Index Concepts::restore(Index rows, const Index* counts_in, const double* moments) {
  require_intact(rows > 0 && rows < INT32_MAX / 2 &&
                 std::all_of(counts_in, counts_in + count_cells_,
                             [&](Index count) { return count >= 0 && count <= rows; }));
  const Index c = create();
  rows_[c] = rows;
  std::copy_n(counts_in, count_cells_, counts(c));
  for (const Column& column : columns_) {
    if (!column.numeric()) continue;
    std::copy_n(moments, 3, sums(c) + column.sums);
    moments += 3;
  }
  rescore(c);
  require_intact(std::isfinite(score(c)));
  return c;
}

Points concept_scores(Context& context, const ConceptColumns& columns, MatrixView x,
                      Span<const Index> labels, std::size_t k) {
  require_intact(labels.size() == x.rows());
  Concepts concepts(columns);
  for (std::size_t c = 0; c <= k; ++c) concepts.create();
  std::vector<double> row(concepts.columns());
  for (std::size_t i = 0; i < x.rows(); ++i) {
    concepts.read_row(x, i, row.data());
    concepts.add_row(labels[i], row.data());
    context.tick(8 * row.size());
  }
  for (std::size_t c = 0; c < k; ++c)
    concepts.add_concept(static_cast<Index>(k), static_cast<Index>(c));
  Points scores(k + 1, row.size());
  for (std::size_t c = 0; c <= k; ++c) {
    for (std::size_t j = 0; j < row.size(); ++j)
      scores[c][j] = concepts.column_score(static_cast<Index>(c), j);
  }
  return scores;
}

}  // namespace lode
