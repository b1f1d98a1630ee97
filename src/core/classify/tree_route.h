#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/classify/tree.h"

namespace lode {

// The test at an inner node, for training rows and new rows alike.
class NodeTest {
 public:
  NodeTest() = default;
  // `larger` is the side for missing and unseen values. In a nominal column, only the ascending
  // `other_levels` go to the other side; they must outlive the test.
  NodeTest(const SplitColumn& column, double threshold, unsigned larger,
           Span<const Index> other_levels)
      : values_(column.values),
        codes_(column.codes),
        threshold_(threshold),
        levels_(other_levels),
        larger_(larger) {
    for (const Index code : levels_) {
      if (code >= 0 && code < 64) low_levels_ |= std::uint64_t{1} << code;
    }
  }

  // 0 for the first child, 1 for the second.
  unsigned side(std::size_t row) const {
    if (values_ != nullptr) {
      const double value = values_[row];
      return static_cast<unsigned>(value >= threshold_) |
             (static_cast<unsigned>(std::isnan(value)) & larger_);
    }
    const Index code = codes_[row];
    if (code >= 0 && code < 64) return larger_ ^ static_cast<unsigned>(low_levels_ >> code & 1);
    return larger_ ^
           static_cast<unsigned>(std::binary_search(levels_.begin(), levels_.end(), code));
  }

 private:
  const double* values_ = nullptr;
  const Index* codes_ = nullptr;
  double threshold_ = 0;
  std::uint64_t low_levels_ = 0;
  Span<const Index> levels_;
  unsigned larger_ = 0;
};

// Replaces each row number in `rows` by the leaf that this row of `columns` reaches. It reads each
// node's parent, column, threshold, levels and `larger`, and checks that they make a tree.
void find_leaves(Context& context, const Tree& tree, Span<const SplitColumn> columns,
                 Span<Index> rows);

}  // namespace lode
