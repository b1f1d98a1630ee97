#pragma once

// Sequences, and the symbols in which their patterns are written. A pattern is a path in a set
// tree. Each symbol on it is an item that either opens a new element or joins the last one, and the
// items of an element rise.

#include <limits>
#include <vector>

#include "core/patterns/baskets.h"

namespace lode {

constexpr Index opening(Index item) { return 2 * item; }
constexpr Index joining(Index item) { return 2 * item + 1; }
constexpr Index item_of(Index symbol) { return symbol / 2; }
constexpr bool joins(Index symbol) { return symbol % 2 == 1; }

using Word = std::vector<Index>;  // The symbols of one pattern.

// Inclusive limits on the times of the elements that match a pattern.
struct TimeLimits {
  static constexpr double kNone = std::numeric_limits<double>::infinity();

  double min_gap = 0;       // From one element to the next.
  double max_gap = kNone;   // Likewise.
  double max_span = kNone;  // From the first element to the last.

  // Whether a sequence that holds a pattern also holds all its subsequences. Under a largest gap
  // it need not hold those that lack an inner element.
  bool hereditary() const { return max_gap == kNone; }
  bool none() const { return min_gap == 0 && hereditary() && max_span == kNone; }
};

// Reads stored sequences in place: sequence i has the elements from starts[i] to starts[i + 1], and
// their times rise.
class SequencesView {
 public:
  // Checks, in one pass, that the parts fit together.
  SequencesView(Span<const Index> starts, const BasketsView& elements, Span<const double> times);

  std::size_t size() const { return starts_.size() - 1; }
  std::size_t item_count() const { return elements_.item_count(); }
  std::size_t entry_count() const { return elements_.entries().size(); }
  bool has_itemsets() const { return entry_count() > elements_.size(); }

  Index start(std::size_t sequence) const { return starts_[sequence]; }
  Span<const Index> items(Index element) const { return elements_[element]; }
  double time(Index element) const { return times_[element]; }

 private:
  Span<const Index> starts_;
  BasketsView elements_;
  Span<const double> times_;
};

// The number of sequences that hold each item.
std::vector<Index> count_items(const SequencesView& sequences);

}  // namespace lode
