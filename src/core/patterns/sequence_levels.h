#pragma once

#include "core/patterns/sequence_search.h"

namespace lode {

// The level-wise search: GSP (Srikant and Agrawal, 1996) and, with an automaton, SPIRIT
// (Garofalakis, Rastogi and Shim, 1999). For each size it generates candidates, prunes those with
// an infrequent subsequence that satisfies the relaxation, and counts the rest in one scan. Under a
// largest gap, only subsequences that skip no inner element may prune.
//
// Returns a tree with every counted candidate, and appends to `levels`. The table "candidates" of
// the trace has each candidate's `size`, its `node` and the node that it was `pruned_by`, or 0.
SetTree search_levels(Context& context, const SequencesView& sequences,
                      const SequenceOptions& options, std::vector<SequenceLevel>& levels,
                      Trace* trace);

}  // namespace lode
