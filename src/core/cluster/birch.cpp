#include "core/cluster/birch.h"

#include <numeric>

#include "core/cluster/linkage.h"
#include "core/index/center_search.h"

namespace lode {
namespace {

// A tree under a budget, which remembers where the entries that a rebuild absorbed have gone.
class BudgetedTree {
 public:
  BudgetedTree(const FlatCfTree& flat, const CfRules& rules)
      : tree_(flat, rules), heirs_(tree_.leaf_entries()) {
    std::iota(heirs_.begin(), heirs_.end(), 0);
  }

  const CfTree& tree() const { return tree_; }
  std::size_t rebuilds() const { return rebuilds_; }

  Index insert(Context& context, const double* row, Trace* trace, std::size_t step) {
    const auto fresh = static_cast<Index>(heirs_.size());
    const Index tag = tree_.insert(context, {1, 0, row}, fresh, trace, step);
    if (tag == fresh) heirs_.push_back(fresh);
    return tag;
  }

  void rebuild(Context& context) {
    std::vector<Index> tags;
    const FlatCfTree old = tree_.flatten(tags);
    CfRules rules = tree_.rules();
    rules.threshold = tree_.next_threshold(context);
    tree_ = CfTree({{}, ClusterFeatures(0, old.entries.dims())}, rules);
    for (std::size_t i = 0; i < tags.size(); ++i) {
      heirs_[tags[i]] = tree_.insert(context, old.entries[old.first_leaf_entry() + i], tags[i]);
    }
    ++rebuilds_;
  }

  // For every tag that was ever given, the place in `tags` of the entry that now holds its rows.
  std::vector<Index> places(const std::vector<Index>& tags) {
    std::vector<Index> result(heirs_.size());
    for (std::size_t i = 0; i < tags.size(); ++i) result[tags[i]] = static_cast<Index>(i);
    for (std::size_t tag = 0; tag < heirs_.size(); ++tag) {
      Index heir = heirs_[tag];
      while (heirs_[heir] != heir) heir = heirs_[heir] = heirs_[heirs_[heir]];
      result[tag] = result[heir];
    }
    return result;
  }

 private:
  CfTree tree_;
  std::vector<Index> heirs_;  // By tag: itself while the entry lives.
  std::size_t rebuilds_ = 0;
};

void record_tree(const CfTree& tree, std::size_t step, Trace& trace) {
  std::vector<Index> tags;
  const FlatCfTree flat = tree.flatten(tags);
  for (const Index size : flat.sizes) {
    trace.add("nodes", {Trace::position("step", step), Trace::count("size", size)});
  }
  for (std::size_t e = 0; e < flat.entries.size(); ++e) {
    const ClusterFeature entry = flat.entries[e];
    trace.add("entries", {Trace::position("step", step), Trace::number("n", entry.count),
                          Trace::number("spread", entry.spread)});
    for (const double value : Span(entry.mean, flat.entries.dims())) {
      trace.add("centroids", {Trace::number("value", value)});
    }
  }
}

}  // namespace

BirchResult birch(Context& context, MatrixView x, const FlatCfTree& tree, const CfRules& rules,
                  std::size_t budget, Trace* trace) {
  BudgetedTree growing(tree, rules);
  const std::size_t earlier = growing.tree().leaf_entries();
  Buffer<Index> rows(x.rows());
  Points row(1, x.columns());
  context.plan(x.rows());
  while (growing.tree().leaf_entries() > budget) growing.rebuild(context);
  for (std::size_t i = 0; i < x.rows(); ++i) {
    row.set(0, x, i);
    rows[i] = growing.insert(context, row[0], trace, i);
    while (growing.tree().leaf_entries() > budget) {
      growing.rebuild(context);
      trace_cf_event(trace, i, CfEvent::rebuild, 0);
    }
    if (trace != nullptr) record_tree(growing.tree(), i, *trace);
    if (i % 1024 == 1023) context.advance(1024);
  }

  std::vector<Index> tags;
  FlatCfTree flat = growing.tree().flatten(tags);
  std::vector<Index> places = growing.places(tags);
  for (Index& tag : rows) tag = places[tag];
  places.resize(earlier);
  return {std::move(flat), growing.tree().rules().threshold, growing.rebuilds(), std::move(rows),
          std::move(places)};
}

ClusterFeatures merge_features(Context& context, const StoredFeatures& parts,
                               Span<const Index> labels, std::size_t k) {
  ClusterFeatures groups(k, parts.means.columns());
  Points mean(1, groups.dims());
  const bool points = parts.counts.empty();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    mean.set(0, parts.means, i);
    groups.merge(labels[i], {points ? 1 : parts.counts[i], points ? 0 : parts.spreads[i], mean[0]});
    context.tick(4 * groups.dims());
  }
  return groups;
}

FeatureGroups group_features(Context& context, const StoredFeatures& parts, std::size_t k) {
  std::vector<Index> labels = ward_clusters(context, parts.means, parts.counts, k);
  ClusterFeatures groups = merge_features(context, parts, labels, k);
  const Screen screen(context, parts.means, Metric::euclidean);
  for (int round = 0; round < 100; ++round) {
    const Buffer<Index> nearest = nearest_centers(context, screen, groups.means());
    if (std::equal(nearest.begin(), nearest.end(), labels.begin())) break;
    ClusterFeatures moved = merge_features(context, parts, nearest, k);
    std::size_t filled = 0;
    while (filled < k && moved[filled].count > 0) ++filled;
    if (filled < k) break;
    labels.assign(nearest.begin(), nearest.end());
    groups = std::move(moved);
  }
  return {std::move(labels), std::move(groups)};
}

}  // namespace lode
