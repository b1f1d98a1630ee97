#pragma once

// Counting and dealing the labels of rows. A code is a label's place among all labels, from 1, as
// in R's factors: millions of them are read and written in place.

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/context.h"
#include "core/base/error.h"
#include "core/base/span.h"

namespace lode {

struct LabelCodes {
  Span<const Index> codes;
  std::size_t count;  // The codes lie between 1 and this.

  // A row's code, checked and from 0.
  std::size_t place(std::size_t row) const {
    const std::size_t found = static_cast<std::size_t>(codes[row]) - 1;
    require_intact(found < count);
    return found;
  }
};

// Writes the code of each value and returns the distinct values, ascending. Returns nothing unless
// all values are whole and lie close enough together for a direct table.
template <class T>
std::optional<std::vector<Index>> number_labels(Context& context, Span<const T> values,
                                                Span<Index> codes);

// The cells of a contingency table that are not empty, by row and then by column, from 0.
struct LabelCells {
  std::vector<Index> rows;
  std::vector<Index> columns;
  std::vector<Index> counts;
};

// Time and memory are linear in the rows and labels, however many cells the table has.
LabelCells cross_labels(Context& context, LabelCodes a, LabelCodes b);

// `deck` holds the cards of the first stratum's rows, then those of the second, and so on. Each
// stratum's cards are shuffled and dealt to its rows.
void deal_within_strata(Context& context, LabelCodes strata, Span<const Index> deck,
                        std::uint64_t seed, Span<Index> dealt);

}  // namespace lode
