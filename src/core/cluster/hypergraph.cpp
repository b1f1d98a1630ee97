#include "core/base/unfused.h"

#include "core/cluster/hypergraph.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <numeric>
#include <queue>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/cluster/hypergraph_refine.h"

namespace lode {
namespace {

using Pin = HypergraphLevel::Pin;
constexpr Index kNone = -1;

// Merging stops at about this many vertices for each part.
constexpr std::size_t kVerticesPerPart = 20;

struct Attempt {
  std::vector<Index> parts;
  CutGain score{-1, 0};
};

// The worth of all pairs of pins of which a vertex holds one.
std::vector<double> strengths(const HypergraphLevel& level) {
  std::vector<double> strengths(level.vertices());
  for (std::size_t e = 0; e < level.edges(); ++e) {
    double count = 0;
    for (const Pin& pin : level.pins(e)) count += pin.count;
    for (const Pin& pin : level.pins(e)) {
      strengths[pin.id] += level.tie(e) * pin.count * (count - pin.count);
    }
  }
  return strengths;
}

// Makes one part after another from a random vertex, always adding the vertex that has the largest
// share of its ties in it. Where the parts differ in size, it becomes the one at whose size it is
// tied most loosely to the rest.
class Grower {
 public:
  Grower(const HypergraphLevel& level, Random& random)
      : level_(level),
        strengths_(strengths(level)),
        seeds_(shuffled_vertices(level.vertices(), random)),
        taken_(level.vertices()),
        pulls_(level.vertices()),
        free_(level.vertices()) {
    for (std::size_t v = 0; v < level.vertices(); ++v) load_ += level.size(v);
  }

  std::vector<Index> grow(Context& context, Span<const Index> capacities) {
    std::vector<Index> open(capacities.size());
    std::iota(open.begin(), open.end(), 0);
    std::stable_sort(open.begin(), open.end(),
                     [&](Index a, Index b) { return capacities[a] < capacities[b]; });
    std::vector<Index> parts(level_.vertices(), kNone);
    while (open.size() > 1) {
      const Index part = grow_one(context, capacities, open);
      for (const Index vertex : members_) parts[vertex] = part;
      open.erase(std::find(open.begin(), open.end(), part));
    }
    std::replace(parts.begin(), parts.end(), kNone, open[0]);
    return parts;
  }

 private:
  struct Pull {
    double ties = 0;
    std::size_t step = 0;  // When it last rose.
  };

  // Leaves the part's vertices in `members_`. `open` is in ascending order of capacity.
  Index grow_one(Context& context, Span<const Index> capacities, const std::vector<Index>& open) {
    double capacity = 0;
    for (const Index part : open) capacity += capacities[part];
    members_.clear();
    queue_ = {};
    first_step_ = step_ + 1;
    double size = 0;
    double cut = 0;
    std::tuple<double, Index, std::size_t> best{0, kNone, 0};  // Looseness, part, members.
    for (const Index part : open) {
      while (members_.empty() ||
             (size + 0.5 < load_ * capacities[part] / capacity && free_ >= open.size())) {
        const Index vertex = next_vertex();
        size += level_.size(vertex);
        cut +=
            strengths_[vertex] - 2 * (pulls_[vertex].step < first_step_ ? 0 : pulls_[vertex].ties);
        take(context, vertex);
      }
      const decltype(best) now{cut / (size * (load_ - size)), part, members_.size()};
      if (std::get<1>(best) == kNone || now < best) best = now;
    }
    for (; members_.size() > std::get<2>(best); members_.pop_back()) {
      taken_[members_.back()] = false;
      seeds_.push_back(members_.back());
      ++free_;
    }
    for (const Index vertex : members_) load_ -= level_.size(vertex);
    return std::get<1>(best);
  }

  Index next_vertex() {
    while (!queue_.empty() && taken_[queue_.top().second]) queue_.pop();
    while (taken_[seeds_.back()]) seeds_.pop_back();
    return queue_.empty() ? seeds_.back() : queue_.top().second;
  }

  void take(Context& context, Index vertex) {
    taken_[vertex] = true;
    members_.push_back(vertex);
    --free_;
    ++step_;
    for (const Pin& edge : level_.edges_of(vertex)) {
      const double tie = level_.tie(edge.id) * edge.count;
      for (const Pin& pin : level_.pins(edge.id)) {
        Pull& pull = pulls_[pin.id];
        if (pull.step != step_) {
          if (pull.step < first_step_) pull.ties = 0;
          pull.step = step_;
          if (!taken_[pin.id]) pulled_.push_back(pin.id);
        }
        pull.ties += tie * pin.count;
      }
      context.tick(4 * level_.pins(edge.id).size());
    }
    for (const Index other : pulled_) queue_.emplace(pulls_[other].ties / strengths_[other], other);
    pulled_.clear();
  }

  const HypergraphLevel& level_;
  std::vector<double> strengths_;
  std::vector<Index> seeds_;
  std::vector<bool> taken_;
  std::vector<Pull> pulls_;
  std::size_t free_;
  double load_ = 0;  // The original vertices that no finished part holds.
  std::size_t step_ = 0;
  std::size_t first_step_ = 0;
  std::vector<Index> members_;
  std::vector<Index> pulled_;
  std::priority_queue<std::pair<double, Index>> queue_;
};

// Levels above a finest one, which it does not own.
class Hierarchy {
 public:
  explicit Hierarchy(const HypergraphLevel& finest) : finest_(finest) {}

  const HypergraphLevel& top() const { return levels_.empty() ? finest_ : levels_.back(); }

  // Adds a level, unless it would hardly be smaller, or have fewer than `least` vertices.
  bool add(Context& context, std::vector<Index> groups, std::size_t least) {
    const std::size_t count = *std::max_element(groups.begin(), groups.end()) + 1;
    if (count < least || 10 * count > 9 * groups.size()) return false;
    levels_.emplace_back(context, top(), groups);
    groups_.push_back(std::move(groups));
    return true;
  }

  // Carries an attempt on the top level down to the finest.
  void descend(Context& context, Span<const Index> capacities, Attempt& attempt) const {
    for (std::size_t i = levels_.size(); i-- > 0;) {
      std::vector<Index> parts = groups_[i];
      for (Index& part : parts) part = attempt.parts[part];
      attempt.score =
          refine_parts(context, i == 0 ? finest_ : levels_[i - 1], capacities, false, parts);
      attempt.parts = std::move(parts);
    }
  }

 private:
  const HypergraphLevel& finest_;
  std::deque<HypergraphLevel> levels_;
  std::vector<std::vector<Index>> groups_;
};

Attempt partition_once(Context& context, const HypergraphLevel& level, Span<const Index> capacities,
                       Index largest_group, Random& random) {
  const std::size_t k = capacities.size();
  Hierarchy hierarchy(level);
  while (
      hierarchy.top().vertices() > kVerticesPerPart * k &&
      hierarchy.add(context, hierarchy.top().group_neighbors(context, largest_group, random), k)) {
  }
  // As many tries as cost about what the finer levels do.
  const std::size_t tries =
      std::clamp<std::size_t>(level.pin_count() / (4 * hierarchy.top().pin_count() + 1), 2, 12);
  Attempt best;
  for (std::size_t i = 0; i < tries; ++i) {
    Attempt attempt{Grower(hierarchy.top(), random).grow(context, capacities), {}};
    attempt.score = refine_parts(context, hierarchy.top(), capacities, i % 2 == 0, attempt.parts);
    if (best.score < attempt.score) best = std::move(attempt);
  }
  hierarchy.descend(context, capacities, best);
  return best;
}

void check_hypergraph(const Hypergraph& graph, Span<const Index> capacities) {
  require_intact(graph.offsets.size() == graph.weights.size() + 1 && graph.offsets[0] == 0 &&
                 std::is_sorted(graph.offsets.begin(), graph.offsets.end()) &&
                 static_cast<std::size_t>(graph.offsets.end()[-1]) == graph.pins.size());
  for (const Index pin : graph.pins) require_intact(static_cast<std::size_t>(pin) < graph.vertices);
  for (const double weight : graph.weights) require_intact(weight >= 0 && weight < 1e300);
  require_intact(!capacities.empty() && capacities.size() <= graph.vertices &&
                 *std::min_element(capacities.begin(), capacities.end()) >= 1 &&
                 std::accumulate(capacities.begin(), capacities.end(), std::size_t{0}) >=
                     graph.vertices);
}

double cut_weight(const Hypergraph& graph, const std::vector<Index>& parts) {
  double cut = 0;
  for (std::size_t e = 0; e < graph.weights.size(); ++e) {
    const Index* first = graph.pins.data() + graph.offsets[e];
    if (std::any_of(first, graph.pins.data() + graph.offsets[e + 1],
                    [&](Index pin) { return parts[pin] != parts[*first]; })) {
      cut += graph.weights[e];
    }
  }
  return cut;
}

}  // namespace

HypergraphParts partition_hypergraph(Context& context, const Hypergraph& graph,
                                     const HypergraphOptions& options) {
  check_hypergraph(graph, options.capacities);
  const std::size_t k = options.capacities.size();
  if (k == 1) return {std::vector<Index>(graph.vertices), 0};

  const HypergraphLevel finest(context, graph);
  const auto largest_group = static_cast<Index>(2 * graph.vertices / (kVerticesPerPart * k));
  Hierarchy twins(finest);
  if (largest_group > 1) twins.add(context, finest.group_twins(context, largest_group), k);

  Attempt best;
  std::size_t best_start = 0;
  std::mutex mutex;
  context.plan(options.starts);
  parallel_for(context, options.starts, options.starts * finest.pin_count() * 100,
               [&](std::size_t start, Context& worker) {
                 Random random(options.seed, start);
                 Attempt attempt =
                     partition_once(worker, twins.top(), options.capacities, largest_group, random);
                 twins.descend(worker, options.capacities, attempt);
                 worker.advance(1);
                 const std::lock_guard<std::mutex> lock(mutex);
                 if (std::tie(best.score, start) < std::tie(attempt.score, best_start)) {
                   best = std::move(attempt);
                   best_start = start;
                 }
               });
  const double cut = cut_weight(graph, best.parts);
  return {std::move(best.parts), cut};
}

}  // namespace lode
