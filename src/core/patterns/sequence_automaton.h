#pragma once

#include <vector>

#include "core/patterns/sequences.h"

namespace lode {

// A regular expression over symbols, in postfix order. Symbols that it cannot tell apart share a
// class.
struct Expression {
  // A step of `program` is one of these, or from 0 up the place of an operand in `sets`.
  enum Operator : Index { kThen = -1, kOr = -2, kRepeat = -3, kOptional = -4, kNothing = -5 };

  std::vector<Index> program;
  std::vector<std::vector<Index>> sets;  // The classes that each operand matches.
  std::vector<Index> class_of;           // For each symbol.
};

// The smallest deterministic automaton of an expression, without dead states: Thompson's
// construction, the subset construction, then Moore's refinement.
class Automaton {
 public:
  static constexpr Index kDead = -1;

  // Throws a LimitError if the subset construction needs more than `most_states`.
  Automaton(Context& context, const Expression& expression, std::size_t most_states);

  Index states() const { return static_cast<Index>(accepting_.size()); }
  // Dead if the expression matches nothing.
  Index start() const { return accepting_.empty() ? kDead : 0; }
  bool accepts(Index state) const { return state != kDead && accepting_[state] != 0; }
  Index next(Index state, Index symbol) const {
    return state == kDead ? kDead : moves_[state * classes_ + class_of_[symbol]];
  }

  // Whether the item is part of any match.
  bool uses(Index item) const {
    return used_[class_of_[opening(item)]] != 0 || used_[class_of_[joining(item)]] != 0;
  }

 private:
  void determinise(Context& context, const Expression& expression, std::size_t most_states);
  void minimise(Context& context);

  std::vector<Index> class_of_;
  std::size_t classes_ = 0;
  std::vector<Index> moves_;  // By state, then class.
  std::vector<char> accepting_;
  std::vector<char> used_;  // By class.
};

}  // namespace lode
