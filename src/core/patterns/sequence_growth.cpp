#include "core/patterns/sequence_growth.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "core/base/parallel.h"
#include "core/patterns/quota.h"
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
};

// A first item, and all that grows from it.
struct Branch {
  Pattern first{};
  Buffer<Match> matches;
  SetTree tree{0};
};

// The items that all of several runs of entries have.
class CommonItems {
 public:
  CommonItems(const SequenceTable& table, std::size_t items) : table_(table), marks_(items) {}

  void reset() { first_mark_ = ++mark_; }

  // Adds a run, and returns how many items are still common.
  Index add(Index first, Index end) {
    Index common = 0;
    for (Index entry = first; entry < end; ++entry) {
      std::uint64_t& mark = marks_[table_.item(entry)];
      if (mark_ == first_mark_ ? mark <= mark_ : mark == mark_) {
        mark = mark_ + 1;
        ++common;
      }
    }
    ++mark_;
    return common;
  }

 private:
  const SequenceTable& table_;
  std::vector<std::uint64_t> marks_;
  std::uint64_t mark_ = 0;
  std::uint64_t first_mark_ = 0;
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
        common_(table, closing() ? items : 0) {}

  std::vector<Branch> first_items(Context& context) {
    const Index state = options_.automaton != nullptr ? options_.automaton->start() : 0;
    extend(context, kEmptySet, {kEmptySet, 0, 0, 0, 0, state}, [&](auto visit) {
      table_.for_each_start(0, table_.size(), visit);
      return table_.entry_count();
    });
    std::vector<Branch> branches;
    while (!stack_.empty()) {
      Branch& branch = branches.emplace_back();
      branch.first = stack_.pop(branch.matches);
      if (branch.first.count == 0) branches.pop_back();
    }
    return branches;
  }

  void grow(Context& context, Branch& branch) {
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
      extend(context, node, pattern,
             [&](auto visit) { return table_.for_each_extension(matches_, visit); });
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

  // Stacks the frequent extensions of a pattern. `scan(visit)` goes through their matches.
  template <class Scan>
  void extend(Context& context, Index node, const Pattern& pattern, Scan scan) {
    Tally* tallies = tallies_.data();
    Index* const seen = scratch(seen_, tallies_.size() + 1);
    Index* seen_end = seen;
    context.tick(4 * scan([&](Index symbol, Match /*match*/, Index sequence) {
                   Tally& tally = tallies[symbol];
                   *seen_end = symbol;
                   seen_end += tally.matches++ == 0 ? 1 : 0;
                   tally.count += tally.last != sequence ? 1 : 0;
                   tally.last = sequence;
                 }));

    // The symbol that was seen first goes on top: it tends to lead deepest, and so to foresee().
    children_.clear();
    const bool last_level = static_cast<std::size_t>(pattern.size) + 1 >= options_.max_size;
    for (const Index* at = seen_end; at != seen;) {
      const Index symbol = *--at;
      const Tally& tally = tallies[symbol];
      if (tally.count < options_.min_count) continue;
      const Index state =
          options_.automaton != nullptr ? options_.automaton->next(pattern.state, symbol) : 0;
      if (state == Automaton::kDead) continue;
      const Index width = joins(symbol) ? pattern.width + 1 : 1;
      const Pattern child{node, symbol, tally.count, pattern.size + 1, width, state};
      children_.push_back({child, stack_.push(child, last_level ? 0 : tally.matches)});
    }

    if (!children_.empty() && !last_level) {
      for (const Child& child : children_)
        tallies[child.pattern.symbol].next = stack_.at(child.place);
      scan([&](Index symbol, Match match, Index /*sequence*/) {
        Match*& next = tallies[symbol].next;
        if (next != nullptr) *next++ = match;
      });
      if (closing()) drop_unclosed(node == kEmptySet);
    }
    for (const Index* at = seen; at != seen_end; ++at) tallies[*at] = Tally();
  }

  // Gives a count of 0 to each child into which the same item can be inserted in every sequence,
  // however the child is extended. Nothing that grows from it is closed.
  void drop_unclosed(bool at_root) {
    for (std::size_t i = 0; i < children_.size(); ++i) {
      const Pattern& child = children_[i].pattern;
      const Span<const Match> matches(stack_.at(children_[i].place),
                                      tallies_[child.symbol].matches);
      if (has_constant_companion(matches, child.width) ||
          (options_.limits.none() && !joins(child.symbol) &&
           has_constant_forerunner(matches, at_root))) {
        stack_.from_top(children_.size() - 1 - i).count = 0;
      }
    }
  }

  Index element_start(Index entry) const {
    const Index end = table_.reach(entry).element_end;
    while (entry > 0 && table_.reach(entry - 1).element_end == end) --entry;
    return entry;
  }

  // Whether a further, smaller item is in the element of every match.
  bool has_constant_companion(Span<const Match> matches, Index width) {
    common_.reset();
    return std::all_of(matches.begin(), matches.end(), [&](const Match& match) {
      return common_.add(element_start(match.entry), match.entry) >= width;
    });
  }

  // Whether one item lies between the first match of the parent and that of the child in every
  // sequence: the last period of the BackScan test of BIDE (Wang and Han, 2004).
  bool has_constant_forerunner(Span<const Match> matches, bool at_root) {
    common_.reset();
    const Match* parent = matches_.data();
    Index done = -1;
    for (const Match& match : matches) {
      const Index sequence = table_.reach(match.entry).sequence;
      if (sequence == done) continue;
      done = sequence;
      Index first = table_.start(sequence);
      if (!at_root) {
        while (parent->entry < first) ++parent;
        first = table_.reach(parent->entry).element_end;
      }
      if (common_.add(first, element_start(match.entry)) == 0) return false;
    }
    return true;
  }

  const SequenceTable& table_;
  const SequenceOptions& options_;
  Quota& quota_;
  std::vector<Tally> tallies_;  // By symbol.
  CommonItems common_;
  MatchStack<Pattern> stack_;
  Buffer<Match> matches_;  // Of the pattern that is being extended.
  Buffer<Index> seen_;
  std::vector<Child> children_;
  Word word_;
};

SetTree join_branches(Context& context, std::vector<Branch>& branches, std::size_t sequences) {
  std::size_t nodes = 1;
  for (const Branch& branch : branches) nodes += branch.tree.parents.size() - 1;
  SetTree tree = empty_pattern_tree(sequences);
  for (Buffer<Index>* column : {&tree.parents, &tree.items, &tree.counts}) column->reserve(nodes);
  for (Branch& branch : branches) {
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
  std::vector<Branch> branches = Grower(table, items, options, quota).first_items(context);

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
