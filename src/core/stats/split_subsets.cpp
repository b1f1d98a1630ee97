#include "core/base/unfused.h"

#include <algorithm>
#include <numeric>

#include "core/base/radix_sort.h"
#include "core/stats/split.h"

namespace lode {
namespace {

// The most frequent classes, this many at most, each give an order of the levels.
constexpr std::size_t kMostOrders = 8;

}  // namespace

Split SubsetSearch::best(Context& context, const SplitRules& rules, const SplitColumn& column,
                         Entries rows, const SplitVisitor& visit) {
  rules_ = rules;
  gather(column, rows);
  context.tick(2 * rows.size());
  Split best;
  if (codes_.size() < 2) return best;
  if (codes_.size() <= kMostLevelsInFull) {
    try_all(context, best, visit);
    return best;
  }
  // Field 1 of a tally is the sum of the numbers, or the first class.
  std::vector<std::size_t> fields(std::max<std::size_t>(rules.response->classes(), 1));
  std::iota(fields.begin(), fields.end(), 1);
  std::stable_sort(fields.begin(), fields.end(),
                   [&](std::size_t a, std::size_t b) { return total_[a] > total_[b]; });
  fields.resize(fields.size() == 2 ? 1 : std::min(fields.size(), kMostOrders));
  for (const std::size_t field : fields) try_order(context, field, best);
  return best;
}

void SubsetSearch::gather(const SplitColumn& column, Entries rows) {
  const Response& response = *rules_.response;
  const std::size_t width = response.width();
  if (slot_of_.size() <= column.levels) slot_of_.resize(column.levels + 1, -1);
  // Missing values go under code 0, to a slot after the others.
  const Span<Index> groups(scratch(groups_, rows.size()), rows.size());
  std::transform(
      rows.begin(), rows.end(), groups.begin(),
      [codes = column.codes, levels = column.levels, shift = response.row_shift()](Entry entry) {
        const Index code = codes[entry >> shift];
        return static_cast<std::size_t>(code) <= levels ? code : 0;
      });
  codes_.clear();
  slot_of_[0] = 0;
  for (const Index code : groups) {
    if (slot_of_[code] >= 0) continue;
    slot_of_[code] = 0;
    codes_.push_back(code);
    if (codes_.size() == column.levels) break;
  }
  std::sort(codes_.begin(), codes_.end());
  const std::size_t slots = codes_.size();
  for (std::size_t slot = 0; slot < slots; ++slot)
    slot_of_[codes_[slot]] = static_cast<Index>(slot);
  slot_of_[0] = static_cast<Index>(slots);
  sizes_.assign(slots + 1, 0);
  tallies_.assign((slots + 1) * width, 0);
  for (Index& group : groups) group = slot_of_[group];
  response.add_by_group(rows, groups, rules_.centre, tallies_, sizes_);
  known_ = rows.size() - sizes_[slots];
  total_.assign(width, 0);
  for (std::size_t slot = 0; slot < slots; ++slot) {
    slot_of_[codes_[slot]] = -1;
    for (std::size_t i = 0; i < width; ++i) total_[i] += tally(slot)[i];
  }
}

void SubsetSearch::restart() {
  moved_.assign(codes_.size(), 0);
  moved_tally_.assign(total_.size(), 0);
  moved_rows_ = 0;
}

void SubsetSearch::flip(std::size_t slot) {
  const bool moved = (moved_[slot] ^= 1) != 0;
  moved_rows_ = moved ? moved_rows_ + sizes_[slot] : moved_rows_ - sizes_[slot];
  for (std::size_t i = 0; i < total_.size(); ++i) {
    moved_tally_[i] += moved ? tally(slot)[i] : -tally(slot)[i];
  }
}

double SubsetSearch::impurity() const {
  if (std::min(moved_rows_, known_ - moved_rows_) < rules_.min_leaf) return HUGE_VAL;
  return rules_.response->impurity(moved_tally_.data()) +
         rules_.response->impurity_of_rest(total_.data(), moved_tally_.data());
}

Split SubsetSearch::describe() const {
  Split split = scored_split(rules_, rules_.response->impurity(total_.data()), impurity());
  for (std::size_t slot = 0; slot < codes_.size(); ++slot) {
    const std::size_t side = moved_[slot] == moved_[0] ? 0 : 1;
    split.levels[side].push_back(codes_[slot]);
    split.rows[side] += sizes_[slot];
    split.weights[side] += tally(slot)[0];
  }
  return split;
}

// In the order of the Gray code, each split differs from the last in one level.
void SubsetSearch::try_all(Context& context, Split& best, const SplitVisitor& visit) {
  restart();
  const unsigned splits = 1U << (codes_.size() - 1);
  double least = HUGE_VAL;
  unsigned winner = 0;
  for (unsigned step = 1; step < splits; ++step) {
    flip(1 + __builtin_ctz(step));
    const double left = impurity();
    if (visit && left < HUGE_VAL) visit(describe());
    if (left < least - rules_.tolerance) {
      least = left;
      winner = step ^ (step >> 1);
    }
  }
  context.tick(splits * total_.size());
  if (winner == 0) return;
  restart();
  for (; winner != 0; winner &= winner - 1) flip(1 + __builtin_ctz(winner));
  best = describe();
}

void SubsetSearch::try_order(Context& context, std::size_t field, Split& best) {
  std::vector<double> shares(codes_.size());
  std::vector<Index> order(codes_.size());
  for (std::size_t slot = 0; slot < codes_.size(); ++slot) {
    shares[slot] = tally(slot)[field] / tally(slot)[0];
    order[slot] = static_cast<Index>(slot);
  }
  radix_sort(context, shares, order);
  restart();
  double least = best.found() ? best.impurity : HUGE_VAL;
  std::size_t winner = 0;
  for (std::size_t moved = 1; moved < order.size(); ++moved) {
    flip(order[moved - 1]);
    const double left = impurity();
    if (left < least - rules_.tolerance) {
      least = left;
      winner = moved;
    }
    context.tick(total_.size());
  }
  if (winner == 0) return;
  restart();
  for (std::size_t i = 0; i < winner; ++i) flip(order[i]);
  best = describe();
}

}  // namespace lode
