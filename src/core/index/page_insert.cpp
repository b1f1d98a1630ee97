#include "core/index/page_insert.h"

#include <algorithm>
#include <tuple>

#include "core/index/page_cut.h"

namespace lode {
namespace {

// Sorted input would make a kd-tree a list, and filling it quadratic. So a leaf this deep collects
// its rows, and is split when all have arrived.
constexpr std::size_t kDeepestSplit = 64;

class Inserter {
 public:
  Inserter(Context& context, PageDraft& draft, Trace* trace)
      : context_(context), draft_(draft), keys_(draft.keys()), trace_(trace) {}

  void insert(Index row) {
    row_ = row;
    switch (draft_.rules().type) {
      case PageType::kd:
        return insert_kd();
      case PageType::kdb:
        return insert_kdb();
      default:
        return insert_balanced();
    }
  }

  void finish() {
    std::sort(waiting_.begin(), waiting_.end());
    waiting_.erase(std::unique(waiting_.begin(), waiting_.end()), waiting_.end());
    split_kd_leaves(context_, draft_, waiting_, trace_, row_);
  }

 private:
  void enter(Index leaf, std::size_t place) {
    std::vector<Index>& rows = draft_[leaf].entries;
    rows.insert(rows.begin() + place, row_);
    if (trace_ == nullptr) return;
    std::vector<Index> path;
    for (Index page = leaf; page != PageDraft::kNone; page = draft_[page].parent) {
      path.insert(path.begin(), page);
    }
    trace_->add("insertions", {Trace::position("row", row_), Trace::position("page", leaf),
                               trace_->positions("path", path)});
  }

  // Appends the row, and tells whether the leaf needs a cut. One that was overfull before holds
  // copies of one key, so another copy needs no look at them all.
  bool overflows(Index leaf) {
    const bool copies = draft_.overfull(leaf);
    enter(leaf, draft_[leaf].entries.size());
    if (!copies) return draft_.overfull(leaf);
    for (std::size_t j = 0; j < keys_.columns(); ++j) {
      if (keys_(row_, j) != keys_(draft_[leaf].entries[0], j)) return true;
    }
    return false;
  }

  void insert_kd() {
    Index page = draft_.root();
    std::size_t depth = 0;
    for (; !draft_[page].leaf; ++depth) {
      const Index column = draft_[page].column;
      const std::vector<Index>& halves = draft_[page].entries;
      page = halves[keys_(row_, column) < draft_.upper(halves[0])[column] ? 0 : 1];
    }
    context_.tick(4 * depth + 1);
    if (!overflows(page)) return;
    if (depth < kDeepestSplit) {
      split_kd_leaves(context_, draft_, {page}, trace_, row_);
    } else if (waiting_.empty() || waiting_.back() != page) {
      waiting_.push_back(page);
    }
  }

  bool holds_row(Index page) const {
    int outside = 0;
    for (std::size_t j = 0; j < keys_.columns(); ++j) {
      outside += static_cast<int>(keys_(row_, j) < draft_.lower(page)[j]) +
                 static_cast<int>(keys_(row_, j) >= draft_.upper(page)[j]);
    }
    return outside == 0;
  }

  void insert_kdb() {
    Index page = draft_.root();
    while (!draft_[page].leaf) {
      const std::vector<Index>& children = draft_[page].entries;
      const auto found = std::find_if(children.begin(), children.end(),
                                      [&](Index child) { return holds_row(child); });
      require_intact(found != children.end());
      context_.tick(children.size() * keys_.columns());
      page = *found;
    }
    context_.tick(keys_.columns());
    if (!overflows(page)) return;
    context_.tick(draft_[page].entries.size());
    const std::optional<PageCut> cut = median_cut(draft_, page, space_);
    if (!cut) return;
    draft_[page].column = (cut->column + 1) % static_cast<Index>(keys_.columns());
    page = draft_.add_sibling(page, cut_page(page, *cut));
    while (draft_.overfull(page)) page = draft_.add_sibling(page, cut_page(page, boundary(page)));
  }

  // The boundary between children along which a region page is split: the one that cuts fewest,
  // then the most even. Some boundary always cuts none, but on sorted input it parts one child from
  // all others, again and again. So each side should first keep a quarter of the children whole.
  PageCut boundary(Index page) {
    const std::vector<Index>& children = draft_[page].entries;
    const std::size_t quarter = (children.size() + 3) / 4;
    std::optional<std::tuple<std::size_t, std::size_t, std::size_t, Index, double>> best;
    for (Index j = 0; j < static_cast<Index>(keys_.columns()); ++j) {
      for (const Index owner : children) {
        const double value = draft_.lower(owner)[j];
        if (value == draft_.lower(page)[j]) continue;
        std::size_t left = 0;
        std::size_t right = 0;
        for (const Index child : children) {
          left += static_cast<std::size_t>(draft_.upper(child)[j] <= value);
          right += static_cast<std::size_t>(draft_.lower(child)[j] >= value);
        }
        context_.tick(children.size());
        const auto [fewer, more] = std::minmax(left, right);
        const auto score = std::make_tuple(quarter - std::min(quarter, fewer),
                                           children.size() - left - right, more - fewer, j, value);
        if (fewer > 0 && (!best || score < *best)) best = score;
      }
    }
    require_intact(best.has_value());
    const auto chosen = best.value_or(decltype(best)::value_type());
    return {std::get<3>(chosen), std::get<4>(chosen)};
  }

  // Cuts `top`, and all pages below it that straddle the cut. Returns its right part.
  Index cut_page(Index top, PageCut cut) {
    std::vector<std::pair<Index, Index>> parts{{top, draft_.add_like(top)}};
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto [left, right] = parts[i];
      draft_.upper(left)[cut.column] = draft_.lower(right)[cut.column] = cut.value;
      context_.tick(draft_[left].entries.size() + keys_.columns());
      if (draft_[left].leaf) {
        cut_rows(draft_, left, cut, right);
      } else {
        for (const Index child : std::exchange(draft_[left].entries, {})) {
          const bool on_left = draft_.lower(child)[cut.column] < cut.value;
          draft_.adopt(on_left ? left : right, child);
          if (!on_left || draft_.upper(child)[cut.column] <= cut.value) continue;
          parts.emplace_back(child, draft_.add_like(child));
          draft_.adopt(right, parts.back().second);
        }
        require_intact(!draft_[left].entries.empty() && !draft_[right].entries.empty());
      }
      if (trace_ != nullptr) {
        trace_page_split(*trace_, draft_, row_, left, left, right, cut.column, cut.value, i > 0);
      }
    }
    return parts[0].second;
  }

  // How many entries of a sorted page begin before the row.
  std::size_t entries_before(Index page) const {
    const auto before = [&](Index entry) {
      for (bool leaf = draft_[page].leaf; !leaf; entry = draft_[entry].entries[0]) {
        leaf = draft_[entry].leaf;
      }
      return sorts_before(draft_, entry, row_);
    };
    const std::vector<Index>& entries = draft_[page].entries;
    return std::partition_point(entries.begin(), entries.end(), before) - entries.begin();
  }

  void split_sorted(Index page, Index sibling) {
    std::vector<Index>& entries = draft_[page].entries;
    const std::size_t kept = (entries.size() + 1) / 2;
    draft_[sibling].entries.assign(entries.begin() + kept, entries.end());
    entries.resize(kept);
  }

  // R-trees and sorted indexes differ only in the way down and in how they share out entries.
  void insert_balanced() {
    const bool sorted = draft_.rules().type == PageType::sorted;
    Index page = sorted ? draft_.root() : descend_rtree(draft_, row_, trace_);
    while (!draft_[page].leaf) {
      page = draft_[page].entries[std::max<std::size_t>(entries_before(page), 1) - 1];
    }
    enter(page, sorted ? entries_before(page) : draft_[page].entries.size());
    context_.tick(8 * draft_.rules().fanout * keys_.columns());
    while (draft_.overfull(page)) {
      const Index sibling = draft_.add_like(page);
      if (sorted) {
        split_sorted(page, sibling);
      } else {
        split_rtree_page(context_, draft_, page, sibling, row_, trace_);
      }
      if (!draft_[sibling].leaf) {
        for (const Index child : draft_[sibling].entries) draft_[child].parent = sibling;
      }
      if (trace_ != nullptr) trace_page_split(*trace_, draft_, row_, page, page, sibling);
      page = draft_.add_sibling(page, sibling);
    }
  }

  Context& context_;
  PageDraft& draft_;
  MatrixView keys_;
  Trace* trace_;
  Index row_ = 0;
  std::vector<Index> waiting_;
  Buffer<double> space_;
};

}  // namespace

void insert_into_pages(Context& context, PageDraft& draft, std::size_t first, Trace* trace) {
  Inserter inserter(context, draft, trace);
  context.plan(draft.keys().rows() - first);
  for (std::size_t row = first; row < draft.keys().rows(); ++row) {
    inserter.insert(static_cast<Index>(row));
    context.advance(1);
  }
  inserter.finish();
}

}  // namespace lode
