#include "core/patterns/sequence_automaton.h"

#include <algorithm>
#include <map>

#include "core/base/error.h"

namespace lode {
namespace {

// Thompson's nondeterministic automaton. A state with an operand reads it and moves to the state
// after it; every other move reads nothing.
class Thompson {
 public:
  explicit Thompson(const Expression& expression) {
    for (const Index step : expression.program) apply(step);
    whole_ = take();
    require_intact(parts_.empty());
  }

  Index entry() const { return whole_.entry; }
  Index exit() const { return whole_.exit; }
  // Negative if the state has none.
  Index operand(Index state) const { return states_[state].operand; }

  // The states that `from` reach without reading, rising. Only those that read, and the exit, are
  // listed, since the others make no difference.
  std::vector<Index> closure(Context& context, std::vector<Index> from) const {
    std::vector<char> seen(states_.size());
    std::vector<Index> reached;
    while (!from.empty()) {
      const Index state = from.back();
      from.pop_back();
      context.tick(10);
      if (seen[state] != 0) continue;
      seen[state] = 1;
      if (operand(state) >= 0 || state == exit()) reached.push_back(state);
      from.insert(from.end(), states_[state].free.begin(), states_[state].free.end());
    }
    std::sort(reached.begin(), reached.end());
    return reached;
  }

 private:
  struct State {
    Index operand;
    std::vector<Index> free;
  };
  struct Part {
    Index entry;
    Index exit;
  };

  Part take() {
    require_intact(!parts_.empty());
    const Part part = parts_.back();
    parts_.pop_back();
    return part;
  }
  void link(Index from, Index to) { states_[from].free.push_back(to); }
  Part enclose(Part outer) {
    const Part inner = take();
    link(outer.entry, inner.entry);
    link(inner.exit, outer.exit);
    return inner;
  }

  void apply(Index step) {
    if (step == Expression::kThen) {
      const Part second = take();
      const Part first = take();
      link(first.exit, second.entry);
      parts_.push_back({first.entry, second.exit});
      return;
    }
    const Part part{static_cast<Index>(states_.size()), static_cast<Index>(states_.size() + 1)};
    states_.push_back({step, {}});
    states_.push_back({-1, {}});
    if (step == Expression::kOr) enclose(part);
    if (step < 0 && step != Expression::kNothing) {
      const Part inner = enclose(part);
      if (step == Expression::kRepeat) link(inner.exit, inner.entry);
    }
    if (step == Expression::kOptional || step == Expression::kNothing) link(part.entry, part.exit);
    parts_.push_back(part);
  }

  std::vector<State> states_;
  std::vector<Part> parts_;
  Part whole_{0, 0};
};

}  // namespace

Automaton::Automaton(Context& context, const Expression& expression, std::size_t most_states)
    : class_of_(expression.class_of) {
  for (const Index id : class_of_) classes_ = std::max<std::size_t>(classes_, id + 1);
  determinise(context, expression, most_states);
  minimise(context);
  used_.resize(classes_);
  for (std::size_t i = 0; i < moves_.size(); ++i) {
    if (moves_[i] != kDead) used_[i % classes_] = 1;
  }
}

// State 0 is the start, and the empty subset is a state like any other.
void Automaton::determinise(Context& context, const Expression& expression,
                            std::size_t most_states) {
  const Thompson thompson(expression);
  std::map<std::vector<Index>, Index> numbers;
  std::vector<const std::vector<Index>*> subsets;
  const auto number = [&](const std::vector<Index>& from) {
    const auto [place, added] =
        numbers.emplace(thompson.closure(context, from), static_cast<Index>(numbers.size()));
    if (added) subsets.push_back(&place->first);
    if (subsets.size() > most_states) throw LimitError("states");
    return place->second;
  };
  number({thompson.entry()});
  while (accepting_.size() < subsets.size()) {
    const std::vector<Index>& subset = *subsets[accepting_.size()];
    accepting_.push_back(std::binary_search(subset.begin(), subset.end(), thompson.exit()) ? 1 : 0);
    std::vector<std::vector<Index>> targets(classes_);
    for (const Index state : subset) {
      if (thompson.operand(state) < 0) continue;
      for (const Index id : expression.sets.at(thompson.operand(state))) {
        targets.at(id).push_back(state + 1);
      }
    }
    for (std::size_t id = 0; id < classes_; ++id) {
      moves_.push_back(id > 0 && targets[id] == targets[id - 1] ? moves_.back()
                                                                : number(targets[id]));
    }
    context.tick(10 * classes_);
  }
}

void Automaton::minimise(Context& context) {
  // A sink is added last, so that the dead states are those that end up in its group.
  const std::size_t sink = accepting_.size();
  accepting_.push_back(0);
  moves_.resize(moves_.size() + classes_, static_cast<Index>(sink));

  std::vector<Index> groups(accepting_.begin(), accepting_.end());
  std::vector<std::size_t> members;  // The first of each group.
  for (std::size_t before = SIZE_MAX; members.size() != before;) {
    before = members.size();
    members.clear();
    std::map<std::vector<Index>, Index> numbers;
    std::vector<Index> refined;
    for (std::size_t state = 0; state <= sink; ++state) {
      std::vector<Index> signature{groups[state]};
      for (std::size_t id = 0; id < classes_; ++id) {
        signature.push_back(groups[moves_[state * classes_ + id]]);
      }
      const auto [place, added] =
          numbers.emplace(std::move(signature), static_cast<Index>(numbers.size()));
      if (added) members.push_back(state);
      refined.push_back(place->second);
      context.tick(10 * classes_ + 100);
    }
    groups = std::move(refined);
  }

  const Index dead = groups[sink];
  std::vector<Index> moves;
  std::vector<char> accepting;
  for (const std::size_t state : members) {
    if (groups[state] == dead) continue;
    accepting.push_back(accepting_[state]);
    for (std::size_t id = 0; id < classes_; ++id) {
      const Index group = groups[moves_[state * classes_ + id]];
      moves.push_back(group == dead ? kDead : group - (group > dead ? 1 : 0));
    }
  }
  moves_ = std::move(moves);
  accepting_ = std::move(accepting);
}

}  // namespace lode
