#include "core/cluster/single_pass.h"

#include "core/base/parallel.h"
#include "core/index/centroid_tree.h"

namespace lode {

std::vector<Index> single_pass(Context& context, Centroids& clusters, MatrixView x,
                               double threshold) {
  CentroidTree tree(context, clusters, clusters.size());
  std::vector<Index> labels(x.rows());
  context.plan(x.rows());
  for (std::size_t row = 0; row < x.rows(); ++row) {
    CentroidTree::Query query{clusters.push(x, row, 1), -1, threshold};
    tree.search(context, {&query, 1});
    if (query.nearest < 0) {
      tree.insert(context, query.from);
    } else {
      tree.merge(context, query.nearest, query.from);
      clusters.pop();
    }
    labels[row] = query.nearest < 0 ? query.from : query.nearest;
    if (row % 1024 == 0) context.advance(1024);
  }
  return labels;
}

std::vector<Index> single_pass_predict(Context& context, Centroids& clusters, MatrixView x,
                                       double threshold) {
  const CentroidTree tree(context, clusters, clusters.size());
  std::vector<Index> labels;
  labels.reserve(x.rows());
  const Blocks blocks(x.rows(), 16384);
  context.plan(blocks.size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    std::vector<CentroidTree::Query> queries;
    for (std::size_t row = blocks[i].first; row < blocks[i].last; ++row) {
      queries.push_back({clusters.push(x, row, 1), -1, threshold});
    }
    tree.search_in_parallel(context, queries);
    for (const CentroidTree::Query& query : queries) {
      labels.push_back(query.nearest);
      clusters.pop();
    }
    context.advance(1);
  }
  return labels;
}

}  // namespace lode
