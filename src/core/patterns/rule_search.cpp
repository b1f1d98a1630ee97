// What the conditions on rules mean for the search of their itemsets.

#include <algorithm>
#include <array>

#include "core/patterns/rules.h"

namespace lode {
namespace {

// Looks for a way to share out a set between the sides that could still grow into a wanted rule.
// A condition on one side cannot prune the union, unless every way fails.
class Sharing {
 public:
  Sharing(const RuleOptions& options, Span<const Index> items) : options_(options), items_(items) {}

  bool possible() {
    // Giving up errs on the safe side.
    if (items_.size() > kMostItems || --tries_ < 0) return true;
    if (!options_.constraint->may_hold({left_.data(), lefts_}, {right_.data(), rights_}, nullptr)) {
      return false;
    }
    if (lefts_ + rights_ == items_.size()) return true;
    const Index item = items_[lefts_ + rights_];
    return (allows(options_.left, item) && lefts_ < options_.max_left &&
            place(item, left_, lefts_)) ||
           (allows(options_.right, item) && rights_ < options_.max_right &&
            place(item, right_, rights_));
  }

 private:
  static constexpr std::size_t kMostItems = 64;
  using Side = std::array<Index, kMostItems>;

  bool place(Index item, Side& side, std::size_t& size) {
    side[size++] = item;
    const bool found = possible();
    --size;
    return found;
  }

  const RuleOptions& options_;
  Span<const Index> items_;
  Side left_{};
  Side right_{};
  std::size_t lefts_ = 0;
  std::size_t rights_ = 0;
  int tries_ = 300;
};

// The frequent items that can stand on each side.
struct Sides {
  std::vector<bool> left;
  std::vector<bool> right;
};

Sides find_sides(const std::vector<Index>& counts, const RuleOptions& options, bool pushed) {
  Sides sides{std::vector<bool>(counts.size()), std::vector<bool>(counts.size())};
  std::vector<Index> frequent;
  for (Index item = 0; static_cast<std::size_t>(item) < counts.size(); ++item) {
    if (counts[item] >= options.min_count) frequent.push_back(item);
  }
  if (pushed) options.constraint->set_universe(frequent);
  for (const Index& item : frequent) {
    const Span<const Index> alone(&item, 1);
    sides.left[item] =
        allows(options.left, item) && (!pushed || options.constraint->may_hold(alone, {}, nullptr));
    sides.right[item] = allows(options.right, item) &&
                        (!pushed || options.constraint->may_hold({}, alone, nullptr));
  }
  return sides;
}

}  // namespace

ItemsetOptions itemsets_for_rules(const BasketsView& baskets, const RuleOptions& options) {
  ItemsetOptions search;
  search.min_count = options.min_count;
  search.limit = options.limit;
  search.with_subsets = true;
  const auto most = [&](std::size_t cap, std::size_t items) { return std::min(cap, items); };
  const bool pushed = options.constraint != nullptr && options.push;
  if (!pushed && options.left.empty() && options.right.empty()) {
    search.max_size = most(options.max_left, baskets.item_count()) +
                      most(options.max_right, baskets.item_count());
    return search;
  }

  const std::vector<Index> counts = count_items(baskets);
  const Sides sides = find_sides(counts, options, pushed);
  for (std::size_t item = 0; item < counts.size(); ++item) {
    search.usable.push_back(sides.left[item] || sides.right[item]);
  }
  const auto size = [](const std::vector<bool>& side) {
    return std::count(side.begin(), side.end(), true);
  };
  search.max_size = std::max<std::size_t>(
      most(options.max_left, size(sides.left)) + most(options.max_right, size(sides.right)), 1);

  // Every rule holds an item of each of these groups; the rarest group prunes most.
  std::vector<const std::vector<bool>*> groups{&sides.right};
  if (options.min_left > 0) groups.push_back(&sides.left);
  if (pushed && !options.required.empty()) groups.push_back(&options.required);
  const auto load = [&](const std::vector<bool>* group) {
    std::size_t entries = 0;
    for (std::size_t item = 0; item < counts.size(); ++item)
      entries += (*group)[item] ? counts[item] : 0;
    return entries;
  };
  search.required = **std::min_element(groups.begin(), groups.end(),
                                       [&](auto a, auto b) { return load(a) < load(b); });

  if (pushed) {
    search.may_grow = [&options](Span<const Index> head, const Span<const Index>* /*tail*/) {
      return Sharing(options, head).possible();
    };
  }
  return search;
}

}  // namespace lode
