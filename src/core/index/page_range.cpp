#include <algorithm>
#include <cmath>

#include "core/base/select.h"
#include "core/index/page_batch.h"

namespace lode {
namespace {

// A rectangle query as a range of keys: each column must be at least `from` and at most `to`.
class KeyRange {
 public:
  KeyRange(MatrixView lower, MatrixView upper, BoxRelation relation, bool boxes)
      : lower_(lower),
        upper_(upper),
        relation_(relation),
        from_(lower.columns() * (boxes ? 2 : 1), -HUGE_VAL),
        to_(from_.size(), HUGE_VAL) {}

  void aim(std::size_t query) {
    const std::size_t dims = lower_.columns();
    const std::size_t shift = from_.size() - dims;
    const bool contains = relation_ == BoxRelation::contains;
    for (std::size_t j = 0; j < dims; ++j) {
      to_[j] = (contains ? lower_ : upper_)(query, j);
      from_[j + shift] = (contains ? upper_ : lower_)(query, j);
      if (relation_ != BoxRelation::inside) continue;
      from_[j] = lower_(query, j);
      to_[j + shift] = upper_(query, j);
    }
  }

  // Calls `take(i)` for the rows of `keys` from `first` to `last - 1` that lie in the range.
  template <class Take>
  void scan(MatrixView keys, std::size_t first, std::size_t last, Take take) const {
    const auto fits = [&](std::size_t i, std::size_t j) {
      return static_cast<int>(keys(i, j) >= from_[j]) & static_cast<int>(keys(i, j) <= to_[j]);
    };
    const std::size_t end = from_.size() - 1;
    for_each_if(
        first, last, [&](std::size_t i) { return fits(i, 0) & fits(i, end); },
        [&](std::size_t i) {
          std::size_t j = 1;
          while (j < end && fits(i, j) != 0) ++j;
          if (j >= end) take(i);
        });
  }

  // Whether the page at `place` can hold a key of the range.
  bool meets(const PageTree& tree, std::size_t place) const {
    const bool tiles = tree.rules().tiles();
    const std::size_t width = tree.lower().columns();
    for (std::size_t j = 0; j < from_.size(); ++j) {
      const std::size_t column = j < width ? j : j - width;
      const double high = tree.upper()(place, column);
      if (tree.lower()(place, column) > to_[j] || high < from_[j]) return false;
      if (tiles && high == from_[j]) return false;
    }
    if (tree.rules().type != PageType::sorted) return true;
    const StoredPage page = tree.page(place);
    return page.begin < page.end && compare(tree, page.begin, to_) <= 0 &&
           compare(tree, page.end - 1, from_) >= 0;
  }

 private:
  // The sign of a key minus a corner of the range, in the order of a sorted index.
  static int compare(const PageTree& tree, std::size_t slot, const std::vector<double>& corner) {
    for (const Index j : tree.rules().sort_columns) {
      if (tree.keys()(slot, j) != corner[j]) return tree.keys()(slot, j) < corner[j] ? -1 : 1;
    }
    return 0;
  }

  MatrixView lower_;
  MatrixView upper_;
  BoxRelation relation_;
  std::vector<double> from_;
  std::vector<double> to_;
};

}  // namespace

PageAnswers<Index> boxes_in_pages(Context& context, const PageTree& tree, MatrixView lower,
                                  MatrixView upper, BoxRelation relation, std::size_t most_hits,
                                  std::vector<Index>* visited) {
  const Buffer<Index> order = page_query_order(context, lower, tree.size());
  const std::size_t width = tree.keys().columns();
  return collect_page_answers<Index>(context, order, 1000 * width, most_hits, [&](Context& worker) {
    return [&, range = KeyRange(lower, upper, relation, tree.rules().boxes),
            stack = std::vector<Index>()](Index query, Buffer<Index>& hits) mutable {
      range.aim(query);
      const std::size_t before = hits.size();
      std::size_t pages = 0;
      for (stack.push_back(0); !stack.empty();) {
        if (visited != nullptr && query == 0) visited->push_back(stack.back());
        const StoredPage page = tree.page(stack.back());
        stack.pop_back();
        require_intact(++pages <= tree.pages());
        for (Index child = page.children; child-- > 0;) {
          if (range.meets(tree, page.child + child)) stack.push_back(page.child + child);
        }
        if (page.leaf()) {
          range.scan(tree.keys(), page.begin, page.end,
                     [&](std::size_t slot) { hits.push_back(tree.row(slot)); });
        }
        worker.tick(width * (page.leaf() ? page.end - page.begin : page.children));
      }
      std::sort(hits.begin() + before, hits.end());
      return static_cast<Index>(pages);
    };
  });
}

PageAnswers<Index> boxes_by_scan(Context& context, MatrixView x, MatrixView lower, MatrixView upper,
                                 BoxRelation relation, std::size_t most_hits) {
  const Buffer<Index> order = page_query_order(context, lower, 0);
  return collect_page_answers<Index>(context, order, x.cells(), most_hits, [&](Context& worker) {
    return [&, range = KeyRange(lower, upper, relation, false)](Index query,
                                                                Buffer<Index>& hits) mutable {
      range.aim(query);
      const Blocks blocks(x.rows(), 65536);
      for (std::size_t i = 0; i < blocks.size(); ++i) {
        range.scan(x, blocks[i].first, blocks[i].last,
                   [&](std::size_t row) { hits.push_back(static_cast<Index>(row)); });
        worker.tick(blocks[i].size());
      }
      return Index{0};
    };
  });
}

}  // namespace lode
