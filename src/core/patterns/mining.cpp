#include "core/patterns/mining.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/patterns/set_index.h"

namespace lode {
namespace {

// Whether the algorithm finds the target's sets itself. If not, they are picked from all frequent.
bool is_direct(const MiningOptions& options) {
  return options.search.target == Target::frequent || options.algorithm == Algorithm::eclat ||
         (options.algorithm == Algorithm::apriori_b && options.search.target == Target::maximal);
}

void push_constraint(const BasketsView& baskets, Constraint& constraint, ItemsetOptions& search) {
  const std::vector<Index> counts = count_items(baskets);
  std::vector<Index> items;
  for (Index item = 0; static_cast<std::size_t>(item) < counts.size(); ++item) {
    if (counts[item] >= search.min_count) items.push_back(item);
  }
  constraint.set_universe(items);
  search.may_grow = [&constraint](Span<const Index> head, const Span<const Index>* tail) {
    return constraint.may_hold(head, {}, tail);
  };
  // An item that no wanted set holds is still needed to tell whether a set is closed or maximal.
  if (search.target != Target::frequent) return;
  const auto hopeless = [&](const Index& item) {
    return !constraint.may_hold({&item, 1}, {}, nullptr);
  };
  search.usable.assign(counts.size(), true);
  for (Index item = 0; static_cast<std::size_t>(item) < counts.size(); ++item) {
    search.usable[item] = !hopeless(item);
  }
  items.erase(std::remove_if(items.begin(), items.end(), hopeless), items.end());
  constraint.set_universe(items);
}

// Flags the sets of a complete tree that have a superset which keeps them from the target.
std::vector<char> find_outdone(Context& context, const SetTreeView& tree, Target target) {
  const SetIndex index(context, tree);
  std::vector<char> outdone(tree.size());
  std::vector<Index> items;
  for (Index node = 1; static_cast<std::size_t>(node) < tree.size(); ++node) {
    tree.items(node, items);
    SetIndex::Key key = 0;
    for (const Index item : items) key ^= index.item_key(item);
    for (const Index item : items) index.prefetch(key ^ index.item_key(item));
    for (const Index item : items) {
      const SetIndex::Entry subset = index.find(key ^ index.item_key(item));
      require_intact(subset.node != SetIndex::kAbsent);
      if (target == Target::maximal || subset.count == tree.count(node)) outdone[subset.node] = 1;
    }
    context.tick(50 * items.size());
  }
  return outdone;
}

}  // namespace

FoundSets search_itemsets(Context& context, const BasketsView& baskets,
                          const MiningOptions& options, Effort& effort, Trace* trace) {
  ItemsetOptions search = options.search;
  const bool can_push = search.target == Target::frequent || options.algorithm == Algorithm::eclat;
  if (options.constraint != nullptr && options.push && can_push) {
    push_constraint(baskets, *options.constraint, search);
  } else {
    search.required.clear();
  }
  if (!is_direct(options)) {
    // Sets of one more item decide about the largest.
    if (search.max_size < SIZE_MAX) ++search.max_size;
    search.target = Target::frequent;
  }

  const Run run{context, baskets, search, options.tuning, effort, trace};
  switch (options.algorithm) {
    case Algorithm::apriori:
    case Algorithm::dhp:
      return apriori(run, options.algorithm == Algorithm::dhp);
    case Algorithm::sampling:
      return toivonen(run);
    case Algorithm::apriori_b:
      return apriori_b(run);
    case Algorithm::fpgrowth:
    case Algorithm::projected:
      return fpgrowth(run, options.algorithm == Algorithm::projected);
    default:
      return find_itemsets(context, baskets, search, effort, trace);
  }
}

std::size_t select_itemsets(Context& context, const SetTreeView& tree, Span<Index> sets,
                            const MiningOptions& options) {
  const bool direct = is_direct(options);
  if (direct && options.constraint == nullptr) return sets.size();
  const std::vector<char> outdone =
      direct ? std::vector<char>() : find_outdone(context, tree, options.search.target);
  parallel_for(context, Blocks(sets.size(), 4096), 100, [&](Block block, Context&) {
    std::vector<Index> items;
    for (Index& node : sets.part(block.first, block.size())) {
      tree.items(node, items);
      const bool wanted = (direct || outdone[node] == 0) &&
                          items.size() <= options.search.max_size &&
                          (options.constraint == nullptr || options.constraint->holds(items, {}));
      if (!wanted) node = kEmptySet;
    }
  });
  return std::remove(sets.begin(), sets.end(), kEmptySet) - sets.begin();
}

}  // namespace lode
