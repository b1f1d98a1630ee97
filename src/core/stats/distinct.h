#pragma once

#include <cstring>
#include <unordered_set>

#include "core/base/context.h"
#include "core/base/hash.h"
#include "core/base/matrix.h"

namespace lode {

// A set of rows of one matrix, compared by value.
class DistinctRows {
 public:
  explicit DistinctRows(MatrixView x) : rows_(0, ByValue{x}, ByValue{x}) {}

  // Whether the row differs from all that were added before.
  bool add(std::size_t row) { return rows_.insert(row).second; }
  // Adds the row, and returns the first one added that equals it.
  std::size_t first_copy(std::size_t row) { return *rows_.insert(row).first; }
  std::size_t size() const { return rows_.size(); }

 private:
  struct ByValue {
    MatrixView x;
    std::size_t operator()(std::size_t row) const {
      std::uint64_t hash = 0;
      for (std::size_t j = 0; j < x.columns(); ++j) {
        const double value = x(row, j) + 0.0;  // Turns -0 into 0.
        std::uint64_t bits = 0;
        std::memcpy(&bits, &value, sizeof bits);
        hash = scramble(hash + bits);
      }
      return hash;
    }
    bool operator()(std::size_t a, std::size_t b) const {
      for (std::size_t j = 0; j < x.columns(); ++j) {
        if (x(a, j) != x(b, j)) return false;
      }
      return true;
    }
  };

  std::unordered_set<std::size_t, ByValue, ByValue> rows_;
};

// The number of distinct rows, or `enough` if there are at least that many.
inline std::size_t count_distinct_rows(Context& context, MatrixView x, std::size_t enough) {
  DistinctRows distinct(x);
  for (std::size_t i = 0; i < x.rows() && distinct.size() < enough; ++i) {
    distinct.add(i);
    context.tick(20 * x.columns());
  }
  return distinct.size();
}

}  // namespace lode
