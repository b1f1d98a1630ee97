#include "bind.h"

#include "core/index/page_insert.h"
#include "core/index/page_load.h"
#include "core/index/page_search.h"

using namespace lode;
using namespace lode::bind;

namespace {

PageRules page_rules(const Rcpp::List& given) {
  const auto whole = [&](const char* name, Index least, Index most) {
    const Span<Index> value = integers(field(given, name));
    require_intact(value.size() == 1 && value[0] >= least && value[0] <= most);
    return value[0];
  };
  PageRules rules;
  rules.type = static_cast<PageType>(whole("type", 1, 4) - 1);
  rules.dims = whole("dims", 1, INT32_MAX);
  rules.boxes = whole("boxes", 0, 1) == 1;
  rules.capacity = whole("capacity", 1, INT32_MAX);
  rules.fanout = whole("fanout", 2, INT32_MAX);
  rules.farthest_seeds = whole("seeds", 1, 2) == 2;
  const Buffer<Index> columns = from_r(field(given, "columns"), rules.dims);
  require_intact(rules.type != PageType::sorted || !columns.empty());
  rules.sort_columns.assign(columns.begin(), columns.end());
  return rules;
}

PageTree page_tree(const Rcpp::List& tree) {
  return {page_rules(field(tree, "rules")),    integers(field(tree, "links")),
          stored_matrix(field(tree, "lower")), stored_matrix(field(tree, "upper")),
          integers(field(tree, "rows")),       stored_matrix(field(tree, "keys"))};
}

Rcpp::List stored_tree(Context& context, const PageDraft& draft, SEXP rules) {
  const StoredPages stored = store_pages(context, draft);
  Rcpp::NumericMatrix keys = new_matrix(stored.rows.size(), draft.keys().columns());
  gather_keys(context, draft.keys(), stored.rows, keys.begin());
  return Rcpp::List::create(Rcpp::Named("rules") = rules, Rcpp::Named("links") = to_r(stored.links),
                            Rcpp::Named("lower") = to_r(stored.lower),
                            Rcpp::Named("upper") = to_r(stored.upper),
                            Rcpp::Named("rows") = to_r(stored.rows), Rcpp::Named("keys") = keys);
}

// A list with one vector for each query, of `value(hit)`.
template <int Type, class Hit, class Value>
Rcpp::List list_hits(const PageAnswers<Hit>& answers, Value value) {
  Rcpp::List lists = allocate<VECSXP>(answers.hits.size());
  Rcpp::unwindProtect([&] {
    for (std::size_t i = 0; i < answers.hits.size(); ++i) {
      const Span<const Hit> hits = answers.hits[i];
      SEXP vector = SET_VECTOR_ELT(lists, i, Rf_allocVector(Type, hits.size()));
      if constexpr (Type == INTSXP) {
        std::transform(hits.begin(), hits.end(), INTEGER(vector), value);
      } else {
        std::transform(hits.begin(), hits.end(), REAL(vector), value);
      }
      if (i % 65536 == 65535) R_CheckUserInterrupt();
    }
    return R_NilValue;
  });
  return lists;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_index_load(const Rcpp::List& settings, SEXP rules, SEXP keys) {
  Session session(settings);
  return stored_tree(session.context(),
                     load_pages(session.context(), page_rules(rules), stored_matrix(keys)), rules);
}

// `keys` has the rows of `tree`, and then the new ones.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_index_insert(const Rcpp::List& settings, const Rcpp::List& tree, SEXP keys,
                             bool traced) {
  Session session(settings);
  const PageTree before = page_tree(tree);
  PageDraft draft(session.context(), before, stored_matrix(keys));
  Trace trace;
  insert_into_pages(session.context(), draft, before.size(), traced ? &trace : nullptr);
  return Rcpp::List::create(
      Rcpp::Named("tree") = stored_tree(session.context(), draft, field(tree, "rules")),
      Rcpp::Named("trace") = to_r(trace));
}

// Fails unless all pages form one tree.
// [[Rcpp::export(rng = false)]]
void core_index_check(const Rcpp::List& settings, const Rcpp::List& tree) {
  Session session(settings);
  const PageTree stored = page_tree(tree);
  const PageDraft draft(session.context(), stored, stored.keys());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_index_nearest(const Rcpp::List& settings, const Rcpp::List& tree, SEXP query,
                              bool own, SEXP metric, SEXP k) {
  Session session(settings);
  const PageQueries queries{stored_matrix(query), own, as_enum<Metric>(metric)};
  Rcpp::NumericMatrix distances = new_matrix(queries.points.rows(), as_size(k));
  Rcpp::IntegerVector rows = allocate<INTSXP>(distances.size());
  rows.attr("dim") = distances.attr("dim");
  const Buffer<Index> pages = nearest_in_pages(session.context(), page_tree(tree), queries,
                                               as_size(k), 1, rows.begin(), distances.begin());
  return Rcpp::List::create(Rcpp::Named("index") = rows, Rcpp::Named("distance") = distances,
                            Rcpp::Named("pages") = to_r(pages));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_index_within(const Rcpp::List& settings, const Rcpp::List& tree, SEXP query,
                             bool own, SEXP metric, double radius, SEXP most_hits) {
  Session session(settings);
  const PageAnswers<PageHit> answers = within_in_pages(
      session.context(), page_tree(tree), {stored_matrix(query), own, as_enum<Metric>(metric)},
      radius, as_size(most_hits));
  return Rcpp::List::create(
      Rcpp::Named("index") = list_hits<INTSXP>(answers, [](PageHit hit) { return hit.row + 1; }),
      Rcpp::Named("distance") =
          list_hits<REALSXP>(answers, [](PageHit hit) { return hit.distance; }),
      Rcpp::Named("pages") = to_r(answers.pages));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_index_steps(const Rcpp::List& settings, const Rcpp::List& tree, SEXP query,
                            SEXP metric, SEXP k, double radius) {
  Session session(settings);
  Trace trace;
  trace_best_first(session.context(), page_tree(tree),
                   {stored_matrix(query), false, as_enum<Metric>(metric)}, as_size(k), radius,
                   trace);
  return to_r(trace);
}

// `x` is a stored tree or a matrix of points.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_find_in_box(const Rcpp::List& settings, SEXP x, const Rcpp::NumericMatrix& lower,
                            const Rcpp::NumericMatrix& upper, SEXP relation, SEXP most_hits) {
  Session session(settings);
  const auto how = as_enum<BoxRelation>(relation);
  std::vector<Index> visited;
  PageAnswers<Index> answers;
  if (Rf_isMatrix(x) != 0) {
    answers = boxes_by_scan(session.context(), stored_matrix(x), view(lower), view(upper), how,
                            as_size(most_hits));
  } else {
    const PageTree tree = page_tree(x);
    require_intact(view(lower).columns() == tree.rules().dims);
    answers = boxes_in_pages(session.context(), tree, view(lower), view(upper), how,
                             as_size(most_hits), &visited);
  }
  return Rcpp::List::create(
      Rcpp::Named("rows") = list_hits<INTSXP>(answers, [](Index row) { return row + 1; }),
      Rcpp::Named("pages") = to_r(answers.pages), Rcpp::Named("visited") = to_r(visited, 1));
}
