#include "core/patterns/sequences.h"

#include <cmath>

#include "core/base/error.h"

namespace lode {

SequencesView::SequencesView(Span<const Index> starts, const BasketsView& elements,
                             Span<const double> times)
    : starts_(starts), elements_(elements), times_(times) {
  require_intact(!starts.empty() && starts[0] == 0 && times.size() == elements.size() &&
                 static_cast<std::size_t>(starts[size()]) == elements.size());
  if (item_count() > INT32_MAX / 2) throw Error("Sequences may hold at most 2^30 different items.");
  for (std::size_t i = 0; i < size(); ++i) {
    require_intact(starts[i] <= starts[i + 1] && starts[i + 1] <= starts[size()]);
    for (Index e = starts[i]; e < starts[i + 1]; ++e) {
      require_intact(!items(e).empty() && std::isfinite(times[e]) &&
                     (e == starts[i] || times[e - 1] < times[e]));
    }
  }
}

std::vector<Index> count_items(const SequencesView& sequences) {
  std::vector<Index> counts(sequences.item_count());
  std::vector<std::size_t> last(counts.size(), SIZE_MAX);
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    for (Index e = sequences.start(i); e < sequences.start(i + 1); ++e) {
      for (const Index item : sequences.items(e)) {
        counts[item] += last[item] != i ? 1 : 0;
        last[item] = i;
      }
    }
  }
  return counts;
}

}  // namespace lode
