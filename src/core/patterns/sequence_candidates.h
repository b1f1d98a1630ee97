#pragma once

#include <functional>
#include <vector>

#include "core/patterns/sequence_search.h"
#include "core/patterns/sequence_trie.h"

namespace lode {

// Generates the candidates of the level-wise search.
//
//   relaxation  a candidate must             and is made by
//   items       use the expression's items   joining two frequent patterns
//   path        spell a path from any state  joining two frequent patterns
//   suffix      spell one that is accepted   putting an item before a frequent pattern
//   none        match                        following the automaton from its start
//
// Without an automaton every item is allowed, and patterns are joined.
class SequenceCandidates {
 public:
  using Emit = std::function<void(const Word&)>;

  SequenceCandidates(const SequencesView& sequences, const SequenceOptions& options,
                     const SequenceTrie& trie);

  // Emits each candidate of `size` items once. `frequent` are the nodes of the level before. `emit`
  // may add to the trie.
  void generate(Context& context, std::size_t size, const std::vector<Index>& frequent,
                const Emit& emit);

  // Whether no larger pattern can be frequent, now that the last `empty` levels up to `size` had
  // none.
  bool exhausted(std::size_t size, std::size_t empty) const;

 private:
  void emit_if_relaxed(Context& context, const Word& word, const Emit& emit) const;
  void join(Context& context, const std::vector<Index>& frequent, const Emit& emit) const;
  void prepend(Context& context, const std::vector<Index>& frequent, const Emit& emit) const;
  void measure_distances(Context& context, std::size_t size);
  void follow(Context& context, Index state, std::size_t left, Word& word, const Emit& emit) const;

  const SequenceTrie& trie_;
  const Automaton* automaton_;
  Relaxation relaxation_;
  bool itemsets_;
  bool hereditary_;
  std::size_t longest_ = 0;  // No frequent pattern has more items.
  std::vector<Index> items_;
  std::vector<Index> symbols_;
  std::vector<std::vector<char>> accepts_in_;  // By exact number of symbols, then by state.
};

}  // namespace lode
