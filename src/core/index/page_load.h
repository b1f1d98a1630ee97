#pragma once

// Bulk loading: an index from all its rows at once, in O(n log n).

#include "core/index/page_draft.h"

namespace lode {

// kd- and kdB-trees split at medians. R-trees and sorted indexes are packed: they get the fewest
// pages that hold the rows, evenly filled.
PageDraft load_pages(Context& context, const PageRules& rules, MatrixView keys);

// The rows of `x` in an order in which near rows follow each other.
Buffer<Index> order_by_nearness(Context& context, MatrixView x);

}  // namespace lode
