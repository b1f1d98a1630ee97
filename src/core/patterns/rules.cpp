#include "core/patterns/rules.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/patterns/set_index.h"
#include "core/patterns/threshold.h"

namespace lode {
namespace {

using Key = SetIndex::Key;
using Rule = FoundRules::Rule;

// Splits one itemset after another.
class Splitter {
 public:
  Splitter(const SetTreeView& tree, const SetIndex& index, const RuleOptions& options, Quota& quota)
      : tree_(tree),
        index_(index),
        options_(options),
        confidence_(options.confidence),
        quota_(quota) {}

  Buffer<Rule> run(Context& context, Block block) {
    context_ = &context;
    rules_.clear();
    booked_ = 0;
    // A set is read a few turns before it is split, so that its subsets arrive from memory.
    const std::size_t first = std::max<std::size_t>(block.first, 1);
    for (std::size_t node = first; node < block.last + kAhead; ++node) {
      Set& set = sets_[node % kAhead];
      if (node >= first + kAhead) split(set);
      if (node < block.last) read(static_cast<Index>(node), set);
    }
    book();
    return rules_;
  }

 private:
  static constexpr std::size_t kAhead = 4;

  struct Set {
    Key key;
    Index count;
    std::size_t size;
    Key fixed;  // The items that may stand on the right only.
    std::size_t fixed_size;
    std::vector<Key> movable;  // Those that may stand on either side.
  };

  void read(Index node, Set& set) {
    set.count = tree_.count(node);
    set.key = set.fixed = 0;
    set.size = set.fixed_size = 0;
    set.movable.clear();
    for (; node != kEmptySet; node = tree_.parent(node)) {
      const Index item = tree_.item(node);
      const Key key = index_.item_key(item);
      set.key ^= key;
      ++set.size;
      if (!restricted_ || (allows(options_.left, item) && allows(options_.right, item))) {
        set.movable.push_back(key);
      } else if (!allows(options_.left, item)) {
        set.fixed ^= key;
        ++set.fixed_size;
      }
    }
    prefetch(set, set.fixed, 0, set.movable.size());
  }

  void prefetch(const Set& set, Key right, std::size_t first, std::size_t last) const {
    for (std::size_t i = first; i < last; ++i) index_.prefetch(set.key ^ right ^ set.movable[i]);
  }

  void split(Set& set) {
    if (set.fixed_size > 0 &&
        !(fits(set, set.fixed_size) && try_rule(set, set.fixed, set.fixed_size))) {
      return;
    }
    if (fits(set, set.fixed_size + 1))
      grow(set, set.fixed, set.fixed_size + 1, 0, set.movable.size());
  }

  bool fits(const Set& set, std::size_t right_size) const {
    return right_size <= options_.max_right && right_size + options_.min_left <= set.size;
  }

  // Returns whether the rule with this right side is confident.
  bool try_rule(const Set& set, Key right, std::size_t right_size) {
    const SetIndex::Entry left = index_.find(set.key ^ right);
    if (left.node == SetIndex::kAbsent || !confidence_.reached(set.count, left.count)) return false;
    if (set.size - right_size > options_.max_left) return true;
    const Index right_node = index_.find(right).node;
    if (right_node == SetIndex::kAbsent) return false;
    if (options_.constraint == nullptr || satisfies(left.node, right_node)) {
      Rule& rule = rules_.emplace_back();
      rule.left = left.node;
      rule.right = right_node;
      rule.count = set.count;
    }
    return true;
  }

  bool satisfies(Index left, Index right) {
    tree_.items(left, left_items_);
    tree_.items(right, right_items_);
    return options_.constraint->holds(left_items_, right_items_);
  }

  // Extends `right` to `size` items by each of `movable[first]` to `movable[last - 1]`. Those that
  // succeed are stacked at the end of `movable`, as the choices for the next size.
  void grow(Set& set, Key right, std::size_t size, std::size_t first, std::size_t last) {
    std::vector<Key>& movable = set.movable;
    const std::size_t stacked = movable.size();
    const bool goes_on = fits(set, size + 1);
    for (std::size_t i = first; i < last; ++i) {
      const Key key = movable[i];
      if (try_rule(set, right ^ key, size) && goes_on) movable.push_back(key);
    }
    const std::size_t end = movable.size();
    for (std::size_t i = stacked; i + 1 < end; ++i) prefetch(set, right ^ movable[i], i + 1, end);
    for (std::size_t i = stacked; i + 1 < end; ++i)
      grow(set, right ^ movable[i], size + 1, i + 1, end);
    movable.resize(stacked);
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
  bool restricted_ = !options_.left.empty() || !options_.right.empty();
  std::array<Set, kAhead> sets_{};
  std::vector<Index> left_items_;
  std::vector<Index> right_items_;
};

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

FoundRules find_rules(Context& context, const SetTreeView& tree, const RuleOptions& options) {
  const SetIndex index(context, tree);
  Quota quota(options.limit, "rules");
  const Blocks blocks(tree.size(), 2048);
  std::vector<Buffer<Rule>> parts(blocks.size());
  PerWorker<Splitter> splitters(context);
  context.plan(blocks.size());
  parallel_for(context, blocks, 200, [&](Block block, Context& worker) {
    parts[block.index] = splitters.get(worker, tree, index, options, quota).run(worker, block);
    worker.advance(1);
  });
  return FoundRules(std::move(parts));
}

}  // namespace lode
