#pragma once

// Paged indexes: kd-tree, kdB-tree, R-tree and a B+-tree over sorted rows. All four are stored and
// searched alike, as pages that each have a region; they differ in how the pages come about.
//
// An object's *key* is its point, or the lower and then the upper corner of its box.

#include <cstddef>
#include <vector>

#include "core/base/error.h"
#include "core/base/matrix.h"

namespace lode {

enum class PageType { kd, kdb, rtree, sorted };

struct PageRules {
  PageType type = PageType::kd;
  std::size_t dims = 0;
  bool boxes = false;
  std::size_t capacity = 0;  // The most objects in a leaf.
  std::size_t fanout = 0;    // The most children of another page.
  bool farthest_seeds = false;
  std::vector<Index> sort_columns;

  std::size_t key_width() const { return boxes ? 2 * dims : dims; }
  // An R-tree bounds the objects; the others bound their keys.
  std::size_t region_width() const { return type == PageType::rtree ? dims : key_width(); }
  // Whether regions tile the space, and so exclude their upper bounds.
  bool tiles() const { return type == PageType::kd || type == PageType::kdb; }
};

// Pages are stored level by level, so the children of a page follow it and each other. Objects are
// stored in *slots*, leaf by leaf from left to right.
struct StoredPage {
  static constexpr std::size_t kFields = 6;

  Index id;     // The number that users see. Insertions do not change it.
  Index child;  // The place of the first child.
  Index children;
  Index begin;  // The slots of all objects below the page.
  Index end;
  Index column;  // Where an inner kd page is split; where a leaf tries to split next.

  bool leaf() const { return children == 0; }
};

// A stored index, read in place. Each part is checked when it is read, so that opening is O(1).
class PageTree {
 public:
  PageTree(PageRules rules, Span<const Index> links, MatrixView lower, MatrixView upper,
           Span<const Index> rows, MatrixView keys)
      : rules_(std::move(rules)),
        links_(links),
        lower_(lower),
        upper_(upper),
        rows_(rows),
        keys_(keys) {
    require_intact(pages() > 0 && links.size() == pages() * StoredPage::kFields &&
                   upper.rows() == pages() && lower.columns() == rules_.region_width() &&
                   upper.columns() == lower.columns() && keys.rows() == rows.size() &&
                   keys.columns() == rules_.key_width());
  }

  const PageRules& rules() const { return rules_; }
  std::size_t pages() const { return lower_.rows(); }
  std::size_t size() const { return rows_.size(); }
  MatrixView lower() const { return lower_; }  // By page.
  MatrixView upper() const { return upper_; }
  MatrixView keys() const { return keys_; }  // By slot.

  StoredPage page(std::size_t place) const {
    const Index* at = &links_[place * StoredPage::kFields];
    const StoredPage page{at[0], at[1], at[2], at[3], at[4], at[5]};
    require_intact(
        page.begin >= 0 && page.begin <= page.end && static_cast<std::size_t>(page.end) <= size() &&
        page.children >= 0 && static_cast<std::size_t>(page.id) < pages() &&
        (page.leaf() || (page.child > static_cast<Index>(place) &&
                         static_cast<std::size_t>(page.child) + page.children <= pages())));
    return page;
  }

  Index row(std::size_t slot) const {
    require_intact(static_cast<std::size_t>(rows_[slot]) < size());
    return rows_[slot];
  }

 private:
  PageRules rules_;
  Span<const Index> links_;
  MatrixView lower_;
  MatrixView upper_;
  Span<const Index> rows_;
  MatrixView keys_;
};

}  // namespace lode
