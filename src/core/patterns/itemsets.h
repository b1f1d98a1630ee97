#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/trace.h"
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

  // By item, or empty. Other items are ignored; only for Target::frequent.
  std::vector<bool> usable;
  // By item, or empty. Only sets with one of these items are wanted; and if `with_subsets`, which
  // is only for Target::frequent, all their subsets.
  std::vector<bool> required;
  bool with_subsets = false;
  // If given, it returns false only if no wanted set consists of `head` and some of `tail`, or of
  // any items if that is null. The result may still hold unwanted sets.
  std::function<bool(Span<const Index> head, const Span<const Index>* tail)> may_grow;

  bool admits(Index item) const { return usable.empty() || usable[item]; }
};

std::size_t count_admitted(const ItemsetOptions& options, std::size_t items);

// The work of a search.
struct Effort {
  std::size_t scans = 0;       // Passes over all baskets.
  std::size_t candidates = 0;  // Sets whose count was taken.
};

// Finds the non-empty itemsets depth first, each conditional database as lists or as bits,
// whichever is cheaper. Closed and maximal sets are recognised from the database alone, so no
// other frequent set is stored and the branches are independent. The order of the result depends
// on the input only. Traces "branches".
FoundSets find_itemsets(Context& context, const BasketsView& baskets, const ItemsetOptions& options,
                        Effort& effort, Trace* trace);

}  // namespace lode
