#include "core/cluster/ensemble.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace lode {

Labelings::Labelings(Span<const Index> labels, Span<const Index> clusters) : labels_(labels) {
  require_intact(!clusters.empty() && labels.size() % clusters.size() == 0);
  for (const Index count : clusters) {
    require_intact(count >= 0);
    first_edges_.push_back(first_edges_.back() + count);
  }
  for (std::size_t m = 0; m < size(); ++m) {
    for (const Index label : this->labels(m)) require_intact(label >= 0 && label <= clusters[m]);
  }
}

void hyperedge_distances(Context& context, const Labelings& labelings, Span<double> distances) {
  const std::size_t edges = labelings.edges();
  const std::size_t count = labelings.size();
  std::vector<double> sizes(edges);
  for (std::size_t m = 0; m < count; ++m) {
    for (const Index label : labelings.labels(m)) {
      if (label > 0) ++sizes[labelings.first_edge(m) + label - 1];
    }
  }
  std::fill(distances.begin(), distances.end(), 1.0);
  context.plan(count * (count - 1) / 2);
  parallel_for(context, count, count * count * labelings.rows(),
               [&](std::size_t a, Context& worker) {
                 const Span<const Index> left = labelings.labels(a);
                 std::vector<Index> table;
                 for (std::size_t b = a + 1; b < count; ++b) {
                   const Span<const Index> right = labelings.labels(b);
                   const std::size_t width = labelings.clusters(b) + 1;
                   table.assign((labelings.clusters(a) + 1) * width, 0);
                   for (std::size_t i = 0; i < left.size(); ++i)
                     ++table[left[i] * width + right[i]];
                   for (std::size_t p = 0; p < labelings.clusters(a); ++p) {
                     const std::size_t e = labelings.first_edge(a) + p;
                     for (std::size_t q = 0; q + 1 < width; ++q) {
                       const std::size_t f = labelings.first_edge(b) + q;
                       const double both = table[(p + 1) * width + q + 1];
                       distances[e * (2 * edges - e - 1) / 2 + (f - e - 1)] =
                           1 - both / (sizes[e] + sizes[f] - both);
                     }
                   }
                   worker.tick(left.size() + table.size());
                   worker.advance(1);
                 }
               });
}

MetaVotes vote_for_groups(Context& context, const Labelings& labelings, Span<const Index> groups,
                          std::size_t k) {
  require_intact(groups.size() == labelings.edges());
  std::vector<double> sizes(k);
  for (const Index group : groups) ++sizes[group];
  const std::size_t rows = labelings.rows();
  MetaVotes votes{std::vector<Index>(rows, -1), std::vector<double>(rows)};
  parallel_for(context, Blocks(rows, 256), labelings.size() + 4 * k, [&](Block block, Context&) {
    std::vector<Index> counts(block.size() * k);
    for (std::size_t m = 0; m < labelings.size(); ++m) {
      const Span<const Index> labels = labelings.labels(m).part(block.first, block.size());
      for (std::size_t i = 0; i < labels.size(); ++i) {
        if (labels[i] > 0) ++counts[i * k + groups[labelings.first_edge(m) + labels[i] - 1]];
      }
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      double total = 0;
      double best = 0;
      for (std::size_t group = 0; group < k; ++group) {
        if (counts[i * k + group] == 0) continue;
        const double strength = counts[i * k + group] / sizes[group];
        total += strength;
        if (strength <= best) continue;
        best = strength;
        votes.groups[block.first + i] = static_cast<Index>(group);
      }
      if (total > 0) votes.confidence[block.first + i] = best / total;
    }
  });
  return votes;
}

}  // namespace lode
