#pragma once

#include <cstdint>
#include <vector>

#include "core/patterns/baskets.h"
#include "core/patterns/set_log.h"

namespace lode {

enum class Target { frequent, closed, maximal };

struct ItemsetOptions {
  Index min_count = 1;
  Target target = Target::frequent;
  // Larger sets are left out. Closed and maximal still mean so among sets of any size.
  std::size_t max_size = SIZE_MAX;
  std::size_t limit = SIZE_MAX;  // More sets than this raise a LimitError.

  // These two are by item, or empty, and only for Target::frequent.
  std::vector<bool> usable;  // Other items are ignored.
  // Finds only the sets that hold one of these items, and all their subsets.
  std::vector<bool> required;
};

// Finds the non-empty itemsets depth first, each conditional database as lists or as bits,
// whichever is cheaper. Closed and maximal sets are recognised from the database alone, so no
// other frequent set is stored and the branches are independent. The order of the result depends
// on the input only.
FoundSets find_itemsets(Context& context, const BasketsView& baskets,
                        const ItemsetOptions& options);

}  // namespace lode
