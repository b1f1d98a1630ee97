#include <algorithm>
#include <numeric>

#include "core/patterns/set_counter.h"

namespace lode {
namespace {

// Frequent sets that were found, with a test for whether one of them contains a set.
class Records {
 public:
  explicit Records(std::size_t items) : by_item_(items) {}

  const Baskets& sets() const { return sets_; }

  void add(Span<const Index> set) {
    for (const Index item : set) by_item_[item].push_back({signature(set), sets_.size()});
    sets_.add(set);
  }

  bool cover(Context& context, Span<const Index> set) const {
    const Index rarest = *std::min_element(set.begin(), set.end(), [&](Index a, Index b) {
      return by_item_[a].size() < by_item_[b].size();
    });
    const std::uint64_t wanted = signature(set);
    context.tick(by_item_[rarest].size() + set.size());
    return std::any_of(by_item_[rarest].begin(), by_item_[rarest].end(), [&](const Entry& entry) {
      if ((wanted & ~entry.signature) != 0) return false;
      const Span<const Index> record = sets_[entry.set];
      return std::includes(record.begin(), record.end(), set.begin(), set.end());
    });
  }

 private:
  struct Entry {
    std::uint64_t signature;
    std::size_t set;
  };

  static std::uint64_t signature(Span<const Index> set) {
    std::uint64_t bits = 0;
    for (const Index item : set) bits |= std::uint64_t{1} << (item % 64);
    return bits;
  }

  Baskets sets_;
  std::vector<std::vector<Entry>> by_item_;
};

// A group is a head and a tail, stored as one rising set. All heads of a scan have one size.
class AprioriB {
 public:
  AprioriB(const Run& run, const std::vector<Index>& counts)
      : run_(run),
        ranking_(run, usable_items(run, counts, 0), counts,
                 run.trace != nullptr ? Ranking::Order::by_item : Ranking::Order::rare_first),
        records_(ranking_.size()) {}

  // Returns frequent sets of which all others are subsets.
  const Baskets& run() {
    Baskets groups;
    groups.items.resize(ranking_.size());
    std::iota(groups.items.begin(), groups.items.end(), 0);
    if (ranking_.size() > 0) groups.close();
    while (groups.size() > 0) {
      groups = scan(groups);
      ++head_size_;
    }
    return records_.sets();
  }

  const Ranking& ranking() const { return ranking_; }

 private:
  Baskets scan(const Baskets& groups) {
    ++run_.effort.scans;
    const bool unlisted =
        head_size_ == 1 && run_.trace == nullptr && has_many_pairs(groups[0].size());
    const SetLevel pairs = unlisted ? count_all_pairs(run_, ranking_, groups[0]) : SetLevel();
    const Baskets candidates = list_candidates(groups, unlisted);
    run_.effort.candidates += candidates.size();
    const Buffer<Index> counts = count_by_prefix_tree(run_.context, ranking_, candidates);

    Baskets children;
    std::vector<Index> kept;  // The head, then its frequent extensions.
    std::size_t next = 0;
    std::size_t pair = 0;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      const Span<const Index> group = groups[g];
      const Index whole = is_hopeless(group) ? 0 : counts[next++];
      kept.assign(group.begin(), group.begin() + head_size_);
      for (; unlisted && pair < pairs.size() && pairs[pair][0] <= group[0]; ++pair) {
        if (pairs[pair][0] == group[0]) kept.push_back(pairs[pair][1]);
      }
      for (std::size_t t = head_size_; !unlisted && t < group.size(); ++t) {
        if ((group.size() == head_size_ + 1 ? whole : counts[next++]) >= run_.options.min_count)
          kept.push_back(group[t]);
      }
      if (run_.trace != nullptr) record(group, whole, kept);
      if (whole >= run_.options.min_count) {
        keep(group);
      } else {
        spawn(kept, children);
      }
    }

    Baskets open;
    for (std::size_t g = 0; g < children.size(); ++g) {
      if (!records_.cover(run_.context, children[g])) open.add(children[g]);
    }
    return open;
  }

  // No basket is that long, so there is no need to count it.
  bool is_hopeless(Span<const Index> group) const {
    return group.size() > longest_ && group.size() > head_size_ + 1;
  }

  Baskets list_candidates(const Baskets& groups, bool wholes_only) const {
    Baskets candidates;
    const Quota quota(candidate_limit(run_), "candidates");
    for (std::size_t g = 0; g < groups.size(); ++g) {
      const Span<const Index> group = groups[g];
      if (!is_hopeless(group)) candidates.add(group);
      for (std::size_t t = head_size_;
           !wholes_only && group.size() > head_size_ + 1 && t < group.size(); ++t) {
        candidates.items.insert(candidates.items.end(), group.begin(), group.begin() + head_size_);
        candidates.add(group.part(t, 1));
      }
      quota.foresee(candidates.size());
      run_.context.tick(20 * group.size());
    }
    return candidates;
  }

  // Each frequent extension makes a group with the later ones. The last has no tail, and is known
  // to be frequent; so is a head that has reached the cap on the size.
  void spawn(const std::vector<Index>& kept, Baskets& children) {
    if (kept.size() == head_size_ && head_size_ > 0) keep(kept);
    const bool capped =
        run_.options.target == Target::frequent && head_size_ + 1 == run_.options.max_size;
    std::vector<Index> head(kept.data(), kept.data() + head_size_);
    head.push_back(0);
    for (std::size_t t = head_size_; t < kept.size(); ++t) {
      head.back() = kept[t];
      if (run_.options.may_grow && !run_.may_grow(ranking_.items(head))) continue;
      if (capped || t + 1 == kept.size()) {
        keep(head);
      } else {
        children.items.insert(children.items.end(), head.begin(), head.end());
        children.add({kept.data() + t + 1, kept.size() - t - 1});
      }
    }
    // A constraint may have cut off all that would have covered the head.
    if (run_.options.may_grow && head_size_ > 0) keep({kept.data(), head_size_});
  }

  void keep(Span<const Index> set) {
    if (!records_.cover(run_.context, set)) records_.add(set);
    Quota(candidate_limit(run_), "candidates").foresee(records_.sets().size());
  }

  void record(Span<const Index> group, Index whole, Span<const Index> kept) const {
    Trace& trace = *run_.trace;
    const auto after_head = [&](Span<const Index> set) {
      return ranking_.items(set.part(head_size_, set.size() - head_size_));
    };
    trace.add("groups", {Trace::count("scan", run_.effort.scans),
                         trace.positions("head", ranking_.items(group.part(0, head_size_))),
                         trace.positions("tail", after_head(group)), Trace::count("count", whole),
                         trace.positions("extensions", after_head(kept))});
  }

  const Run& run_;
  Ranking ranking_;
  Records records_;
  std::size_t head_size_ = 0;
  std::size_t longest_ = longest_basket(run_.baskets);
};

}  // namespace

FoundSets apriori_b(const Run& run) {
  AprioriB search(run, count_items(run.baskets));
  const Baskets& records = search.run();
  const Ranking& ranking = search.ranking();

  // The records' subsets, or the maximal records, are the itemsets of the records as baskets.
  ItemsetOptions listing;
  listing.target = run.options.target;
  listing.max_size = run.options.max_size;
  listing.limit = run.options.limit;
  if (run.options.may_grow) {
    listing.may_grow = [&](Span<const Index> head, const Span<const Index>*) {
      return run.may_grow(ranking.items(head));
    };
  }
  Effort ignored;
  const FoundSets found = find_itemsets(
      run.context, {records.offsets, records.items, ranking.size()}, listing, ignored, nullptr);
  SetTree tree(found.nodes());
  Buffer<Index> nodes(found.sets());
  found.write(run.context, tree.spans(), nodes);

  const SetTreeView view(tree.spans(), ranking.size());
  Baskets sets;
  std::vector<Index> set;
  for (const Index node : nodes) {
    view.items(node, set);
    std::reverse(set.begin(), set.end());
    sets.add(set);
    run.context.tick(100);
  }
  ++run.effort.scans;
  run.effort.candidates += sets.size();
  const Buffer<Index> counts = count_by_prefix_tree(run.context, ranking, sets);
  std::fill(tree.counts.begin(), tree.counts.end(), kUnknownCount);
  for (std::size_t i = 0; i < nodes.size(); ++i) tree.counts[nodes[i]] = counts[i];

  std::vector<SetLog> logs(1);
  for (std::size_t node = 1; node < tree.parents.size(); ++node) {
    logs[0].add(tree.parents[node], ranking.item(tree.items[node]), tree.counts[node]);
  }
  for (const Index node : nodes) logs[0].report(node);
  return {std::move(logs), static_cast<Index>(run.baskets.size())};
}

}  // namespace lode
