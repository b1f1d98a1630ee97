#include "core/patterns/rules.h"

#include <algorithm>
#include <optional>

#include "core/base/parallel.h"
#include "core/patterns/set_index.h"
#include "core/patterns/threshold.h"

namespace lode {
namespace {

using Key = SetIndex::Key;
using Rule = FoundRules::Rule;

bool allows(const std::vector<bool>& side, Index item) { return side.empty() || side[item]; }

// Splits one itemset after another.
class Splitter {
 public:
  Splitter(const SetTreeView& tree, const SetIndex& index, const RuleOptions& options, Quota& quota)
      : tree_(tree), index_(index), options_(options), confidence_(options.confidence), quota_(quota) {}

  Buffer<Rule> run(Context& context, Block block) {
    context_ = &context;
    rules_.clear();
    booked_ = 0;
    for (std::size_t node = std::max<std::size_t>(block.first, 1); node < block.last; ++node) {
      split(static_cast<Index>(node));
    }
    book();
    return rules_;
  }

 private:
  void split(Index node) {
    tree_.path(node, items_);
    count_ = tree_.count(node);
    whole_ = 0;
    movable_.clear();
    Key fixed = 0;  // The items that may stand on the right only.
    std::size_t fixed_size = 0;
    for (const Index item : items_) {
      const Key key = index_.item_key(item);
      whole_ ^= key;
      if (!allows(options_.left, item)) {
        fixed ^= key;
        ++fixed_size;
      } else if (allows(options_.right, item)) {
        movable_.push_back(key);
      }
    }
    context_->tick(40 * items_.size());
    if (fixed_size == 0 || (fits(fixed_size) && try_rule(fixed, fixed_size))) {
      grow(fixed, fixed_size + 1, 0, movable_.size());
    }
  }

  bool fits(std::size_t right_size) const {
    return right_size <= options_.max_right && right_size + options_.min_left <= items_.size();
  }

  // Returns whether the rule with this right side is confident.
  bool try_rule(Key right, std::size_t right_size) {
    const SetIndex::Entry left = index_.find(whole_ ^ right);
    if (!confidence_.reached(count_, left.count)) return false;
    if (items_.size() - right_size <= options_.max_left) {
      rules_.push_back({left.node, index_.find(right).node, count_});
    }
    return true;
  }

  // Extends `right` to `size` items by each of `movable_[first]` to `movable_[last - 1]`. Those
  // that succeed are stacked at the end of `movable_`, as the choices for the next size.
  void grow(Key right, std::size_t size, std::size_t first, std::size_t last) {
    if (!fits(size)) return;
    const std::size_t stacked = movable_.size();
    for (std::size_t i = first; i < last; ++i) index_.prefetch(whole_ ^ right ^ movable_[i]);
    for (std::size_t i = first; i < last; ++i) {
      const Key key = movable_[i];
      if (try_rule(right ^ key, size)) movable_.push_back(key);
    }
    const std::size_t end = movable_.size();
    for (std::size_t i = stacked; i + 1 < end && fits(size + 1); ++i) {
      grow(right ^ movable_[i], size + 1, i + 1, end);
    }
    movable_.resize(stacked);
    context_->tick(40 * (last - first));
    if (rules_.size() > booked_ + 4096) book();
  }

  void book() {
    quota_.take(rules_.size() - booked_);
    booked_ = rules_.size();
  }

  const SetTreeView& tree_;
  const SetIndex& index_;
  const RuleOptions& options_;
  Threshold confidence_;
  Quota& quota_;
  Context* context_ = nullptr;
  Buffer<Rule> rules_;
  std::size_t booked_ = 0;
  std::vector<Index> items_;
  std::vector<Key> movable_;
  Key whole_ = 0;
  Index count_ = 0;
};

// How often the items of a side occur, and how many they are.
struct SideLoad {
  std::size_t entries = 0;
  std::size_t items = 0;
};

SideLoad load_of(const std::vector<bool>& side, const std::vector<Index>& counts) {
  SideLoad load;
  for (std::size_t item = 0; item < counts.size(); ++item) {
    if (!allows(side, static_cast<Index>(item))) continue;
    load.entries += counts[item];
    ++load.items;
  }
  return load;
}

}  // namespace

FoundRules::FoundRules(std::vector<Buffer<Rule>> parts) : parts_(std::move(parts)) {
  for (const Buffer<Rule>& part : parts_) first_.push_back(first_.back() + part.size());
}

void FoundRules::write(Context& context, const RuleSpans& rules) const {
  parallel_for(context, parts_.size(), 6 * size(), [&](std::size_t p, Context&) {
    std::size_t i = first_[p];
    for (const Rule& rule : parts_[p]) {
      rules.left[i] = rule.left;
      rules.right[i] = rule.right;
      rules.counts[i++] = rule.count;
    }
  });
}

ItemsetOptions itemsets_for_rules(const BasketsView& baskets, const RuleOptions& options) {
  ItemsetOptions search;
  search.min_count = options.min_count;
  search.limit = options.limit;
  SideLoad left{0, baskets.item_count()};
  SideLoad right = left;
  if (!options.left.empty() || !options.right.empty()) {
    const std::vector<Index> counts = count_items(baskets);
    left = load_of(options.left, counts);
    right = load_of(options.right, counts);
    for (Index item = 0; static_cast<std::size_t>(item) < counts.size(); ++item) {
      search.usable.push_back(allows(options.left, item) || allows(options.right, item));
    }
    // Every rule holds an item of each side that cannot be empty; the rarer side prunes more.
    const bool by_left = options.min_left > 0 && left.entries < right.entries;
    search.required = by_left ? options.left : options.right;
  }
  search.max_size = std::min(options.max_left, left.items) + std::min(options.max_right, right.items);
  return search;
}

FoundRules find_rules(Context& context, const SetTreeView& tree, const RuleOptions& options) {
  const SetIndex index(context, tree);
  Quota quota(options.limit, "rules");
  const Blocks blocks(tree.size(), 2048);
  std::vector<Buffer<Rule>> parts(blocks.size());
  std::vector<std::optional<Splitter>> splitters(context.threads());
  context.plan(blocks.size());
  parallel_for(context, blocks, 200, [&](Block block, Context& worker) {
    std::optional<Splitter>& splitter = splitters[worker.worker()];
    if (!splitter) splitter.emplace(tree, index, options, quota);
    parts[block.index] = splitter->run(worker, block);
    worker.advance(1);
  });
  return FoundRules(std::move(parts));
}

}  // namespace lode
