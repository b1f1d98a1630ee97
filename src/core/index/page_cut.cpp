#include "core/index/page_cut.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/hash.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

using Halves = std::pair<std::vector<Index>, std::vector<Index>>;

// The rows whose `values` are below `bound`, and the others, each in order.
Halves share_out(const std::vector<Index>& rows, const double* values, double bound) {
  std::size_t below = 0;
  for (std::size_t i = 0; i < rows.size(); ++i)
    below += static_cast<std::size_t>(values[i] < bound);
  // Each row is written to both sides, so that no branch depends on it; hence the spare places.
  Halves halves{std::vector<Index>(below + 1), std::vector<Index>(rows.size() - below + 1)};
  Index* left = halves.first.data();
  Index* right = halves.second.data();
  std::size_t front = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    left[front] = right[i - front] = rows[i];
    front += static_cast<std::size_t>(values[i] < bound);
  }
  halves.first.pop_back();
  halves.second.pop_back();
  return halves;
}

}  // namespace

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

void cut_rows(PageDraft& draft, Index leaf, PageCut cut, Index right) {
  std::vector<double> values;
  values.reserve(draft[leaf].entries.size());
  for (const Index row : draft[leaf].entries) values.push_back(draft.keys()(row, cut.column));
  std::tie(draft[leaf].entries, draft[right].entries) =
      share_out(draft[leaf].entries, values.data(), cut.value);
}

void split_kd_leaves(Context& context, PageDraft& draft, std::vector<Index> leaves, Trace* trace,
                     Index row) {
  PerWorker<Buffer<double>> spaces(context);
  while (true) {
    const auto fits = [&](Index leaf) { return !draft.overfull(leaf); };
    leaves.erase(std::remove_if(leaves.begin(), leaves.end(), fits), leaves.end());
    if (leaves.empty()) return;
    const Blocks blocks(leaves.size(), leaves.size() / 64 + 1);
    const std::size_t work = 12 * draft[leaves[0]].entries.size();
    std::vector<std::optional<PageCut>> cuts(leaves.size());
    std::vector<Halves> rows(leaves.size());
    parallel_for(context, blocks, work, [&](Block block, Context& worker) {
      Buffer<double>& values = spaces.get(worker);
      for (std::size_t i = block.first; i < block.last; ++i) {
        std::vector<Index>& entries = draft[leaves[i]].entries;
        worker.tick(entries.size());
        const std::optional<PageCut> cut = cuts[i] = median_cut(draft, leaves[i], values);
        if (cut) rows[i] = share_out(std::exchange(entries, {}), values.data(), cut->value);
      }
    });

    std::vector<Index> halves;
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const std::optional<PageCut> cut = cuts[i];
      if (!cut) continue;
      const Index page = leaves[i];
      draft[page].column = (cut->column + 1) % static_cast<Index>(draft.keys().columns());
      const Index left = halves.emplace_back(draft.add_like(page));
      const Index right = halves.emplace_back(draft.add_like(page));
      draft[page].column = cut->column;
      draft.upper(left)[cut->column] = draft.lower(right)[cut->column] = cut->value;
      std::tie(draft[left].entries, draft[right].entries) = std::move(rows[i]);
      draft.adopt(page, left);
      draft.adopt(page, right);
      if (trace != nullptr) {
        trace_page_split(*trace, draft, row, page, left, right, cut->column, cut->value);
      }
    }
    leaves = std::move(halves);
  }
}

}  // namespace lode
