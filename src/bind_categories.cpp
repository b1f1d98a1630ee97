#include "bind_space.h"

#include "core/cluster/cobweb.h"
#include "core/cluster/rock.h"

using namespace lode;
using namespace lode::bind;

namespace {

ConceptColumns concept_columns(const Rcpp::List& given) {
  const Span<Index> levels = integers(given["levels"]);
  return {{levels.begin(), levels.end()}, given["acuity"], as_size(given["most_bytes"])};
}

// A tree's vectors are the core's own, and count from 0.
ConceptTreeView concept_tree(const Rcpp::List& tree) {
  require_intact(tree.size() == 5);
  SEXP moments = tree["moments"];
  require_intact(TYPEOF(moments) == REALSXP);
  return {integers(tree["parents"]),
          integers(tree["sizes"]),
          integers(tree["counts"]),
          {REAL(moments), static_cast<std::size_t>(XLENGTH(moments))},
          integers(tree["leaves"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_rock(const Rcpp::List& settings, SEXP space, const Rcpp::List& given, SEXP shown) {
  Session session(settings);
  const RockOptions options{as_size(given["k"]), given["theta"], given["goodness"],
                            as_size(given["min_size"]), as_size(given["most_pairs"])};
  const std::unique_ptr<Space> rows = make_space(space);
  const RockResult fit = rock(session.context(), *rows, options, from_r(shown, rows->size()));
  Rcpp::NumericMatrix merges(static_cast<int>(fit.merges.size()), 4);
  for (std::size_t i = 0; i < fit.merges.size(); ++i) {
    merges(i, 0) = fit.merges[i].first + 1;
    merges(i, 1) = fit.merges[i].second + 1;
    merges(i, 2) = fit.merges[i].links;
    merges(i, 3) = fit.merges[i].goodness;
  }
  return Rcpp::List::create(
      Rcpp::Named("cluster") = to_r(fit.labels, 1), Rcpp::Named("neighbors") = to_r(fit.neighbors),
      Rcpp::Named("merges") = merges, Rcpp::Named("links") = to_r(fit.shown_links));
}

// `cluster` is 0 for noise.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_rock_assign(const Rcpp::List& settings, SEXP space, SEXP queries,
                                     SEXP cluster, SEXP clusters, double theta) {
  Session session(settings);
  const std::size_t k = as_size(clusters);
  Buffer<Index> labels;
  for (const Index label : integers(cluster)) {
    require_intact(static_cast<std::size_t>(label) <= k);
    labels.push_back(label - 1);
  }
  return to_r(rock_assign(session.context(), *make_space(space, queries), labels, k, theta), 1);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_cobweb(const Rcpp::List& settings, const Rcpp::List& columns,
                       const Rcpp::List& before, const Rcpp::NumericMatrix& x, double cutoff,
                       bool prune, bool traced) {
  Session session(settings);
  Trace trace;
  const ConceptTree tree = cobweb(session.context(), concept_columns(columns), concept_tree(before),
                                  view(x), {cutoff, prune}, traced ? &trace : nullptr);
  Rcpp::NumericVector moments = allocate<REALSXP>(tree.moments.size());
  std::copy(tree.moments.begin(), tree.moments.end(), moments.begin());
  const Rcpp::List stored = Rcpp::List::create(
      Rcpp::Named("parents") = to_r(tree.parents), Rcpp::Named("sizes") = to_r(tree.sizes),
      Rcpp::Named("counts") = to_r(tree.counts), Rcpp::Named("moments") = moments,
      Rcpp::Named("leaves") = to_r(tree.leaves), Rcpp::Named("depths") = to_r(tree.depths),
      Rcpp::Named("scores") = tree.scores, Rcpp::Named("crowded") = tree.crowded);
  return Rcpp::List::create(Rcpp::Named("tree") = stored, Rcpp::Named("trace") = to_r(trace));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_cobweb_descend(const Rcpp::List& settings, const Rcpp::List& columns,
                                        const Rcpp::List& tree, const Rcpp::NumericMatrix& x) {
  Session session(settings);
  return to_r(
      cobweb_descend(session.context(), concept_columns(columns), concept_tree(tree), view(x)), 1);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_concept_scores(const Rcpp::List& settings, const Rcpp::List& columns,
                                        const Rcpp::NumericMatrix& x, SEXP cluster, SEXP clusters) {
  Session session(settings);
  const std::size_t k = as_size(clusters);
  return to_r(
      concept_scores(session.context(), concept_columns(columns), view(x), from_r(cluster, k), k));
}
