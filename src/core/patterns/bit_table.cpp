#include "core/patterns/bit_table.h"

#include <algorithm>
#include <array>

#include "core/simd/isa.h"

namespace lode {
namespace {

using BitWord = BitTable::Word;
constexpr std::size_t kWeightBits = 31;

std::size_t words_for(std::size_t rows) { return (rows + 63) / 64; }

// `to = a & b`, and the weight of the rows in it.
template <class Isa, bool Weighted>
LODE_INLINE Index intersect(const BitWord* a, const BitWord* b, const BitWord* shifts,
                            std::size_t words, BitWord* to) {
  using V = simd::Vector<BitWord, Isa>;
  constexpr std::size_t kLanes = simd::kLanes<BitWord, Isa>;
  std::size_t w = 0;
  BitWord total = 0;
  if (words >= 2 * kLanes) {
    V totals{};
    for (; w + kLanes <= words; w += kLanes) {
      V both;
      V other;
      simd::load(both, a + w);
      simd::load(other, b + w);
      both &= other;
      simd::store(to + w, both);
      Isa::count_bits(both);
      if constexpr (Weighted) {
        simd::load(other, shifts + w);
        both <<= other;
      }
      totals += both;
    }
    LODE_UNROLL for (std::size_t i = 0; i < kLanes; ++i) total += totals[i];
  }
  for (; w < words; ++w) {
    const BitWord both = a[w] & b[w];
    to[w] = both;
    total += static_cast<BitWord>(__builtin_popcountll(both)) << (Weighted ? shifts[w] : 0);
  }
  return static_cast<Index>(total);
}

// The same, taking the words `kept` of `b`.
template <bool Weighted>
LODE_INLINE Index intersect_kept(const BitWord* a, const BitWord* b, const std::uint32_t* kept,
                                 const BitWord* shifts, std::size_t words, BitWord* to) {
  BitWord total = 0;
  for (std::size_t w = 0; w < words; ++w) {
    const BitWord both = a[w] & b[kept[w]];
    to[w] = both;
    total += static_cast<BitWord>(__builtin_popcountll(both)) << (Weighted ? shifts[w] : 0);
  }
  return static_cast<Index>(total);
}

}  // namespace

bool BitTable::suits(const RowTable& rows) {
  // Lists spend their time on the pairs that occur, bits on all pairs for each 64 rows.
  constexpr double kWordsPerListPair = 6;
  constexpr double kWordsPerBitPair = 4;
  const auto height = static_cast<double>(rows.rows());
  const auto width = static_cast<double>(rows.columns().all.size());
  const auto entries = static_cast<double>(rows.entries().size());
  return height * width * width * (height / 64 + kWordsPerBitPair) <=
         kWordsPerListPair * entries * entries + 1000 * width * height;
}

void BitTable::assign(Context& context, const RowTable& rows) {
  std::array<std::size_t, kWeightBits> next{};  // First the rows of each weight, then their place.
  std::size_t total_weight = 0;
  for (const Index entry : rows.entries()) {
    if (entry >= 0) continue;
    total_weight -= entry;
    for (auto rest = static_cast<unsigned>(-entry); rest != 0; rest &= rest - 1) {
      ++next[__builtin_ctz(rest)];
    }
  }
  words_ = 0;
  for (const std::size_t count : next) words_ += words_for(count);
  // Where weights save little, repeating the rows is faster.
  weighted_ = 4 * words_ < 3 * words_for(total_weight);
  if (!weighted_) {
    next = {total_weight};
    words_ = words_for(total_weight);
  }
  BitWord* shifts = scratch(shifts_, words_);
  for (std::size_t bit = 0, word = 0; word < words_; ++bit) {
    const std::size_t words = words_for(next[bit]);
    std::fill_n(shifts + word, words, bit);
    next[bit] = 64 * word;
    word += words;
  }

  columns_ = rows.columns();
  const std::size_t size = (columns_.all.size() + 1) * words_;
  BitWord* bits = scratch(bits_, size);
  std::fill_n(bits, size, 0);
  const std::size_t words = words_;
  for (const Index* row = rows.entries().begin(); row != rows.entries().end();) {
    const Index* end = row + 1;
    for (auto rest = static_cast<unsigned>(-*row); rest != 0;
         rest = weighted_ ? rest & (rest - 1) : rest - 1) {
      const std::size_t place = next[weighted_ ? __builtin_ctz(rest) : 0]++;
      BitWord* word = bits + place / 64;
      const BitWord bit = BitWord{1} << (place % 64);
      for (end = row + 1; *end >= 0; ++end) word[*end * words] |= bit;
    }
    context.tick(4 * (end - row));
    row = end;
  }
}

void BitTable::order_tail() {
  std::sort(columns_.all.data(), columns_.all.data() + columns_.tail,
            [](const Column& a, const Column& b) {
              return a.count != b.count ? a.count > b.count : a.slot < b.slot;
            });
}

struct BitTable::ProjectKernel {
  template <class Isa>
  LODE_INLINE static bool run(BitTable& child, const BitTable& parent, const Branch& branch,
                              std::vector<Index>& perfect) {
    return parent.weighted_ ? project<Isa, true>(child, parent, branch, perfect)
                            : project<Isa, false>(child, parent, branch, perfect);
  }

  template <class Isa, bool Weighted>
  LODE_INLINE static bool project(BitTable& child, const BitTable& parent, const Branch& branch,
                                  std::vector<Index>& perfect) {
    const bool dropped = child.words_ < parent.words_;
    const std::size_t words = child.words_;
    const BitWord* head = dropped ? child.head_.data() : parent.slot(branch.head.slot);
    const BitWord* shifts = child.shifts_.data();
    const Column* from = parent.columns_.all.data();
    Column* to = child.columns_.all.data();
    const std::size_t excluded = parent.columns_.all.size() - branch.first_excluded;
    Index slots = 0;
    std::size_t kept_excluded = 0;

    // Excluded columns first: one that covers the branch saves the rest.
    for (std::size_t i = 0; i < excluded + branch.tail_end; ++i) {
      const bool in_tail = i >= excluded;
      const Column column = from[in_tail ? i - excluded : branch.first_excluded + i];
      const BitWord* bits = parent.slot(column.slot);
      BitWord* both = child.slot(slots);
      const Index count =
          dropped ? intersect_kept<Weighted>(head, bits, child.kept_.data(), shifts, words, both)
                  : intersect<Isa, Weighted>(head, bits, shifts, words, both);
      if (count == branch.head.count) {
        if (!in_tail && branch.stop_if_covered) return false;
        if (in_tail && branch.split_perfect) {
          perfect.push_back(column.item);
          continue;
        }
      }
      to[slots] = {column.item, count, slots};
      slots += count >= branch.min_count ? 1 : 0;
      if (!in_tail) kept_excluded = slots;
    }
    child.columns_.all.resize(slots);
    child.columns_.tail = slots - kept_excluded;
    std::rotate(to, to + kept_excluded, to + slots);
    return true;
  }
};

bool BitTable::project(Context& context, const BitTable& parent, const Branch& branch,
                       std::vector<Index>& perfect) {
  const std::size_t candidates =
      branch.tail_end + parent.columns_.all.size() - branch.first_excluded;
  const BitWord* head = parent.slot(branch.head.slot);
  const std::size_t all_words = parent.words_;
  std::uint32_t* kept = scratch(kept_, all_words);
  std::size_t words = 0;
  for (std::uint32_t w = 0; w < all_words; ++w) {
    kept[words] = w;
    words += head[w] != 0 ? 1 : 0;
  }

  // Picking words cannot use vector instructions, so it must save a good share of them.
  const bool drop = 3 * words < 2 * all_words;
  words_ = drop ? words : all_words;
  weighted_ = parent.weighted_;
  BitWord* shifts = scratch(shifts_, words_);
  if (drop) {
    BitWord* own = scratch(head_, words);
    for (std::size_t w = 0; w < words; ++w) own[w] = head[kept[w]];
    for (std::size_t w = 0; weighted_ && w < words; ++w) shifts[w] = parent.shifts_[kept[w]];
  } else if (weighted_) {
    std::copy_n(parent.shifts_.data(), all_words, shifts);
  }
  scratch(bits_, (candidates + 1) * words_);
  columns_.all.resize(candidates);

  context.tick((candidates + 1) * (words_ + 10));
  if (!simd::dispatch<ProjectKernel>(context.simd(), *this, parent, branch, perfect)) return false;
  order_tail();
  if (worth_packing(branch)) pack(context, drop ? head_.data() : head);
  return true;
}

// Packing a column costs about ten intersections, and setting it up about fifty.
bool BitTable::worth_packing(const Branch& branch) const {
  if (words_ < 16 || columns_.tail < 3) return false;
  const auto tail = static_cast<double>(columns_.tail);
  const double saved = 1 - branch.head.count / (64.0 * static_cast<double>(words_));
  const Column& middle = columns_.all[columns_.tail / 2];
  const double typical = middle.count;
  const bool pairs_frequent = typical * typical / branch.head.count >= branch.min_count;
  const double uses = tail / 2 + (pairs_frequent ? tail * tail / 6 : 0);
  return saved > 0.5 && uses * saved > 10 + 50 / tail;
}

void BitTable::pack(Context& context, const BitWord* head) {
  // Words of one weight lie together, and are packed apart from the others.
  const auto run_end = [&](std::size_t first) {
    std::size_t last = weighted_ ? first : words_;
    while (last < words_ && shifts_[last] == shifts_[first]) ++last;
    return last;
  };
  const std::size_t columns = columns_.all.size();
  const std::size_t stride = words_ + 1;
  BitWord* packed = scratch(packed_, columns * stride);
  std::size_t size = 0;
  for (std::size_t first = 0, last = 0; first < words_; first = last) {
    last = run_end(first);
    const std::size_t words = packer_.set_mask({head + first, last - first});
    for (std::size_t j = 0; j < columns; ++j) {
      packer_.pack(context.simd(), slot(static_cast<Index>(j)) + first, packed + j * stride + size);
    }
    if (weighted_) std::fill_n(shifts_.data() + size, words, BitWord{shifts_[first]});
    size += words;
  }
  context.tick(10 * columns * words_);
  words_ = size;
  for (std::size_t j = 0; j < columns; ++j) {
    std::copy_n(packed + j * stride, size, slot(static_cast<Index>(j)));
  }
}

struct BitTable::JoinKernel {
  template <class Isa>
  LODE_INLINE static Index run(BitTable& table, BitWord* joined, Index min_count) {
    const Buffer<Column>& columns = table.columns_.all;
    const BitWord* shifts = table.shifts_.data();
    std::size_t j = table.columns_.tail - 1;  // The rarest first: the join fails soonest.
    const BitWord* so_far = table.slot(columns[j].slot);
    Index count = columns[j].count;
    while (j > 0 && count >= min_count) {
      const BitWord* next = table.slot(columns[--j].slot);
      count = table.weighted_ ? intersect<Isa, true>(so_far, next, shifts, table.words_, joined)
                              : intersect<Isa, false>(so_far, next, shifts, table.words_, joined);
      so_far = joined;
    }
    return count;
  }
};

std::optional<Column> BitTable::join_tail(Context& context, Index min_count) {
  if (columns_.tail < 2) return std::nullopt;
  const auto spare = static_cast<Index>(columns_.all.size());
  const Index count = simd::dispatch<JoinKernel>(context.simd(), *this, slot(spare), min_count);
  if (count < min_count) return std::nullopt;
  return Column{-1, count, spare};
}

}  // namespace lode
