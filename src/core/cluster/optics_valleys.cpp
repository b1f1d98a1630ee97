#include <algorithm>
#include <limits>

#include "core/cluster/optics.h"

namespace lode {
namespace {

class ValleyFinder {
 public:
  ValleyFinder(Span<const double> reachability, Span<const Index> predecessor, double xi,
               std::size_t min_pts, std::size_t min_size)
      : reachability_(reachability),
        predecessor_(predecessor),
        share_(1 - xi),
        min_pts_(min_pts),
        min_size_(min_size) {}

  std::vector<Valley> find(Context& context) {
    double highest = 0;  // Since the last steep area.
    for (std::size_t i = 0; i < reachability_.size(); ++i) {
      highest = std::max(highest, height(i));
      const bool down = steep(i, true);
      if (!down && !steep(i, false)) continue;
      forget_below(highest);
      context.tick(4 * downs_.size());
      const Area area{i, area_end(i, down), 0};
      if (down) {
        downs_.push_back(area);
      } else {
        for (std::size_t d = downs_.size(); d-- > 0;) pair(downs_[d], area);
      }
      i = area.last;
      highest = 0;
    }
    return std::move(valleys_);
  }

 private:
  struct Area {
    std::size_t first;
    std::size_t last;
    double highest_since;
  };

  double height(std::size_t i) const {
    return i < reachability_.size() ? reachability_[i] : std::numeric_limits<double>::infinity();
  }

  bool steep(std::size_t i, bool down) const {
    const double high = height(down ? i : i + 1);
    const double low = height(down ? i + 1 : i);
    return low < high && low <= high * share_;
  }

  // An area never turns back, and has at most `min_pts` places in a row that are not steep.
  std::size_t area_end(std::size_t first, bool down) const {
    std::size_t last = first;
    for (std::size_t i = first; i < reachability_.size() && i - last <= min_pts_ + 1; ++i) {
      if (down ? height(i) < height(i + 1) : height(i) > height(i + 1)) break;
      if (steep(i, down)) last = i;
    }
    return last;
  }

  // A valley's inside must stay well below its start, and no valley spans an unreachable row.
  void forget_below(double highest) {
    const auto too_low = [&](const Area& area) {
      return highest > height(area.first) * share_ ||
             highest == std::numeric_limits<double>::infinity();
    };
    downs_.erase(std::remove_if(downs_.begin(), downs_.end(), too_low), downs_.end());
    for (Area& area : downs_) area.highest_since = std::max(area.highest_since, highest);
  }

  void pair(const Area& down, const Area& up) {
    const double left = height(down.first);
    const double right = height(up.last + 1);
    if (down.highest_since > right * share_) return;
    // The higher rim is cut to the level of the lower.
    std::size_t first = down.first;
    std::size_t last = up.last;
    if (left * share_ >= right) {
      while (first < down.last && height(first + 1) > right) ++first;
    } else if (right * share_ >= left) {
      while (last > up.first && height(last) > left) --last;
    }
    // A last row that was reached from outside the valley is not part of it.
    while (last > first && height(first) <= height(last) &&
           predecessor_[last] < static_cast<Index>(first)) {
      --last;
    }
    if (last >= up.first && last > first && last - first + 1 >= min_size_) {
      valleys_.push_back({static_cast<Index>(first), static_cast<Index>(last)});
    }
  }

  Span<const double> reachability_;
  Span<const Index> predecessor_;
  double share_;
  std::size_t min_pts_;
  std::size_t min_size_;
  std::vector<Area> downs_;
  std::vector<Valley> valleys_;
};

}  // namespace

std::vector<Valley> steep_valleys(Context& context, Span<const double> reachability,
                                  Span<const Index> predecessor, double xi, std::size_t min_pts,
                                  std::size_t min_size) {
  return ValleyFinder(reachability, predecessor, xi, min_pts, min_size).find(context);
}

}  // namespace lode
