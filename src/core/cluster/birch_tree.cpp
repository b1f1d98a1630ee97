#include "core/base/unfused.h"

#include "core/cluster/birch_tree.h"

#include <algorithm>
#include <limits>

#include "core/base/error.h"

namespace lode {

void trace_cf_event(Trace* trace, std::size_t step, CfEvent event, std::size_t depth) {
  if (trace == nullptr) return;
  trace->add("events", {Trace::position("step", step),
                        Trace::position("event", static_cast<std::size_t>(event)),
                        Trace::position("level", depth)});
}

CfTree::CfTree(const FlatCfTree& flat, const CfRules& rules)
    : rules_(rules), entries_(flat.entries), links_(flat.entries.size()) {
  require_intact(rules.branching >= 2 && rules.leaf_size >= 2 && rules.threshold >= 0);
  const std::size_t inner = flat.first_leaf_entry();
  std::vector<std::size_t> depths(flat.sizes.size());
  std::size_t entry = 0;
  for (std::size_t i = 0; i < flat.sizes.size(); ++i) {
    const Index node = add_node(entry >= inner);
    const bool leaf = nodes_[node].leaf();
    const auto size = static_cast<std::size_t>(flat.sizes[i]);
    require_intact(size >= 1 && size <= capacity(nodes_[node]) &&
                   entry + size <= (leaf ? entries_.size() : inner) && inner < entries_.size() &&
                   (!leaf || depths[i] == depths.back()));
    for (const std::size_t end = entry + size; entry < end; ++entry) {
      require_intact(entries_[entry].count >= 1 && entries_[entry].spread >= 0);
      links_[entry] = static_cast<Index>(leaf ? entry - inner : entry + 1);
      if (!leaf) depths[entry + 1] = depths[i] + 1;
      append(node, static_cast<Index>(entry));
    }
  }
  require_intact(entry == entries_.size());
  leaf_entries_ = entry - inner;
  if (nodes_.empty()) add_node(true);
}

// The radius or diameter of the union.
double CfTree::extent(ClusterFeature a, ClusterFeature b, double cost) const {
  const double count = a.count + b.count;
  return std::sqrt(merged_spread(a, b, cost) / (rules_.diameter ? (count - 1) / 2 : count));
}

Index CfTree::add_node(bool leaf) {
  nodes_.emplace_back(entries_.dims(), leaf);
  return static_cast<Index>(nodes_.size() - 1);
}

Index CfTree::add_entry(Index link) {
  links_.push_back(link);
  return entries_.add();
}

void CfTree::add_child(Index parent, Index child) {
  const Index entry = add_entry(child);
  summarise(entry);
  append(parent, entry);
}

// Makes an inner entry the sum of its child's entries.
void CfTree::summarise(Index entry) {
  entries_.clear(entry);
  for (const Index part : nodes_[links_[entry]].entries()) entries_.merge(entry, entries_[part]);
}

void CfTree::absorb(const Visit& visit, ClusterFeature feature) {
  CfNode& node = nodes_[visit.node];
  const Index entry = node.entries()[visit.nearest.slot];
  entries_.merge(entry, feature, visit.nearest.cost);
  node.move(visit.nearest.slot, entries_[entry].mean);
}

Index CfTree::insert(Context& context, ClusterFeature feature, Index tag, Trace* trace,
                     std::size_t step) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  Visit visit{root_, {0, kNone}};
  double merged = kNone;
  Index nearest = 0;
  path_.clear();
  while (leaf_entries_ > 0) {
    const CfNode& node = nodes_[visit.node];
    visit.nearest = node.nearest(context.simd(), feature.mean, costs_);
    nearest = node.entries()[visit.nearest.slot];
    context.tick(node.size() * entries_.dims() + 50);
    if (node.leaf()) {
      merged = extent(entries_[nearest], feature, visit.nearest.cost);
      break;
    }
    path_.push_back(visit);
    visit.node = links_[nearest];
  }
  for (const Visit& above : path_) absorb(above, feature);

  const bool absorbed = merged <= rules_.threshold;
  if (trace != nullptr) {
    trace->add(
        "insertions",
        {Trace::number("distance", std::sqrt(visit.nearest.cost)), Trace::number("extent", merged),
         Trace::number("threshold", rules_.threshold), Trace::flag("absorbed", absorbed)});
  }
  if (absorbed) {
    absorb(visit, feature);
    return links_[nearest];
  }
  const Index entry = add_entry(tag);
  entries_.merge(entry, feature);
  append(visit.node, entry);
  ++leaf_entries_;
  if (nodes_[visit.node].size() > rules_.leaf_size) split_upwards(context, visit.node, trace, step);
  return tag;
}

// The slots of the farthest or the closest two entries, the lower first.
CfTree::Pair CfTree::extreme_pair(Context& context, const CfNode& node, bool farthest) {
  const double sign = farthest ? -1 : 1;
  double best = std::numeric_limits<double>::infinity();
  Pair pair{0, 1};
  for (std::size_t a = 0; a + 1 < node.size(); ++a) {
    node.nearest(context.simd(), entries_[node.entries()[a]].mean, costs_);
    for (std::size_t b = a + 1; b < node.size(); ++b) {
      if (sign * costs_[b] >= best) continue;
      best = sign * costs_[b];
      pair = {a, b};
    }
    context.tick(node.size() * entries_.dims());
  }
  return pair;
}

// Shares the entries of `full` between the two nodes: each joins the nearer of the farthest two
// that has room.
void CfTree::distribute(Context& context, Index full, Index empty) {
  CfNode& node = nodes_[full];
  const auto [first, second] = extreme_pair(context, node, true);
  std::vector<double> to_second;
  node.nearest(context.simd(), entries_[node.entries()[first]].mean, costs_);
  node.nearest(context.simd(), entries_[node.entries()[second]].mean, to_second);
  std::size_t room[2] = {capacity(node) - 1, capacity(node) - 1};
  const std::vector<Index> entries = node.release();
  for (std::size_t slot = 0; slot < entries.size(); ++slot) {
    bool moves = slot == second;
    if (slot != first && slot != second) {
      moves = room[0] == 0 || (room[1] > 0 && to_second[slot] < costs_[slot]);
      --room[moves ? 1 : 0];
    }
    append(moves ? empty : full, entries[slot]);
  }
}

void CfTree::split_upwards(Context& context, Index node, Trace* trace, std::size_t step) {
  // Nodes of two or three entries can split on every level for every row, if the rows are sorted.
  if (nodes_.size() - dropped_nodes_ > 20 * leaf_entries_ + 10'000) {
    throw Error("The CF-tree has degenerated into chains. Raise `branching`, or shuffle the rows.");
  }
  for (;; path_.pop_back()) {
    const Index sibling = add_node(nodes_[node].leaf());
    distribute(context, node, sibling);
    trace_cf_event(trace, step, CfEvent::split, path_.size());
    if (path_.empty()) {
      root_ = add_node(false);
      add_child(root_, node);
      add_child(root_, sibling);
      trace_cf_event(trace, step, CfEvent::root, 0);
      return;
    }
    node = path_.back().node;
    const std::size_t slot = path_.back().nearest.slot;
    const Index entry = nodes_[node].entries()[slot];
    summarise(entry);
    nodes_[node].move(slot, entries_[entry].mean);
    add_child(node, sibling);
    if (nodes_[node].size() <= rules_.branching) {
      if (rules_.refine) refine(context, node, {slot, nodes_[node].size() - 1}, trace, step);
      return;
    }
  }
}

// Merges the two closest children of `parent`, unless they have just been split.
void CfTree::refine(Context& context, Index parent, Pair split, Trace* trace, std::size_t step) {
  const Pair closest = extreme_pair(context, nodes_[parent], false);
  if (closest == split) return;
  const std::vector<Index> entries = nodes_[parent].release();
  const Index kept = entries[closest.first];
  const Index other = entries[closest.second];
  for (const Index entry : nodes_[links_[other]].release()) append(links_[kept], entry);

  const bool resplit = nodes_[links_[kept]].size() > capacity(nodes_[links_[kept]]);
  if (resplit) {
    distribute(context, links_[kept], links_[other]);
    summarise(other);
  } else {
    ++dropped_nodes_;
  }
  summarise(kept);
  for (const Index entry : entries) {
    if (resplit || entry != other) append(parent, entry);
  }
  trace_cf_event(trace, step, resplit ? CfEvent::resplit : CfEvent::merge, path_.size());
}

FlatCfTree CfTree::flatten(std::vector<Index>& tags) const {
  FlatCfTree flat{{}, ClusterFeatures(0, entries_.dims())};
  tags.clear();
  std::vector<Index> queue(leaf_entries_ > 0 ? 1 : 0, root_);
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const CfNode& node = nodes_[queue[i]];
    flat.sizes.push_back(static_cast<Index>(node.size()));
    for (const Index entry : node.entries()) {
      flat.entries.merge(flat.entries.add(), entries_[entry]);
      (node.leaf() ? tags : queue).push_back(links_[entry]);
    }
  }
  return flat;
}

double CfTree::next_threshold(Context& context) const {
  std::vector<double> extents;
  std::vector<double> costs;
  for (const CfNode& node : nodes_) {
    for (std::size_t a = 0; node.leaf() && node.size() > 1 && a < node.size(); ++a) {
      const ClusterFeature own = entries_[node.entries()[a]];
      node.nearest(context.simd(), own.mean, costs);
      costs[a] = std::numeric_limits<double>::infinity();
      const auto b = std::min_element(costs.begin(), costs.begin() + node.size()) - costs.begin();
      const double merged = extent(own, entries_[node.entries()[b]], costs[b]);
      if (merged > rules_.threshold) extents.push_back(merged);
      context.tick(node.size() * entries_.dims());
    }
  }
  // Growing by a least factor bounds the number of rebuilds.
  if (extents.empty()) return std::max(1.25 * rules_.threshold, 1e-150);
  const auto third = extents.begin() + extents.size() / 3;
  std::nth_element(extents.begin(), third, extents.end());
  return std::max(*third, 1.01 * rules_.threshold);
}

}  // namespace lode
