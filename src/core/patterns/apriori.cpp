#include <numeric>

#include "core/patterns/hash_filter.h"
#include "core/patterns/set_counter.h"

namespace lode {
namespace {

enum class Fate { frequent, infrequent, subset_pruned, bucket_pruned, constraint_pruned };

class Apriori {
 public:
  Apriori(const Run& run, bool hash_filter) : run_(run), hashing_(hash_filter), filter_(run) {}

  FoundSets run() {
    const std::vector<Index> counts = count_items(run_.baskets);
    ++run_.effort.scans;
    run_.effort.candidates += count_admitted(run_.options, counts.size());
    std::vector<bool> relevant(counts.size());
    for (Index item = 0; static_cast<std::size_t>(item) < counts.size(); ++item) {
      relevant[item] = run_.options.admits(item);
      if (run_.trace == nullptr) continue;
      record({item}, relevant[item] ? fate_of(counts[item]) : Fate::constraint_pruned, counts[item],
             {});
    }
    if (hashing_ && run_.options.max_size > 1) filter_.fill(2, relevant);

    // With the rare items first, fewer joins fail; but hashes and students go by the items.
    const bool by_item = hashing_ || run_.trace != nullptr;
    const Ranking ranking(run_, usable_items(run_, counts, run_.options.min_count), counts,
                          by_item ? Ranking::Order::by_item : Ranking::Order::rare_first);
    std::vector<Index> ranks(ranking.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::vector<SetLevel> levels(1);
    for (const Index& rank : ranks) levels[0].add({&rank, 1}, counts[ranking.item(rank)]);

    Quota quota(run_.options.limit, "itemsets");
    while (levels.back().size() > 1 && levels.size() < run_.options.max_size) {
      quota.take(levels.back().size());
      const bool unlisted =
          levels.size() == 1 && has_many_pairs(ranks.size()) && !by_item && !run_.tuning.hash_tree;
      run_.effort.scans += unlisted ? 1 : 0;
      levels.push_back(unlisted ? count_all_pairs(run_, ranking, ranks)
                                : next_level(ranking, levels.back()));
    }
    return levels_to_result(run_, ranking, levels);
  }

 private:
  Fate fate_of(Index count) const {
    return count >= run_.options.min_count ? Fate::frequent : Fate::infrequent;
  }

  Baskets generate(const Ranking& ranking, const SetLevel& level) {
    Baskets candidates;
    const Quota quota(candidate_limit(run_), "candidates");
    std::vector<Index> items;
    const bool needs_items = hashing_ || run_.options.may_grow || run_.trace != nullptr;
    join_level(run_.context, level, [&](Span<const Index> set, Span<const Index> missing) {
      if (!missing.empty() && run_.trace == nullptr) return;
      items.clear();
      for (std::size_t i = 0; needs_items && i < set.size(); ++i)
        items.push_back(ranking.item(set[i]));
      const Fate fate = !missing.empty()         ? Fate::subset_pruned
                        : !run_.may_grow(items)  ? Fate::constraint_pruned
                        : !filter_.passes(items) ? Fate::bucket_pruned
                                                 : Fate::frequent;
      if (fate == Fate::frequent) {
        candidates.add(set);
        quota.foresee(candidates.size());
      } else if (run_.trace != nullptr) {
        record(items, fate, 0, ranking.items(missing));
      }
    });
    return candidates;
  }

  SetLevel next_level(const Ranking& ranking, const SetLevel& level) {
    const Baskets candidates = generate(ranking, level);
    SetLevel next;
    if (candidates.size() == 0) return next;
    ++run_.effort.scans;
    run_.effort.candidates += candidates.size();
    const Buffer<Index> counts = run_.tuning.hash_tree
                                     ? count_by_hash_tree(run_, ranking, candidates)
                                     : count_by_prefix_tree(run_.context, ranking, candidates);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      if (fate_of(counts[i]) == Fate::frequent) next.add(candidates[i], counts[i]);
      if (run_.trace != nullptr)
        record(ranking.items(candidates[i]), fate_of(counts[i]), counts[i], {});
      run_.context.tick(50);
    }

    const std::size_t size = candidates[0].size();
    if (hashing_ && size < run_.options.max_size) {
      std::vector<bool> relevant(run_.baskets.item_count());
      for (const Index rank : candidates.items) relevant[ranking.item(rank)] = true;
      filter_.fill(size + 1, relevant);
    }
    return next;
  }

  void record(const std::vector<Index>& items, Fate fate, Index count,
              std::vector<Index> missing) const {
    Trace& trace = *run_.trace;
    trace.add("candidates", {Trace::count("level", items.size()), trace.positions("items", items),
                             Trace::count("count", count),
                             Trace::position("fate", static_cast<std::size_t>(fate)),
                             trace.positions("missing", std::move(missing)),
                             Trace::count("bucket", filter_.active() ? filter_.bucket(items) : 0)});
  }

  const Run& run_;
  bool hashing_;
  HashFilter filter_;
};

}  // namespace

FoundSets apriori(const Run& run, bool hash_filter) { return Apriori(run, hash_filter).run(); }

}  // namespace lode
