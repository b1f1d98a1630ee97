#include "bind.h"

#include "bind_space.h"
#include "core/cluster/diana.h"
#include "core/cluster/linkage.h"
#include "core/cluster/monothetic.h"
#include "core/cluster/single_pass.h"

using namespace lode;
using namespace lode::bind;

namespace {

// One field of each element, as an R vector.
template <int Type, class Element, class Field>
Rcpp::Vector<Type> member_values(const std::vector<Element>& elements, Field Element::*member,
                                 Field shift = 0) {
  Rcpp::Vector<Type> values = allocate<Type>(elements.size());
  std::transform(elements.begin(), elements.end(), values.begin(),
                 [&](const Element& element) { return element.*member + shift; });
  return values;
}

Rcpp::List merges_to_r(const Merges& merges, std::size_t rows, const Trace& trace) {
  const Dendrogram tree = to_dendrogram(merges, rows);
  return Rcpp::List::create(
      Rcpp::Named("left") = to_r(tree.left), Rcpp::Named("right") = to_r(tree.right),
      Rcpp::Named("height") = member_values<REALSXP>(merges, &Merge::height),
      Rcpp::Named("low") = member_values<INTSXP>(merges, &Merge::low, 1),
      Rcpp::Named("high") = member_values<INTSXP>(merges, &Merge::high, 1),
      Rcpp::Named("sizes") = to_r(tree.sizes), Rcpp::Named("order") = to_r(tree.order, 1),
      Rcpp::Named("trace") = to_r(trace));
}

LinkageOptions linkage_options(const Rcpp::List& given) {
  LinkageOptions options;
  options.linkage = as_enum<Linkage>(given["linkage"]);
  options.weights = real_values_or_none(given["weights"]);
  options.neighbors = as_size(given["neighbors"]);
  options.stop = {as_size(given["k"]), given["height"]};
  options.stepwise = given["stepwise"];
  return options;
}

// The clusters of a single pass so far.
Centroids stored_clusters(const Rcpp::List& state, std::size_t dims) {
  const Span<const double> sizes = real_values_or_none(state["sizes"]);
  const Span<const double> leaders = real_values_or_none(state["leaders"]);
  const Span<const double> offsets = real_values_or_none(state["offsets"]);
  const std::size_t k = sizes.size();
  require_intact(leaders.size() == k * dims && offsets.size() == k * dims);
  Centroids clusters(dims, Centroids::Rule::mean);
  for (std::size_t i = 0; i < k; ++i) {
    double* offset = clusters.offset(clusters.push({leaders.data(), k, dims}, i, sizes[i]));
    for (std::size_t j = 0; j < dims; ++j) {
      offset[j] = offsets[j * k + i];
      require_intact(std::abs(offset[j]) + std::abs(leaders[j * k + i]) < 1e150 && sizes[i] >= 1);
    }
  }
  return clusters;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
bool core_linkage_stores_pairs(const Rcpp::List& settings, SEXP space, const Rcpp::List& given) {
  const Session session(settings);
  return linkage_stores_pairs(*make_space(space), linkage_options(given));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_linkage(const Rcpp::List& settings, SEXP space, const Rcpp::List& given,
                        bool traced) {
  Session session(settings);
  const auto rows = make_space(space);
  Trace trace;
  const Merges merges =
      linkage(session.context(), *rows, linkage_options(given), traced ? &trace : nullptr);
  return merges_to_r(merges, rows->size(), trace);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_diana(const Rcpp::List& settings, SEXP space, bool traced) {
  Session session(settings);
  const auto rows = make_space(space);
  Trace trace;
  const Merges merges = diana(session.context(), *rows, traced ? &trace : nullptr);
  return merges_to_r(merges, rows->size(), trace);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_cut_hierarchy(const Rcpp::List& settings, SEXP left, SEXP right,
                                       SEXP rows) {
  const Session session(settings);
  return to_r(cut_dendrogram(integers(left), integers(right), as_size(rows)), 1);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_single_pass(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                            const Rcpp::List& state, double threshold) {
  Session session(settings);
  Centroids clusters = stored_clusters(state, x.ncol());
  const std::vector<Index> labels = single_pass(session.context(), clusters, view(x), threshold);
  Points offsets(clusters.size(), clusters.dims());
  for (Index i = 0; i < static_cast<Index>(clusters.size()); ++i) {
    std::copy_n(clusters.offset(i), clusters.dims(), offsets[i]);
  }
  return Rcpp::List::create(Rcpp::Named("cluster") = to_r(labels, 1),
                            Rcpp::Named("offsets") = to_r(offsets));
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_single_pass_predict(const Rcpp::List& settings,
                                             const Rcpp::NumericMatrix& x, const Rcpp::List& state,
                                             double threshold) {
  Session session(settings);
  Centroids clusters = stored_clusters(state, x.ncol());
  return to_r(single_pass_predict(session.context(), clusters, view(x), threshold), 1);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_monothetic(const Rcpp::List& settings, const Rcpp::NumericMatrix& x, SEXP k,
                           SEXP criterion) {
  using Split = MonotheticSplit;
  Session session(settings);
  const MonotheticTree tree =
      monothetic(session.context(), view(x), as_size(k), as_enum<MonotheticCriterion>(criterion));
  return Rcpp::List::create(
      Rcpp::Named("node") = member_values<INTSXP>(tree.splits, &Split::node, 1),
      Rcpp::Named("column") = member_values<INTSXP>(tree.splits, &Split::column, 1),
      Rcpp::Named("threshold") = member_values<REALSXP>(tree.splits, &Split::threshold),
      Rcpp::Named("above") = member_values<REALSXP>(tree.splits, &Split::above),
      Rcpp::Named("gain") = member_values<REALSXP>(tree.splits, &Split::gain),
      Rcpp::Named("lower") = member_values<INTSXP>(tree.splits, &Split::lower_size),
      Rcpp::Named("upper") = member_values<INTSXP>(tree.splits, &Split::upper_size),
      Rcpp::Named("leaves") = to_r(tree.leaves, 1), Rcpp::Named("total") = tree.total);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_monothetic_leaves(const Rcpp::List& settings, const Rcpp::NumericMatrix& x,
                                           const Rcpp::List& stored) {
  Session session(settings);
  const Span<const double> thresholds = real_values_or_none(stored["threshold"]);
  const Buffer<Index> nodes = from_r(stored["node"], 2 * thresholds.size());
  const Buffer<Index> columns = from_r(stored["column"], x.ncol());
  require_intact(nodes.size() == thresholds.size() && columns.size() == thresholds.size());
  std::vector<MonotheticSplit> splits;
  for (std::size_t s = 0; s < nodes.size(); ++s) {
    splits.push_back({nodes[s], columns[s], thresholds[s], 0, 0, 0, 0});
  }
  return to_r(monothetic_leaves(session.context(), view(x), splits), 1);
}
