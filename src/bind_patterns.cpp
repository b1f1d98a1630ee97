// Baskets and the miners.

#include "bind_patterns.h"

#include <optional>

#include "core/patterns/mining.h"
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

// From the list that R's `constraint_program()` makes, or NULL. It reads the attributes in place.
std::optional<Constraint> as_constraint(SEXP program) {
  if (Rf_isNull(program) != 0) return std::nullopt;
  const Rcpp::List given(program);
  const Span<Index> ops = integers(given["op"]);
  const Span<Index> sides = integers(given["side"]);
  const Span<Index> attributes = integers(given["attribute"]);
  const Rcpp::NumericVector values = given["value"];
  std::vector<Constraint::Step> steps;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    steps.push_back({static_cast<Constraint::Op>(ops[i] - 1),
                     static_cast<Constraint::Side>(sides[i] - 1),
                     static_cast<std::size_t>(attributes[i] - 1), values.begin()[i]});
  }
  std::vector<Index> parents;
  for (const Index parent : integers(given["parents"])) parents.push_back(parent - 1);
  return Constraint(std::move(steps), view(given["attributes"]), std::move(parents));
}

Rcpp::List effort_to_r(const Effort& effort) {
  return Rcpp::List::create(Rcpp::Named("scans") = static_cast<double>(effort.scans),
                            Rcpp::Named("candidates") = static_cast<double>(effort.candidates));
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
  Context& context = session.context();
  std::optional<Constraint> constraint = as_constraint(given["program"]);
  MiningOptions options;
  options.search.min_count = given["min_count"];
  options.search.target = as_enum<Target>(given["target"]);
  options.search.max_size = as_size(given["max_size"]);
  options.search.limit = as_size(given["limit"]);
  options.search.required = Rcpp::as<std::vector<bool>>(given["required"]);
  options.algorithm = as_enum<Algorithm>(given["algorithm"]);
  options.tuning = {given["hash_tree"], as_size(given["buckets"]), as_size(given["sample_size"]),
                    as_size(given["seed"]), as_size(given["memory"])};
  options.constraint = constraint ? &*constraint : nullptr;
  options.push = given["push"];

  const BasketsView data = baskets_view(baskets);
  Effort effort;
  Trace trace;
  const bool traced = given["trace"];
  Rcpp::List found = write_itemsets(
      context, search_itemsets(context, data, options, effort, traced ? &trace : nullptr));
  const Span<Index> sets = integers(found["items"]);
  const std::size_t kept =
      select_itemsets(context, {tree_spans(found["tree"]), data.item_count()}, sets, options);
  if (kept < sets.size()) found["items"] = to_r(sets.part(0, kept));
  return Rcpp::List::create(Rcpp::Named("found") = found,
                            Rcpp::Named("effort") = effort_to_r(effort),
                            Rcpp::Named("trace") = to_r(trace));
}

// Whether each item, as a pattern by itself on every side, satisfies the program.
// [[Rcpp::export(rng = false)]]
std::vector<bool> core_items_satisfy(const Rcpp::List& program, int items) {
  const std::optional<Constraint> constraint = as_constraint(program);
  std::vector<bool> result(items);
  for (Index item = 0; item < items; ++item)
    result[item] = constraint->holds({&item, 1}, {&item, 1});
  return result;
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
  std::optional<Constraint> constraint = as_constraint(given["program"]);
  options.constraint = constraint ? &*constraint : nullptr;
  options.push = given["push"];
  options.required = Rcpp::as<std::vector<bool>>(given["required"]);

  const BasketsView data = baskets_view(baskets);
  Effort effort;
  const Rcpp::List tree = write_itemsets(
      context,
      find_itemsets(context, data, itemsets_for_rules(data, options), effort, nullptr))["tree"];
  const FoundRules found = find_rules(context, {tree_spans(tree), data.item_count()}, options);
  const Rcpp::IntegerVector left = allocate<INTSXP>(found.size());
  const Rcpp::IntegerVector right = allocate<INTSXP>(found.size());
  const Rcpp::IntegerVector counts = allocate<INTSXP>(found.size());
  found.write(context, {integers(left), integers(right), integers(counts)});
  const Rcpp::List rules =
      Rcpp::List::create(Rcpp::Named("tree") = tree, Rcpp::Named("lhs") = left,
                         Rcpp::Named("rhs") = right, Rcpp::Named("count") = counts);
  return Rcpp::List::create(Rcpp::Named("found") = rules,
                            Rcpp::Named("effort") = effort_to_r(effort));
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
