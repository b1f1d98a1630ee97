#pragma once

// What it means for a sequence to hold a pattern. Every search extends matches through this table.

#include <algorithm>
#include <vector>

#include "core/patterns/sequences.h"

namespace lode {

// One place at which a pattern can end. Of the ways to get there, the one that starts last leaves
// the most room under a largest span, so only that one is kept.
struct Match {
  Index entry;  // Where the last symbol is.
  Index end;    // The first entry that lies beyond the span or the sequence.
};

// The items of all sequences end to end, with the time limits turned into ranges of entries.
class SequenceTable {
 public:
  // What may follow an entry. Ranges exclude their end.
  struct Reach {
    Index sequence;
    Index element_end;
    Index next_first;  // The entries that lie within both gaps.
    Index next_end;
    Index span_end;  // For a match that starts here.
  };

  SequenceTable() = default;
  // Leaves out the items that fewer than `min_count` sequences hold.
  SequenceTable(Context& context, const SequencesView& sequences, const TimeLimits& limits,
                Index min_count);

  // Becomes one sequence that spells `word`. With `adjacent`, no match may skip an element.
  void assign(const Word& word, bool adjacent);

  // Becomes the projection of `source` on the matches of a pattern, which are renumbered for it. It
  // keeps the elements of the matches and, of what follows them, the items that are `wanted`. It
  // serves only to extend those matches.
  void project(const SequenceTable& source, Span<Match> matches, const std::vector<char>& wanted);

  std::size_t size() const { return starts_.size() - 1; }
  std::size_t entry_count() const { return items_.size(); }
  Index start(std::size_t sequence) const { return starts_[sequence]; }
  Index item(Index entry) const { return items_[entry]; }
  const Reach& reach(Index entry) const { return reach_[entry]; }
  Index element_start(Index entry) const {
    const Index end = reach_[entry].element_end;
    while (entry > 0 && reach_[entry - 1].element_end == end) --entry;
    return entry;
  }

  // Calls `visit(symbol, match, sequence)` for each match of one symbol in the given sequences.
  template <class Visit>
  void for_each_start(std::size_t first, std::size_t last, Visit visit) const {
    for (Index entry = starts_[first]; entry < starts_[last]; ++entry) {
      visit(opening(items_[entry]), Match{entry, reach_[entry].span_end}, reach_[entry].sequence);
    }
  }

  // Given all matches of a pattern, rising, does the same for each pattern with one more symbol.
  // The matches of one symbol come rising too. Returns the number of entries read.
  //
  // A later match reaches at least as far as an earlier one, so it takes over where its range
  // starts, and no entry is read twice.
  template <class Visit>
  std::size_t for_each_extension(Span<const Match> matches, Visit visit) const {
    const Index* items = items_.data();
    std::size_t work = matches.size();
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const Match match = matches[i];
      const Reach from = reach_[match.entry];
      for (Index entry = match.entry + 1; entry < from.element_end; ++entry) {
        visit(joining(items[entry]), Match{entry, match.end}, from.sequence);
      }
      Index end = std::min(from.next_end, match.end);
      if (i + 1 < matches.size() && matches[i + 1].entry < end) {
        end = std::min(end, reach_[matches[i + 1].entry].next_first);
      }
      for (Index entry = from.next_first; entry < end; ++entry) {
        visit(opening(items[entry]), Match{entry, match.end}, from.sequence);
      }
      work += from.element_end - match.entry + std::max(end - from.next_first, 0);
    }
    return work;
  }

 private:
  struct Element {
    double time;
    Index first;
  };

  // Ends a sequence whose items have been appended and whose elements are in `open_`.
  void close_sequence(const TimeLimits& limits);

  Buffer<Index> starts_{0};
  Buffer<Index> items_;
  Buffer<Reach> reach_;
  std::vector<Element> open_;
  Buffer<Index> kept_;    // Scratch space of project(): the source's entries,
  Buffer<Index> places_;  // and where each of them, kept or not, falls here.
};

// Patterns that wait to be extended, with their matches. A depth-first search over this needs no
// recursion, so a pattern may be as long as a sequence.
template <class Pattern>
class MatchStack {
 public:
  bool empty() const { return waiting_.empty(); }

  // Returns the place of the pattern's `count` matches, which the caller fills through at().
  std::size_t push(const Pattern& pattern, std::size_t count) {
    waiting_.push_back({pattern, matches_.size()});
    matches_.resize(matches_.size() + count);
    return waiting_.back().first;
  }
  Match* at(std::size_t place) { return matches_.data() + place; }
  Pattern& from_top(std::size_t depth) { return waiting_[waiting_.size() - 1 - depth].pattern; }

  // Takes the last pattern off, and moves its matches to `matches`.
  Pattern pop(Buffer<Match>& matches) {
    const Waiting top = waiting_.back();
    waiting_.pop_back();
    matches.assign(at(top.first), at(matches_.size()));
    matches_.resize(top.first);
    return top.pattern;
  }

 private:
  struct Waiting {
    Pattern pattern;
    std::size_t first;
  };
  std::vector<Waiting> waiting_;
  Buffer<Match> matches_;
};

}  // namespace lode
