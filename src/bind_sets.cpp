// Reading the sets that an itemsets or rules object stores as nodes of its tree.

#include "bind_patterns.h"

using namespace lode;
using namespace lode::bind;

// [[Rcpp::export(rng = false)]]
Rcpp::List core_extract_sets(const Rcpp::List& settings, const Rcpp::List& patterns, SEXP nodes) {
  Session session(settings);
  const Span<Index> given = integers(nodes);
  const Rcpp::IntegerVector renumbered = to_r(given);
  const SetTree part = extract_sets(session.context(), tree_view(patterns), integers(renumbered));
  const Rcpp::List tree = Rcpp::List::create(Rcpp::Named("parent") = to_r(part.parents),
                                             Rcpp::Named("item") = to_r(part.items),
                                             Rcpp::Named("count") = to_r(part.counts));
  return Rcpp::List::create(Rcpp::Named("tree") = tree, Rcpp::Named("nodes") = renumbered);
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
  Baskets sets;
  std::vector<Index> items;
  for (const Index node : integers(nodes)) {
    tree.sorted_items(node, items);
    if (sets.items.size() + items.size() > INT32_MAX) {
      throw Error("The patterns hold over 2^31 items in all. Take a subset of them first.");
    }
    sets.items.insert(sets.items.end(), items.begin(), items.end());
    sets.offsets.push_back(static_cast<Index>(sets.items.size()));
    session.context().tick(200);
  }
  return to_r(sets);
}

// The sets as text, `{a, b}`. A node is spelt once, however many rules share it.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector core_spell_sets(const Rcpp::List& settings, const Rcpp::List& patterns,
                                      SEXP nodes) {
  Session session(settings);
  const SetTreeView tree = tree_view(patterns);
  const Span<Index> given = integers(nodes);
  const auto labels = Rcpp::as<std::vector<std::string>>(field(patterns, "labels"));
  const Rcpp::CharacterVector result = allocate<STRSXP>(given.size());
  std::vector<SEXP> spelt(tree.size());  // Protected as elements of `result`.
  std::vector<Index> items;
  std::string text;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Index node = given[i];
    require_intact(static_cast<std::size_t>(node) < tree.size());
    if (spelt[node] == nullptr) {
      tree.sorted_items(node, items);
      text = "{";
      for (const Index item : items) text.append(item == items[0] ? "" : ", ").append(labels[item]);
      text += '}';
      spelt[node] = Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
    }
    SET_STRING_ELT(result, static_cast<R_xlen_t>(i), spelt[node]);
    session.context().tick(100);
  }
  return result;
}
