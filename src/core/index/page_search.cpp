#include "core/base/unfused.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <tuple>

#include "core/index/page_batch.h"
#include "core/index/page_reader.h"

namespace lode {
namespace {

using paging::Near;
using paging::PageReader;

// The k best hits so far: a sorted list, or for a large k a heap.
class BestHits {
 public:
  explicit BestHits(std::size_t k) : hits_(k), sorted_(k <= 128) {}

  void clear() { size_ = 0; }
  double bound() const { return size_ < hits_.size() ? HUGE_VAL : worst().distance; }

  void offer(PageHit hit) {
    if (size_ == hits_.size()) {
      if (!(hit < worst())) return;
      if (!sorted_) std::pop_heap(hits_.begin(), hits_.end());
      --size_;
    }
    std::size_t place = size_++;
    for (; sorted_ && place > 0 && hit < hits_[place - 1]; --place) hits_[place] = hits_[place - 1];
    hits_[place] = hit;
    if (!sorted_) std::push_heap(hits_.begin(), hits_.begin() + size_);
  }

  const std::vector<PageHit>& finish() {
    require_intact(size_ == hits_.size());
    if (!sorted_) std::sort(hits_.begin(), hits_.end());
    return hits_;
  }

 private:
  const PageHit& worst() const { return sorted_ ? hits_.back() : hits_.front(); }

  std::vector<PageHit> hits_;
  std::size_t size_ = 0;
  bool sorted_;
};

// Only pages are queued. That visits the same pages as the lecture's queue of pages and objects.
void search_nearest(const PageTree& tree, PageReader& reader, BestHits& best,
                    std::vector<Near>& queue) {
  const auto farther = [](const Near& a, const Near& b) { return a.cost > b.cost; };
  best.clear();
  queue.clear();
  // Entries become part of the heap only when it is needed: by then most are out of reach.
  std::size_t heaped = 0;
  double limit = HUGE_VAL;
  for (Near next{0, 0};;) {
    const StoredPage page = tree.page(next.place);
    const Span<Near> found = reader.visit(page, limit);
    if (page.leaf()) {
      for (const Near& object : found) {
        if (object.cost > limit) continue;
        best.offer({reader.distance(object.cost), tree.row(object.place)});
        limit = reader.cost_bound(best.bound());
      }
    } else {
      // No queued page is nearer than this one, so a child that is as near is next.
      const double cost = next.cost;
      next.place = 0;
      for (const Near& child : found) {
        if (next.place == 0 && child.cost <= cost) {
          next = child;
        } else {
          queue.push_back(child);
        }
      }
      if (next.place != 0) continue;
    }
    std::size_t kept = heaped;
    for (std::size_t i = heaped; i < queue.size(); ++i) {
      queue[kept] = queue[i];
      kept += static_cast<std::size_t>(queue[kept].cost <= limit);
    }
    queue.resize(kept);
    while (heaped < kept) std::push_heap(queue.begin(), queue.begin() + ++heaped, farther);
    if (queue.empty() || reader.distance(queue[0].cost) > best.bound()) return;
    next = queue[0];
    std::pop_heap(queue.begin(), queue.end(), farther);
    queue.pop_back();
    --heaped;
  }
}

Buffer<Index> query_order(Context& context, const PageTree& tree, const PageQueries& queries) {
  require_intact(queries.points.columns() == tree.rules().dims);
  if (!queries.own) return page_query_order(context, queries.points, tree.size());
  require_intact(queries.points.rows() == tree.size());
  Buffer<Index> order(tree.size());
  std::vector<bool> seen(tree.size());
  for (std::size_t slot = 0; slot < order.size(); ++slot) {
    order[slot] = tree.row(slot);
    require_intact(!seen[order[slot]]);
    seen[order[slot]] = true;
  }
  return order;
}

}  // namespace

Buffer<Index> nearest_in_pages(Context& context, const PageTree& tree, const PageQueries& queries,
                               std::size_t k, Index base, Index* rows, double* distances) {
  const Buffer<Index> order = query_order(context, tree, queries);
  const std::size_t count = order.size();
  Buffer<Index> pages(count);
  context.plan(count);
  const std::size_t work = (300 + 20 * k) * tree.rules().dims;
  parallel_for(context, page_query_blocks(count), work, [&](Block block, Context& worker) {
    PageReader reader(worker, tree, queries);
    // A row is searched for like any point, and then struck out, so that its copies can share
    // one search.
    BestHits best(queries.own ? k + 1 : k);
    std::vector<Near> queue;
    const PageHit* hits = nullptr;
    for (std::size_t i = block.first; i < block.last; ++i) {
      const Index query = order[i];
      for (std::size_t rank = 0; rank < std::min<std::size_t>(k, 16); ++rank) {
        __builtin_prefetch(rows + rank * count + query, 1);
        __builtin_prefetch(distances + rank * count + query, 1);
      }
      if (reader.aim(query) || hits == nullptr) {
        search_nearest(tree, reader, best, queue);
        hits = best.finish().data();
      }
      pages[query] = reader.visited();
      for (std::size_t rank = 0, skipped = 0; rank < k; ++rank) {
        if (queries.own && hits[rank].row == query) skipped = 1;
        rows[rank * count + query] = hits[rank + skipped].row + base;
        distances[rank * count + query] = hits[rank + skipped].distance;
      }
    }
    worker.advance(block.size());
  });
  return pages;
}

PageAnswers<PageHit> within_in_pages(Context& context, const PageTree& tree,
                                     const PageQueries& queries, double radius,
                                     std::size_t most_hits) {
  const Buffer<Index> order = query_order(context, tree, queries);
  const std::size_t work = 500 * tree.rules().dims;
  return collect_page_answers<PageHit>(context, order, work, most_hits, [&](Context& worker) {
    return [&, reader = PageReader(worker, tree, queries), stack = std::vector<Index>(),
            found = std::vector<PageHit>()](Index query, Buffer<PageHit>& hits) mutable {
      if (reader.aim(query)) {
        found.clear();
        for (stack.push_back(0); !stack.empty();) {
          const StoredPage page = tree.page(stack.back());
          stack.pop_back();
          for (const Near& entry : reader.visit(page, reader.cost_bound(radius))) {
            const double distance = reader.distance(entry.cost);
            if (distance > radius) continue;
            if (page.leaf()) {
              found.push_back({distance, tree.row(entry.place)});
            } else {
              stack.push_back(entry.place);
            }
          }
        }
        std::sort(found.begin(), found.end());
      }
      for (const PageHit& hit : found) {
        if (!queries.own || hit.row != query) hits.push_back(hit);
      }
      worker.tick(found.size());
      return reader.visited();
    };
  });
}

void trace_best_first(Context& context, const PageTree& tree, const PageQueries& queries,
                      std::size_t k, double radius, Trace& trace) {
  require_intact(queries.points.columns() == tree.rules().dims && queries.points.rows() > 0);
  // Distance, whether it is an object, its row or the page's number, and its place.
  using Entry = std::tuple<double, bool, Index, Index>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  std::size_t step = 0;
  const auto record = [&](const char* table, const Entry& entry) {
    trace.add(table, {Trace::count("step", step), Trace::flag("object", std::get<1>(entry)),
                      Trace::position("number", std::get<2>(entry)),
                      Trace::number("distance", std::get<0>(entry))});
  };
  const auto push = [&](const Entry& entry) {
    queue.push(entry);
    record("entries", entry);
  };
  PageReader reader(context, tree, queries);
  reader.aim(0);
  push({0, false, tree.page(0).id, 0});
  while (k > 0 && !queue.empty() && std::get<0>(queue.top()) <= radius) {
    const Entry next = queue.top();
    queue.pop();
    ++step;
    record("steps", next);
    if (std::get<1>(next)) {
      --k;
      continue;
    }
    const StoredPage page = tree.page(std::get<3>(next));
    for (const Near& entry : reader.visit(page, HUGE_VAL)) {
      const Index number = page.leaf() ? tree.row(entry.place) : tree.page(entry.place).id;
      push({reader.distance(entry.cost), page.leaf(), number, entry.place});
    }
  }
}

}  // namespace lode
