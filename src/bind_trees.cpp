#include "bind.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/classify/tree_prune.h"
#include "core/classify/tree_route.h"
#include "core/stats/discretize.h"

using namespace lode;
using namespace lode::bind;

namespace {

// A named list that grows a field at a time.
class Fields {
 public:
  Fields& add(const char* name, SEXP value) {
    list_.push_back(Rcpp::RObject(value), name);
    return *this;
  }
  Fields& add(const char* name, const std::vector<double>& values) {
    Rcpp::NumericVector copy = allocate<REALSXP>(values.size());
    std::transform(values.begin(), values.end(), copy.begin(),
                   [](double value) { return std::isnan(value) ? NA_REAL : value; });
    return add(name, copy);
  }
  const Rcpp::List& list() const { return list_; }

 private:
  Rcpp::List list_;
};

// Doubles are ordered, and factors nominal.
std::vector<SplitColumn> split_columns(SEXP x, std::size_t rows) {
  std::vector<SplitColumn> columns(Rf_xlength(x));
  for (std::size_t j = 0; j < columns.size(); ++j) {
    SEXP column = VECTOR_ELT(x, static_cast<R_xlen_t>(j));
    require_intact(static_cast<std::size_t>(Rf_xlength(column)) == rows);
    if (TYPEOF(column) == REALSXP) {
      columns[j].values = REAL(column);
    } else {
      columns[j].codes = integers(column).data();
      columns[j].levels = Rf_xlength(Rf_getAttrib(column, R_LevelsSymbol));
    }
  }
  return columns;
}

// A factor or doubles as a Response, with the labels that it points to.
class BoundResponse {
 public:
  BoundResponse(SEXP y, Criterion criterion, SEXP weights)
      : classes_(Rf_xlength(Rf_getAttrib(y, R_LevelsSymbol))),
        labels_(TYPEOF(y) == REALSXP ? Buffer<Index>() : from_r(y, classes_)),
        response_(TYPEOF(y) == REALSXP
                      ? Response(real_values_or_none(y), real_values_or_none(weights))
                      : Response(criterion, labels_, classes_, real_values_or_none(weights))) {}
  const Response& get() const { return response_; }

 private:
  std::size_t classes_;
  Buffer<Index> labels_;
  Response response_;
};

Rcpp::List nodes_to_r(const Tree& tree) {
  Fields fields;
  const std::size_t size = tree.nodes.size();
  const auto whole = [&](const char* name, Index TreeNode::*member, Index shift) {
    Rcpp::IntegerVector values = allocate<INTSXP>(size);
    std::transform(tree.nodes.begin(), tree.nodes.end(), values.begin(), [&](const TreeNode& node) {
      return node.*member < 0 ? NA_INTEGER : node.*member + shift;
    });
    fields.add(name, values);
  };
  std::vector<double> values(size);
  const auto real = [&](const char* name, double TreeNode::*member) {
    for (std::size_t i = 0; i < size; ++i) values[i] = tree.nodes[i].*member;
    fields.add(name, values);
  };
  whole("parent", &TreeNode::parent, 1);
  whole("depth", &TreeNode::depth, 0);
  whole("rows", &TreeNode::rows, 0);
  whole("column", &TreeNode::column, 1);
  real("threshold", &TreeNode::threshold);
  real("gap", &TreeNode::gap);
  real("gain", &TreeNode::gain);
  real("weight", &TreeNode::weight);
  real("impurity", &TreeNode::impurity);
  real("risk", &TreeNode::risk);
  for (std::size_t i = 0; i < size; ++i) {
    values[i] = tree.nodes[i].prediction + (tree.counts.empty() ? 0 : 1);
  }
  fields.add("prediction", values);

  const Rcpp::LogicalVector larger = allocate<LGLSXP>(size);
  const Rcpp::List levels = allocate<VECSXP>(size);
  const Index* codes = tree.levels.data();
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t count = tree.nodes[i].level_count;
    LOGICAL(larger)[i] = tree.nodes[i].larger ? 1 : 0;
    if (count > 0) SET_VECTOR_ELT(levels, static_cast<R_xlen_t>(i), to_r({codes, count}, 0));
    codes += count;
  }
  return fields.add("larger", larger).add("levels", levels).list();
}

// As much of a stored tree as routing and pruning read. They check how the nodes are linked.
Tree tree_from_r(SEXP nodes) {
  const Span<Index> parent = integers(field(nodes, "parent"));
  const Span<Index> column = integers(field(nodes, "column"));
  const Span<const double> threshold = real_values_or_none(field(nodes, "threshold"));
  const Span<const double> risk = real_values_or_none(field(nodes, "risk"));
  SEXP larger = field(nodes, "larger");
  SEXP levels = field(nodes, "levels");
  const std::size_t size = parent.size();
  require_intact(column.size() == size && threshold.size() == size && risk.size() == size &&
                 TYPEOF(larger) == LGLSXP && static_cast<std::size_t>(XLENGTH(larger)) == size &&
                 TYPEOF(levels) == VECSXP && XLENGTH(levels) == XLENGTH(larger));
  Tree tree;
  tree.nodes.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    TreeNode& node = tree.nodes[i];
    require_intact(risk[i] >= 0);
    node.parent = std::max(parent[i], 0) - 1;
    node.column = std::max(column[i], 0) - 1;
    node.threshold = threshold[i];
    node.risk = risk[i];
    node.larger = LOGICAL(larger)[i] == 1;
    SEXP own = VECTOR_ELT(levels, static_cast<R_xlen_t>(i));
    if (Rf_isNull(own)) continue;
    const Span<Index> codes = integers(own);
    node.level_count = static_cast<Index>(codes.size());
    tree.levels.insert(tree.levels.end(), codes.begin(), codes.end());
  }
  return tree;
}

Fields path_to_r(const PruningPath& path) {
  return Fields()
      .add("collapse", path.collapse)
      .add("complexity", path.complexity)
      .add("leaves", to_r(path.leaves))
      .add("risk", path.risk);
}

// The order of `pruning_methods` in R.
enum class Pruning { cv, holdout, none, complexity };

}  // namespace

// The splits of each column, and the place of its `best`, or 0.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_list_splits(const Rcpp::List& settings, SEXP x, SEXP y, SEXP criterion) {
  Session session(settings);
  Context& context = session.context();
  const BoundResponse bound(y, as_enum<Criterion>(criterion), R_NilValue);
  const Response& response = bound.get();
  const std::vector<SplitColumn> columns = split_columns(x, response.rows());
  const auto rows = static_cast<double>(response.rows());
  const SplitRules rules{&response, 1, 0, tie_tolerance(response, &rows)};
  struct Listed {
    std::vector<double> value, threshold, impurity, gain;
    std::vector<Index> left, right, levels, level_counts;
    Index best = -1;
  };
  std::vector<Listed> lists(columns.size());
  const std::size_t work = 50 * columns.size() * response.rows();
  parallel_for(context, columns.size(), work, [&](std::size_t j, Context& worker) {
    Listed& list = lists[j];
    double best_gain = -HUGE_VAL;
    const SplitVisitor visit = [&](const Split& split) {
      if (split.rows[1] > 0 && split.gain > best_gain + rules.tolerance) {
        best_gain = split.gain;
        list.best = static_cast<Index>(list.gain.size());
      }
      list.value.push_back(split.last_left);
      list.threshold.push_back(split.threshold());
      list.impurity.push_back(split.impurity / static_cast<double>(split.rows[0] + split.rows[1]));
      list.gain.push_back(split.gain / rows);
      list.left.push_back(static_cast<Index>(split.rows[0]));
      list.right.push_back(static_cast<Index>(split.rows[1]));
      list.levels.insert(list.levels.end(), split.levels[0].begin(), split.levels[0].end());
      if (columns[j].nominal())
        list.level_counts.push_back(static_cast<Index>(split.levels[0].size()));
    };
    if (columns[j].nominal()) {
      Buffer<Entry> entries(response.rows());
      for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = response.entry(i);
      const Split best = SubsetSearch().best(worker, rules, columns[j], entries, visit);
      if (list.gain.empty() && best.found()) visit(best);
    } else {
      const Buffer<Entry> sorted = RowSorter().sort(worker, response, columns[j].values);
      CutSearch search;
      search.survey(worker, rules, columns[j].values, sorted);
      search.list(worker, visit);
    }
  });
  Rcpp::List result(lists.size());
  for (R_xlen_t j = 0; j < result.size(); ++j) {
    const Listed list = std::move(lists[j]);
    result[j] = Fields()
                    .add("value", list.value)
                    .add("threshold", list.threshold)
                    .add("left", to_r(list.left))
                    .add("right", to_r(list.right))
                    .add("impurity", list.impurity)
                    .add("gain", list.gain)
                    .add("levels", to_r(list.levels))
                    .add("level_counts", to_r(list.level_counts))
                    .add("best", Rcpp::wrap(list.best + 1))
                    .list();
  }
  return result;
}

// By entropy if `critical` is NaN, else by ChiMerge. `bins` is 0 if their number is free.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_class_cuts(const Rcpp::List& settings, SEXP x, SEXP y, double critical, SEXP bins,
                           bool tracing) {
  Session session(settings);
  const BoundResponse bound(y, Criterion::entropy, R_NilValue);
  const Response& response = bound.get();
  const std::vector<SplitColumn> columns = split_columns(x, response.rows());
  const std::size_t wanted = as_size(bins);
  std::vector<std::vector<Gap>> gaps(columns.size());
  std::vector<Trace> traces(columns.size());
  session.context().plan(columns.size());
  const std::size_t work = 50 * columns.size() * response.rows();
  parallel_for(session.context(), columns.size(), work, [&](std::size_t j, Context& worker) {
    Trace* trace = tracing ? &traces[j] : nullptr;
    gaps[j] = std::isnan(critical)
                  ? cut_by_entropy(worker, response, columns[j].values, wanted, trace)
                  : cut_by_chimerge(worker, response, columns[j].values, critical, wanted, trace);
    worker.advance(1);
  });
  Rcpp::List result(columns.size());
  for (R_xlen_t j = 0; j < result.size(); ++j) {
    std::vector<double> below;
    std::vector<double> above;
    for (const Gap gap : gaps[j]) {
      below.push_back(gap.below);
      above.push_back(gap.above);
    }
    result[j] =
        Fields().add("below", below).add("above", above).add("trace", to_r(traces[j])).list();
  }
  return result;
}

// The unpruned tree, and what its way of pruning needs. A holdout is fold 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_grow_tree(const Rcpp::List& settings, SEXP x, SEXP y, SEXP weights, SEXP options) {
  Session session(settings);
  Context& context = session.context();
  const BoundResponse bound(y, as_enum<Criterion>(field(options, "criterion")), weights);
  const std::size_t rows = bound.get().rows();
  const std::vector<SplitColumn> columns = split_columns(x, rows);
  const TreeTask task{columns,
                      &bound.get(),
                      real_values_or_none(field(options, "costs")),
                      as_size(field(options, "max_depth")),
                      as_size(field(options, "min_split")),
                      as_size(field(options, "min_leaf")),
                      Rcpp::as<double>(field(options, "min_gain")),
                      Rcpp::as<double>(field(options, "least_complexity"))};
  const auto pruning = as_enum<Pruning>(field(options, "pruning"));
  const Buffer<Index> folds = from_r(field(options, "folds"), std::max<std::size_t>(rows, 2));
  const std::size_t fold_count =
      folds.empty() ? 0 : *std::max_element(folds.begin(), folds.end()) + 1;
  const bool validating = pruning == Pruning::cv && fold_count > 1;
  context.plan(rows * (validating ? fold_count : 1));

  Trace trace;
  TreeRows all = sort_tree_rows(context, task);
  TreeRows own;
  if (folds.empty() && Rf_isNull(weights)) {
    std::swap(own, all);
  } else {
    own = rows_outside_fold(context, task, all, folds, pruning == Pruning::holdout ? 0 : -1);
  }
  const Tree tree = grow_tree(context, task, std::move(own),
                              Rcpp::as<bool>(field(options, "trace")) ? &trace : nullptr);

  Fields result;
  result.add("nodes", nodes_to_r(tree)).add("counts", tree.counts).add("trace", to_r(trace));
  if (pruning == Pruning::holdout) {
    const HeldOutLoss losses = node_losses(context, task, tree, rows_of_fold(folds, 0));
    const Reduction reduction = reduce_errors(tree, losses.sums);
    result.add("as_leaf", losses.sums)
        .add("as_branch", reduction.branch_losses)
        .add("stays", to_r(reduction.stays));
  } else if (pruning != Pruning::none) {
    const PruningPath path = find_pruning_path(context, tree);
    result.add("path", path_to_r(path).list());
    if (validating) {
      const HeldOutLoss losses = cross_validate_path(context, task, all, folds, fold_count, path);
      result.add("loss", losses.sums).add("squares", losses.squares);
    }
  }
  return result.list();
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_pruning_path(const Rcpp::List& settings, SEXP nodes) {
  Session session(settings);
  return path_to_r(find_pruning_path(session.context(), tree_from_r(nodes))).list();
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_find_leaves(const Rcpp::List& settings, SEXP nodes, SEXP x, SEXP rows) {
  Session session(settings);
  const std::vector<SplitColumn> columns = split_columns(x, as_size(rows));
  const Rcpp::IntegerVector result = allocate<INTSXP>(as_size(rows));
  const Span<Index> leaves = integers(result);
  std::iota(leaves.begin(), leaves.end(), 0);
  find_leaves(session.context(), tree_from_r(nodes), columns, leaves);
  for (Index& leaf : leaves) ++leaf;
  return result;
}
