#include "core/index/page_draft.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"

namespace lode {
namespace {

// What a sorted page's first and last key tell about the keys between: the columns up to the first
// in which they differ. All others stay unbounded.
void bound_sorted(const PageDraft& draft, Index first, Index last, double* lower, double* upper) {
  for (const Index j : draft.rules().sort_columns) {
    lower[j] = draft.keys()(first, j);
    upper[j] = draft.keys()(last, j);
    if (lower[j] != upper[j]) break;
  }
}

}  // namespace

PageDraft::PageDraft(PageRules rules, MatrixView keys)
    : rules_(std::move(rules)),
      keys_(keys),
      width_(rules_.region_width()),
      pages_(1),
      regions_(2 * width_, HUGE_VAL) {
  require_intact(keys.columns() == rules_.key_width());
  std::fill_n(lower(0), width_, -HUGE_VAL);
  if (rules_.type == PageType::rtree) fit_box(0);
}

PageDraft::PageDraft(Context& context, const PageTree& tree, MatrixView keys)
    : PageDraft(tree.rules(), keys) {
  require_intact(tree.size() <= keys.rows());
  pages_.resize(tree.pages());
  regions_.resize(2 * width_ * tree.pages());
  root_ = tree.page(0).id;
  std::vector<bool> seen(tree.pages());
  std::size_t reached = 1;
  std::size_t objects = 0;
  for (std::size_t place = 0; place < tree.pages(); ++place) {
    const StoredPage stored = tree.page(place);
    require_intact(place < reached && !seen[stored.id] &&
                   static_cast<std::size_t>(stored.column) < width_);
    seen[stored.id] = true;
    Page& page = pages_[stored.id];
    page.leaf = stored.leaf();
    page.column = stored.column;
    for (std::size_t j = 0; j < width_; ++j) {
      lower(stored.id)[j] = tree.lower()(place, j);
      upper(stored.id)[j] = tree.upper()(place, j);
    }
    if (page.leaf) {
      objects += stored.end - stored.begin;
      require_intact(objects <= tree.size() &&
                     (rules_.tiles() || place == 0 || stored.begin < stored.end));
      page.entries.resize(stored.end - stored.begin);
      for (Index i = stored.begin; i < stored.end; ++i)
        page.entries[i - stored.begin] = tree.row(i);
    } else {
      require_intact(static_cast<std::size_t>(stored.child) == reached &&
                     (rules_.type != PageType::kd || stored.children == 2));
      for (Index i = 0; i < stored.children; ++i) adopt(stored.id, tree.page(reached++).id);
    }
    context.tick(page.entries.size() + width_);
  }
  require_intact(objects == tree.size());
}

Index PageDraft::add_like(Index like) {
  if (size() >= std::min<std::size_t>(16 * keys_.rows() + 1000, INT32_MAX))
    throw LimitError("pages");
  const auto page = static_cast<Index>(size());
  pages_.push_back({{}, kNone, pages_[like].column, pages_[like].leaf});
  regions_.resize(regions_.size() + 2 * width_);
  std::copy_n(lower(like), 2 * width_, lower(page));
  return page;
}

void PageDraft::adopt(Index parent, Index child) {
  pages_[parent].leaf = false;
  pages_[parent].entries.push_back(child);
  pages_[child].parent = parent;
}

Index PageDraft::add_sibling(Index page, Index sibling) {
  if (page == root_) {
    root_ = add_like(page);
    adopt(root_, page);
    for (std::size_t j = 0; j < width_; ++j) {
      lower(root_)[j] = std::min(lower(page)[j], lower(sibling)[j]);
      upper(root_)[j] = std::max(upper(page)[j], upper(sibling)[j]);
    }
  }
  const Index parent = pages_[page].parent;
  std::vector<Index>& entries = pages_[parent].entries;
  entries.insert(std::find(entries.begin(), entries.end(), page) + 1, sibling);
  pages_[sibling].parent = parent;
  return parent;
}

void PageDraft::fit_box(Index page) {
  const std::size_t shift = rules_.boxes ? rules_.dims : 0;
  const bool leaf = pages_[page].leaf;
  for (std::size_t j = 0; j < width_; ++j) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const Index entry : pages_[page].entries) {
      low = std::min(low, leaf ? keys_(entry, j) : lower(entry)[j]);
      high = std::max(high, leaf ? keys_(entry, j + shift) : upper(entry)[j]);
    }
    lower(page)[j] = low;
    upper(page)[j] = high;
  }
}

StoredPages store_pages(Context& context, const PageDraft& draft) {
  std::vector<Index> order{draft.root()};
  for (std::size_t place = 0; place < order.size(); ++place) {
    const PageDraft::Page& page = draft[order[place]];
    if (!page.leaf) order.insert(order.end(), page.entries.begin(), page.entries.end());
  }
  std::vector<Index> objects(draft.size());
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const PageDraft::Page& page = draft[*id];
    if (page.leaf) objects[*id] = static_cast<Index>(page.entries.size());
    if (*id != draft.root()) objects[page.parent] += objects[*id];
  }

  const std::size_t width = draft.rules().region_width();
  StoredPages stored{{}, Points(order.size(), width), Points(order.size(), width), {}};
  stored.links.reserve(order.size() * StoredPage::kFields);
  stored.rows.resize(objects[draft.root()]);
  std::vector<Index> begins(draft.size());
  Index child = 1;
  for (const Index id : order) {
    const PageDraft::Page& page = draft[id];
    const Index children = page.leaf ? 0 : static_cast<Index>(page.entries.size());
    Index slot = begins[id];
    for (const Index field : {id, child, children, slot, slot + objects[id], page.column}) {
      stored.links.push_back(field);
    }
    child += children;
    if (page.leaf) std::copy(page.entries.begin(), page.entries.end(), stored.rows.begin() + slot);
    for (Index i = 0; i < children; ++i) {
      begins[page.entries[i]] = slot;
      slot += objects[page.entries[i]];
    }
    context.tick(page.entries.size() + width);
  }

  for (std::size_t place = 0; place < order.size(); ++place) {
    const Index id = order[place];
    if (draft.rules().type != PageType::sorted) {
      std::copy_n(draft.lower(id), width, stored.lower[place]);
      std::copy_n(draft.upper(id), width, stored.upper[place]);
      continue;
    }
    std::fill_n(stored.lower[place], width, -HUGE_VAL);
    std::fill_n(stored.upper[place], width, HUGE_VAL);
    if (objects[id] == 0) continue;
    bound_sorted(draft, stored.rows[begins[id]], stored.rows[begins[id] + objects[id] - 1],
                 stored.lower[place], stored.upper[place]);
  }
  return stored;
}

void gather_keys(Context& context, MatrixView keys, Span<const Index> rows, double* out) {
  const Blocks blocks(rows.size(), 65536);
  parallel_for(context, blocks.size() * keys.columns(), 4 * rows.size() * keys.columns(),
               [&](std::size_t task, Context& /*worker*/) {
                 const std::size_t j = task / blocks.size();
                 const Block block = blocks[task % blocks.size()];
                 for (std::size_t i = block.first; i < block.last; ++i) {
                   out[j * rows.size() + i] = keys(rows[i], j);
                 }
               });
}

void trace_page_split(Trace& trace, const PageDraft& draft, Index row, Index page, Index first,
                      Index second, Index column, double value, bool forced) {
  trace.add("splits", {Trace::position("row", row), Trace::position("page", page),
                       Trace::flag("leaf", draft[first].leaf), Trace::position("column", column),
                       Trace::number("value", value), Trace::flag("forced", forced),
                       Trace::position("first", first), Trace::position("second", second),
                       trace.positions("first_entries", draft[first].entries),
                       trace.positions("second_entries", draft[second].entries)});
}

}  // namespace lode
