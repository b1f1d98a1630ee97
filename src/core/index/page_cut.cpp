#include "core/index/page_cut.h"

#include <algorithm>
#include <cmath>

#include "core/base/hash.h"
#include "core/base/parallel.h"

namespace lode {

RankedValue value_of_rank(const double* values, std::size_t count, std::size_t rank,
                          double* space) {
  double* halves[2] = {space, space + count};
  std::size_t smaller = 0;
  for (std::uint64_t round = 1;; ++round) {
    const std::uint64_t bits = scramble(count + round * kGoldenStep);
    const auto draw = [&](int shift) { return values[((bits >> shift) & 0x1fffff) * count >> 21]; };
    const double a = draw(0);
    const double b = draw(21);
    const double pivot = std::max(std::min(a, b), std::min(std::max(a, b), draw(42)));
    double* out = halves[round % 2];
    std::size_t low = 0;
    std::size_t high = count;
    for (std::size_t i = 0; i < count; ++i) {
      const double value = values[i];
      out[low] = value;
      out[high - 1] = value;
      low += static_cast<std::size_t>(value < pivot);
      high -= static_cast<std::size_t>(value > pivot);
    }
    if (rank >= low && rank < high) return {pivot, smaller + low};
    const std::size_t skipped = rank < low ? 0 : high;
    count = rank < low ? low : count - high;
    values = out + skipped;
    rank -= skipped;
    smaller += skipped;
  }
}

std::optional<PageCut> median_cut(const PageDraft& draft, Index leaf, Buffer<double>& space) {
  const std::vector<Index>& rows = draft[leaf].entries;
  const std::size_t count = rows.size();
  const std::size_t width = draft.keys().columns();
  double* values = scratch(space, 3 * count);
  for (std::size_t tried = 0; tried < width; ++tried) {
    const auto j = static_cast<Index>((draft[leaf].column + tried) % width);
    const double* column = draft.keys().column(j);
    for (std::size_t i = 0; i < count; ++i) values[i] = column[rows[i]];
    const RankedValue median = value_of_rank(values, count, count / 2, values + count);
    if (median.smaller > 0) return PageCut{j, median.value};
    double next = HUGE_VAL;
    for (std::size_t i = 0; i < count; ++i) {
      if (values[i] > median.value) next = std::min(next, values[i]);
    }
    if (next < HUGE_VAL) return PageCut{j, next};
  }
  return std::nullopt;
}

void cut_rows(PageDraft& draft, Index leaf, PageCut cut, Index left, Index right) {
  std::vector<Index> rows = std::exchange(draft[leaf].entries, {});
  std::vector<Index> rest(rows.size());
  const double* column = draft.keys().column(cut.column);
  std::size_t front = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Index row = rows[i];
    rows[front] = row;
    rest[i - front] = row;
    front += static_cast<std::size_t>(column[row] < cut.value);
  }
  rest.resize(rows.size() - front);
  rows.resize(front);
  draft[left].entries = std::move(rows);
  draft[right].entries = std::move(rest);
}

void split_kd_leaves(Context& context, PageDraft& draft, std::vector<Index> leaves, Trace* trace,
                     Index row) {
  PerWorker<Buffer<double>> spaces(context);
  while (true) {
    const auto fits = [&](Index leaf) { return !draft.overfull(leaf); };
    leaves.erase(std::remove_if(leaves.begin(), leaves.end(), fits), leaves.end());
    if (leaves.empty()) return;
    const Blocks blocks(leaves.size(), leaves.size() / 64 + 1);
    const std::size_t work = 6 * draft[leaves[0]].entries.size();
    std::vector<std::optional<PageCut>> cuts(leaves.size());
    parallel_for(context, blocks, work, [&](Block block, Context& worker) {
      for (std::size_t i = block.first; i < block.last; ++i) {
        cuts[i] = median_cut(draft, leaves[i], spaces.get(worker));
        worker.tick(draft[leaves[i]].entries.size());
      }
    });

    std::vector<Index> halves;
    std::vector<Index> lefts(leaves.size());
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const std::optional<PageCut> cut = cuts[i];
      if (!cut) continue;
      draft[leaves[i]].column = (cut->column + 1) % static_cast<Index>(draft.keys().columns());
      lefts[i] = halves.emplace_back(draft.add_like(leaves[i]));
      halves.push_back(draft.add_like(leaves[i]));
      draft[leaves[i]].column = cut->column;
      draft.upper(lefts[i])[cut->column] = draft.lower(lefts[i] + 1)[cut->column] = cut->value;
    }
    parallel_for(context, blocks, work, [&](Block block, Context& /*worker*/) {
      for (std::size_t i = block.first; i < block.last; ++i) {
        const std::optional<PageCut> cut = cuts[i];
        if (!cut) continue;
        cut_rows(draft, leaves[i], *cut, lefts[i], lefts[i] + 1);
        draft.adopt(leaves[i], lefts[i]);
        draft.adopt(leaves[i], lefts[i] + 1);
      }
    });
    for (std::size_t i = 0; trace != nullptr && i < halves.size(); i += 2) {
      const Index page = draft[halves[i]].parent;
      const Index column = draft[page].column;
      trace_page_split(*trace, draft, row, page, halves[i], halves[i + 1], column,
                       draft.upper(halves[i])[column]);
    }
    leaves = std::move(halves);
  }
}

}  // namespace lode
