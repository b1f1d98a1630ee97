#include "core/patterns/row_table.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/hash.h"
#include "core/base/parallel.h"
#include "core/simd/sort.h"

namespace lode {
namespace {

// Rows are copied in pieces of this many entries, so buffers end in as many spare ones.
constexpr std::size_t kPiece = 16;
// A row's weight and two columns.
constexpr std::size_t kShortestRow = 3;

void copy_in_pieces(const Index* from, std::size_t count, Index* to) {
  std::size_t done = 0;
  do {
    std::memcpy(to + done, from + done, kPiece * sizeof(Index));
    done += kPiece;
  } while (done < count);
}

// The place of an entry in the arrays of a workspace: 0 for a weight.
std::size_t place_of(Index entry) { return static_cast<std::size_t>(std::max(entry, -1) + 1); }

// Sums the weights of each column, and lists the columns that reach `min_count`.
template <bool Weighted>
std::size_t count_columns(Span<const Index> rows, Index min_count, Index* counts, Index* frequent) {
  std::size_t found = 0;
  Index weight = 1;
  counts[0] = min_count;  // So the weights are never listed.
  for (const Index entry : rows) {
    if constexpr (Weighted) {
      const Index is_weight = entry >> 31;
      weight = (weight & ~is_weight) | (-entry & is_weight);
      const Index before = counts[place_of(entry)];
      const Index after = before + (weight & ~is_weight);
      counts[place_of(entry)] = after;
      frequent[found] = entry;
      found += static_cast<std::uint32_t>((before - min_count) & ~(after - min_count)) >> 31;
    } else {
      const auto after = static_cast<std::uint32_t>(counts[entry + 1]) + 1;
      counts[entry + 1] = static_cast<Index>(after);
      frequent[found] = entry;
      found += after == static_cast<std::uint32_t>(min_count) ? 1 : 0;
    }
  }
  return found;
}

// The number of entries of a row, and a hash of its columns.
std::pair<std::size_t, std::uint64_t> hash_row(const Index* row) {
  std::uint64_t hash = 0;
  std::size_t length = 1;
  for (; row[length] >= 0; ++length) hash = hash_step(hash, row[length]);
  return {length, scramble(hash)};
}

// Whether repeats make up a fifth of the entries in the first eighth of the rows.
bool has_many_twins(Span<const Index> entries, std::size_t rows) {
  const std::size_t trial = rows / 8;
  std::vector<std::uint32_t> last_seen(table_size(trial));
  std::size_t at = 0;
  std::size_t repeated = 0;
  for (std::size_t i = 0; i < trial; ++i) {
    const auto [length, hash] = hash_row(&entries[at]);
    const auto tag = static_cast<std::uint32_t>(hash >> 32);
    repeated += std::exchange(last_seen[hash & (last_seen.size() - 1)], tag) == tag ? length : 0;
    at += length;
  }
  return 5 * repeated > at;
}

}  // namespace

// Ends the entries with a weight, so that the last row has an end like the others.
void RowTable::close(std::size_t size) {
  size_ = size;
  std::fill_n(&entries_[size], kPiece, -1);
}

void RowTable::assign(Context& context, const BasketsView& baskets, const Columns& columns) {
  columns_ = columns;
  std::vector<Index> codes(baskets.item_count(), -1);
  for (const Column& column : columns.all) codes[column.item] = column.slot;

  // Each block writes where its baskets would stand uncut; the gaps are closed afterwards.
  const Blocks blocks(baskets.size(), 2048);
  const auto start = [&](std::size_t basket) {
    return entries_.data() + (baskets[basket].data() - baskets.entries().data()) + basket;
  };
  entries_.resize(baskets.entries().size() + baskets.size() + kPiece);
  std::vector<std::size_t> sizes(blocks.size());
  std::atomic<std::size_t> rows{0};
  const std::size_t work = 12 * entries_.size() / (baskets.size() + 1);
  parallel_for(context, blocks, work, [&](Block block, Context& worker) {
    Index* row = start(block.first);
    std::size_t kept = 0;
    for (std::size_t i = block.first; i < block.last; ++i) {
      std::size_t length = 1;
      row[0] = -1;
      for (const Index item : baskets[i]) {
        row[length] = codes[item];
        length += codes[item] < 0 ? 0 : 1;
      }
      if (length < kShortestRow) continue;
      simd::sort_distinct(worker.simd(), {row + 1, length - 1});
      row += length;
      ++kept;
    }
    sizes[block.index] = row - start(block.first);
    rows += kept;
  });

  std::size_t size = 0;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    std::memmove(&entries_[size], start(blocks[b].first), sizes[b] * sizeof(Index));
    size += sizes[b];
  }
  rows_ = rows;
  close(size);
}

// The rows that hold the head, reduced to the columns that the branch keeps.
Span<const Index> RowTable::copy_rows(const Branch& branch, Buffer<Index>& to) const {
  const auto head = static_cast<std::size_t>(branch.head.slot);
  const Occurrence* first = occurrences_.data() + first_occurrence_[head];
  const Occurrence* last = occurrences_.data() + last_occurrence_[head];
  const bool with_excluded = branch.first_excluded < columns_.all.size();
  const auto first_excluded = static_cast<Index>(branch.first_excluded);
  const Index* entries = entries_.data();
  if (to.size() < size_ + kPiece) to.resize(size_ + kPiece);

  Index* out = to.data();
  for (const Occurrence* at = first; at != last; ++at) {
    constexpr std::ptrdiff_t kAhead = 8;
    if (last - at > kAhead) __builtin_prefetch(entries + at[kAhead].first);
    copy_in_pieces(entries + at->first, at->column - at->first, out);
    out += at->column - at->first;
    if (!with_excluded) continue;
    for (const Index* rest = entries + at->column + 1; *rest >= 0; ++rest) {
      *out = *rest;
      out += *rest >= first_excluded ? 1 : 0;
    }
  }
  return {to.data(), static_cast<std::size_t>(out - to.data())};
}

void RowTable::keep_frequent(Span<const Index> rows, const std::vector<Index>& codes) {
  Index* out = scratch(entries_, rows.size() + kPiece);
  const Index* code_of = codes.data();
  std::size_t kept = 0;
  for (const Index entry : rows) {
    const Index code = code_of[place_of(entry)];
    out[kept] = std::min(entry, code - 1);
    kept += code != 0 ? 1 : 0;
  }

  // Drops the rows that became too short: a weight stays if two columns follow it, and a column
  // if it has another beside it. The tests are done on the sign bits.
  std::fill_n(out + kept, 2, -1);
  std::size_t size = 0;
  std::size_t count = 0;
  Index previous = -1;
  for (std::size_t i = 0; i < kept; ++i) {
    const Index entry = out[i];
    const Index next = out[i + 1];
    const Index starts_row = entry & ~next & ~out[i + 2];
    const Index has_neighbour = ~entry & ~(previous & next);
    out[size] = entry;
    size += static_cast<std::uint32_t>(starts_row | has_neighbour) >> 31;
    count += static_cast<std::uint32_t>(starts_row) >> 31;
    previous = entry;
  }
  rows_ = count;
  close(size);
}

bool RowTable::project(Context& context, const RowTable& parent, const Branch& branch,
                       Workspace& workspace, std::vector<Index>& perfect) {
  const std::size_t width = parent.columns_.all.size() + 1;
  std::vector<Index>& counts = workspace.counts_;
  std::vector<Index>& codes = workspace.codes_;
  if (counts.size() < width) {
    counts.resize(width);
    codes.resize(width);
    codes[0] = 1;
  }
  const Span<const Index> rows = parent.copy_rows(branch, workspace.rows_);
  Index* listed = scratch(workspace.frequent_, width);
  weighted_ = parent.weighted_;
  const auto count_rows = weighted_ ? count_columns<true> : count_columns<false>;
  const Span<Index> frequent(listed, count_rows(rows, branch.min_count, counts.data(), listed));
  simd::sort_distinct(context.simd(), frequent);

  columns_.all.clear();
  columns_.tail = 0;
  bool covered = false;
  for (const Index column : frequent) {
    const Index item = parent.columns_.all[column].item;
    const Index count = counts[column + 1];
    const bool in_tail = static_cast<std::size_t>(column) < branch.tail_end;
    if (count == branch.head.count && in_tail && branch.split_perfect) {
      perfect.push_back(item);
      continue;
    }
    covered |= count == branch.head.count && !in_tail && branch.stop_if_covered;
    columns_.all.push_back({item, count, static_cast<Index>(columns_.all.size())});
    codes[column + 1] = static_cast<Index>(columns_.all.size());
    columns_.tail += in_tail ? 1 : 0;
  }

  const bool has_pairs = !covered && columns_.tail > 0 && columns_.all.size() > 1;
  keep_frequent(has_pairs ? rows : Span<const Index>(), codes);
  for (const Index column : frequent) codes[column + 1] = 0;
  if (width < 8 * rows.size()) {
    std::fill_n(counts.begin(), width, 0);
  } else {
    for (const Index entry : rows) counts[place_of(entry)] = 0;
  }
  context.tick(10 * rows.size() + 50);
  return !covered;
}

void RowTable::merge_rows(Context& context) {
  constexpr std::size_t kFewestRows = 1024;
  if (rows_ < kFewestRows || !has_many_twins(entries(), rows_)) return;
  struct Slot {
    std::uint32_t hash;
    std::uint32_t end;  // The place after the row; 0 in a free slot.
  };
  std::vector<Slot> slots(table_size(rows_));
  const std::size_t mask = slots.size() - 1;
  Index* entries = entries_.data();
  std::size_t size = 0;
  for (std::size_t at = 0; at < size_;) {
    const Index* row = entries + at;
    const auto [length, hash] = hash_row(row);
    at += length;
    const auto tag = static_cast<std::uint32_t>(hash >> 32);
    for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
      Slot& slot = slots[place];
      if (slot.end == 0) {
        std::memmove(entries + size, row, length * sizeof(Index));
        size += length;
        slot = {tag, static_cast<std::uint32_t>(size)};
        break;
      }
      if (slot.hash != tag || slot.end < length) continue;
      Index* twin = entries + slot.end - length;
      if (twin[0] < 0 && std::equal(row + 1, row + length, twin + 1)) {
        twin[0] += row[0];
        --rows_;
        break;
      }
    }
    context.tick(10 * length);
  }
  weighted_ = true;
  close(size);
}

void RowTable::index() {
  // Weights and excluded columns all go to one spare list, whose end never advances.
  const std::size_t tail = columns_.tail;
  first_occurrence_.resize(tail + 1);
  std::size_t total = 0;
  for (std::size_t j = 0; j <= tail; ++j) {
    first_occurrence_[j] = total;
    total += j < tail ? std::min<std::size_t>(columns_.all[j].count, rows_) : 1;
  }
  last_occurrence_ = first_occurrence_;
  Occurrence* occurrences = scratch(occurrences_, total);
  std::size_t* last = last_occurrence_.data();
  const Index* entries = entries_.data();
  std::uint32_t row = 0;
  for (std::uint32_t i = 0, size = static_cast<std::uint32_t>(size_); i < size; ++i) {
    row = std::max(row, i & static_cast<std::uint32_t>(entries[i] >> 31));
    const std::size_t list = std::min<std::size_t>(static_cast<std::uint32_t>(entries[i]), tail);
    const std::size_t place = last[list];
    occurrences[place] = {row, i};
    last[list] = place + (list < tail ? 1 : 0);
  }
}

}  // namespace lode
