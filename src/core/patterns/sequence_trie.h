#pragma once

#include <utility>
#include <vector>

#include "core/base/hash.h"
#include "core/patterns/sequence_table.h"
#include "core/patterns/set_tree.h"

namespace lode {

constexpr Index kNoNode = -1;

// A tree that holds only the empty pattern, which all of `sequences` hold.
SetTree empty_pattern_tree(std::size_t sequences);

// Appends a node and returns it.
Index add_node(SetTree& tree, Index parent, Index symbol, Index count);

// Replaces `word` with the symbols of a node.
void read_word(const SetTreeView& tree, Index node, Word& word);

// The place of each pattern in the order by size, then by symbols. Equal patterns share a place.
std::vector<Index> rank_words(Context& context, const SetTreeView& tree, Span<const Index> nodes);

// Finds the children of a node by their symbol, in a tree of patterns that it may add to.
class SequenceTrie {
 public:
  SequenceTrie(Context& context, SetTree& tree);

  std::size_t size() const { return tree_.parents.size(); }
  bool is_leaf(Index node) const { return inner_[node] == 0; }
  void read(Index node, Word& word) const { read_word({tree_.spans(), INT32_MAX}, node, word); }

  // These two return kNoNode for a pattern that is not in the tree.
  Index child(Index node, Index symbol) const { return slots_[slot(node, symbol)]; }
  // The pattern that `word` spells from `first` on.
  Index find_suffix(const Word& word, std::size_t first) const;

  // The node of `word`. It and its prefixes are added, with unknown counts, where they are absent.
  Index insert(Context& context, const Word& word);

 private:
  std::size_t slot(Index node, Index symbol) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = scramble(static_cast<std::uint64_t>(node) << 32 | symbol) & mask;
    while (slots_[at] != kNoNode &&
           (tree_.parents[slots_[at]] != node || tree_.items[slots_[at]] != symbol)) {
      at = (at + 1) & mask;
    }
    return at;
  }
  void index_nodes(Context& context);

  SetTree& tree_;
  std::vector<Index> slots_;
  std::vector<char> inner_;
};

// Finds the patterns of a trie that one sequence holds. It counts candidates if the sequence is
// data, and finds subsequences if the sequence is itself a pattern.
class TrieWalker {
 public:
  explicit TrieWalker(const SequenceTrie& trie) : trie_(trie) {}

  // Calls `visit(node)` once for each, and goes on to its children if that returns true.
  template <class Visit>
  void walk(Context& context, const SequenceTable& table, std::size_t sequence, Visit visit) {
    Index node = kEmptySet;
    const auto step = [&](Index symbol, Match match, Index /*sequence*/) {
      const Index child = trie_.child(node, symbol);
      if (child != kNoNode) steps_.emplace_back(child, match);
    };
    table.for_each_start(sequence, sequence + 1, step);
    context.tick(10 * steps_.size() + 10);
    descend(visit);
    while (!stack_.empty()) {
      node = stack_.pop(matches_);
      context.tick(10 * table.for_each_extension(matches_, step));
      descend(visit);
    }
  }

  // The same for the subsequences of `word`, itself included. With `adjacent`, only for those that
  // skip no inner element.
  template <class Visit>
  void walk(Context& context, const Word& word, bool adjacent, Visit visit) {
    spelt_.assign(word, adjacent);
    walk(context, spelt_, 0, visit);
  }

 private:
  using Step = std::pair<Index, Match>;

  template <class Visit>
  void descend(Visit& visit) {
    std::sort(steps_.begin(), steps_.end(), [](const Step& a, const Step& b) {
      return a.first != b.first ? a.first < b.first : a.second.entry < b.second.entry;
    });
    for (std::size_t first = 0, last = 0; first < steps_.size(); first = last) {
      const Index node = steps_[first].first;
      while (last < steps_.size() && steps_[last].first == node) ++last;
      if (!visit(node) || trie_.is_leaf(node)) continue;
      Match* matches = stack_.at(stack_.push(node, last - first));
      for (std::size_t i = first; i < last; ++i) matches[i - first] = steps_[i].second;
    }
    steps_.clear();
  }

  const SequenceTrie& trie_;
  SequenceTable spelt_;
  MatchStack<Index> stack_;
  Buffer<Match> matches_;
  std::vector<Step> steps_;
};

}  // namespace lode
