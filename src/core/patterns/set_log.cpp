#include "core/patterns/set_log.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"

namespace lode {

void SetLog::replay(Index base, const SetTreeSpans& tree, Index* sets) const {
  Index* parents = tree.parents.data();
  Index* items = tree.items.data();
  Index* counts = tree.counts.data();
  Index next = base + 1;
  for (const Step step : steps_) {
    if (step.count == kExtendAll) {
      const Index last = next;
      for (Index node = base + step.node; node < last; ++node, ++next) {
        parents[next] = node;
        items[next] = step.item;
        counts[next] = counts[node];
      }
    } else {
      parents[next] = step.node == kEmptySet ? kEmptySet : base + step.node;
      items[next] = step.item;
      counts[next++] = step.count;
    }
  }
  if (reported_.empty()) std::iota(sets, sets + nodes_, base + 1);
  for (const Index node : reported_) *sets++ = base + node;
}

FoundSets::FoundSets(std::vector<SetLog> logs, Index baskets)
    : logs_(std::move(logs)), baskets_(baskets) {
  for (const SetLog& log : logs_) {
    first_node_.push_back(first_node_.back() + log.nodes());
    first_set_.push_back(first_set_.back() + log.sets());
  }
}

void FoundSets::write(Context& context, const SetTreeSpans& tree, Span<Index> sets) const {
  tree.parents[kEmptySet] = kEmptySet;
  tree.items[kEmptySet] = 0;
  tree.counts[kEmptySet] = baskets_;
  parallel_for(context, logs_.size(), 8 * nodes(), [&](std::size_t i, Context&) {
    logs_[i].replay(static_cast<Index>(first_node_[i]), tree, sets.data() + first_set_[i]);
  });
}

}  // namespace lode
