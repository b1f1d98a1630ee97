#pragma once

// The searches of k-medoids. Each improves `state`, and returns the number of its swaps.

#include "core/base/random.h"
#include "core/base/trace.h"
#include "core/cluster/medoids_state.h"

namespace lode {

// PAM's BUILD: adds k times the row that lowers the cost most.
//
// This and swap_steepest() sum and break ties as R's `cluster::pam()` does, so they take its very
// steps: here the last row wins a tie, and there the first row, and then the first medoid.
std::vector<Index> build_medoids(Context& context, const Space& space, std::size_t k, Trace* trace);

// PAM's SWAP: makes the best of all swaps of a medoid with another row, until none helps.
std::size_t swap_steepest(Context& context, const Space& space, MedoidState& state, Trace* trace);

// FasterPAM: goes round the rows a batch at a time and makes the swaps that help at once, until a
// whole round finds none. It takes a few passes over all pairs, whatever k is.
std::size_t swap_eagerly(Context& context, const Space& space, MedoidState& state, Trace* trace);

// CLARANS: tries random swaps, until `max_failures` in a row have not helped.
std::size_t swap_randomly(Context& context, const Space& space, MedoidState& state,
                          std::size_t max_failures, Random& random, Trace* trace);

}  // namespace lode
