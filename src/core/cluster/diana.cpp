#include "core/base/unfused.h"

#include "core/cluster/diana.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/buffer.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

// Means that differ by less than this share of the diameter are tied.
constexpr double kTolerance = 1e-11;
constexpr std::size_t kFetchAhead = 16;

struct Member {
  Index row;
  // The farthest of the later members, or -1 once that has left; `farthest` is then an upper bound.
  Index far_row = -1;
  double farthest = 0;
  double own = 0;       // The sum of the distances to the members that are not in the splinter,
  double splinter = 0;  // and to those that are.
};

struct Part {
  std::vector<Member> members;  // By row.
  double diameter = 0;
  // When the sums were last added up afresh. Subtraction keeps the rounding errors of that time.
  std::size_t summed_size = SIZE_MAX;
  double summed_diameter = 0;

  Index first() const { return members[0].row; }
};

class Divider {
 public:
  Divider(const double* distances, std::size_t rows)
      : distances_(distances), rows_(rows), moved_(rows) {}

  // Finds the diameter, and renews the sums if the part has shrunk much.
  void measure(Context& context, Part& part) const {
    if (part.members.size() > part.summed_size / 4) {
      update_diameter(context, part);
      if (16 * part.diameter >= part.summed_diameter) return;
    }
    Span<Member> members(part.members);
    for (Member& member : members) member.own = 0;
    for (std::size_t i = 0; i < members.size(); ++i) {
      double sum = 0;
      scan_later(context, members, i, [&](Member& other, double distance) {
        sum += distance;
        other.own += distance;
      });
      members[i].own += sum;
    }
    update_diameter(context, part);
    part.summed_size = members.size();
    part.summed_diameter = part.diameter;
  }

  // Returns the rest and the splinter group.
  std::array<Part, 2> split(Context& context, const Part& whole, std::size_t step, Trace* trace) {
    Part part = whole;
    std::vector<Member>& members = part.members;
    for (Member& member : members) member.splinter = moved_[member.row] = 0;
    for (std::size_t moves = 0; moves + 1 < members.size(); ++moves) {
      const Member* chosen = choose(part, moves);
      if (trace != nullptr) record(*trace, part, step, moves, chosen);
      if (chosen == nullptr) break;
      move(members, chosen - members.data());
      context.tick(8 * members.size());
    }

    std::array<Part, 2> parts;
    for (Member member : members) {
      const auto side = moved_[member.row];
      if (member.far_row >= 0 && moved_[member.far_row] != side) member.far_row = -1;
      if (side == 1) member.own = member.splinter;
      parts[side].members.push_back(member);
    }
    for (Part& each : parts) {
      each.summed_size = whole.summed_size;
      each.summed_diameter = whole.summed_diameter;
      measure(context, each);
    }
    return parts;
  }

 private:
  const double& between(Index low, Index high) const {
    return distances_[pair_place(rows_, low, high)];
  }

  template <class Visit>
  void scan_later(Context& context, Span<Member> members, std::size_t i, Visit visit) const {
    const Index row = members[i].row;
    double farthest = -1;
    Index far_row = row;
    for (std::size_t j = i + 1; j < members.size(); ++j) {
      const double distance = between(row, members[j].row);
      visit(members[j], distance);
      if (distance > farthest) {
        farthest = distance;
        far_row = members[j].row;
      }
    }
    members[i].farthest = std::max(farthest, 0.0);
    members[i].far_row = far_row;
    context.tick(2 * (members.size() - i));
  }

  void update_diameter(Context& context, Part& part) const {
    part.diameter = 0;
    for (const Member& member : part.members) {
      if (member.far_row >= 0) part.diameter = std::max(part.diameter, member.farthest);
    }
    for (std::size_t i = 0; i < part.members.size(); ++i) {
      if (part.members[i].farthest <= part.diameter) continue;
      scan_later(context, part.members, i, [](Member&, double) {});
      part.diameter = std::max(part.diameter, part.members[i].farthest);
    }
  }

  // The row that moves next, if any.
  const Member* choose(const Part& part, std::size_t moves) const {
    const double per_own = 1 / static_cast<double>(part.members.size() - moves - 1);
    const double per_moved = moves == 0 ? 0 : 1 / static_cast<double>(moves);
    const double tolerance = kTolerance * part.diameter;
    const Member* chosen = moves == 0 ? part.members.data() : nullptr;
    double needed = tolerance;
    for (const Member& member : part.members) {
      const double gain = member.own * per_own - member.splinter * per_moved;
      if (gain <= needed || moved_[member.row] == 1) continue;
      chosen = &member;
      needed = gain + tolerance;
    }
    return chosen;
  }

  void move(Span<Member> members, std::size_t mover) {
    const Index row = members[mover].row;
    const auto shift = [](Member& member, double distance) {
      member.own -= distance;
      member.splinter += distance;
    };
    for (std::size_t i = 0; i < mover; ++i) {
      if (i + kFetchAhead < mover) __builtin_prefetch(&between(members[i + kFetchAhead].row, row));
      shift(members[i], between(members[i].row, row));
    }
    for (std::size_t i = mover + 1; i < members.size(); ++i) {
      shift(members[i], between(row, members[i].row));
    }
    moved_[row] = 1;
  }

  void record(Trace& trace, const Part& part, std::size_t step, std::size_t moves,
              const Member* chosen) const {
    const auto others = static_cast<double>(part.members.size() - moves - 1);
    for (const Member& member : part.members) {
      if (moved_[member.row] == 1) continue;
      const double to_splinter = moves == 0 ? 0 : member.splinter / static_cast<double>(moves);
      trace.add("moves", {Trace::position("step", step), Trace::position("round", moves),
                          Trace::position("row", member.row),
                          Trace::number("to_rest", std::max(0.0, member.own / others)),
                          Trace::number("to_splinter", to_splinter),
                          Trace::flag("moves", &member == chosen)});
    }
  }

  const double* distances_;
  std::size_t rows_;
  std::vector<unsigned char> moved_;  // Threads write those of different parts.
};

// The order of the splits. No piece comes before the part that it stems from.
bool splits_before(double diameter, Index first, double other_diameter, Index other_first) {
  return diameter != other_diameter ? diameter > other_diameter : first < other_first;
}

}  // namespace

Merges diana(Context& context, const Space& space, Trace* trace) {
  const std::size_t n = space.size();
  const auto* given = dynamic_cast<const GivenSpace*>(&space);
  Buffer<double> own(given == nullptr ? n * (n - 1) / 2 : 0);
  if (given == nullptr) all_pairs(context, space, own.data());
  Divider divider(given == nullptr ? own.data() : given->distances().data(), n);

  std::vector<Part> open(n > 1 ? 1 : 0);
  for (Part& whole : open) {
    for (Index row = 0; row < static_cast<Index>(n); ++row) whole.members.push_back({row});
    divider.measure(context, whole);
  }
  Merges splits;
  context.plan(n);
  while (!open.empty()) {
    // Parts do not affect each other, so all are split at once, unless the steps are watched.
    std::vector<Part> taken;
    if (trace == nullptr) {
      taken.swap(open);
    } else {
      const auto next = std::min_element(open.begin(), open.end(), [](auto& a, auto& b) {
        return splits_before(a.diameter, a.first(), b.diameter, b.first());
      });
      taken.push_back(std::move(*next));
      open.erase(next);
    }
    std::size_t work = 0;
    for (const Part& part : taken) work += part.members.size() * part.members.size();
    std::vector<std::array<Part, 2>> pieces(taken.size());
    parallel_for(context, taken.size(), work, [&](std::size_t i, Context& worker) {
      pieces[i] = divider.split(worker, taken[i], splits.size(), trace);
    });
    for (std::size_t i = 0; i < taken.size(); ++i) {
      splits.push_back(merge_of(taken[i].diameter, pieces[i][0].first(), pieces[i][1].first()));
      for (Part& piece : pieces[i]) {
        if (piece.members.size() > 1) open.push_back(std::move(piece));
      }
    }
    context.advance(taken.size());
  }
  std::stable_sort(splits.begin(), splits.end(), [](const Merge& a, const Merge& b) {
    return splits_before(a.height, a.low, b.height, b.low);
  });
  std::reverse(splits.begin(), splits.end());
  return splits;
}

}  // namespace lode
