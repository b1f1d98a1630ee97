#pragma once

// What the two forms of a conditional database, RowTable and BitTable, have in common.
//
// A table holds the baskets that contain some itemset, the *head*, and has a column for each item
// that is still frequent among them. The first columns are the *tail*: items that the search may
// add. The others are *excluded*: they belong to other branches, and are kept only to tell whether
// a set has a frequent superset there.

#include <cstddef>

#include "core/base/buffer.h"
#include "core/base/span.h"

namespace lode {

struct Column {
  Index item;
  Index count;
  Index slot;  // Where the table keeps the column's data.
};

struct Columns {
  Buffer<Column> all;
  std::size_t tail = 0;

  bool has_excluded() const { return all.size() > tail; }
};

// One step down the search: which baskets and which columns the child takes from its parent.
struct Branch {
  Column head;
  std::size_t tail_end;        // The columns before this one may join the child's tail,
  std::size_t first_excluded;  // and those from this one on, its excluded columns.
  Index min_count;
  bool split_perfect;    // List tail items that are in all the child's baskets apart from the tail.
  bool stop_if_covered;  // Give up if an excluded item is in all the child's baskets.
};

}  // namespace lode
