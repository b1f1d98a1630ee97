#include "core/base/unfused.h"

#include "core/cluster/hypergraph_refine.h"

#include <algorithm>

namespace lode {
namespace {

using Pin = HypergraphLevel::Pin;
constexpr Index kNoPart = -1;

// A pass moves each vertex at most once, the best first and even at a loss, and is then undone
// back to its best state. A move may overfill a part; the next must then leave that part, which
// makes the two a swap.
class Refiner {
 public:
  Refiner(Context& context, const HypergraphLevel& level, Span<const Index> capacities,
          std::vector<Index>& parts)
      : context_(context),
        level_(level),
        parts_(parts),
        room_(capacities.begin(), capacities.end()),
        members_(capacities.size()),
        shares_(level.pin_count()),
        spans_(level.edges()),
        heaps_(capacities.size()),
        stamps_(level.vertices()),
        gains_(capacities.size()) {
    Index largest = 1;
    for (std::size_t v = 0; v < level.vertices(); ++v) {
      largest = std::max(largest, level.size(v));
      room_[parts[v]] -= level.size(v);
      ++members_[parts[v]];
    }
    for (std::int64_t& room : room_) room += largest - 1;
    for (std::size_t e = 0; e < level.edges(); ++e) {
      for (const Pin& pin : level.pins(e)) add_share(e, parts[pin.id], pin.count);
      context.tick(4 * level.pins(e).size());
    }
  }

  void improve(bool count_cut) {
    count_cut_ = count_cut;
    for (int i = 0; i < kMostPasses && pass(); ++i) {
    }
  }

  CutGain score() const {
    CutGain score;
    for (std::size_t e = 0; e < level_.edges(); ++e) {
      if (spans_[e] == 1) score.uncut += level_.weight(e);
      for (const Pin& share : shares(e))
        score.ties += level_.tie(e) * share.count * share.count / 2;
    }
    return score;
  }

 private:
  static constexpr int kMostPasses = 8;
  static constexpr Index kMoved = -1;
  // After a move, neighbours are rated anew until this many of their edges have been read. The
  // others are when they reach the top of their heap, or in the next pass.
  static constexpr std::size_t kUpdateBudget = 1000;

  struct Entry {
    CutGain gain;
    Index vertex;
    std::int64_t stamp;  // The entry is out of date unless this is the vertex's.
    // Among equal gains the latest comes first, so that a run of moves stays in one place.
    bool operator<(const Entry& other) const {
      return std::tie(gain, stamp) < std::tie(other.gain, other.stamp);
    }
  };

  struct Move {
    CutGain gain;
    Index to;
  };

  // The parts that an edge reaches, each with its count of pins.
  Span<const Pin> shares(std::size_t e) const {
    return {shares_.data() + level_.first_pin(e), static_cast<std::size_t>(spans_[e])};
  }

  void add_share(std::size_t e, Index part, Index count) {
    Pin* share = shares_.data() + level_.first_pin(e);
    Pin* end = share + spans_[e];
    while (share < end && share->id != part) ++share;
    if (share == end) {
      *share = {part, count};
      ++spans_[e];
    } else if ((share->count += count) == 0) {
      *share = end[-1];
      --spans_[e];
    }
  }

  void move(Index vertex, Index to) {
    const Index from = std::exchange(parts_[vertex], to);
    for (const Pin& edge : level_.edges_of(vertex)) {
      add_share(edge.id, from, -edge.count);
      add_share(edge.id, to, edge.count);
    }
    room_[from] += level_.size(vertex);
    room_[to] -= level_.size(vertex);
    --members_[from];
    ++members_[to];
  }

  // `to` is kNoPart if no part that shares an edge with the vertex can take it.
  Move best_move(Index vertex, bool needs_room) {
    const Index from = parts_[vertex];
    CutGain leaving;
    for (const Pin& edge : level_.edges_of(vertex)) {
      const Span<const Pin> reached = shares(edge.id);
      const double tie = level_.tie(edge.id) * edge.count;
      const std::int64_t weight = count_cut_ ? level_.weight(edge.id) : 0;
      if (reached.size() == 1) leaving.uncut -= weight;
      const bool last =
          reached.size() == 2 && reached[reached[0].id == from ? 0 : 1].count == edge.count;
      for (const Pin& share : reached) {
        if (share.id == from) {
          leaving.ties -= tie * (share.count - edge.count);
          continue;
        }
        if (gains_[share.id].ties == 0) targets_.push_back(share.id);
        gains_[share.id] += {last ? weight : 0, tie * share.count};
      }
    }
    Move best{{}, kNoPart};
    for (const Index to : targets_) {
      const CutGain gain = std::exchange(gains_[to], {});
      if (best.gain < gain && (!needs_room || room_[to] >= level_.size(vertex))) best = {gain, to};
    }
    context_.tick(level_.edges_of(vertex).size() * (targets_.size() + 4));
    targets_.clear();
    best.gain += leaving;
    return best;
  }

  void push(Index vertex, const CutGain& gain) {
    std::vector<Entry>& heap = heaps_[parts_[vertex]];
    heap.push_back({gain, vertex, stamps_[vertex] = ++clock_});
    std::push_heap(heap.begin(), heap.end());
  }

  void pop(Index part) {
    std::pop_heap(heaps_[part].begin(), heaps_[part].end());
    heaps_[part].pop_back();
  }

  // The part to take a vertex from: the most overfilled, or else that with the best move.
  Index source() {
    const auto fullest = std::min_element(room_.begin(), room_.end()) - room_.begin();
    Index best = kNoPart;
    for (Index part = 0; part < static_cast<Index>(heaps_.size()); ++part) {
      if (members_[part] == 1 || (room_[fullest] < 0 && part != fullest)) continue;
      const std::vector<Entry>& heap = heaps_[part];
      while (!heap.empty() && heap[0].stamp != stamps_[heap[0].vertex]) pop(part);
      if (!heap.empty() && (best == kNoPart || heaps_[best][0] < heap[0])) best = part;
    }
    context_.tick(4 * heaps_.size());
    return best;
  }

  Index roomiest_besides(Index from) const {
    Index best = from == 0 ? 1 : 0;
    for (Index part = 0; part < static_cast<Index>(room_.size()); ++part) {
      if (part != from && room_[part] > room_[best]) best = part;
    }
    return best;
  }

  std::int64_t excess() const {
    std::int64_t excess = 0;
    for (const std::int64_t room : room_) excess += std::max<std::int64_t>(-room, 0);
    return excess;
  }

  void update_neighbors(Index vertex) {
    std::size_t budget = kUpdateBudget;
    for (const Pin& edge : level_.edges_of(vertex)) {
      if (level_.large(edge.id)) continue;
      for (const Pin& pin : level_.pins(edge.id)) {
        const std::size_t degree = level_.edges_of(pin.id).size();
        if (stamps_[pin.id] == kMoved || degree > budget) continue;
        if (std::find(updated_.begin(), updated_.end(), pin.id) != updated_.end()) continue;
        updated_.push_back(pin.id);
        budget -= degree;
        push(pin.id, best_move(pin.id, false).gain);
      }
    }
    updated_.clear();
  }

  // Returns whether another pass is worth its time.
  bool pass() {
    for (std::vector<Entry>& heap : heaps_) heap.clear();
    for (Index v = 0; v < static_cast<Index>(level_.vertices()); ++v) {
      push(v, best_move(v, false).gain);
    }

    const std::size_t patience =
        16 + std::min(level_.vertices() / 4, 200 + level_.vertices() / 100);
    std::vector<std::pair<Index, Index>> history;  // A vertex and the part that it left.
    std::size_t kept = 0;
    CutGain total;
    std::pair<std::int64_t, CutGain> best{-excess(), total};
    while (history.size() < kept + patience) {
      const Index from = source();
      if (from == kNoPart) break;
      const Entry entry = heaps_[from][0];
      pop(from);
      const Move chosen = best_move(entry.vertex, room_[from] < 0);
      if (chosen.gain < entry.gain) {
        push(entry.vertex, chosen.gain);
        continue;
      }
      move(entry.vertex, chosen.to == kNoPart ? roomiest_besides(from) : chosen.to);
      stamps_[entry.vertex] = kMoved;
      history.emplace_back(entry.vertex, from);
      total += chosen.gain;
      if (const std::pair<std::int64_t, CutGain> now{-excess(), total}; best < now) {
        best = now;
        kept = history.size();
      }
      update_neighbors(entry.vertex);
    }
    for (; history.size() > kept; history.pop_back())
      move(history.back().first, history.back().second);
    return kept > level_.vertices() / 1000;
  }

  Context& context_;
  const HypergraphLevel& level_;
  std::vector<Index>& parts_;
  std::vector<std::int64_t> room_;  // By part; negative if it is overfilled.
  std::vector<Index> members_;
  std::vector<Pin> shares_;
  std::vector<Index> spans_;  // By edge: how many parts it reaches.
  bool count_cut_ = true;
  std::vector<std::vector<Entry>> heaps_;  // By the part that a vertex would leave.
  std::vector<std::int64_t> stamps_;
  std::int64_t clock_ = 0;
  std::vector<CutGain> gains_;  // By part; zero unless it is in `targets_`.
  std::vector<Index> targets_;
  std::vector<Index> updated_;
};

}  // namespace

CutGain refine_parts(Context& context, const HypergraphLevel& level, Span<const Index> capacities,
                     bool ties_first, std::vector<Index>& parts) {
  Refiner refiner(context, level, capacities, parts);
  if (ties_first) refiner.improve(false);
  refiner.improve(true);
  return refiner.score();
}

}  // namespace lode
