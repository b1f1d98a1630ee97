#pragma once

// Filling an index one row at a time.

#include "core/index/page_draft.h"

namespace lode {

// Inserts the rows of the draft's keys from `first` on, in order. The trace gets the tables
// "insertions" and "splits", and for an R-tree "choices" and "placements".
void insert_into_pages(Context& context, PageDraft& draft, std::size_t first, Trace* trace);

// Guttman's R-tree (SIGMOD 1984), with the quadratic split. Where volumes are zero, the sums of the
// side lengths decide instead.

// Returns the leaf for `row`, and enlarges the boxes on the way to it.
Index descend_rtree(PageDraft& draft, Index row, Trace* trace);

// Moves a part of the entries of `page` to the empty page `sibling`.
void split_rtree_page(Context& context, PageDraft& draft, Index page, Index sibling, Index row,
                      Trace* trace);

}  // namespace lode
