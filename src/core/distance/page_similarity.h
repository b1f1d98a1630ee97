#pragma once

#include "core/base/matrix.h"
#include "core/distance/path_list.h"

namespace lode {

// The similarity of two pages, from 0 to 1; a page has 1 with itself.
class PageSimilarity {
 public:
  // From a symmetric table. Pages beyond it resemble no other.
  explicit PageSimilarity(MatrixView table);

  // From URLs: page p has the tokens from `offsets[p]` to `offsets[p + 1]`. With L tokens in the
  // longer URL, the j-th weighs L - j + 1, and the similarity is the share of the common prefix.
  PageSimilarity(Span<const Index> offsets, Span<const Index> tokens, std::size_t universe);

  double operator()(Index p, Index q) const {
    if (p == q) return 1;
    if (!offsets_.empty()) return by_prefix(p, q);
    return static_cast<std::size_t>(p > q ? p : q) < table_.rows() ? table_(q, p) : 0;
  }

 private:
  double by_prefix(Index p, Index q) const;

  MatrixView table_{nullptr, 0, 0};
  Span<const Index> offsets_;
  Span<const Index> tokens_;
};

// Writes the square table of the cosines between pages, each described by the paths that hold it.
void usage_cosines(Context& context, const PathList& paths, double* out);

}  // namespace lode
