#include "core/patterns/sequence_candidates.h"

#include <unordered_map>

namespace lode {
namespace {

// The number of items that at least `min_count` sequences have.
std::size_t frequent_length(const SequencesView& sequences, std::size_t min_count) {
  if (min_count > sequences.size()) return 0;
  std::vector<std::size_t> lengths(sequences.size());
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    for (Index e = sequences.start(i); e < sequences.start(i + 1); ++e) {
      lengths[i] += sequences.items(e).size();
    }
  }
  const auto place = lengths.end() - static_cast<std::ptrdiff_t>(min_count);
  std::nth_element(lengths.begin(), place, lengths.end());
  return *place;
}

}  // namespace

SequenceCandidates::SequenceCandidates(const SequencesView& sequences,
                                       const SequenceOptions& options, const SequenceTrie& trie)
    : trie_(trie),
      automaton_(options.automaton),
      relaxation_(automaton_ != nullptr ? options.relaxation : Relaxation::items),
      itemsets_(sequences.has_itemsets()),
      hereditary_(options.limits.hereditary()),
      longest_(frequent_length(sequences, options.min_count)) {
  for (Index item = 0; static_cast<std::size_t>(item) < sequences.item_count(); ++item) {
    if (automaton_ != nullptr && !automaton_->uses(item)) continue;
    items_.push_back(item);
    symbols_.push_back(opening(item));
    if (itemsets_) symbols_.push_back(joining(item));
  }
}

void SequenceCandidates::generate(Context& context, std::size_t size,
                                  const std::vector<Index>& frequent, const Emit& emit) {
  if (relaxation_ == Relaxation::none) {
    measure_distances(context, size);
    Word word;
    follow(context, automaton_->start(), size, word, emit);
  } else if (size == 1) {
    for (const Index item : items_) emit_if_relaxed(context, {opening(item)}, emit);
  } else if (relaxation_ == Relaxation::suffix) {
    prepend(context, frequent, emit);
  } else {
    join(context, frequent, emit);
  }
}

// A long match has a cycle of at most as many symbols as there are states, and is still a match
// without it. But what remains need not be frequent under a largest gap, nor if the cut merges two
// elements; then only the length of the sequences ends the search.
bool SequenceCandidates::exhausted(std::size_t size, std::size_t empty) const {
  if (relaxation_ != Relaxation::none) return empty > 0;
  if (hereditary_ && !itemsets_) return empty >= static_cast<std::size_t>(automaton_->states());
  return size >= longest_;
}

// A part of a match may start inside an element, so the first item is tried in both roles.
void SequenceCandidates::emit_if_relaxed(Context& context, const Word& word,
                                         const Emit& emit) const {
  context.tick(word.size());
  if (relaxation_ == Relaxation::items) return emit(word);
  context.tick(4 * automaton_->states());
  for (Index from = 0; from < automaton_->states(); ++from) {
    for (const Index first : {word[0], joining(item_of(word[0]))}) {
      Index state = automaton_->next(from, first);
      for (std::size_t i = 1; i < word.size() && state != Automaton::kDead; ++i) {
        state = automaton_->next(state, word[i]);
      }
      if (relaxation_ == Relaxation::path ? state != Automaton::kDead
                                          : automaton_->accepts(state)) {
        return emit(word);
      }
    }
  }
}

// Two patterns join if one without its first item is the other without its last.
void SequenceCandidates::join(Context& context, const std::vector<Index>& frequent,
                              const Emit& emit) const {
  std::unordered_map<Index, std::vector<Index>> endings;  // By the node of the prefix.
  Word word;
  for (const Index node : frequent) {
    trie_.read(node, word);
    const Index last = word.back();
    word.pop_back();
    endings[trie_.find_suffix(word, 0)].push_back(last);
    context.tick(20 * word.size());
  }
  for (const Index node : frequent) {
    trie_.read(node, word);
    context.tick(20 * word.size());
    const auto partners = endings.find(trie_.find_suffix(word, 1));
    if (partners == endings.end()) continue;
    word.push_back(0);
    for (const Index last : partners->second) {
      word.back() = last;
      emit_if_relaxed(context, word, emit);
      if (itemsets_ && word.size() == 2 && word[0] < last) {
        word.back() = joining(item_of(last));
        emit_if_relaxed(context, word, emit);
      }
    }
  }
}

void SequenceCandidates::prepend(Context& context, const std::vector<Index>& frequent,
                                 const Emit& emit) const {
  Word word;
  for (const Index node : frequent) {
    trie_.read(node, word);
    const Index second = item_of(word[0]);
    word.insert(word.begin(), 0);
    for (const Index item : items_) {
      word[0] = opening(item);
      word[1] = opening(second);
      emit_if_relaxed(context, word, emit);
      if (itemsets_ && item < second) {
        word[1] = joining(second);
        emit_if_relaxed(context, word, emit);
      }
    }
  }
}

void SequenceCandidates::measure_distances(Context& context, std::size_t size) {
  while (accepts_in_.size() < size) {
    std::vector<char> accepts(automaton_->states());
    for (Index state = 0; state < automaton_->states(); ++state) {
      const auto leads_on = [&](Index symbol) {
        const Index next = automaton_->next(state, symbol);
        return next != Automaton::kDead && accepts_in_.back()[next] != 0;
      };
      accepts[state] = static_cast<char>(
          accepts_in_.empty() ? automaton_->accepts(state)
                              : std::any_of(symbols_.begin(), symbols_.end(), leads_on));
      context.tick(symbols_.size());
    }
    accepts_in_.push_back(std::move(accepts));
  }
}

// Emits the matches that begin with `word`, which leads to `state`, and have `left` more symbols.
void SequenceCandidates::follow(Context& context, Index state, std::size_t left, Word& word,
                                const Emit& emit) const {
  if (left == 0) return emit(word);
  context.tick(4 * symbols_.size());
  for (const Index symbol : symbols_) {
    if (joins(symbol) && (word.empty() || item_of(symbol) <= item_of(word.back()))) continue;
    const Index next = automaton_->next(state, symbol);
    if (next == Automaton::kDead || accepts_in_[left - 1][next] == 0) continue;
    word.push_back(symbol);
    follow(context, next, left - 1, word, emit);
    word.pop_back();
  }
}

}  // namespace lode
