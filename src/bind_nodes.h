#pragma once

// Turning the nodes of a tree into R values, for sets and for sequences.

#include "bind_patterns.h"

namespace lode::bind {

// The lists that `read(node, items)` fills, in the layout of baskets.
template <class Read>
Rcpp::List list_nodes(Context& context, SEXP nodes, Read read) {
  Baskets sets;
  std::vector<Index> items;
  for (const Index node : integers(nodes)) {
    read(node, items);
    if (sets.items.size() + items.size() > INT32_MAX) {
      throw Error("The patterns hold over 2^31 items in all. Take a subset of them first.");
    }
    sets.items.insert(sets.items.end(), items.begin(), items.end());
    sets.offsets.push_back(static_cast<Index>(sets.items.size()));
    context.tick(200);
  }
  return to_r(sets);
}

// The strings that `spell(node, text)` writes. A node is spelt once, however many rules share it.
template <class Spell>
Rcpp::CharacterVector spell_nodes(Context& context, const SetTreeView& tree, SEXP nodes,
                                  Spell spell) {
  const Span<Index> given = integers(nodes);
  const Rcpp::CharacterVector result = allocate<STRSXP>(given.size());
  std::vector<SEXP> spelt(tree.size());  // Protected as elements of `result`.
  std::string text;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Index node = given[i];
    require_intact(static_cast<std::size_t>(node) < tree.size());
    if (spelt[node] == nullptr) {
      spell(node, text);
      spelt[node] = Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
    }
    SET_STRING_ELT(result, static_cast<R_xlen_t>(i), spelt[node]);
    context.tick(100);
  }
  return result;
}

inline Rcpp::List write_tree(const SetTree& tree) {
  return Rcpp::List::create(Rcpp::Named("parent") = to_r(tree.parents),
                            Rcpp::Named("item") = to_r(tree.items),
                            Rcpp::Named("count") = to_r(tree.counts));
}

}  // namespace lode::bind
