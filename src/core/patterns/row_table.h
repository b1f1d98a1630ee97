#pragma once

#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/patterns/baskets.h"
#include "core/patterns/projection.h"

namespace lode {

// A conditional database as lists, for sparse data: a step costs only the entries that it meets
// (occurrence deliver, as in LCM: Uno, Kiyomi and Arimura 2004).
//
// Rows lie end to end. A row is its weight, negated, and then its columns, rising. Rows are short
// and their ends unpredictable, so the loops run across the ends and do not branch on them. Rows
// of fewer than two columns hold no pair and are left out.
class RowTable {
 public:
  // Scratch space for project(), which the tables of one thread share.
  class Workspace {
    friend class RowTable;
    Buffer<Index> rows_;
    std::vector<Index> counts_;  // By parent column, after one spare place; zero between calls.
    std::vector<Index> codes_;   // Likewise: the child's column plus one. The spare place holds 1.
    Buffer<Index> frequent_;
  };

  // The root: `columns` name the items to keep, in the order to keep them in.
  void assign(Context& context, const BasketsView& baskets, const Columns& columns);

  // Becomes the child of `parent`, which must be indexed. Returns false if the branch is covered.
  bool project(Context& context, const RowTable& parent, const Branch& branch, Workspace& workspace,
               std::vector<Index>& perfect);

  // Joins equal rows into one of greater weight, if a sample suggests that there are many.
  void merge_rows(Context& context);

  // Lists the rows of each tail column, so that the table can be a parent.
  void index();

  const Columns& columns() const { return columns_; }
  std::size_t rows() const { return rows_; }
  Span<const Index> entries() const { return {entries_.data(), size_}; }

 private:
  // Where a row starts, and where it has the column in question.
  struct Occurrence {
    std::uint32_t first;
    std::uint32_t column;
  };

  Span<const Index> copy_rows(const Branch& branch, Buffer<Index>& to) const;
  void keep_frequent(Span<const Index> rows, const std::vector<Index>& codes);
  void close(std::size_t size);

  Columns columns_;
  Buffer<Index> entries_;
  std::size_t size_ = 0;
  std::size_t rows_ = 0;
  bool weighted_ = false;  // Whether any weight may differ from 1.
  Buffer<Occurrence> occurrences_;
  std::vector<std::size_t> first_occurrence_;
  std::vector<std::size_t> last_occurrence_;
};

}  // namespace lode
