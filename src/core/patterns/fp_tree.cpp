#include "core/patterns/fp_tree.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lode {

void Paths::keep_frequent(Span<const Index> columns, Index min_count) {
  std::vector<Index> codes(columns.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const Index column : rows[i]) codes[column] += weights[i];
  }
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const Index count = std::exchange(codes[j], -1);
    if (count < min_count) continue;
    codes[j] = static_cast<Index>(items.size());
    items.push_back(columns[j]);
    counts.push_back(count);
  }

  Index size = 0;
  std::size_t kept = 0;
  for (std::size_t i = 0, at = 0, count = rows.size(); i < count; ++i) {
    for (const auto end = static_cast<std::size_t>(rows.offsets[i + 1]); at < end; ++at) {
      if (codes[rows.items[at]] >= 0) rows.items[size++] = codes[rows.items[at]];
    }
    if (size == rows.offsets[kept]) continue;
    weights[kept] = weights[i];
    rows.offsets[++kept] = size;
  }
  rows.items.resize(size);
  rows.offsets.resize(kept + 1);
  weights.resize(kept);
}

// Taking the paths in sorted order gives the same tree as any other, and a path can then share
// nodes only with the one before it.
FpTree::FpTree(Context& context, const Paths& paths) : header_(paths.items.size(), kNone) {
  std::vector<Index> order(paths.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    context.tick(20);
    const Span<const Index> x = paths.rows[a];
    const Span<const Index> y = paths.rows[b];
    return std::lexicographical_compare(x.begin(), x.end(), y.begin(), y.end());
  });

  std::vector<Index> branch;
  for (const Index i : order) {
    const Span<const Index> row = paths.rows[i];
    for (std::size_t depth = 0; depth < row.size(); ++depth) {
      if (depth >= branch.size() || nodes_[branch[depth]].column != row[depth]) {
        const auto node = static_cast<Index>(nodes_.size());
        nodes_.push_back({depth == 0 ? kNone : branch[depth - 1], row[depth], 0,
                          std::exchange(header_[row[depth]], node)});
        branch.resize(depth);
        branch.push_back(node);
      }
      nodes_[branch[depth]].count += paths.weights[i];
    }
  }
}

Paths FpTree::prefix_paths(Context& context, std::size_t column) const {
  Paths paths;
  Buffer<Index>& entries = paths.rows.items;
  for (Index node = header_[column]; node != kNone; node = nodes_[node].link) {
    const std::size_t first = entries.size();
    for (Index above = nodes_[node].parent; above != kNone; above = nodes_[above].parent) {
      entries.push_back(nodes_[above].column);
    }
    std::reverse(entries.data() + first, entries.data() + entries.size());
    paths.add({}, nodes_[node].count);
  }
  context.tick(20 * entries.size() + 500);
  return paths;
}

}  // namespace lode
