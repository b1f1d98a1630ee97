#include <algorithm>
#include <array>

#include "core/base/random.h"
#include "core/patterns/set_counter.h"
#include "core/patterns/threshold.h"

namespace lode {
namespace {

constexpr double kLowering = 0.8;

Baskets draw_sample(const Run& run) {
  Random random(run.tuning.seed, 0);
  std::vector<std::size_t> rows;
  for (Urn urn(run.baskets.size()); !urn.empty() && rows.size() < run.tuning.sample_size;) {
    rows.push_back(urn.draw(random));
    run.context.tick(100);
  }
  std::sort(rows.begin(), rows.end());
  Baskets sample;
  for (const std::size_t row : rows) {
    sample.add(run.baskets[row]);
    if (run.trace != nullptr) run.trace->add("sample", {Trace::position("basket", row)});
  }
  return sample;
}

SetLevel& at_size(std::vector<SetLevel>& levels, std::size_t size) {
  if (levels.size() < size) levels.resize(size);
  return levels[size - 1];
}

// Each round walks up the levels as Apriori does, but takes a set's frequency from what is counted
// already or, in the first round, from the sample. The sets that it meets without a count are the
// sample's and their negative border; one scan counts them all.
class Toivonen {
 public:
  Toivonen(const Run& run, const BasketsView& sample)
      : run_(run),
        ranking_(run, usable_items(run, count_items(sample), 0), count_items(sample),
                 run.trace != nullptr ? Ranking::Order::by_item : Ranking::Order::rare_first) {
    mine_sample(sample);
  }

  FoundSets run() {
    while (true) {
      const std::vector<SetLevel> levels = walk();
      if (pending_.size() == 0 && !pairs_pending_) return levels_to_result(run_, ranking_, levels);
      scan();
      guessed_.clear();
    }
  }

 private:
  void mine_sample(const BasketsView& sample) {
    ItemsetOptions options = run_.options;
    const double support = options.min_count / static_cast<double>(run_.baskets.size());
    options.min_count =
        Threshold(std::min(kLowering * support, 1.0)).min_count(static_cast<Index>(sample.size()));
    options.limit = candidate_limit(run_);
    options.required.clear();
    // The sample's sets must include their subsets, so it is not pruned by what a tail could add.
    if (options.may_grow) {
      options.may_grow = [&](Span<const Index> head, const Span<const Index>*) {
        return run_.may_grow(head);
      };
    }
    Effort ignored;
    const FoundSets found = find_itemsets(run_.context, sample, options, ignored, nullptr);
    SetTree tree(found.nodes());
    Buffer<Index> nodes(found.sets());
    found.write(run_.context, tree.spans(), nodes);
    const SetTreeView view(tree.spans(), sample.item_count());
    std::vector<Index> set;
    for (const Index node : nodes) {
      view.items(node, set);
      for (Index& item : set) item = ranking_.rank(item);
      std::sort(set.begin(), set.end());
      at_size(guessed_, set.size()).add(set, 0);
      run_.context.tick(200);
    }
    unlisted_pairs_ = run_.trace == nullptr && has_many_pairs(at_size(guessed_, 1).size());
  }

  // The sets that are frequent as far as is known.
  std::vector<SetLevel> walk() {
    std::vector<SetLevel> levels(1);
    for (Index rank = 0; static_cast<std::size_t>(rank) < ranking_.size(); ++rank)
      meet({&rank, 1}, levels[0]);
    while (levels.back().size() > 1 && levels.size() < run_.options.max_size) {
      SetLevel next;
      if (levels.size() == 1 && unlisted_pairs_) {
        next = known_pairs(levels[0]);
      } else {
        join_level(
            run_.context, levels.back(), [&](Span<const Index> set, Span<const Index> missing) {
              if (missing.empty() && (!run_.options.may_grow || run_.may_grow(ranking_.items(set))))
                meet(set, next);
            });
      }
      levels.push_back(std::move(next));
    }
    return levels;
  }

  void meet(Span<const Index> set, SetLevel& level) {
    const SetLevel& counted = at_size(counted_, set.size());
    const Index place = counted.find(set);
    if (place != SetLevel::kAbsent) {
      if (counted.count(place) >= run_.options.min_count) level.add(set, counted.count(place));
      return;
    }
    pending_.add(set);
    Quota(candidate_limit(run_), "candidates").foresee(pending_.size());
    if (is_guessed(set)) level.add(set, 0);
  }

  bool is_guessed(Span<const Index> set) {
    return at_size(guessed_, set.size()).find(set) != SetLevel::kAbsent;
  }

  // Where the border has too many pairs to list, a scan counts all pairs of the frequent items.
  SetLevel known_pairs(const SetLevel& singles) {
    const Buffer<Index>& items = singles.sets().items;
    pairs_pending_ = !std::includes(paired_.begin(), paired_.end(), items.begin(), items.end());
    if (pairs_pending_) paired_ = items;
    if (run_.effort.scans > 0) return pairs_;

    const SetLevel& guessed = at_size(guessed_, 2);
    std::vector<std::array<Index, 2>> sorted;
    for (std::size_t i = 0; i < guessed.size(); ++i)
      sorted.push_back({guessed[i][0], guessed[i][1]});
    std::sort(sorted.begin(), sorted.end());
    SetLevel level;
    for (const std::array<Index, 2>& pair : sorted) level.add({pair.data(), 2}, 0);
    return level;
  }

  void scan() {
    ++run_.effort.scans;
    run_.effort.candidates += pending_.size();
    if (pairs_pending_) pairs_ = count_all_pairs(run_, ranking_, paired_);
    const Buffer<Index> counts = count_by_prefix_tree(run_.context, ranking_, pending_);
    for (std::size_t i = 0; i < pending_.size(); ++i) {
      const Span<const Index> set = pending_[i];
      at_size(counted_, set.size()).add(set, counts[i]);
      run_.context.tick(50);
      if (run_.trace == nullptr) continue;
      run_.trace->add("candidates",
                      {Trace::count("scan", run_.effort.scans),
                       run_.trace->positions("items", ranking_.items(set)),
                       Trace::flag("border", !is_guessed(set)), Trace::count("count", counts[i]),
                       Trace::flag("frequent", counts[i] >= run_.options.min_count)});
    }
    pending_ = {};
    pairs_pending_ = false;
  }

  const Run& run_;
  Ranking ranking_;
  std::vector<SetLevel> guessed_;  // By size: frequent in the sample.
  std::vector<SetLevel> counted_;  // By size: counted in all baskets.
  Baskets pending_;
  bool unlisted_pairs_ = false;
  bool pairs_pending_ = false;
  Buffer<Index> paired_;  // The items whose pairs are counted,
  SetLevel pairs_;        // and the frequent ones of these.
};

}  // namespace

FoundSets toivonen(const Run& run) {
  const Baskets sample = draw_sample(run);
  return Toivonen(run, {sample.offsets, sample.items, run.baskets.item_count()}).run();
}

}  // namespace lode
