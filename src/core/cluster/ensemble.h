#pragma once

// The consensus of several labelings of the same rows (Strehl and Ghosh 2002). Each cluster of
// each labeling is a hyperedge.

#include <vector>

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// Labeling m gives row i the label `labels[m * rows + i]`: from 1 to `clusters[m]`, or 0 for none.
// Hyperedges are numbered by labeling, and within that by label.
class Labelings {
 public:
  Labelings(Span<const Index> labels, Span<const Index> clusters);

  std::size_t size() const { return first_edges_.size() - 1; }
  std::size_t rows() const { return labels_.size() / size(); }
  std::size_t edges() const { return first_edges_.back(); }
  std::size_t first_edge(std::size_t m) const { return first_edges_[m]; }
  std::size_t clusters(std::size_t m) const { return first_edges_[m + 1] - first_edges_[m]; }
  Span<const Index> labels(std::size_t m) const { return labels_.part(m * rows(), rows()); }

 private:
  Span<const Index> labels_;
  std::vector<std::size_t> first_edges_{0};
};

// One minus the Jaccard similarity of all pairs of hyperedges, none empty, in the order of R's
// `dist`. The time is rows times labelings squared.
void hyperedge_distances(Context& context, const Labelings& labelings, Span<double> distances);

struct MetaVotes {
  std::vector<Index> groups;       // By row; -1 if it is in no hyperedge.
  std::vector<double> confidence;  // That group's part of the row's strengths.
};

// MCLA's last step. A row's strength in a group of hyperedges is the share of them that hold it;
// it joins its strongest group, the first on a tie.
MetaVotes vote_for_groups(Context& context, const Labelings& labelings, Span<const Index> groups,
                          std::size_t k);

}  // namespace lode
