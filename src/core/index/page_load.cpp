#include "core/index/page_load.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/base/radix_sort.h"
#include "core/index/page_cut.h"

namespace lode {
namespace {

// The shape of a packed tree. Page i of a level has the entries from bounds[level][i] on: slots at
// level 0, and above it pages of the level below.
struct Packing {
  Packing(std::size_t rows, std::size_t capacity, std::size_t fanout) {
    for (std::size_t entries = rows, most = capacity; bounds.empty() || entries > 1;
         most = fanout) {
      const std::size_t pages = std::max<std::size_t>(1, (entries + most - 1) / most);
      std::vector<std::size_t>& level = bounds.emplace_back(pages + 1);
      for (std::size_t i = 0; i <= pages; ++i) level[i] = i * entries / pages;
      entries = pages;
    }
  }

  std::size_t first_slot(std::size_t level, std::size_t page) const {
    for (std::size_t below = level + 1; below-- > 0;) page = bounds[below][page];
    return page;
  }

  std::vector<std::vector<std::size_t>> bounds;
};

// Moves the `count` rows that come first, along the column in which a sample of their centres
// spreads most, to the front.
void halve_rows(MatrixView keys, std::size_t dims, Span<Index> rows, std::size_t count,
                Buffer<double>& space, Buffer<Index>& spare) {
  const std::size_t shift = keys.columns() - dims;
  const auto center = [&](Index row, std::size_t j) { return keys(row, j) + keys(row, j + shift); };
  std::size_t column = 0;
  double widest = 0;
  const std::size_t step = rows.size() / 32 + 1;
  for (std::size_t j = 0; j < dims; ++j) {
    double sum = 0;
    double seen = 0;
    for (std::size_t i = 0; i < rows.size(); i += step, ++seen) sum += center(rows[i], j);
    const double mean = sum / seen;
    double spread = 0;
    for (std::size_t i = 0; i < rows.size(); i += step)
      spread += std::abs(center(rows[i], j) - mean);
    if (spread > widest) {
      widest = spread;
      column = j;
    }
  }

  double* values = scratch(space, 3 * rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = center(rows[i], column);
  const RankedValue bound = value_of_rank(values, rows.size(), count, values + rows.size());
  Index* rest = scratch(spare, rows.size());
  std::size_t ties = count - bound.smaller;
  std::size_t front = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Index row = rows[i];
    const bool tie = values[i] == bound.value && ties > 0;
    rows[front] = row;
    rest[i - front] = row;
    ties -= static_cast<std::size_t>(tie);
    front += static_cast<std::size_t>(values[i] < bound.value) + static_cast<std::size_t>(tie);
  }
  std::copy_n(rest, rows.size() - front, rows.begin() + front);
}

// Orders the rows so that every page of `packing` gets a compact set, by halving runs of pages.
Buffer<Index> pack_by_nearness(Context& context, MatrixView keys, std::size_t dims,
                               const Packing& packing) {
  struct Run {
    std::size_t level, first, last;
    std::size_t middle() const { return (first + last) / 2; }
  };
  Buffer<Index> rows(keys.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Run> runs;
  const auto open = [&](Run run) {
    while (run.last - run.first == 1 && run.level > 0) {
      const std::vector<std::size_t>& bounds = packing.bounds[run.level];
      run = {run.level - 1, bounds[run.first], bounds[run.last]};
    }
    if (run.last - run.first > 1) runs.push_back(run);
  };
  open({packing.bounds.size() - 1, 0, 1});
  PerWorker<std::pair<Buffer<double>, Buffer<Index>>> spaces(context);
  while (!runs.empty()) {
    const std::vector<Run> now = std::exchange(runs, {});
    const Blocks blocks(now.size(), now.size() / 64 + 1);
    parallel_for(context, blocks, 10 * rows.size() / now.size(), [&](Block block, Context& worker) {
      auto& [space, spare] = spaces.get(worker);
      for (std::size_t i = block.first; i < block.last; ++i) {
        const Run run = now[i];
        const std::size_t begin = packing.first_slot(run.level, run.first);
        halve_rows(keys, dims, {&rows[begin], packing.first_slot(run.level, run.last) - begin},
                   packing.first_slot(run.level, run.middle()) - begin, space, spare);
      }
    });
    for (const Run run : now) {
      open({run.level, run.first, run.middle()});
      open({run.level, run.middle(), run.last});
    }
  }
  return rows;
}

// Sorts by the first column, then each run of ties by the next.
Buffer<Index> sort_rows(Context& context, const PageDraft& draft) {
  Buffer<Index> rows(draft.keys().rows());
  std::iota(rows.begin(), rows.end(), 0);
  Buffer<double> values(rows.size());
  std::vector<Span<Index>> runs{rows};
  for (const Index j : draft.rules().sort_columns) {
    for (const Span<Index> run : std::exchange(runs, {})) {
      context.tick(8 * run.size());
      if (run.size() < 64) {
        std::sort(run.begin(), run.end(),
                  [&](Index a, Index b) { return sorts_before(draft, a, b); });
        continue;
      }
      for (std::size_t i = 0; i < run.size(); ++i) values[i] = draft.keys()(run[i], j);
      radix_sort(context, {values.data(), run.size()}, run);
      for (std::size_t first = 0, last = 1; last <= run.size(); ++last) {
        if (last < run.size() && values[last] == values[first]) continue;
        if (last - first > 1) runs.push_back(run.part(first, last - first));
        first = last;
      }
    }
  }
  return rows;
}

void load_packed(Context& context, PageDraft& draft) {
  const PageRules& rules = draft.rules();
  const Packing packing(draft.keys().rows(), rules.capacity, rules.fanout);
  const Buffer<Index> rows = rules.type == PageType::sorted
                                 ? sort_rows(context, draft)
                                 : pack_by_nearness(context, draft.keys(), rules.dims, packing);
  Index page = 0;
  for (std::size_t level = packing.bounds.size() - 1; level > 0; --level) {
    const std::vector<std::size_t>& bounds = packing.bounds[level];
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i, ++page) {
      for (std::size_t j = bounds[i]; j < bounds[i + 1]; ++j) {
        const Index child = draft.add_like(page);
        draft[child].leaf = true;
        draft.adopt(page, child);
      }
    }
  }
  const std::vector<std::size_t>& slots = packing.bounds[0];
  const bool boxed = rules.type == PageType::rtree;
  parallel_for(context, Blocks(slots.size() - 1, 256), 4 * rules.capacity * rules.dims,
               [&](Block block, Context& /*worker*/) {
                 for (std::size_t i = block.first; i < block.last; ++i) {
                   draft[page + i].entries.assign(rows.data() + slots[i],
                                                  rows.data() + slots[i + 1]);
                   if (boxed) draft.fit_box(page + i);
                 }
               });
  while (boxed && page-- > 0) draft.fit_box(page);
}

// A kdB-tree from a kd-tree: each region page stands for as many binary levels as its fanout
// allows. A shallow branch gets pages with one child, so that all leaves share a depth.
PageDraft group_levels(Context& context, PageDraft& binary) {
  std::size_t levels = 1;
  while ((std::size_t{2} << levels) <= binary.rules().fanout) ++levels;
  std::vector<std::size_t> heights(binary.size());
  for (Index page = static_cast<Index>(binary.size()) - 1; page > 0; --page) {
    std::size_t& above = heights[binary[page].parent];
    above = std::max(above, heights[page] + 1);
  }

  PageDraft draft(binary.rules(), binary.keys());
  std::vector<std::pair<Index, std::size_t>> sources{{0, (heights[0] + levels - 1) / levels}};
  std::vector<Index> stack;
  for (Index page = 0; page < static_cast<Index>(sources.size()); ++page) {
    const auto [source, height] = sources[page];
    std::copy_n(binary.lower(source), 2 * draft.rules().region_width(), draft.lower(page));
    draft[page].column = binary[source].column;
    draft[page].leaf = height == 0;
    if (height == 0) {
      draft[page].entries = std::move(binary[source].entries);
      continue;
    }
    for (stack = {source}; !stack.empty();) {
      const Index next = stack.back();
      stack.pop_back();
      if (heights[next] > (height - 1) * levels) {
        stack.insert(stack.end(), binary[next].entries.rbegin(), binary[next].entries.rend());
      } else {
        draft.adopt(page, draft.add_like(page));
        sources.emplace_back(next, height - 1);
      }
    }
    context.tick(draft[page].entries.size() * draft.rules().region_width());
  }
  return draft;
}

}  // namespace

PageDraft load_pages(Context& context, const PageRules& rules, MatrixView keys) {
  PageDraft draft(rules, keys);
  if (!rules.tiles()) {
    load_packed(context, draft);
    return draft;
  }
  draft[0].entries.resize(keys.rows());
  std::iota(draft[0].entries.begin(), draft[0].entries.end(), 0);
  split_kd_leaves(context, draft, {0});
  if (rules.type == PageType::kdb) return group_levels(context, draft);
  return draft;
}

Buffer<Index> order_by_nearness(Context& context, MatrixView x) {
  return pack_by_nearness(context, x, x.columns(), Packing(x.rows(), 64, 64));
}

}  // namespace lode
