#include "core/classify/labels.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <numeric>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"

namespace lode {

struct WholeRange {
  Index low = INT_MAX;
  Index high = INT_MIN;
  bool whole = true;
};

namespace {

constexpr std::size_t kLabelBlock = 1 << 16;
constexpr std::size_t kDenseCells = 1 << 18;

// Where each label's rows begin if the rows are ordered by label, and where the last end.
std::vector<Index> label_starts(Context& context, const LabelCodes& labels) {
  std::vector<Index> starts(labels.count + 1);
  for (std::size_t i = 0; i < labels.codes.size(); ++i) ++starts[labels.place(i) + 1];
  context.tick(labels.codes.size());
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

void add_cell(LabelCells& cells, std::size_t row, std::size_t column, Index count) {
  cells.rows.push_back(static_cast<Index>(row));
  cells.columns.push_back(static_cast<Index>(column));
  cells.counts.push_back(count);
}

LabelCells cross_in_table(Context& context, const LabelCodes& a, const LabelCodes& b) {
  std::vector<std::vector<Index>> tables(context.threads());
  parallel_for(context, Blocks(a.codes.size(), kLabelBlock), 2, [&](Block block, Context& worker) {
    std::vector<Index>& table = tables[worker.worker()];
    // The spare room keeps small tables off each other's cache lines.
    table.resize(a.count * b.count + 32);
    for (std::size_t i = block.first; i < block.last; ++i) {
      ++table[a.place(i) * b.count + b.place(i)];
    }
    worker.tick(block.size());
  });
  LabelCells cells;
  for (std::size_t cell = 0; cell < a.count * b.count; ++cell) {
    Index count = 0;
    for (const std::vector<Index>& table : tables) count += table.empty() ? 0 : table[cell];
    if (count > 0) add_cell(cells, cell / b.count, cell % b.count, count);
  }
  return cells;
}

LabelCells cross_by_row(Context& context, const LabelCodes& a, const LabelCodes& b) {
  const std::vector<Index> starts = label_starts(context, a);
  std::vector<Index> next = starts;
  Buffer<Index> columns(a.codes.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[next[a.codes[i] - 1]++] = static_cast<Index>(b.place(i));
    context.tick(4);
  }
  LabelCells cells;
  std::vector<Index> counts(b.count);
  std::vector<Index> seen;
  for (std::size_t row = 0; row < a.count; ++row) {
    seen.clear();
    for (Index i = starts[row]; i < starts[row + 1]; ++i) {
      if (counts[columns[i]]++ == 0) seen.push_back(columns[i]);
    }
    std::sort(seen.begin(), seen.end());
    for (const Index column : seen) add_cell(cells, row, column, std::exchange(counts[column], 0));
    context.tick(4 * static_cast<std::size_t>(starts[row + 1] - starts[row]));
  }
  return cells;
}

// Copies the values as integers.
template <class T>
WholeRange copy_whole(const T* values, Index* copies, std::size_t count) {
  WholeRange range;
  for (std::size_t i = 0; i < count; ++i) {
    const bool fits = values[i] >= -INT_MAX && values[i] <= INT_MAX;
    const Index value = fits ? static_cast<Index>(values[i]) : 0;
    if (value != values[i]) return {0, 0, false};
    range.low = std::min(range.low, value);
    range.high = std::max(range.high, value);
    copies[i] = value;
  }
  return range;
}

}  // namespace

template <class T>
std::optional<std::vector<Index>> number_labels(Context& context, Span<const T> values,
                                                Span<Index> codes) {
  const Blocks blocks(values.size(), kLabelBlock);
  std::vector<WholeRange> ranges(blocks.size());
  parallel_for(context, blocks, 2, [&](Block block, Context& worker) {
    ranges[block.index] = copy_whole(&values[block.first], &codes[block.first], block.size());
    worker.tick(block.size());
  });
  std::int64_t low = INT_MAX;
  std::int64_t high = INT_MIN;
  for (const WholeRange& range : ranges) {
    if (!range.whole) return std::nullopt;
    low = std::min<std::int64_t>(low, range.low);
    high = std::max<std::int64_t>(high, range.high);
  }
  const auto width = static_cast<std::size_t>(high - low + 1);
  if (values.empty() || width > values.size() + 1024) return std::nullopt;

  std::vector<std::atomic<Index>> table(width);
  parallel_for(context, blocks, 1, [&](Block block, Context& worker) {
    for (const Index value : codes.part(block.first, block.size())) {
      std::atomic<Index>& used = table[value - low];
      if (used.load(std::memory_order_relaxed) == 0) used.store(1, std::memory_order_relaxed);
    }
    worker.tick(block.size());
  });
  std::vector<Index> distinct;
  for (std::size_t i = 0; i < width; ++i) {
    if (table[i].load(std::memory_order_relaxed) == 0) continue;
    distinct.push_back(static_cast<Index>(low + static_cast<std::int64_t>(i)));
    table[i].store(static_cast<Index>(distinct.size()), std::memory_order_relaxed);
  }
  if (low == 1 && distinct.size() == width) return distinct;
  parallel_for(context, blocks, 1, [&](Block block, Context& worker) {
    for (Index& value : codes.part(block.first, block.size())) {
      value = table[value - low].load(std::memory_order_relaxed);
    }
    worker.tick(block.size());
  });
  return distinct;
}

template std::optional<std::vector<Index>> number_labels(Context&, Span<const Index>, Span<Index>);
template std::optional<std::vector<Index>> number_labels(Context&, Span<const double>, Span<Index>);

LabelCells cross_labels(Context& context, LabelCodes a, LabelCodes b) {
  require_intact(a.codes.size() == b.codes.size());
  const bool dense = a.count * b.count <= std::min(kDenseCells, 4 * a.codes.size());
  return dense ? cross_in_table(context, a, b) : cross_by_row(context, a, b);
}

void deal_within_strata(Context& context, LabelCodes strata, Span<const Index> deck,
                        std::uint64_t seed, Span<Index> dealt) {
  require_intact(deck.size() == strata.codes.size());
  std::vector<Index> starts = label_starts(context, strata);
  Buffer<Index> cards(deck.size());
  parallel_for(context, strata.count, 8 * deck.size(), [&](std::size_t stratum, Context& worker) {
    Random random(seed, stratum);
    const std::size_t first = starts[stratum];
    const std::size_t last = starts[stratum + 1];
    // Fisher and Yates' shuffle, inside out.
    for (std::size_t i = first; i < last; ++i) {
      const std::size_t other = first + random.below(i - first + 1);
      cards[i] = deck[i];
      std::swap(cards[i], cards[other]);
      worker.tick(8);
    }
  });
  for (std::size_t i = 0; i < dealt.size(); ++i) dealt[i] = cards[starts[strata.codes[i] - 1]++];
}

}  // namespace lode
