#pragma once

// An index while it is loaded or filled, and its way to and from the stored form.

#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/trace.h"
#include "core/index/page_tree.h"

namespace lode {

class PageDraft {
 public:
  static constexpr Index kNone = -1;

  struct Page {
    std::vector<Index> entries;  // Rows in a leaf, else pages.
    Index parent = kNone;
    Index column = 0;
    bool leaf = true;
  };

  // One empty leaf. `keys` has a row for each object that the index holds or will hold.
  PageDraft(PageRules rules, MatrixView keys);
  // The pages of `tree`, whose objects are the first rows of `keys`.
  PageDraft(Context& context, const PageTree& tree, MatrixView keys);

  const PageRules& rules() const { return rules_; }
  MatrixView keys() const { return keys_; }
  std::size_t size() const { return pages_.size(); }
  Index root() const { return root_; }
  Page& operator[](Index page) { return pages_[page]; }
  const Page& operator[](Index page) const { return pages_[page]; }

  // A region is its lower bounds, followed by its upper bounds.
  double* lower(Index page) { return &regions_[2 * width_ * page]; }
  double* upper(Index page) { return lower(page) + width_; }
  const double* lower(Index page) const { return &regions_[2 * width_ * page]; }
  const double* upper(Index page) const { return lower(page) + width_; }

  bool overfull(Index page) const {
    return pages_[page].entries.size() > (pages_[page].leaf ? rules_.capacity : rules_.fanout);
  }

  // Adds an empty page with the kind, column and region of `like`. References to pages go stale.
  // Throws LimitError beyond 16 pages a row, which only a degenerate tree reaches.
  Index add_like(Index like);
  void adopt(Index parent, Index child);
  // Enters `sibling` after `page` in its parent, or both in a new root. Returns that parent.
  Index add_sibling(Index page, Index sibling);
  // Gives an R-tree's page the smallest box around its entries.
  void fit_box(Index page);

 private:
  PageRules rules_;
  MatrixView keys_;
  std::size_t width_;
  std::vector<Page> pages_;
  std::vector<double> regions_;
  Index root_ = 0;
};

// The vectors that a PageTree reads, but for the keys.
struct StoredPages {
  Buffer<Index> links;
  Points lower;
  Points upper;
  Buffer<Index> rows;
};

StoredPages store_pages(Context& context, const PageDraft& draft);

// Copies the given rows of `keys` to the column-major matrix `out`.
void gather_keys(Context& context, MatrixView keys, Span<const Index> rows, double* out);

// Whether row `a` precedes row `b` in a sorted index: by the sort columns, then by number.
inline bool sorts_before(const PageDraft& draft, Index a, Index b) {
  for (const Index j : draft.rules().sort_columns) {
    if (draft.keys()(a, j) != draft.keys()(b, j)) return draft.keys()(a, j) < draft.keys()(b, j);
  }
  return a < b;
}

// Records that inserting `row` split `page` into `first` and `second`.
void trace_page_split(Trace& trace, const PageDraft& draft, Index row, Index page, Index first,
                      Index second, Index column = 0, double value = 0, bool forced = false);

}  // namespace lode
