#pragma once

#include "bind.h"

#include "core/patterns/baskets.h"
#include "core/patterns/set_tree.h"

namespace lode::bind {

inline BasketsView baskets_view(const Rcpp::List& baskets) {
  const Span<Index> offsets = integers(field(baskets, "offsets"));
  const Span<Index> items = integers(field(baskets, "items"));
  return {offsets, items, static_cast<std::size_t>(Rf_xlength(field(baskets, "labels")))};
}

inline SetTreeSpans tree_spans(const Rcpp::List& tree) {
  return {integers(field(tree, "parent")), integers(field(tree, "item")),
          integers(field(tree, "count"))};
}

// The tree of an itemsets or rules object.
inline SetTreeView tree_view(const Rcpp::List& patterns) {
  return {tree_spans(field(patterns, "tree")),
          static_cast<std::size_t>(Rf_xlength(field(patterns, "labels")))};
}

inline Rcpp::List allocate_tree(std::size_t nodes) {
  return Rcpp::List::create(Rcpp::Named("parent") = allocate<INTSXP>(nodes),
                            Rcpp::Named("item") = allocate<INTSXP>(nodes),
                            Rcpp::Named("count") = allocate<INTSXP>(nodes));
}

inline Rcpp::List to_r(const Baskets& baskets) {
  return Rcpp::List::create(Rcpp::Named("offsets") = to_r(baskets.offsets),
                            Rcpp::Named("items") = to_r(baskets.items));
}

}  // namespace lode::bind
