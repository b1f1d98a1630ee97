#pragma once

#include <cstdint>
#include <vector>

#include "core/patterns/sequence_table.h"

namespace lode {

// Tests whether one item can be inserted into a pattern in every sequence that holds it, however
// the pattern is extended. If so, nothing that grows from the pattern is closed.
class InsertionTest {
 public:
  explicit InsertionTest(std::size_t items) : marks_(items) {}

  // Into the last element, which has `width` items: a further, smaller item is in the element of
  // every match. This holds under any time limits.
  bool beside(const SequenceTable& table, Span<const Match> matches, Index width) {
    reset();
    return std::all_of(matches.begin(), matches.end(), [&](const Match& match) {
      return intersect(table, table.element_start(match.entry), match.entry) >= width;
    });
  }

  // Before the last element, which has one item: an item lies between the first match of the
  // parent and that of the pattern in every sequence. This is the last period of the BackScan test
  // of BIDE (Wang and Han, 2004), and holds only without time limits. The empty pattern has no
  // `parent_matches`.
  bool before(const SequenceTable& table, Span<const Match> matches,
              Span<const Match> parent_matches) {
    reset();
    const Match* parent = parent_matches.data();
    Index done = -1;
    for (const Match& match : matches) {
      const Index sequence = table.reach(match.entry).sequence;
      if (sequence == done) continue;
      done = sequence;
      while (!parent_matches.empty() && table.reach(parent->entry).sequence < sequence) ++parent;
      const Index first =
          parent_matches.empty() ? table.start(sequence) : table.reach(parent->entry).element_end;
      if (intersect(table, first, table.element_start(match.entry)) == 0) return false;
    }
    return true;
  }

 private:
  void reset() { first_mark_ = ++mark_; }

  // Returns how many items are in this run of entries and in all others since reset().
  Index intersect(const SequenceTable& table, Index first, Index end) {
    Index common = 0;
    for (Index entry = first; entry < end; ++entry) {
      std::uint64_t& mark = marks_[table.item(entry)];
      if (mark_ == first_mark_ ? mark <= mark_ : mark == mark_) {
        mark = mark_ + 1;
        ++common;
      }
    }
    ++mark_;
    return common;
  }

  std::vector<std::uint64_t> marks_;  // By item: `mark_` if it is still common.
  std::uint64_t mark_ = 0;
  std::uint64_t first_mark_ = 0;
};

}  // namespace lode
