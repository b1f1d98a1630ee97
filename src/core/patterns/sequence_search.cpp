#include "core/patterns/sequence_search.h"

#include <atomic>

#include "core/base/parallel.h"
#include "core/patterns/sequence_growth.h"
#include "core/patterns/sequence_levels.h"
#include "core/patterns/sequence_trie.h"

namespace lode {
namespace {

using Flags = std::vector<std::atomic<bool>>;

// Flags the frequent patterns that are not closed, or not maximal. Each pattern flags all its
// subsequences, since under a largest gap those in between may be rare. A pattern that is already
// flagged would flag nothing new, so the outcome does not depend on the order.
Flags find_subsumed(Context& context, SetTree& tree, const SequenceOptions& options) {
  const SequenceTrie trie(context, tree);
  const bool closed = options.target == Target::closed;
  const auto subsumes = [&](Index longer, Index shorter) {
    return closed ? tree.counts[longer] == tree.counts[shorter]
                  : tree.counts[longer] >= options.min_count;
  };
  Flags subsumed(trie.size());
  // A pattern without its last or its first item is found at once, which spares many walks.
  std::vector<Index> suffixes(trie.size(), kEmptySet);
  for (Index node = 1; static_cast<std::size_t>(node) < trie.size(); ++node) {
    const Index parent = tree.parents[node];
    if (parent == kEmptySet) continue;
    const Index above = suffixes[parent];
    const Index symbol = above == kEmptySet ? opening(item_of(tree.items[node])) : tree.items[node];
    suffixes[node] = above == kNoNode ? kNoNode : trie.child(above, symbol);
    for (const Index part : {parent, suffixes[node]}) {
      if (part != kNoNode && subsumes(node, part)) subsumed[part] = true;
    }
    context.tick(20);
  }
  PerWorker<TrieWalker> walkers(context);
  context.plan(trie.size() - 1);
  parallel_for(context, Blocks(trie.size() - 1, 256), 500, [&](Block block, Context& worker) {
    Word word;
    for (std::size_t i = block.first; i < block.last; ++i) {
      const auto node = static_cast<Index>(trie.size() - 1 - i);  // Long patterns tend to be late.
      if (tree.counts[node] < options.min_count || subsumed[node]) continue;
      trie.read(node, word);
      const Index least = closed ? tree.counts[node] : options.min_count;
      walkers.get(worker, trie).walk(worker, word, false, [&](Index part) {
        if (part != node && subsumes(node, part) && !subsumed[part]) subsumed[part] = true;
        return tree.counts[part] >= least;
      });
    }
    worker.advance(block.size());
  });
  return subsumed;
}

Buffer<Index> select_nodes(Context& context, const SetTree& tree, const SequenceOptions& options,
                           const Flags& subsumed) {
  const Automaton* automaton = options.automaton;
  const std::size_t nodes = tree.parents.size();
  std::vector<Index> sizes(options.max_size < nodes ? nodes : 0);
  std::vector<Index> states;
  if (automaton != nullptr) states.assign(nodes, automaton->start());
  Buffer<Index> listed;
  listed.reserve(nodes);
  for (Index node = 1; static_cast<std::size_t>(node) < nodes; ++node) {
    const Index parent = tree.parents[node];
    bool wanted = tree.counts[node] >= options.min_count && (subsumed.empty() || !subsumed[node]);
    if (!sizes.empty()) {
      sizes[node] = sizes[parent] + 1;
      wanted = wanted && static_cast<std::size_t>(sizes[node]) <= options.max_size;
    }
    if (automaton != nullptr) {
      states[node] = automaton->next(states[parent], tree.items[node]);
      wanted = wanted && automaton->accepts(states[node]);
    }
    if (wanted) listed.push_back(node);
    context.tick(5);
  }
  return listed;
}

}  // namespace

FoundSequences find_sequences(Context& context, const SequencesView& sequences,
                              const SequenceOptions& options, Trace* trace) {
  SequenceOptions search = options;
  if (options.target != Target::frequent) {
    search.max_size = SIZE_MAX;
    search.automaton = nullptr;
  }
  FoundSequences found;
  found.tree = options.algorithm == SequenceAlgorithm::growth
                   ? grow_sequences(context, sequences, search)
                   : search_levels(context, sequences, search, found.levels, trace);
  const Flags subsumed =
      options.target == Target::frequent ? Flags() : find_subsumed(context, found.tree, options);
  found.listed = select_nodes(context, found.tree, options, subsumed);
  return found;
}

}  // namespace lode
