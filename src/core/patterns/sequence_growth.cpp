#include "core/patterns/sequence_growth.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "core/base/parallel.h"
#include "core/patterns/quota.h"
#include "core/patterns/sequence_insertion.h"
#include "core/patterns/sequence_trie.h"

namespace lode {
namespace {

struct Pattern {
  Index parent;  // A node of the branch's tree.
  Index symbol;
  Index count;
  Index size;   // In items.
  Index width;  // The items of the last element.
  Index state;  // Of the automaton.
  Index depth;  // How many projections lie between the data and the table of its matches.
};

// A first item, and all that grows from it.
struct Outgrowth {
  Pattern first{};
  Buffer<Match> matches;
  SetTree tree{0};
};

// The number of different, non-empty subsequences of a word's items.
double count_subsequences(const Word& word) {
  std::unordered_map<Index, double> ending_in;
  double total = 0;
  for (const Index symbol : word) {
    double& ending = ending_in[item_of(symbol)];
    const double more = total + 1 - ending;
    ending += more;
    total += more;
    if (total > 0x1p52) break;
  }
  return total;
}

// One thread's search.
class Grower {
 public:
  Grower(const SequenceTable& table, std::size_t items, const SequenceOptions& options,
         Quota& quota)
      : table_(table),
        options_(options),
        quota_(quota),
        tallies_(2 * items),
        wanted_(items),
        insertion_(closing() ? items : 0) {}

  std::vector<Outgrowth> first_items(Context& context) {
    const Index state = options_.automaton != nullptr ? options_.automaton->start() : 0;
    extend(context, kEmptySet, {kEmptySet, 0, 0, 0, 0, state, 0});
    std::vector<Outgrowth> branches;
    while (!stack_.empty()) {
      Outgrowth& branch = branches.emplace_back();
      branch.first = stack_.pop(branch.matches);
      if (branch.first.count == 0) branches.pop_back();
    }
    return branches;
  }

  void grow(Context& context, Outgrowth& branch) {
    SetTree& tree = branch.tree;
    tree = empty_pattern_tree(0);
    std::copy(branch.matches.begin(), branch.matches.end(),
              stack_.at(stack_.push(branch.first, branch.matches.size())));
    branch.matches = Buffer<Match>();
    while (!stack_.empty()) {
      const Pattern pattern = stack_.pop(matches_);
      if (pattern.count == 0) continue;
      const Index node = add_node(tree, pattern.parent, pattern.symbol, pattern.count);
      if (node % kBatch == 0) quota_.take(kBatch);
      if (static_cast<std::size_t>(pattern.size) >= options_.max_size) continue;
      if (pattern.size % 8 == 0) foresee(tree, node, pattern.size);
      extend(context, node, pattern);
    }
    quota_.take((tree.parents.size() - 1) % kBatch);
  }

 private:
  static constexpr Index kBatch = 256;  // Patterns between two visits to the shared quota.

  struct Tally {
    Index last = -1;  // The last sequence that was counted.
    Index count = 0;
    Index matches = 0;
    Match* next = nullptr;  // Where its next match goes, if the symbol is kept.
  };
  struct Child {
    Pattern pattern;
    std::size_t place;
  };

  bool closing() const { return options_.target != Target::frequent; }

  // Refuses early where one long pattern proves that there are too many: all its subsequences are
  // frequent too.
  void foresee(SetTree& tree, Index node, Index size) {
    if (closing() || !options_.limits.hereditary() || options_.automaton != nullptr ||
        std::exp2(size) < static_cast<double>(options_.limit)) {
      return;
    }
    read_word({tree.spans(), tallies_.size()}, node, word_);
    quota_.foresee(static_cast<std::size_t>(count_subsequences(word_)));
  }

  const SequenceTable& table_at(Index depth) const {
    return depth == 0 ? table_ : projections_[depth - 1];
  }

  // Goes through the matches of all patterns with one more symbol. The empty pattern has no matches
  // of its own.
  template <class Visit>
  std::size_t scan(Index depth, Visit visit) const {
    if (!matches_.empty()) return table_at(depth).for_each_extension(matches_, visit);
    table_.for_each_start(0, table_.size(), visit);
    return table_.entry_count();
  }

  // Stacks the frequent extensions of the pattern whose matches are in `matches_`.
  void extend(Context& context, Index node, const Pattern& pattern) {
    Tally* const tallies = tallies_.data();
    Index* const first = scratch(seen_, tallies_.size() + 1);
    Index* last = first;
    const std::size_t work =
        scan(pattern.depth, [&](Index symbol, Match /*match*/, Index sequence) {
          Tally& tally = tallies[symbol];
          *last = symbol;
          last += tally.matches++ == 0 ? 1 : 0;
          tally.count += tally.last != sequence ? 1 : 0;
          tally.last = sequence;
        });
    context.tick(4 * work);

    // The symbol that was seen first goes on top: it tends to lead deepest, and so to foresee().
    frequent_.clear();
    for (const Index* at = last; at != first;) {
      if (tallies[*--at].count >= options_.min_count) frequent_.push_back(*at);
    }
    if (!frequent_.empty()) stack_children(node, pattern, work);
    for (const Index* at = first; at != last; ++at) tallies[*at] = Tally();
  }

  void stack_children(Index node, const Pattern& pattern, std::size_t work) {
    const bool last_level = static_cast<std::size_t>(pattern.size) + 1 >= options_.max_size;
    const Index depth = pattern.depth + (!last_level && project(pattern.depth, work) ? 1 : 0);
    children_.clear();
    for (const Index symbol : frequent_) {
      const Index state =
          options_.automaton != nullptr ? options_.automaton->next(pattern.state, symbol) : 0;
      if (state == Automaton::kDead) continue;
      const Tally& tally = tallies_[symbol];
      const Index width = joins(symbol) ? pattern.width + 1 : 1;
      const Pattern child{node, symbol, tally.count, pattern.size + 1, width, state, depth};
      children_.push_back({child, stack_.push(child, last_level ? 0 : tally.matches)});
    }
    if (children_.empty() || last_level) return;

    Tally* const tallies = tallies_.data();
    for (const Child& child : children_)
      tallies[child.pattern.symbol].next = stack_.at(child.place);
    scan(depth, [tallies](Index symbol, Match match, Index /*sequence*/) {
      Match*& next = tallies[symbol].next;
      if (next != nullptr) *next++ = match;
    });
    if (closing()) drop_unclosed(table_at(depth));
  }

  // An item that cannot follow a pattern cannot follow its extensions either, unless there is a
  // largest gap. Where that removes enough, the next table gets the rest. The search is depth
  // first, so no waiting pattern still needs that table.
  bool project(Index depth, std::size_t work) {
    std::size_t kept = matches_.size();
    for (const Index symbol : frequent_) kept += tallies_[symbol].matches;
    if (matches_.empty() || !options_.limits.hereditary() || frequent_.size() < 3 ||
        2 * kept > work) {
      return false;
    }
    if (projections_.size() == static_cast<std::size_t>(depth)) projections_.emplace_back();
    for (const Index symbol : frequent_) wanted_[item_of(symbol)] = 1;
    projections_[depth].project(table_at(depth), matches_, wanted_);
    for (const Index symbol : frequent_) wanted_[item_of(symbol)] = 0;
    return true;
  }

  // Gives a count of 0 to each child from which no closed pattern grows.
  void drop_unclosed(const SequenceTable& table) {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      const Pattern& child = children_[i].pattern;
      const Span<const Match> matches(stack_.at(children_[i].place),
                                      tallies_[child.symbol].matches);
      if (insertion_.beside(table, matches, child.width) ||
          (options_.limits.none() && !joins(child.symbol) &&
           insertion_.before(table, matches, matches_))) {
        stack_.from_top(children_.size() - 1 - i).count = 0;
      }
    }
  }

  const SequenceTable& table_;
  const SequenceOptions& options_;
  Quota& quota_;
  std::vector<SequenceTable> projections_;
  std::vector<Tally> tallies_;  // By symbol.
  std::vector<char> wanted_;    // By item.
  InsertionTest insertion_;
  MatchStack<Pattern> stack_;
  Buffer<Match> matches_;  // Of the pattern that is being extended.
  Buffer<Index> seen_;
  std::vector<Index> frequent_;
  std::vector<Child> children_;
  Word word_;
};

SetTree join_branches(Context& context, std::vector<Outgrowth>& branches, std::size_t sequences) {
  std::size_t nodes = 1;
  for (const Outgrowth& branch : branches) nodes += branch.tree.parents.size() - 1;
  SetTree tree = empty_pattern_tree(sequences);
  for (Buffer<Index>* column : {&tree.parents, &tree.items, &tree.counts}) column->reserve(nodes);
  for (Outgrowth& branch : branches) {
    const SetTree part = std::move(branch.tree);
    const auto shift = static_cast<Index>(tree.parents.size() - 1);
    for (std::size_t i = 1; i < part.parents.size(); ++i) {
      add_node(tree, i == 1 ? kEmptySet : part.parents[i] + shift, part.items[i], part.counts[i]);
    }
    context.tick(5 * part.parents.size());
  }
  return tree;
}

}  // namespace

SetTree grow_sequences(Context& context, const SequencesView& sequences,
                       const SequenceOptions& options) {
  const SequenceTable table(context, sequences, options.limits, options.min_count);
  const std::size_t items = sequences.item_count();
  Quota quota(options.limit, "patterns");
  std::vector<Outgrowth> branches = Grower(table, items, options, quota).first_items(context);

  // The branches with the most entries after their matches start first, so that threads end
  // together.
  std::vector<std::size_t> work(branches.size(), 1);
  for (std::size_t i = 0; i < branches.size(); ++i) {
    for (const Match& match : branches[i].matches) work[i] += match.end - match.entry;
  }
  std::vector<std::size_t> order(branches.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return work[a] > work[b]; });
  const std::size_t total = std::accumulate(work.begin(), work.end(), std::size_t{0});

  PerWorker<Grower> growers(context);
  context.plan(total);
  parallel_for(context, branches.size(), 20 * total, [&](std::size_t task, Context& worker) {
    growers.get(worker, table, items, options, quota).grow(worker, branches[order[task]]);
    worker.advance(work[order[task]]);
  });
  return join_branches(context, branches, sequences.size());
}

}  // namespace lode
