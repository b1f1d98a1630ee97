#include "core/patterns/sequence_levels.h"

#include "core/base/parallel.h"
#include "core/patterns/quota.h"
#include "core/patterns/sequence_candidates.h"

namespace lode {
namespace {

class LevelSearch {
 public:
  LevelSearch(Context& context, const SequencesView& sequences, const SequenceOptions& options,
              Trace* trace)
      : context_(context),
        options_(options),
        trace_(trace),
        table_(context, sequences, options.limits, 1),
        tree_(empty_pattern_tree(sequences.size())),
        trie_(context, tree_),
        candidates_(sequences, options, trie_),
        walker_(trie_) {}

  SetTree run(std::vector<SequenceLevel>& levels) {
    Quota quota(options_.limit, "candidates");
    std::size_t total = 0;
    std::size_t empty = 0;
    for (std::size_t size = 1; size <= options_.max_size; ++size) {
      // A dry run is cheap beside pruning, and refuses before anything is stored.
      SequenceLevel level;
      candidates_.generate(context_, size, frequent_, [&](const Word& /*word*/) {
        ++level.candidates;
        quota.foresee(++total);
      });
      const std::vector<Index> kept = generate_and_prune(size);
      count(kept);
      sort_out(kept);
      level.pruned = level.candidates - kept.size();
      level.frequent = frequent_.size();
      levels.push_back(level);
      empty = frequent_.empty() ? empty + 1 : 0;
      if (candidates_.exhausted(size, empty)) break;
    }
    return std::move(tree_);
  }

 private:
  std::vector<Index> generate_and_prune(std::size_t size) {
    std::vector<Index> kept;
    candidates_.generate(context_, size, frequent_, [&](const Word& word) {
      const Index reason = infrequent_part(word);
      if (reason != kEmptySet && trace_ == nullptr) return;
      const Index node = trie_.insert(context_, word);
      if (reason == kEmptySet) kept.push_back(node);
      if (trace_ != nullptr) {
        trace_->add("candidates", {Trace::count("size", size), Trace::count("node", node),
                                   Trace::count("pruned_by", reason)});
      }
    });
    return kept;
  }

  // A subsequence that was counted and is infrequent, or the empty pattern. Any infrequent pattern
  // that satisfies the relaxation was either counted or contains one that was, so these suffice.
  Index infrequent_part(const Word& word) {
    Index found = kEmptySet;
    walker_.walk(context_, word, !options_.limits.hereditary(), [&](Index node) {
      if (found == kEmptySet && static_cast<std::size_t>(node) < infrequent_.size() &&
          infrequent_[node]) {
        found = node;
      }
      return found == kEmptySet;
    });
    return found;
  }

  // One scan. A sequence is walked down the branches that lead to a candidate.
  void count(const std::vector<Index>& nodes) {
    if (nodes.empty()) return;
    constexpr Index kAside = -1;
    constexpr Index kOnTheWay = -2;
    std::vector<Index> places(trie_.size(), kAside);
    places[kEmptySet] = kOnTheWay;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      places[nodes[i]] = static_cast<Index>(i);
      for (Index up = tree_.parents[nodes[i]]; places[up] == kAside; up = tree_.parents[up]) {
        places[up] = kOnTheWay;
      }
    }
    std::vector<std::vector<Index>> counts(context_.threads());
    PerWorker<TrieWalker> walkers(context_);
    context_.plan(table_.size());
    const std::size_t work = 50 * (table_.entry_count() / table_.size() + 1);
    parallel_for(context_, Blocks(table_.size(), 32), work, [&](Block block, Context& worker) {
      std::vector<Index>& mine = counts[worker.worker()];
      mine.resize(nodes.size());
      for (std::size_t i = block.first; i < block.last; ++i) {
        walkers.get(worker, trie_).walk(worker, table_, i, [&](Index node) {
          if (places[node] >= 0) ++mine[places[node]];
          return places[node] == kOnTheWay;
        });
      }
      worker.advance(block.size());
    });
    for (const std::vector<Index>& part : counts) {
      for (std::size_t i = 0; i < part.size(); ++i) tree_.counts[nodes[i]] += part[i];
    }
  }

  void sort_out(const std::vector<Index>& counted) {
    frequent_.clear();
    infrequent_.resize(trie_.size());
    for (const Index node : counted) {
      infrequent_[node] = tree_.counts[node] < options_.min_count;
      if (!infrequent_[node]) frequent_.push_back(node);
    }
  }

  Context& context_;
  const SequenceOptions& options_;
  Trace* trace_;
  SequenceTable table_;
  SetTree tree_;
  SequenceTrie trie_;
  SequenceCandidates candidates_;
  TrieWalker walker_;
  std::vector<Index> frequent_;   // The nodes of the last level.
  std::vector<bool> infrequent_;  // By node, for those that were counted.
};

}  // namespace

SetTree search_levels(Context& context, const SequencesView& sequences,
                      const SequenceOptions& options, std::vector<SequenceLevel>& levels,
                      Trace* trace) {
  return LevelSearch(context, sequences, options, trace).run(levels);
}

}  // namespace lode
