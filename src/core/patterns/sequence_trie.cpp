#include "core/patterns/sequence_trie.h"

namespace lode {

SetTree empty_pattern_tree(std::size_t sequences) {
  SetTree tree(0);
  add_node(tree, kEmptySet, 0, static_cast<Index>(sequences));
  return tree;
}

Index add_node(SetTree& tree, Index parent, Index symbol, Index count) {
  if (tree.parents.size() == INT32_MAX) throw LimitError("patterns");
  tree.parents.push_back(parent);
  tree.items.push_back(symbol);
  tree.counts.push_back(count);
  return static_cast<Index>(tree.parents.size() - 1);
}

void read_word(const SetTreeView& tree, Index node, Word& word) {
  word.clear();
  for (; node != kEmptySet; node = tree.parent(node)) word.push_back(tree.item(node));
  std::reverse(word.begin(), word.end());
}

std::vector<Index> rank_words(Context& context, const SetTreeView& tree, Span<const Index> nodes) {
  std::vector<Word> words(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) read_word(tree, nodes[i], words[i]);
  return rank_lists(context, words);
}

SequenceTrie::SequenceTrie(Context& context, SetTree& tree) : tree_(tree) { index_nodes(context); }

void SequenceTrie::index_nodes(Context& context) {
  slots_.assign(table_size(size() + 1), kNoNode);
  inner_.resize(size());
  for (Index node = 1; static_cast<std::size_t>(node) < size(); ++node) {
    slots_[slot(tree_.parents[node], tree_.items[node])] = node;
    inner_[tree_.parents[node]] = 1;
    context.tick(20);
  }
}

Index SequenceTrie::find_suffix(const Word& word, std::size_t first) const {
  Index node = kEmptySet;
  for (std::size_t i = first; i < word.size() && node != kNoNode; ++i) {
    node = child(node, i == first ? opening(item_of(word[i])) : word[i]);
  }
  return node;
}

Index SequenceTrie::insert(Context& context, const Word& word) {
  Index node = kEmptySet;
  for (const Index symbol : word) {
    if (2 * size() >= slots_.size()) index_nodes(context);
    Index& found = slots_[slot(node, symbol)];
    if (found == kNoNode) {
      found = add_node(tree_, node, symbol, kUnknownCount);
      inner_[node] = 1;
      inner_.push_back(0);
    }
    node = found;
  }
  return node;
}

}  // namespace lode
