#include "core/index/centroid_tree.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

#include "core/base/infinity.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

using simd::kTileRows;

// Beyond this, one coordinate says too little, and a node is split between two means instead.
constexpr std::size_t kMostAxisDims = 8;
constexpr std::size_t kSample = 64;

struct Keyed {
  double key;
  Index member;
  bool operator<(const Keyed& other) const { return key < other.key; }
};

// Divides the members of a node in two, by reordering them.
class Splitter {
 public:
  Splitter(const Centroids& centroids, Span<Keyed> members)
      : centroids_(centroids), members_(members), dims_(centroids.dims()) {}

  // Returns the size of the first part. Small nodes are cut into full leaves.
  std::size_t split() {
    const std::size_t count = members_.size();
    std::size_t first = dims_ <= kMostAxisDims ? key_by_axis() : key_by_means();
    first = std::clamp(first, count / 8, count - count / 8);
    if (dims_ <= kMostAxisDims || count <= 4 * kTileRows) {
      const std::size_t leaves = (first + kTileRows / 2) / kTileRows;
      first = kTileRows * std::clamp<std::size_t>(leaves, 1, (count - 1) / kTileRows);
    }
    std::nth_element(members_.begin(), members_.begin() + first, members_.end());
    return first;
  }

 private:
  Index sampled(std::size_t i) const { return members_[i * members_.size() / kSample].member; }

  std::size_t key_by_axis() {
    std::size_t axis = 0;
    double widest = 0;
    for (std::size_t j = 0; j < dims_; ++j) {
      double lower = kInfinity;
      double upper = -kInfinity;
      for (std::size_t i = 0; i < kSample; ++i) {
        lower = std::min(lower, centroids_.coordinate(sampled(i), j));
        upper = std::max(upper, centroids_.coordinate(sampled(i), j));
      }
      if (upper - lower > widest) axis = j;
      widest = std::max(widest, upper - lower);
    }
    for (Keyed& each : members_) each.key = centroids_.coordinate(each.member, axis);
    return members_.size() / 2;
  }

  // Negative on the side of the first mean. Anchors lie close enough to their centroids.
  double side(Index member) const {
    const double* point = centroids_.anchor(member);
    double even = 0;
    double odd = 0;
    std::size_t j = 0;
    for (; j + 1 < dims_; j += 2) {
      even += (point[j] - middle_[j]) * direction_[j];
      odd += (point[j + 1] - middle_[j + 1]) * direction_[j + 1];
    }
    return even + odd + (j < dims_ ? (point[j] - middle_[j]) * direction_[j] : 0);
  }

  void aim(const double* from, const double* to) {
    for (std::size_t j = 0; j < dims_; ++j) {
      middle_[j] = (from[j] + to[j]) / 2;
      direction_[j] = to[j] - from[j];
    }
  }

  std::size_t key_by_means() {
    middle_.resize(dims_);
    direction_.resize(dims_);
    aim(centroids_.anchor(sampled(0)), centroids_.anchor(sampled(kSample - 1)));
    for (int round = 0; round < 3; ++round) {
      Points means(2, dims_);
      double counts[2] = {};
      for (std::size_t i = 0; i < kSample; ++i) {
        const std::size_t part = side(sampled(i)) < 0 ? 0 : 1;
        const double* point = centroids_.anchor(sampled(i));
        const double share = 1 / ++counts[part];
        double* mean = means[part];
        for (std::size_t j = 0; j < dims_; ++j) mean[j] += share * (point[j] - mean[j]);
      }
      if (counts[0] > 0 && counts[1] > 0) aim(means[0], means[1]);
    }
    std::size_t first = 0;
    for (Keyed& each : members_) {
      each.key = side(each.member);
      first += each.key < 0 ? 1 : 0;
    }
    return first;
  }

  const Centroids& centroids_;
  Span<Keyed> members_;
  std::size_t dims_;
  std::vector<double> middle_;
  std::vector<double> direction_;
};

}  // namespace

CentroidTree::CentroidTree(Context& context, Centroids& centroids, std::size_t count)
    : centroids_(centroids), dims_(centroids.dims()), places_(count) {
  std::vector<Index> members(count);
  std::iota(members.begin(), members.end(), 0);
  build(context, std::move(members));
}

void CentroidTree::build(Context& context, std::vector<Index> members) {
  std::vector<Keyed> keyed(members.size());
  for (std::size_t i = 0; i < keyed.size(); ++i) keyed[i].member = members[i];
  std::vector<Span<Keyed>> parts{keyed};
  nodes_.assign(1, Node());
  std::vector<Index> leaf_nodes;
  for (std::size_t level = 0; level < parts.size();) {
    std::vector<std::size_t> cuts(parts.size() - level);
    parallel_for(context, cuts.size(), keyed.size() * (30 + dims_), [&](std::size_t i, Context&) {
      if (parts[level + i].size() > kTileRows) {
        cuts[i] = Splitter(centroids_, parts[level + i]).split();
      }
    });
    for (const std::size_t cut : cuts) {
      const auto node = static_cast<Index>(level++);
      const Span<Keyed> part = parts[node];
      if (cut == 0) {
        leaf_nodes.push_back(node);
        continue;
      }
      nodes_[node].children = static_cast<Index>(nodes_.size());
      nodes_.resize(nodes_.size() + 2, Node{node});
      parts.push_back(part.part(0, cut));
      parts.push_back(part.part(cut, part.size() - cut));
    }
  }

  std::sort(leaf_nodes.begin(), leaf_nodes.end(),
            [&](Index a, Index b) { return parts[a].data() < parts[b].data(); });
  leaves_.clear();
  add_leaves(leaf_nodes.size());
  parallel_for(
      context, Blocks(leaves_.size(), 16), 4 * kTileRows * (4 + dims_), [&](Block block, Context&) {
        for (std::size_t leaf = block.first; leaf < block.last; ++leaf) {
          clear_leaf(static_cast<Index>(leaf), leaf_nodes[leaf]);
          for (const Keyed& each : parts[leaf_nodes[leaf]]) {
            write(static_cast<Index>(leaf * kTileRows + leaves_[leaf].rows++), each.member);
            widen(leaf_nodes[leaf], each.member);
          }
        }
      });
  for (auto node = static_cast<Index>(nodes_.size()); node-- > 0;) {
    const Index child = nodes_[node].children;
    if (child == kNone) continue;
    nodes_[node].spread = std::max(nodes_[child].spread, nodes_[child + 1].spread);
    for (std::size_t j = 0; j < dims_; ++j) {
      box(node)[j] = std::min(box(child)[j], box(child + 1)[j]);
      box(node)[dims_ + j] = std::max(box(child)[dims_ + j], box(child + 1)[dims_ + j]);
    }
  }
  built_nodes_ = nodes_.size();
  members_ = built_members_ = members.size();
  inserted_ = wear_ = 0;
}

void CentroidTree::add_leaves(std::size_t count) {
  leaves_.resize(leaves_.size() + count);
  tiles_.resize(leaves_.size() * dims_);
  boxes_.resize(2 * dims_ * nodes_.size());
}

// An unused row of a leaf lies infinitely far away.
void CentroidTree::clear_leaf(Index leaf, Index node) {
  nodes_[node].leaf = leaf;
  leaves_[leaf] = Leaf{{}, {}, {}, node, 0};
  for (std::size_t j = 0; j < dims_; ++j) std::fill_n(column(leaf, j), kTileRows, kInfinity);
  std::fill_n(box(node), dims_, kInfinity);
  std::fill_n(box(node) + dims_, dims_, -kInfinity);
}

void CentroidTree::write(Index place, Index centroid) {
  const std::size_t leaf = place / kTileRows;
  const std::size_t row = place % kTileRows;
  for (std::size_t j = 0; j < dims_; ++j) column(leaf, j)[row] = centroids_.coordinate(centroid, j);
  leaves_[leaf].spreads[row] = centroids_.spread(centroid);
  leaves_[leaf].groups[row] = centroid;
  leaves_[leaf].members[row] = centroid;
  places_[centroid] = place;
}

// Makes a node hold the centroid, and says whether its box had to grow.
bool CentroidTree::widen(Index node, Index centroid) {
  double* lower = box(node);
  double* upper = lower + dims_;
  int outside = 0;
  for (std::size_t j = 0; j < dims_; ++j) {
    const double value = centroids_.coordinate(centroid, j);
    outside += static_cast<int>(value < lower[j]) + static_cast<int>(value > upper[j]);
    lower[j] = std::min(lower[j], value);
    upper[j] = std::max(upper[j], value);
  }
  nodes_[node].spread = std::max(nodes_[node].spread, centroids_.spread(centroid));
  return outside > 0;
}

void CentroidTree::remove(Index place) {
  const std::size_t leaf = place / kTileRows;
  const std::size_t last = --leaves_[leaf].rows;
  if (place % kTileRows != last) write(place, leaves_[leaf].members[last]);
  column(leaf, 0)[last] = kInfinity;
  --members_;
}

void CentroidTree::merge(Context& context, Index into, Index other) {
  // The result lies nearer to the heavier of the two, and takes its place.
  Index kept = place(into);
  Index freed = place(other);
  if (freed != kNone && centroids_.weight(other) > centroids_.weight(into)) std::swap(kept, freed);
  centroids_.absorb(into, other);
  write(kept, into);
  Index node = leaves_[kept / kTileRows].node;
  while (node != kNone && widen(node, into)) node = nodes_[node].parent;
  if (freed != kNone) {
    places_[other] = kNone;
    remove(freed);
  }
  rebuild_if_worn(context);
}

void CentroidTree::insert(Context& context, Index centroid) {
  if (nodes_.size() == built_nodes_ || leaves_.back().rows == kTileRows) {
    nodes_.emplace_back();
    add_leaves(1);
    clear_leaf(static_cast<Index>(leaves_.size() - 1), static_cast<Index>(nodes_.size() - 1));
  }
  places_.resize(std::max<std::size_t>(places_.size(), centroid + 1), kNone);
  write(static_cast<Index>((leaves_.size() - 1) * kTileRows + leaves_.back().rows++), centroid);
  widen(leaves_.back().node, centroid);
  ++members_;
  ++inserted_;
  rebuild_if_worn(context);
}

void CentroidTree::rebuild_if_worn(Context& context) {
  wear_ += inserted_;
  const bool thinned = built_members_ > kTileRows && 5 * members_ < 3 * built_members_;
  if (!thinned && wear_ <= 300 * members_) return;
  std::vector<Index> members;
  members.reserve(members_);
  for (const Leaf& leaf : leaves_) {
    members.insert(members.end(), leaf.members.begin(), leaf.members.begin() + leaf.rows);
  }
  build(context, std::move(members));
}

void CentroidTree::regroup(Span<const Index> groups) {
  for (Leaf& leaf : leaves_) {
    Index shared = groups[leaf.members[0]];
    for (std::size_t row = 0; row < leaf.rows; ++row) {
      leaf.groups[row] = groups[leaf.members[row]];
      if (groups[leaf.members[row]] != shared) shared = kNone;
    }
    nodes_[leaf.node].group = shared;
  }
  for (std::size_t node = nodes_.size(); node-- > 0;) {
    const Index child = nodes_[node].children;
    if (child == kNone) continue;
    nodes_[node].group =
        nodes_[child].group == nodes_[child + 1].group ? nodes_[child].group : kNone;
  }
}

void CentroidTree::sort_by_place(std::vector<Index>& members) const {
  if (20 * members.size() < members_) {
    std::sort(members.begin(), members.end(),
              [&](Index a, Index b) { return place(a) < place(b); });
    return;
  }
  std::vector<std::uint64_t> taken(leaves_.size());
  for (const Index member : members) {
    taken[place(member) / kTileRows] |= std::uint64_t{1} << place(member) % kTileRows;
  }
  members.clear();
  for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
    for (std::uint64_t rows = taken[leaf]; rows != 0; rows &= rows - 1) {
      members.push_back(leaves_[leaf].members[__builtin_ctzll(rows)]);
    }
  }
}

void CentroidTree::search_in_parallel(Context& context, Span<Query> queries) const {
  const std::size_t work = dims_ * std::min(members_, 100 * dims_);
  const Blocks blocks(queries.size(), dims_ <= kMostAxisDims ? 16 * kPacket : kPacket);
  parallel_for(context, blocks, work, [&](Block block, Context& worker) {
    search(worker, queries.part(block.first, block.size()));
  });
}

}  // namespace lode
