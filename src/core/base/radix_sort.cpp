#include "core/base/radix_sort.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
constexpr std::size_t kShortRun = 24;
constexpr std::size_t kBucketSize = 4096;  // a bucket and its counters stay in the cache
constexpr std::size_t kMostBuckets = 512;
constexpr int kMostBits = 16;

// An integer that orders as the double does.
std::uint64_t encode(double key) {
  if (std::isnan(key)) return 0xfff8000000000000ULL;
  key += 0.0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &key, sizeof bits);
  return bits ^ ((0 - (bits >> 63)) | kSign);
}

double decode(std::uint64_t code) {
  code ^= ((code >> 63) - 1) | kSign;
  double key = 0;
  std::memcpy(&key, &code, sizeof key);
  return key;
}

struct __attribute__((packed, aligned(4))) Item {
  std::uint64_t code;
  Index payload;
};

int bit_width(std::uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

// The range of some codes, cut into equal cells by the leading bits in which they differ.
struct Cells {
  std::uint64_t lowest = UINT64_MAX;
  std::uint64_t highest = 0;
  int shift = 0;

  void cover(std::uint64_t code) {
    lowest = std::min(lowest, code);
    highest = std::max(highest, code);
  }
  std::size_t cut(int bits) {
    shift = std::max(0, bit_width(highest - lowest) - bits);
    return of(highest) + 1;
  }
  std::size_t of(std::uint64_t code) const { return (code - lowest) >> shift; }
};

// Calls `use(i, claim(find(i)))` for each i in order. Each stage takes four at once, so that fewer
// loads follow a store whose address is not yet known.
template <class Find, class Claim, class Use>
void in_stages(std::size_t first, std::size_t last, Find find, Claim claim, Use use) {
  for (; first + 4 <= last; first += 4) {
    std::size_t at[4];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) at[i] = find(first + i);
#pragma GCC unroll 4
    for (std::size_t& place : at) place = claim(place);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) use(first + i, at[i]);
  }
  for (; first < last; ++first) use(first, claim(find(first)));
}

template <class Find>
void count_cells(std::size_t first, std::size_t last, Find find, std::uint32_t* counts) {
  in_stages(
      first, last, find, [counts](std::size_t cell) { return ++counts[cell]; },
      [](std::size_t, std::size_t) {});
}

void insertion_sort(Item* items, std::size_t size) {
  for (std::size_t i = 1; i < size; ++i) {
    if (items[i].code >= items[i - 1].code) continue;
    const Item item = items[i];
    std::size_t j = i;
    for (; j > 0 && item.code < items[j - 1].code; --j) items[j] = items[j - 1];
    items[j] = item;
  }
}

// Sorts `from` into `to`, and spoils `from`. With about one cell for each item, a counting pass
// leaves little for insertion to do. Each level of recursion settles at least six bits.
void sort_into(Context& context, Item* from, Item* to, std::size_t size) {
  Cells cells;
  for (std::size_t i = 0; i < size; ++i) cells.cover(from[i].code);
  if (size <= kShortRun || cells.lowest == cells.highest) {
    std::copy_n(from, size, to);
    insertion_sort(to, size);
    return;
  }
  context.tick(8 * size);
  std::vector<std::uint32_t> ends(cells.cut(std::min(bit_width(size) + 1, kMostBits)));
  const auto cell_of = [cells, from](std::size_t i) { return cells.of(from[i].code); };
  count_cells(0, size, cell_of, ends.data());
  std::uint32_t sum = 0;
  std::uint32_t largest = 0;
  for (std::uint32_t& end : ends) {
    largest = std::max(largest, end);
    sum += std::exchange(end, sum);
  }
  in_stages(
      0, size, cell_of, [next = ends.data()](std::size_t cell) { return next[cell]++; },
      [from, to](std::size_t i, std::size_t place) { to[place] = from[i]; });
  if (cells.shift == 0) return;
  if (largest > kShortRun) {
    std::size_t first = 0;
    for (const std::size_t end : ends) {
      if (end - first > kShortRun) {
        sort_into(context, to + first, from + first, end - first);
        std::copy(from + first, from + end, to + first);
      }
      first = end;
    }
  }
  insertion_sort(to, size);
}

// Deals the keys into `items` as buckets of ascending ranges, and returns where each starts.
std::vector<std::size_t> deal(Context& context, Span<double> keys, Span<Index> payloads,
                              Item* items) {
  const std::size_t size = keys.size();
  if (size <= 8 * kBucketSize) {
    for (std::size_t i = 0; i < size; ++i) items[i] = {encode(keys[i]), payloads[i]};
    return {0, size};
  }
  // A stable sort has one result, so the blocks may depend on the thread count.
  const Blocks blocks(size,
                      std::clamp<std::size_t>(size / context.threads() + 1, 1 << 16, 1 << 23));
  std::vector<Cells> ranges(blocks.size());
  parallel_for(context, blocks, 2, [&](Block block, Context&) {
    Cells range;
    for (std::size_t i = block.first; i < block.last; ++i) range.cover(encode(keys[i]));
    ranges[block.index] = range;
  });
  Cells cells;
  for (const Cells& range : ranges) {
    cells.cover(range.lowest);
    cells.cover(range.highest);
  }
  const std::size_t cell_count = cells.cut(kMostBits);
  std::vector<std::vector<std::uint32_t>> counts(blocks.size());
  const auto cell_of = [cells, keys](std::size_t i) { return cells.of(encode(keys[i])); };
  parallel_for(context, blocks, 2, [&](Block block, Context&) {
    std::vector<std::uint32_t>& count = counts[block.index];
    count.resize(cell_count);
    count_cells(block.first, block.last, cell_of, count.data());
  });

  // Doubles crowd into few cells, so neighbouring cells are joined until a bucket is full.
  const std::size_t full = std::max(kBucketSize, size / kMostBuckets);
  std::vector<std::uint16_t> bucket_of(cell_count);
  std::vector<std::size_t> starts{0};
  std::vector<std::vector<std::size_t>> places(blocks.size());
  for (std::size_t cell = 0; cell < cell_count;) {
    const std::size_t first = cell;
    std::size_t held = 0;
    for (; cell < cell_count && held < full; ++cell) {
      bucket_of[cell] = static_cast<std::uint16_t>(starts.size() - 1);
      for (const auto& count : counts) held += count[cell];
    }
    std::size_t place = starts.back();
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      places[b].push_back(place);
      for (std::size_t c = first; c < cell; ++c) place += counts[b][c];
    }
    starts.push_back(place);
  }
  parallel_for(context, blocks, 4, [&](Block block, Context&) {
    in_stages(
        block.first, block.last,
        [cell_of, bucket = bucket_of.data()](std::size_t i) { return bucket[cell_of(i)]; },
        [next = places[block.index].data()](std::size_t bucket) { return next[bucket]++; },
        [=](std::size_t i, std::size_t place) {
          items[place] = {encode(keys[i]), payloads[i]};
        });
  });
  return starts;
}

}  // namespace

void radix_sort(Context& context, Span<double> keys, Span<Index> payloads) {
  Buffer<Item> items(keys.size());
  const std::vector<std::size_t> starts = deal(context, keys, payloads, items.data());
  PerWorker<Buffer<Item>> spares(context);
  parallel_for(context, starts.size() - 1, 8 * keys.size(), [&](std::size_t b, Context& worker) {
    const std::size_t first = starts[b];
    const std::size_t size = starts[b + 1] - first;
    Item* sorted = scratch(spares.get(worker), size);
    sort_into(worker, items.data() + first, sorted, size);
    for (std::size_t i = 0; i < size; ++i) {
      keys[first + i] = decode(sorted[i].code);
      payloads[first + i] = sorted[i].payload;
    }
  });
}

}  // namespace lode
