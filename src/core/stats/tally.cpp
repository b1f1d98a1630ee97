#include "core/base/unfused.h"

#include "core/stats/tally.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/radix_sort.h"
#include "core/stats/range.h"

namespace lode {
namespace {

// For each block of values, a state for each interval: `empty`, after `add(state, value)` for the
// values in it.
template <class State, class Add>
std::vector<std::vector<State>> fold_intervals(Context& context, Span<const double> values,
                                               Span<const double> cuts, State empty, Add add) {
  std::size_t slots = 2;
  while (slots <= cuts.size()) slots *= 2;
  std::vector<double> padded(slots, HUGE_VAL);
  std::copy(cuts.begin(), cuts.end(), padded.begin());

  const Blocks blocks(values.size(), std::max<std::size_t>(1 << 18, 64 * slots));
  std::vector<std::vector<State>> parts(blocks.size());
  parallel_for(context, blocks, 8, [&](Block block, Context& /*worker*/) {
    std::vector<State>& states = parts[block.index];
    states.assign(slots, empty);
    // Several searches at once, each without a branch.
    constexpr std::size_t kWidth = 8;
    for (std::size_t i = block.first; i < block.last; i += kWidth) {
      const std::size_t size = std::min(kWidth, block.last - i);
      std::array<double, kWidth> batch{};
      std::array<std::size_t, kWidth> places{};
      std::copy_n(&values[i], size, batch.begin());
      for (std::size_t step = slots / 2; step > 0; step /= 2) {
#pragma GCC unroll 8
        for (std::size_t j = 0; j < kWidth; ++j) {
          places[j] += step * static_cast<std::size_t>(batch[j] > padded[places[j] + step - 1]);
        }
      }
      for (std::size_t j = 0; j < size; ++j) add(states[places[j]], batch[j]);
    }
  });
  return parts;
}

}  // namespace

SortedSamples::SortedSamples(Context& context, Span<const double> x, Span<const double> y)
    : size_x_(x.size()) {
  const std::size_t size = x.size() + y.size();
  if (size > std::numeric_limits<Index>::max()) {
    throw Error("There are more than 2,147,483,647 values. Use a sample.");
  }
  values_.resize(size);
  places_.resize(size);
  std::copy(y.begin(), y.end(), std::copy(x.begin(), x.end(), values_.begin()));
  std::iota(places_.begin(), places_.end(), 0);
  radix_sort(context, values_, places_);
  distinct_ = std::min<std::size_t>(size, 1);
  for (std::size_t i = 1; i < size; ++i) distinct_ += values_[i] != values_[i - 1] ? 1 : 0;
}

void SortedSamples::tally(double* values, Index* at_most, Index* from_x) const {
  std::size_t run = 0;
  Index seen = 0;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    run += i > 0 && values_[i] != values_[i - 1] ? 1 : 0;
    values[run] = values_[i];
    at_most[run] = static_cast<Index>(i + 1);
    if (from_x == nullptr) continue;
    seen += static_cast<std::size_t>(places_[i]) < size_x_ ? 1 : 0;
    from_x[run] = seen;
  }
}

void SortedSamples::midranks(double* ranks) const {
  for (std::size_t first = 0; first < values_.size();) {
    std::size_t last = first + 1;
    while (last < values_.size() && values_[last] == values_[first]) ++last;
    const double rank = static_cast<double>(first + last + 1) / 2;
    for (; first < last; ++first) ranks[places_[first]] = rank;
  }
}

SampleGaps compare_tallies(Span<const Index> at_most, Span<const Index> from_x) {
  require_intact(!at_most.empty() && at_most.size() == from_x.size());
  const std::int64_t total = at_most[at_most.size() - 1];
  const std::int64_t size_x = from_x[from_x.size() - 1];
  SampleGaps gaps;
  gaps.places.fill(static_cast<Index>(at_most.size() - 1));
  std::int64_t twice_ranks = 0;
  std::int64_t before = 0;
  std::int64_t before_x = 0;
  for (std::size_t k = 0; k < at_most.size(); ++k) {
    const auto gap = static_cast<double>(from_x[k] * total - at_most[k] * size_x);
    if (gap > gaps.above) {
      gaps.above = gap;
      gaps.places[0] = static_cast<Index>(k);
    }
    if (-gap > gaps.below) {
      gaps.below = -gap;
      gaps.places[1] = static_cast<Index>(k);
    }
    const auto tied = static_cast<double>(at_most[k] - before);
    gaps.ties += tied * (tied * tied - 1);
    twice_ranks += (from_x[k] - before_x) * (before + 1 + at_most[k]);
    before = at_most[k];
    before_x = from_x[k];
  }
  gaps.rank_sum = static_cast<double>(twice_ranks) / 2;
  return gaps;
}

double smirnov_tail(Context& context, Span<const Index> at_most, std::size_t size_x, double above,
                    double below) {
  require_intact(!at_most.empty() && at_most[at_most.size() - 1] > static_cast<Index>(size_x));
  const auto total = static_cast<std::size_t>(at_most[at_most.size() - 1]);
  const std::size_t size_y = total - size_x;
  // Entry i + 1: of the orders of the first k values that have i from x, the share with a gap.
  std::vector<double> reached(size_x + 2);
  std::size_t run = 0;
  context.plan(total);
  for (std::size_t k = 1; k <= total; ++k) {
    // The functions can be compared only where a run of equal values ends.
    const bool ends = static_cast<std::size_t>(at_most[run]) == k;
    run += ends ? 1 : 0;
    const std::size_t fewest = k - std::min(k, size_y);
    const std::size_t most = std::min(k, size_x);
    for (std::size_t i = most + 1; i-- > fewest;) {
      const double gap = static_cast<double>(i * total) - static_cast<double>(k * size_x);
      const double ways =
          static_cast<double>(i) * reached[i] + static_cast<double>(k - i) * reached[i + 1];
      reached[i + 1] = ends && (gap >= above || -gap >= below) ? 1 : ways / static_cast<double>(k);
    }
    context.tick(5 * (most - fewest + 1));
    context.advance(1);
  }
  return reached[size_x + 1];
}

std::vector<Index> count_between(Context& context, Span<const double> values,
                                 Span<const double> cuts) {
  std::vector<Index> total(cuts.size() + 1);
  const auto add = [](Index& count, double /*value*/) { ++count; };
  for (const auto& counts : fold_intervals(context, values, cuts, Index{0}, add)) {
    for (std::size_t bin = 0; bin < total.size(); ++bin) total[bin] += counts[bin];
  }
  return total;
}

std::vector<double> extremes_between(Context& context, Span<const double> values,
                                     Span<const double> cuts) {
  constexpr Range kEmpty{HUGE_VAL, -HUGE_VAL};
  const auto join = [](Range a, Range b) {
    return Range{std::min(a.lower, b.lower), std::max(a.upper, b.upper)};
  };
  const auto add = [join](Range& range, double value) { range = join(range, {value, value}); };
  const auto parts = fold_intervals(context, values, cuts, kEmpty, add);
  std::vector<double> extremes;
  for (std::size_t bin = 0; bin <= cuts.size(); ++bin) {
    Range range = kEmpty;
    for (const auto& ranges : parts) range = join(range, ranges[bin]);
    if (range.lower <= range.upper) extremes.insert(extremes.end(), {range.lower, range.upper});
  }
  return extremes;
}

}  // namespace lode
