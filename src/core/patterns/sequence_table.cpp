#include "core/patterns/sequence_table.h"

#include <cmath>

namespace lode {
namespace {

// Decimal times are not exact in binary (0.8 - 0.6 exceeds 0.2), so a limit gives way by the
// rounding error of a difference. Whole times are exact and get no allowance.
double rounding_error(double time) {
  return time == std::trunc(time) ? 0 : 4 * std::numeric_limits<double>::epsilon() * std::abs(time);
}

}  // namespace

SequenceTable::SequenceTable(Context& context, const SequencesView& sequences,
                             const TimeLimits& limits, Index min_count) {
  const std::vector<Index> counts = count_items(sequences);
  items_.reserve(sequences.entry_count());
  reach_.reserve(sequences.entry_count());
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    double slack = 0;
    for (Index e = sequences.start(i); e < sequences.start(i + 1); ++e) {
      const auto first = static_cast<Index>(items_.size());
      for (const Index item : sequences.items(e)) {
        if (counts[item] >= min_count) items_.push_back(item);
      }
      if (static_cast<Index>(items_.size()) > first) open_.push_back({sequences.time(e), first});
      if (!limits.none()) slack = std::max(slack, rounding_error(sequences.time(e)));
    }
    context.tick(10 * open_.size() + 10);
    close_sequence({limits.min_gap - slack, limits.max_gap + slack, limits.max_span + slack});
  }
}

void SequenceTable::assign(const Word& word, bool adjacent) {
  starts_.resize(1);
  items_.clear();
  reach_.clear();
  for (const Index symbol : word) {
    if (!joins(symbol)) {
      open_.push_back({static_cast<double>(open_.size()), static_cast<Index>(items_.size())});
    }
    items_.push_back(item_of(symbol));
  }
  close_sequence({0, adjacent ? 1 : TimeLimits::kNone, TimeLimits::kNone});
}

void SequenceTable::project(const SequenceTable& source, Span<Match> matches,
                            const std::vector<char>& wanted) {
  items_.clear();
  reach_.clear();
  const Index* items = source.items_.data();
  for (std::size_t first = 0, last = 0; first < matches.size(); first = last) {
    const Index sequence = source.reach(matches[first].entry).sequence;
    while (last < matches.size() && source.reach(matches[last].entry).sequence == sequence) ++last;
    const Index low = source.element_start(matches[first].entry);
    const Index high = matches[last - 1].end;
    const auto base = static_cast<Index>(items_.size());
    Index* kept = scratch(kept_, high - low + 1);
    Index* places = scratch(places_, high - low + 1);
    Index count = 0;
    Index entry = low;
    const auto pass = [&](Index end, int always) {
      for (; entry < end; ++entry) {
        places[entry - low] = base + count;
        kept[count] = entry;
        count += wanted[items[entry]] | always;
      }
    };
    for (std::size_t i = first; i < last; ++i) {
      pass(source.element_start(matches[i].entry), 0);
      pass(matches[i].entry + 1, 1);
    }
    pass(high, 0);
    places[high - low] = base + count;

    const auto place = [&](Index old) { return places[std::min(old, high) - low]; };
    items_.resize(base + count);
    reach_.resize(base + count);
    for (Index i = 0; i < count; ++i) {
      const Reach& old = source.reach(kept[i]);
      items_[base + i] = items[kept[i]];
      reach_[base + i] = {sequence, place(old.element_end), place(old.next_first),
                          place(old.next_end), base + count};
    }
    for (std::size_t i = first; i < last; ++i) {
      matches[i] = {place(matches[i].entry), place(matches[i].end)};
    }
  }
}

void SequenceTable::close_sequence(const TimeLimits& limits) {
  const std::size_t count = open_.size();
  const auto sequence = static_cast<Index>(size());
  starts_.push_back(static_cast<Index>(items_.size()));
  open_.push_back({0, starts_.back()});
  std::size_t near = 0;
  std::size_t far = 0;
  std::size_t last = 0;
  for (std::size_t e = 0; e < count; ++e) {
    const auto since = [&](std::size_t later) { return open_[later].time - open_[e].time; };
    while (near < count && (near <= e || since(near) < limits.min_gap)) ++near;
    while (far < count && since(far) <= limits.max_gap) ++far;
    while (last < count && since(last) <= limits.max_span) ++last;
    const Reach reach{sequence, open_[e + 1].first, open_[near].first, open_[far].first,
                      open_[last].first};
    for (Index entry = open_[e].first; entry < reach.element_end; ++entry) reach_.push_back(reach);
  }
  open_.clear();
}

}  // namespace lode
