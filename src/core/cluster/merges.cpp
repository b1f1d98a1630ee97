#include "core/cluster/merges.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/error.h"
#include "core/stats/distinct.h"

namespace lode {

RowChains::RowChains(std::size_t rows) : parents_(rows), next_(rows, -1) {
  std::iota(parents_.begin(), parents_.end(), 0);
  heads_ = tails_ = parents_;
}

Index RowChains::join(Index front, Index back) {
  const Index name = std::min(front, back);
  next_[tails_[front]] = heads_[back];
  heads_[name] = heads_[front];
  tails_[name] = tails_[back];
  parents_[std::max(front, back)] = name;
  return name;
}

std::vector<Index> RowChains::rows(Index name) const {
  std::vector<Index> found;
  for (Index row = heads_[name]; row >= 0; row = next_[row]) found.push_back(row);
  return found;
}

Dendrogram to_dendrogram(const Merges& merges, std::size_t rows) {
  Dendrogram tree;
  RowChains chains(rows);
  std::vector<Index> codes(rows);
  for (std::size_t i = 0; i < rows; ++i) codes[i] = -1 - static_cast<Index>(i);
  const auto size_of = [&](Index code) { return code < 0 ? 1 : tree.sizes[code - 1]; };
  for (const Merge& merge : merges) {
    Index a = chains.find(merge.low);
    Index b = chains.find(merge.high);
    // Rows stand before clusters, and the earlier of a kind before the later.
    if (codes[a] < 0 && codes[b] < 0 ? a > b : codes[a] > codes[b]) std::swap(a, b);
    tree.left.push_back(codes[a]);
    tree.right.push_back(codes[b]);
    tree.sizes.push_back(size_of(codes[a]) + size_of(codes[b]));
    codes[chains.join(a, b)] = static_cast<Index>(tree.sizes.size());
  }
  if (merges.size() + 1 == rows) tree.order = chains.rows(0);
  return tree;
}

std::vector<Index> cut_dendrogram(Span<const Index> left, Span<const Index> right,
                                  std::size_t rows) {
  require_intact(left.size() == right.size() && left.size() < rows && rows <= INT32_MAX);
  RowChains chains(rows);
  std::vector<Index> names;
  const auto name_of = [&](Index code) {
    require_intact(code != 0 && code >= -static_cast<Index>(rows) &&
                   code <= static_cast<Index>(names.size()));
    return chains.find(code < 0 ? -1 - code : names[code - 1]);
  };
  for (std::size_t step = 0; step < left.size(); ++step) {
    const Index a = name_of(left[step]);
    const Index b = name_of(right[step]);
    require_intact(a != b);
    names.push_back(chains.join(a, b));
  }
  std::vector<Index> labels(rows);
  Index count = 0;
  for (Index row = 0; row < static_cast<Index>(rows); ++row) {
    const Index name = chains.find(row);
    labels[row] = name == row ? count++ : labels[name];
  }
  return labels;
}

RowCopies find_row_copies(Context& context, MatrixView x) {
  RowCopies copies;
  DistinctRows seen(x);
  for (Index row = 0; row < static_cast<Index>(x.rows()); ++row) {
    const auto first = static_cast<Index>(seen.first_copy(row));
    if (first == row) {
      copies.distinct.push_back(row);
    } else {
      copies.merges.push_back({0, first, row});
    }
    context.tick(20 * x.columns());
  }
  return copies;
}

}  // namespace lode
