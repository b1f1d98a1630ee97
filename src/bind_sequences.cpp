// Sequences, their miners, and reading the patterns that these store.

#include <optional>

#include "bind_nodes.h"
#include "core/patterns/sequence_rules.h"
#include "core/patterns/sequence_search.h"
#include "core/patterns/sequence_trie.h"

using namespace lode;
using namespace lode::bind;

namespace {

SequencesView sequences_view(const Rcpp::List& sequences) {
  SEXP times = field(sequences, "times");
  require_intact(TYPEOF(times) == REALSXP);
  return {integers(field(sequences, "starts")),
          baskets_view(sequences),
          {REAL(times), static_cast<std::size_t>(XLENGTH(times))}};
}

SequenceOptions search_options(const Rcpp::List& given) {
  SequenceOptions options;
  options.min_count = given["min_count"];
  options.limits.min_gap = given["min_gap"];
  options.limits.max_gap = given["max_gap"];
  options.limits.max_span = given["max_span"];
  options.max_size = as_size(given["max_size"]);
  options.limit = as_size(given["limit"]);
  return options;
}

// Operators are negative in R too; operands are places in `sets`.
Expression as_expression(const Rcpp::List& given) {
  const auto from_one = [](SEXP places) {
    auto values = Rcpp::as<std::vector<Index>>(places);
    for (Index& value : values) value -= value > 0 ? 1 : 0;
    return values;
  };
  Expression expression{from_one(given["program"]), {}, from_one(given["class_of"])};
  for (SEXP set : Rcpp::List(given["sets"])) expression.sets.push_back(from_one(set));
  return expression;
}

Rcpp::List write_levels(const std::vector<SequenceLevel>& levels) {
  const auto column = [&](std::size_t SequenceLevel::*member) {
    Buffer<Index> values;
    for (const SequenceLevel& level : levels) values.push_back(static_cast<Index>(level.*member));
    return to_r(values);
  };
  return Rcpp::List::create(Rcpp::Named("candidates") = column(&SequenceLevel::candidates),
                            Rcpp::Named("pruned") = column(&SequenceLevel::pruned),
                            Rcpp::Named("frequent") = column(&SequenceLevel::frequent));
}

// `<a, {b, c}>`: only an element of several items has braces.
void spell(const Word& word, const std::vector<std::string>& labels, std::string& text) {
  text = "<";
  for (std::size_t i = 0; i < word.size(); ++i) {
    const bool continued = i + 1 < word.size() && joins(word[i + 1]);
    if (i > 0) text += ", ";
    if (continued && !joins(word[i])) text += '{';
    text += labels[word[i]];
    if (!continued && joins(word[i])) text += '}';
  }
  text += '>';
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<int> core_count_sequence_items(const Rcpp::List& settings,
                                           const Rcpp::List& sequences) {
  const Session session(settings);
  return count_items(sequences_view(sequences));
}

// With a trace, the tree keeps all candidates, since the trace refers to their nodes.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_sequences(const Rcpp::List& settings, const Rcpp::List& sequences,
                          const Rcpp::List& given, SEXP expression) {
  Session session(settings);
  Context& context = session.context();
  const SequencesView data = sequences_view(sequences);
  SequenceOptions options = search_options(given);
  options.target = as_enum<Target>(given["target"]);
  options.algorithm = as_enum<SequenceAlgorithm>(given["algorithm"]);
  options.relaxation = as_enum<Relaxation>(given["relaxation"]);
  std::optional<Automaton> automaton;
  if (Rf_isNull(expression) == 0) {
    options.automaton =
        &automaton.emplace(context, as_expression(expression), as_size(given["most_states"]));
  }
  const bool tracing = given["trace"];
  Trace trace;
  FoundSequences found = find_sequences(context, data, options, tracing ? &trace : nullptr);
  if (!tracing && found.listed.size() + 1 < found.tree.parents.size()) {
    found.tree = extract_sets(context, {found.tree.spans(), 2 * data.item_count()}, found.listed);
  }
  return Rcpp::List::create(
      Rcpp::Named("tree") = write_tree(found.tree), Rcpp::Named("items") = to_r(found.listed),
      Rcpp::Named("levels") = write_levels(found.levels), Rcpp::Named("trace") = to_r(trace),
      Rcpp::Named("states") = automaton ? automaton->states() : 0);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_sequence_rules(const Rcpp::List& settings, const Rcpp::List& sequences,
                               const Rcpp::List& given) {
  Session session(settings);
  FoundSequences found =
      find_sequences(session.context(), sequences_view(sequences), search_options(given), nullptr);
  const SequenceRules rules =
      find_sequence_rules(session.context(), found.tree,
                          {Rcpp::as<double>(given["confidence"]), as_size(given["max_lhs"]),
                           as_size(given["max_rhs"]), as_size(given["limit"])});
  return Rcpp::List::create(
      Rcpp::Named("tree") = write_tree(found.tree), Rcpp::Named("lhs") = to_r(rules.left),
      Rcpp::Named("rhs") = to_r(rules.right), Rcpp::Named("count") = to_r(rules.counts));
}

// [[Rcpp::export(rng = false)]]
std::vector<int> core_rank_words(const Rcpp::List& settings, const Rcpp::List& patterns,
                                 SEXP nodes) {
  Session session(settings);
  const Span<Index> given = integers(nodes);
  return rank_words(session.context(), tree_view(patterns), given);
}

// The symbols of each pattern, in the layout of baskets.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_list_words(const Rcpp::List& settings, const Rcpp::List& patterns, SEXP nodes) {
  Session session(settings);
  const SetTreeView tree = tree_view(patterns);
  return list_nodes(session.context(), nodes,
                    [&](Index node, Word& word) { read_word(tree, node, word); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector core_spell_words(const Rcpp::List& settings, const Rcpp::List& patterns,
                                       SEXP nodes) {
  Session session(settings);
  const SetTreeView tree = tree_view(patterns);
  const auto labels = Rcpp::as<std::vector<std::string>>(field(patterns, "labels"));
  Word word;
  return spell_nodes(session.context(), tree, nodes, [&](Index node, std::string& text) {
    read_word(tree, node, word);
    spell(word, labels, text);
  });
}
