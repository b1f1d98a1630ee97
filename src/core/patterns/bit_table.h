#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/patterns/bit_packer.h"
#include "core/patterns/row_table.h"

namespace lode {

// A conditional database as one bit vector a column, for dense data: a step handles 64 rows a
// word (Eclat: Zaki 2000). A child leaves out the words in which its head has no row and,
// if much work lies below it, all other rows too. It orders its
// tail by falling count, which keeps the branches small.
//
// All rows of a word weigh the same power of two; a merged row appears once for each binary digit
// of its weight.
class BitTable {
 public:
  using Word = std::uint64_t;

  // Whether a search of `rows` is likely to be faster as bits.
  static bool suits(const RowTable& rows);

  void assign(Context& context, const RowTable& rows);

  // Becomes the child of `parent`. Returns false if the branch is covered.
  bool project(Context& context, const BitTable& parent, const Branch& branch,
               std::vector<Index>& perfect);

  // A column of the rows that hold the whole tail, if it has two or more items and is frequent.
  std::optional<Column> join_tail(Context& context, Index min_count);

  const Columns& columns() const { return columns_; }

 private:
  struct ProjectKernel;
  struct JoinKernel;

  Word* slot(Index number) { return bits_.data() + number * words_; }
  const Word* slot(Index number) const { return bits_.data() + number * words_; }
  void order_tail();
  bool worth_packing(const Branch& branch) const;
  void pack(Context& context, const Word* head);

  Columns columns_;
  std::size_t words_ = 0;
  Buffer<Word> bits_;    // One slot for each column, and a spare one.
  Buffer<Word> shifts_;  // By word, the logarithm of its weight.
  bool weighted_ = false;
  Buffer<std::uint32_t> kept_;  // While projecting: the parent's words that remain,
  Buffer<Word> head_;           // and the head's bits in them.
  BitPacker packer_;
  Buffer<Word> packed_;
};

}  // namespace lode
