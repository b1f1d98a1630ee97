#pragma once

// Frequent subsequences. A sequence counts once for a pattern if, within the time limits, it has
// elements in the pattern's order that contain the pattern's elements.

#include <cstdint>
#include <vector>

#include "core/base/trace.h"
#include "core/patterns/itemsets.h"
#include "core/patterns/sequence_automaton.h"
#include "core/patterns/set_tree.h"

namespace lode {

enum class SequenceAlgorithm { growth, levels };

// What SPIRIT asks of a candidate in place of a full match: its variants N, L, V and R.
enum class Relaxation { items, path, suffix, none };

struct SequenceOptions {
  Index min_count = 1;
  TimeLimits limits;
  Target target = Target::frequent;
  std::size_t max_size = SIZE_MAX;       // In items.
  const Automaton* automaton = nullptr;  // If given, only its matches are listed.
  SequenceAlgorithm algorithm = SequenceAlgorithm::growth;
  Relaxation relaxation = Relaxation::suffix;
  std::size_t limit = SIZE_MAX;  // On the patterns or candidates that the search goes through.
};

// The work of the level-wise search on the candidates of one size.
struct SequenceLevel {
  std::size_t candidates = 0;
  std::size_t pruned = 0;
  std::size_t frequent = 0;
};

struct FoundSequences {
  SetTree tree{0};       // All that the search went through; its items are symbols.
  Buffer<Index> listed;  // The nodes that were asked for.
  std::vector<SequenceLevel> levels;
};

// A frequent pattern is closed if it is a subsequence of no other with the same count, and maximal
// if of no other frequent one. That is judged among all frequent patterns, before `max_size` and
// the automaton select. Only the level-wise search writes to `trace`.
FoundSequences find_sequences(Context& context, const SequencesView& sequences,
                              const SequenceOptions& options, Trace* trace);

}  // namespace lode
