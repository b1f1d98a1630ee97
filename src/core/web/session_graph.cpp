#include "core/web/session_graph.h"

#include <algorithm>
#include <atomic>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/distance/weighted_lcs.h"

namespace lode {
namespace {

// For each page, the sessions that have it, in order.
using PageIndex = std::vector<std::vector<Index>>;

PageIndex index_pages(const PathList& sessions) {
  PageIndex index(sessions.universe());
  for (Index i = 0; i < static_cast<Index>(sessions.size()); ++i) {
    for (const Index page : sessions.pages(i)) {
      if (index[page].empty() || index[page].back() != i) index[page].push_back(i);
    }
  }
  return index;
}

class EdgeFinder {
 public:
  explicit EdgeFinder(const PathList& sessions)
      : sessions_(&sessions), lcs_(sessions, sessions), met_by_(sessions.size(), -1) {}

  // Adds the edges from session i to later ones.
  void add(Context& context, const PageIndex& index, Index i, double threshold,
           SessionGraph& graph) {
    lcs_.choose(i);
    for (const Index page : sessions_->pages(i)) {
      const std::vector<Index>& holders = index[page];
      for (auto j = std::upper_bound(holders.begin(), holders.end(), i); j != holders.end(); ++j) {
        if (std::exchange(met_by_[*j], i) == i) continue;
        const double similarity = lcs_.similarity(context, *j);
        if (similarity <= 0 || similarity < threshold) continue;
        graph.ends.push_back(i);
        graph.ends.push_back(*j);
        graph.weights.push_back(similarity);
      }
      context.tick(holders.size());
    }
  }

 private:
  const PathList* sessions_;
  WeightedLcs lcs_;
  std::vector<Index> met_by_;
};

}  // namespace

SessionGraph session_graph(Context& context, const PathList& sessions, double threshold,
                           std::size_t most_edges) {
  const PageIndex index = index_pages(sessions);
  const Blocks blocks(sessions.size(), 32);
  std::vector<SessionGraph> parts(blocks.size());
  PerWorker<EdgeFinder> finders(context);
  std::atomic<std::size_t> edges{0};
  context.plan(blocks.size());
  parallel_for(context, blocks, 20 * sessions.size(), [&](Block block, Context& worker) {
    SessionGraph& part = parts[block.index];
    for (std::size_t i = block.first; i < block.last; ++i) {
      const std::size_t before = part.weights.size();
      finders.get(worker, sessions).add(worker, index, static_cast<Index>(i), threshold, part);
      if ((edges += part.weights.size() - before) > most_edges) throw LimitError("edges");
    }
    worker.advance(1);
  });
  SessionGraph graph;
  graph.ends.reserve(2 * edges);
  graph.weights.reserve(edges);
  for (SessionGraph& part : parts) {
    graph.ends.insert(graph.ends.end(), part.ends.begin(), part.ends.end());
    graph.weights.insert(graph.weights.end(), part.weights.begin(), part.weights.end());
    part = {};
  }
  return graph;
}

}  // namespace lode
