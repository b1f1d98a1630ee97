#pragma once

// Runs many queries on an index.

#include <atomic>
#include <numeric>

#include "core/base/parallel.h"
#include "core/index/page_load.h"
#include "core/index/page_search.h"

namespace lode {

// The order in which to answer queries. Near ones read the same pages, which then are in the cache.
inline Buffer<Index> page_query_order(Context& context, MatrixView queries, std::size_t objects) {
  if (queries.rows() >= 4096 && objects >= 16384) return order_by_nearness(context, queries);
  Buffer<Index> order(queries.rows());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

inline Blocks page_query_blocks(std::size_t queries) {
  return {queries, std::min<std::size_t>(1024, queries / 32 + 1)};
}

// `make(worker)` gives a searcher; `searcher(query, hits)` appends the hits of one query, and
// returns the pages visited. `work` estimates one query.
template <class Hit, class Make>
PageAnswers<Hit> collect_page_answers(Context& context, Span<const Index> order, std::size_t work,
                                      std::size_t most_hits, Make make) {
  const Blocks blocks = page_query_blocks(order.size());
  PageAnswers<Hit> answers;
  answers.pieces.resize(blocks.size());
  answers.hits.resize(order.size());
  answers.pages.resize(order.size());
  std::atomic<std::size_t> total{0};
  PerWorker<Buffer<Hit>> spaces(context);
  context.plan(order.size());
  parallel_for(context, blocks, work, [&](Block block, Context& worker) {
    auto searcher = make(worker);
    Buffer<Hit>& hits = spaces.get(worker);
    hits.clear();
    std::vector<std::size_t> bounds{0};
    for (std::size_t i = block.first; i < block.last; ++i) {
      answers.pages[order[i]] = searcher(order[i], hits);
      bounds.push_back(hits.size());
      if (total.load(std::memory_order_relaxed) + hits.size() > most_hits) break;
    }
    if ((total += hits.size()) > most_hits) throw LimitError("hits");
    const Buffer<Hit>& piece = answers.pieces[block.index] = hits;
    for (std::size_t i = 0; i < block.size(); ++i) {
      answers.hits[order[block.first + i]] = {piece.data() + bounds[i], bounds[i + 1] - bounds[i]};
    }
    worker.advance(block.size());
  });
  return answers;
}

}  // namespace lode
