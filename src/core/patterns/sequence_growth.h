#pragma once

#include "core/patterns/sequence_search.h"

namespace lode {

// Pattern growth, after PrefixSpan (Pei and others, 2001): a pattern is extended, depth first, by
// the symbols that follow its matches in enough sequences. All matches are kept, not only the first
// in each sequence, which makes the time limits exact. A pattern costs two passes over what follows
// its matches, from which rare items are removed on the way down; the first items are shared out
// among the threads.
//
// Returns the frequent patterns up to `max_size` that can begin a match of the automaton, in an
// order that depends on the input alone. For closed and maximal targets, branches without a closed
// pattern may be left out.
SetTree grow_sequences(Context& context, const SequencesView& sequences,
                       const SequenceOptions& options);

}  // namespace lode
