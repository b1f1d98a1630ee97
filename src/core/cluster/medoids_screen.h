#pragma once

#include <vector>

#include "core/cluster/medoids_state.h"

namespace lode {

// What a row could do as a medoid.
struct MedoidOffer {
  Index row;
  Index slot;     // The medoid that it would best replace; the first on a tie.
  double change;  // What that would add to the cost.
  double added;   // What it would add as a further medoid: the sum over the rows, in order.
};

// Rows are screened in tiles of this many. Start at a multiple of it.
constexpr std::size_t kOfferTile = 64;

// The offers of rows `first` to `last - 1`. One pass over a row's distances prices its swaps with
// all medoids (Schubert and Rousseeuw 2021). No distances are kept, and a `dist` is read in place.
std::vector<MedoidOffer> screen_medoids(Context& context, const Space& space,
                                        const MedoidState& state, std::size_t first,
                                        std::size_t last);

}  // namespace lode
