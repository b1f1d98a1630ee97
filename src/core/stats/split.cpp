#include "core/base/unfused.h"

#include "core/stats/split.h"

#include <algorithm>

#include "core/base/radix_sort.h"

namespace lode {
namespace {

constexpr std::size_t kMostRowsInOneBlock = 256;

double least_of(const double* values, std::size_t size) {
  double least[4] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::size_t i = 0;
  for (; i + 4 <= size; i += 4) {
    least[0] = std::min(least[0], values[i]);
    least[1] = std::min(least[1], values[i + 1]);
    least[2] = std::min(least[2], values[i + 2]);
    least[3] = std::min(least[3], values[i + 3]);
  }
  for (; i < size; ++i) least[0] = std::min(least[0], values[i]);
  return std::min(std::min(least[0], least[1]), std::min(least[2], least[3]));
}

}  // namespace

Split scored_split(const SplitRules& rules, double before, double after) {
  Split split;
  split.impurity = after > rules.tolerance ? after : 0;
  split.gain = before - after > rules.tolerance ? before - split.impurity : 0;
  return split;
}

double tie_tolerance(const Response& response, const double* tally) {
  return 1e-11 * (response.numeric() ? tally[2] : tally[0]);
}

Buffer<Entry> RowSorter::sort(Context& context, const Response& response, const double* values) {
  const std::size_t rows = response.rows();
  keys_.resize(rows);
  std::copy_n(values, rows, keys_.data());
  Buffer<Entry> entries(rows);
  for (std::size_t i = 0; i < rows; ++i) entries[i] = response.entry(i);
  radix_sort(context, keys_, {reinterpret_cast<Index*>(entries.data()), rows});
  return entries;
}

double CutSearch::survey(Context& context, const SplitRules& rules, const double* values,
                         Entries sorted) {
  const Response& response = *rules.response;
  const auto known = [&](Entry entry) { return !std::isnan(values[response.row(entry)]); };
  std::size_t size = sorted.size();
  if (size > 0 && !known(sorted[size - 1])) {
    size = std::partition_point(sorted.begin(), sorted.end(), known) - sorted.begin();
  }
  rules_ = rules;
  values_ = values;
  sorted_ = sorted.part(0, size);
  surveyed_ = {};

  // Larger blocks have looser bounds, and smaller ones more of them.
  const std::size_t width = response.width();
  block_size_ = kMostRowsInOneBlock;
  blocks_ = size > 0 ? 1 : 0;
  if (size > kMostRowsInOneBlock) {
    const auto root = static_cast<std::size_t>(std::sqrt(static_cast<double>(size)));
    block_size_ = (std::max(root, 4 * width) / 32 + 1) * 32;
    blocks_ = (size + block_size_ - 1) / block_size_;
  }
  double* tally = scratch(tallies_, (blocks_ + 1) * width);
  std::fill_n(tally, width, 0.0);
  for (std::size_t first = 0; first < size; first += block_size_, tally += width) {
    std::copy_n(tally, width, tally + width);
    response.add(context.simd(), sorted_.part(first, std::min(block_size_, size - first)),
                 rules.centre, tally + width);
  }
  context.tick(size);
  before_ = response.impurity(tally);

  double* bounds = scratch(bounds_, blocks_);
  for (std::size_t b = 0; b < blocks_; ++b) {
    bounds[b] = blocks_ == 1 ? 0
                             : response.impurity(tally_before(b)) +
                                   response.impurity_of_rest(tally, tally_before(b + 1));
  }
  surveyed_block_ = std::min_element(bounds, bounds + blocks_) - bounds;
  if (blocks_ > 0 && !may_cut(surveyed_block_)) {
    surveyed_block_ = blocks_;
    for (std::size_t b = 0; b < blocks_; ++b) {
      if ((surveyed_block_ == blocks_ || bounds[b] < bounds[surveyed_block_]) && may_cut(b)) {
        surveyed_block_ = b;
      }
    }
  }
  if (surveyed_block_ < blocks_) surveyed_ = best_in(context, surveyed_block_);
  return before_ - surveyed_.impurity;
}

// Whether the value changes after any row of the block.
bool CutSearch::may_cut(std::size_t block) const {
  const std::size_t first = block * block_size_;
  return value(first) < value(std::min(first + block_size_, sorted_.size() - 1));
}

Entries CutSearch::sweep(Context& context, std::size_t block) {
  const std::size_t first = block * block_size_;
  const Entries entries = sorted_.part(first, std::min(block_size_, sorted_.size() - first));
  rules_.response->sweep(entries, rules_.centre, tally_before(block), tally_before(blocks_),
                         scratch(work_, 4 * rules_.response->width()),
                         scratch(impurities_, entries.size()));
  context.tick(4 * entries.size());
  return entries;
}

CutSearch::Cut CutSearch::best_in(Context& context, std::size_t block) {
  if (sorted_.size() < 2 * rules_.min_leaf) return {};
  // A cut is known by the number of rows on its left.
  const std::size_t start = block * block_size_ + 1;
  const std::size_t first = std::max(start, rules_.min_leaf);
  const std::size_t end = std::min(start + block_size_, sorted_.size() - rules_.min_leaf + 1);
  if (first >= end) return {};
  sweep(context, block);
  double* impurities = impurities_.data() + (first - start);
  const auto lowest = [&]() -> Cut {
    const double bar = least_of(impurities, end - first) + rules_.tolerance;
    std::size_t i = 0;
    while (impurities[i] > bar) ++i;
    return {impurities[i], first + i};
  };
  // Values lie scattered in memory, so they are read only if the winner falls among equal ones.
  const Cut cut = lowest();
  if (value(cut.left_rows - 1) < value(cut.left_rows)) return cut;
  for (std::size_t i = first; i < end; ++i) {
    impurities[i - first] = value(i - 1) < value(i) ? impurities[i - first] : HUGE_VAL;
  }
  return lowest();
}

Split CutSearch::best(Context& context, double floor) {
  const double ceiling = std::min(surveyed_.impurity, before_ - floor) + 4 * rules_.tolerance;
  Cut best;
  for (std::size_t b = 0; b < blocks_; ++b) {
    if (bounds_[b] > std::min(ceiling, best.impurity)) continue;
    if (b != surveyed_block_ && !may_cut(b)) continue;
    const Cut cut = b == surveyed_block_ ? surveyed_ : best_in(context, b);
    if (cut.impurity < best.impurity - rules_.tolerance) best = cut;
  }
  if (best.impurity == HUGE_VAL || best.impurity > ceiling) return {};

  Split split = describe(best);
  const std::size_t block = (best.left_rows - 1) / block_size_;
  split.weights[0] = tally_before(block)[0];
  for (std::size_t i = block * block_size_; i < best.left_rows; ++i) {
    split.weights[0] += rules_.response->weight(rules_.response->row(sorted_[i]));
  }
  split.weights[1] = tally_before(blocks_)[0] - split.weights[0];
  return split;
}

Split CutSearch::describe(Cut cut) const {
  Split split = scored_split(rules_, before_, cut.impurity);
  split.rows[0] = cut.left_rows;
  split.rows[1] = sorted_.size() - cut.left_rows;
  split.last_left = value(cut.left_rows - 1);
  if (split.rows[1] > 0) split.first_right = value(cut.left_rows);
  return split;
}

void CutSearch::list(Context& context, const SplitVisitor& visit) {
  for (std::size_t b = 0; b < blocks_; ++b) {
    const std::size_t size = sweep(context, b).size();
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t left = b * block_size_ + i + 1;
      if (left == sorted_.size() || value(left - 1) < value(left)) {
        visit(describe({impurities_[i], left}));
      }
    }
  }
}

}  // namespace lode
