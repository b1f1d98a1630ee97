#include "core/base/unfused.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/index/page_insert.h"

namespace lode {
namespace {

// A box is `dims` lower bounds, followed by as many upper bounds.
struct Extent {
  double volume;
  double sides;
};

// Compared in order: a volume, and the summed sides if that cannot tell.
using Amount = std::pair<double, double>;

inline Extent extent_around(const double* a, const double* b, std::size_t dims) {
  Extent extent{1, 0};
  for (std::size_t j = 0; j < dims; ++j) {
    const double high = a[dims + j] > b[dims + j] ? a[dims + j] : b[dims + j];
    const double side = high - (a[j] < b[j] ? a[j] : b[j]);
    extent.volume *= side;
    extent.sides += side;
  }
  // A volume that overflows tells as little as one that is zero.
  if (!(extent.volume < HUGE_VAL)) extent.volume = 0;
  return extent;
}

// By how much `whole` exceeds its parts.
inline Amount excess(Extent whole, Extent part, Extent other = {0, 0}) {
  return whole.volume > 0 ? Amount{whole.volume - part.volume - other.volume, 0}
                          : Amount{0, whole.sides - part.sides - other.sides};
}

inline Amount amount(Extent extent) { return excess(extent, {0, 0}); }

void enlarge(double* box, const double* by, std::size_t dims) {
  for (std::size_t j = 0; j < dims; ++j) {
    box[j] = std::min(box[j], by[j]);
    box[dims + j] = std::max(box[dims + j], by[dims + j]);
  }
}

void copy_row_box(const PageDraft& draft, Index row, double* box) {
  const std::size_t dims = draft.rules().dims;
  for (std::size_t j = 0; j < dims; ++j) {
    box[j] = draft.keys()(row, j);
    box[dims + j] = draft.keys()(row, draft.rules().boxes ? dims + j : j);
  }
}

// The pair whose common box wastes most, or whose centres are farthest apart; the first on a tie.
std::pair<std::size_t, std::size_t> pick_seeds(Context& context, const Points& boxes,
                                               bool farthest) {
  const std::size_t dims = boxes.dims() / 2;
  std::vector<Extent> own(boxes.size());
  for (std::size_t a = 0; a < own.size(); ++a) own[a] = extent_around(boxes[a], boxes[a], dims);
  std::pair<std::size_t, std::size_t> seeds{0, 1};
  Amount most{-HUGE_VAL, 0};
  for (std::size_t a = 0; a < own.size(); ++a) {
    for (std::size_t b = a + 1; b < own.size(); ++b) {
      Amount score{0, 0};
      if (!farthest) score = excess(extent_around(boxes[a], boxes[b], dims), own[a], own[b]);
      for (std::size_t j = 0; farthest && j < dims; ++j) {
        const double gap = (boxes[a][j] + boxes[a][dims + j]) - (boxes[b][j] + boxes[b][dims + j]);
        score.first += gap * gap;
      }
      if (score > most) {
        most = score;
        seeds = {a, b};
      }
    }
    context.tick(own.size() * dims);
  }
  return seeds;
}

struct Unplaced {
  std::size_t entry;
  std::array<Amount, 2> growth;

  Amount preference() const {
    return {std::abs(growth[0].first - growth[1].first),
            std::abs(growth[0].second - growth[1].second)};
  }
};

}  // namespace

Index descend_rtree(PageDraft& draft, Index row, Trace* trace) {
  const std::size_t dims = draft.rules().dims;
  std::vector<double> box(2 * dims);
  copy_row_box(draft, row, box.data());
  const auto cost = [&](Index child) {
    const Extent now = extent_around(draft.lower(child), draft.lower(child), dims);
    return std::make_pair(excess(extent_around(draft.lower(child), box.data(), dims), now),
                          amount(now));
  };
  for (Index page = draft.root();;) {
    enlarge(draft.lower(page), box.data(), dims);
    if (draft[page].leaf) return page;
    const std::vector<Index>& children = draft[page].entries;
    page = children[0];
    auto least = cost(page);
    for (std::size_t i = 1; i < children.size(); ++i) {
      const auto next = cost(children[i]);
      if (next < least) {
        least = next;
        page = children[i];
      }
    }
    for (std::size_t i = 0; trace != nullptr && i < children.size(); ++i) {
      const auto [growth, size] = cost(children[i]);
      trace->add("choices",
                 {Trace::position("row", row), Trace::position("page", children[i]),
                  Trace::number("volume", size.first), Trace::number("enlargement", growth.first),
                  Trace::flag("chosen", children[i] == page)});
    }
  }
}

void split_rtree_page(Context& context, PageDraft& draft, Index page, Index sibling, Index row,
                      Trace* trace) {
  const std::size_t dims = draft.rules().dims;
  const bool leaf = draft[page].leaf;
  const std::vector<Index> entries = std::exchange(draft[page].entries, {});
  const std::size_t fewest = (2 * (leaf ? draft.rules().capacity : draft.rules().fanout) + 4) / 5;
  Points boxes(entries.size(), 2 * dims);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (leaf) {
      copy_row_box(draft, entries[i], boxes[i]);
    } else {
      std::copy_n(draft.lower(entries[i]), 2 * dims, boxes[i]);
    }
  }
  const auto [first, second] = pick_seeds(context, boxes, draft.rules().farthest_seeds);
  std::vector<Unplaced> rest;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i != first && i != second) rest.push_back({i, {}});
  }

  const Index groups[2] = {page, sibling};
  Extent extents[2];
  const auto place = [&](std::size_t entry, int g) {
    double* box = draft.lower(groups[g]);
    if (draft[groups[g]].entries.empty()) std::copy_n(boxes[entry], 2 * dims, box);
    draft[groups[g]].entries.push_back(entries[entry]);
    enlarge(box, boxes[entry], dims);
    extents[g] = extent_around(box, box, dims);
    for (Unplaced& other : rest) {
      other.growth[g] = excess(extent_around(box, boxes[other.entry], dims), extents[g]);
    }
    context.tick(rest.size() * dims);
  };
  place(first, 0);
  place(second, 1);
  while (!rest.empty()) {
    const auto next = std::max_element(rest.begin(), rest.end(), [](const auto& a, const auto& b) {
      return a.preference() < b.preference();
    });
    const Unplaced chosen = *next;
    const auto needs_all = [&](int g) {
      return draft[groups[g]].entries.size() + rest.size() <= fewest;
    };
    const auto cost = [&](int g) {
      return std::make_tuple(!needs_all(g), chosen.growth[g], amount(extents[g]),
                             draft[groups[g]].entries.size());
    };
    const int group = cost(1) < cost(0) ? 1 : 0;
    if (trace != nullptr) {
      trace->add("placements", {Trace::position("row", row), Trace::position("page", page),
                                Trace::position("entry", entries[chosen.entry]),
                                Trace::number("enlarges_first", chosen.growth[0].first),
                                Trace::number("enlarges_second", chosen.growth[1].first),
                                Trace::position("joins", groups[group]),
                                Trace::flag("needed", needs_all(group))});
    }
    rest.erase(next);
    place(chosen.entry, group);
  }
}

}  // namespace lode
