#include "core/patterns/sequence_rules.h"

#include "core/base/parallel.h"
#include "core/patterns/quota.h"
#include "core/patterns/sequence_trie.h"
#include "core/patterns/threshold.h"

namespace lode {

SequenceRules find_sequence_rules(Context& context, SetTree& tree,
                                  const SequenceRuleOptions& options) {
  const SequenceTrie trie(context, tree);
  const Threshold confidence(options.confidence);
  Quota quota(options.limit, "rules");
  const Blocks blocks(trie.size(), 4096);
  std::vector<SequenceRules> parts(blocks.size());
  context.plan(trie.size());
  parallel_for(context, blocks, 100, [&](Block block, Context& worker) {
    SequenceRules& part = parts[block.index];
    Word word;
    for (std::size_t node = block.first; node < block.last; ++node) {
      trie.read(static_cast<Index>(node), word);
      // A shorter left side has a higher count, so the first cut that fails ends the search.
      Index left = tree.parents[node];
      for (std::size_t size = 1; size < word.size() && size <= options.max_right &&
                                 confidence.reached(tree.counts[node], tree.counts[left]);
           ++size, left = tree.parents[left]) {
        const std::size_t cut = word.size() - size;
        if (joins(word[cut]) || cut > options.max_left) continue;
        part.left.push_back(left);
        part.right.push_back(trie.find_suffix(word, cut));
        part.counts.push_back(tree.counts[node]);
        worker.tick(20 * size);
      }
    }
    quota.take(part.counts.size());
    worker.advance(block.size());
  });

  SequenceRules rules;
  for (SequenceRules& part : parts) {
    rules.left.insert(rules.left.end(), part.left.begin(), part.left.end());
    rules.right.insert(rules.right.end(), part.right.begin(), part.right.end());
    rules.counts.insert(rules.counts.end(), part.counts.begin(), part.counts.end());
    context.tick(part.counts.size());
    part = SequenceRules();
  }
  return rules;
}

}  // namespace lode
