// Reading the sets that an itemsets or rules object stores as nodes of its tree.

#include "bind_nodes.h"

using namespace lode;
using namespace lode::bind;

// [[Rcpp::export(rng = false)]]
Rcpp::List core_extract_sets(const Rcpp::List& settings, const Rcpp::List& patterns, SEXP nodes) {
  Session session(settings);
  const Span<Index> given = integers(nodes);
  const Rcpp::IntegerVector renumbered = to_r(given);
  const SetTree part = extract_sets(session.context(), tree_view(patterns), integers(renumbered));
  return Rcpp::List::create(Rcpp::Named("tree") = write_tree(part),
                            Rcpp::Named("nodes") = renumbered);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_set_counts(const Rcpp::List& settings, const Rcpp::List& patterns,
                                    SEXP nodes) {
  const Session session(settings);
  const SetTreeView tree = tree_view(patterns);
  const Span<Index> given = integers(nodes);
  Rcpp::IntegerVector counts = allocate<INTSXP>(given.size());
  std::transform(given.begin(), given.end(), counts.begin(),
                 [&](Index node) { return tree.count(node); });
  return counts;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_weigh_sets(const Rcpp::List& settings, const Rcpp::List& patterns,
                                    SEXP nodes, SEXP weights) {
  Session session(settings);
  const Span<Index> given = integers(nodes);
  const Span<Index> by_item = integers(weights);
  const Buffer<Index> sums = weigh_sets(session.context(), tree_view(patterns), given, by_item);
  return to_r(sums);
}

// [[Rcpp::export(rng = false)]]
std::vector<int> core_rank_sets(const Rcpp::List& settings, const Rcpp::List& patterns,
                                SEXP nodes) {
  Session session(settings);
  const Span<Index> given = integers(nodes);
  return rank_sets(session.context(), tree_view(patterns), given);
}

// The sets in the layout of baskets.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_list_sets(const Rcpp::List& settings, const Rcpp::List& patterns, SEXP nodes) {
  Session session(settings);
  const SetTreeView tree = tree_view(patterns);
  return list_nodes(session.context(), nodes,
                    [&](Index node, std::vector<Index>& items) { tree.sorted_items(node, items); });
}

// The sets as text, `{a, b}`.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector core_spell_sets(const Rcpp::List& settings, const Rcpp::List& patterns,
                                      SEXP nodes) {
  Session session(settings);
  const SetTreeView tree = tree_view(patterns);
  const auto labels = Rcpp::as<std::vector<std::string>>(field(patterns, "labels"));
  std::vector<Index> items;
  return spell_nodes(session.context(), tree, nodes, [&](Index node, std::string& text) {
    tree.sorted_items(node, items);
    text = "{";
    for (const Index item : items) text.append(item == items[0] ? "" : ", ").append(labels[item]);
    text += '}';
  });
}
