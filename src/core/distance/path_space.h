#pragma once

// Distances between sequences of pages. Below, two paths have m and n pages. All are symmetric to
// the last bit, and take paths of any length in memory that is linear in it.

#include <memory>
#include <optional>

#include "core/distance/page_similarity.h"
#include "core/distance/space.h"

namespace lode {

struct PathRows {
  PathList rows;
  std::optional<PathList> queries;  // Over the same pages.
};

// With l pages in a longest common subsequence and c pages in common, whatever their order:
// `indel * (m + n - 2c) + reorder * (c - l)`, divided by m + n if `normalize`.
struct EditCosts {
  double indel = 1;
  double reorder = 2;
  bool normalize = false;
};
std::unique_ptr<Space> edit_space(const PathRows& paths, const EditCosts& costs);

// The best global alignment, where two pages score from `mismatch` to `match` in proportion to
// their similarity, and an unpaired page scores `gap`. The distance is 1 minus its score, or 0 if
// that is more, over `match` times the shorter or `longer` length.
struct AlignmentScores {
  double match = 20;
  double mismatch = -10;
  double gap = -10;
  bool longer = false;
};
std::unique_ptr<Space> alignment_space(const PathRows& paths, const PageSimilarity& similarity,
                                       const AlignmentScores& scores);

// 1 minus the dot product of sparse vectors, which have length 1 or 0 and ascending items.
std::unique_ptr<Space> angle_space(const PathRows& vectors);

// 1 minus WeightedLcs::similarity().
std::unique_ptr<Space> weighted_lcs_space(const PathRows& paths);

// Row i is row `numbers[i]` of a `dist` of `size` rows.
std::unique_ptr<Space> repeated_space(Span<const double> distances, std::size_t size,
                                      Span<const Index> numbers);

}  // namespace lode
