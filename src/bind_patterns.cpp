// Baskets and the miners.

#include "bind_patterns.h"

#include "core/patterns/redundancy.h"
#include "core/patterns/rules.h"
#include "core/patterns/threshold.h"

using namespace lode;
using namespace lode::bind;

namespace {

Rcpp::List write_itemsets(Context& context, const FoundSets& found) {
  const Rcpp::List tree = allocate_tree(found.nodes());
  const Rcpp::IntegerVector sets = allocate<INTSXP>(found.sets());
  found.write(context, tree_spans(tree), integers(sets));
  return Rcpp::List::create(Rcpp::Named("tree") = tree, Rcpp::Named("items") = sets);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_group_baskets(const Rcpp::List& settings, SEXP basket, SEXP item, SEXP baskets,
                              SEXP items) {
  Session session(settings);
  const Buffer<Index> owners = from_r(basket, as_size(baskets));
  const Buffer<Index> codes = from_r(item, as_size(items));
  require_intact(owners.size() == codes.size());
  return to_r(group_baskets(session.context(), owners, codes, as_size(baskets)));
}

// [[Rcpp::export(rng = false)]]
std::vector<int> core_count_items(const Rcpp::List& settings, const Rcpp::List& baskets) {
  const Session session(settings);
  return count_items(baskets_view(baskets));
}

// [[Rcpp::export(rng = false)]]
int core_min_count(double support, int baskets) { return Threshold(support).min_count(baskets); }

// [[Rcpp::export(rng = false)]]
Rcpp::List core_itemsets(const Rcpp::List& settings, const Rcpp::List& baskets,
                         const Rcpp::List& given) {
  Session session(settings);
  ItemsetOptions options;
  options.min_count = given["min_count"];
  options.target = as_enum<Target>(given["target"]);
  options.max_size = as_size(given["max_size"]);
  options.limit = as_size(given["limit"]);
  return write_itemsets(session.context(),
                        find_itemsets(session.context(), baskets_view(baskets), options));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_rules(const Rcpp::List& settings, const Rcpp::List& baskets,
                      const Rcpp::List& given) {
  Session session(settings);
  Context& context = session.context();
  RuleOptions options;
  options.min_count = given["min_count"];
  options.confidence = given["confidence"];
  options.left = Rcpp::as<std::vector<bool>>(given["lhs"]);
  options.right = Rcpp::as<std::vector<bool>>(given["rhs"]);
  options.min_left = as_size(given["min_lhs"]);
  options.max_left = as_size(given["max_lhs"]);
  options.max_right = as_size(given["max_rhs"]);
  options.limit = as_size(given["limit"]);

  const BasketsView data = baskets_view(baskets);
  const Rcpp::List tree = write_itemsets(
      context, find_itemsets(context, data, itemsets_for_rules(data, options)))["tree"];
  const FoundRules found = find_rules(context, {tree_spans(tree), data.item_count()}, options);
  const Rcpp::IntegerVector left = allocate<INTSXP>(found.size());
  const Rcpp::IntegerVector right = allocate<INTSXP>(found.size());
  const Rcpp::IntegerVector counts = allocate<INTSXP>(found.size());
  found.write(context, {integers(left), integers(right), integers(counts)});
  return Rcpp::List::create(Rcpp::Named("tree") = tree, Rcpp::Named("lhs") = left,
                            Rcpp::Named("rhs") = right, Rcpp::Named("count") = counts);
}

// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector core_redundant(const Rcpp::List& settings, const Rcpp::List& rules) {
  Session session(settings);
  const std::vector<char> flags =
      find_redundant(session.context(), tree_view(rules),
                     {integers(field(rules, "lhs")), integers(field(rules, "rhs")),
                      integers(field(rules, "count"))});
  return {flags.begin(), flags.end()};
}

// Which elements of a list can be joined by unlist() without changing how their values read.
// Doubles only can if there is no text among the others, which would turn 100000 into "1e+05".
// [[Rcpp::export(rng = false)]]
std::vector<bool> core_plain_vectors(const Rcpp::List& x) {
  const auto plain = [](SEXP value) {
    const int type = TYPEOF(value);
    return Rf_isObject(value) == 0 &&
           (type == STRSXP || type == INTSXP || type == REALSXP || type == NILSXP);
  };
  const bool has_text = std::any_of(
      x.begin(), x.end(), [&](SEXP value) { return TYPEOF(value) == STRSXP || !plain(value); });
  std::vector<bool> result;
  for (SEXP value : x) result.push_back(plain(value) && !(has_text && TYPEOF(value) == REALSXP));
  return result;
}
