#pragma once

// The cuts of kd- and kdB-trees.

#include <optional>

#include "core/index/page_draft.h"

namespace lode {

struct RankedValue {
  double value;
  std::size_t smaller;  // How many values are below it.
};

// The value of the given rank, from 0: quickselect without a branch on the values. `space` has room
// for twice as many.
RankedValue value_of_rank(const double* values, std::size_t count, std::size_t rank, double* space);

// Keys below `value` in `column` go left, all others right.
struct PageCut {
  Index column;
  double value;
};

// The cut of a kd leaf: at the median (of two, the larger) of the first column, from the leaf's
// own on, that is not constant. If no value is smaller, the next larger one serves. Identical keys
// have no cut. Afterwards, `space` starts with the leaf's values in the column that was chosen.
std::optional<PageCut> median_cut(const PageDraft& draft, Index leaf, Buffer<double>& space);

// Moves the rows of `leaf` that lie on the right of the cut to the empty page `right`.
void cut_rows(PageDraft& draft, Index leaf, PageCut cut, Index right);

// Splits these leaves of a kd-tree, and their halves in turn, until none is overfull. `trace`
// attributes the splits to `row`.
void split_kd_leaves(Context& context, PageDraft& draft, std::vector<Index> leaves,
                     Trace* trace = nullptr, Index row = 0);

}  // namespace lode
