#pragma once

// The search for the best binary split of some rows by one column, for the table of splits, for
// discretisation and for trees. A split is judged on the rows whose value is known.

#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#include "core/base/buffer.h"
#include "core/stats/impurity.h"

namespace lode {

// A column of ordered `values`, where NaN is missing, or of nominal `codes` from 1 to `levels`,
// where any other code is missing.
struct SplitColumn {
  const double* values = nullptr;
  const Index* codes = nullptr;
  std::size_t levels = 0;

  bool nominal() const { return values == nullptr; }
};

struct Split {
  double gain = -HUGE_VAL;  // the fall in total impurity
  double impurity = 0;      // what remains, on both sides together
  double weights[2] = {};   // of the left and the right side
  std::size_t rows[2] = {};
  double last_left = NAN;                    // ordered: the greatest value on the left
  double first_right = NAN;                  // and the least on the right
  std::array<std::vector<Index>, 2> levels;  // nominal: the codes on each side, ascending

  bool found() const { return gain > -HUGE_VAL; }
  // The midpoint. Exactly the values below it go left, even between adjacent doubles.
  double threshold() const {
    const double middle = last_left / 2 + first_right / 2;
    return middle > last_left ? middle : first_right;
  }
};

using SplitVisitor = std::function<void(const Split&)>;

struct SplitRules {
  const Response* response = nullptr;
  std::size_t min_leaf = 1;  // the fewest rows on a side
  double centre = 0;         // of the tallies
  double tolerance = 0;      // closer gains tie, and the first split wins
};

// A split with its gain and impurity. What differs from zero only by rounding is zero.
Split scored_split(const SplitRules& rules, double before, double after);

// A tolerance above the rounding errors of the splits of the rows in `tally`.
double tie_tolerance(const Response& response, const double* tally);

// All rows by ascending value, the missing ones last.
class RowSorter {
 public:
  Buffer<Entry> sort(Context& context, const Response& response, const double* values);

 private:
  Buffer<double> keys_;
};

// Cuts between adjacent distinct values. The sorted rows are tallied in blocks. No cut inside a
// block can leave less impurity than is left without that block's rows, and so only the few blocks
// that this does not rule out are swept row by row. The result is that of trying every cut.
class CutSearch {
 public:
  // Tallies the blocks and sweeps the most promising. Returns a gain that some cut reaches.
  double survey(Context& context, const SplitRules& rules, const double* values, Entries sorted);
  // After survey(): the best cut, the lowest of equals. It may be missed if it gains under `floor`.
  Split best(Context& context, double floor);
  // After survey(): the cut after each distinct value. The last has nothing on its right.
  // Their weights are not filled in.
  void list(Context& context, const SplitVisitor& visit);

 private:
  struct Cut {
    double impurity = HUGE_VAL;
    std::size_t left_rows = 0;
  };

  double value(std::size_t place) const { return values_[rules_.response->row(sorted_[place])]; }
  const double* tally_before(std::size_t block) const {
    return tallies_.data() + block * rules_.response->width();
  }
  bool may_cut(std::size_t block) const;
  Entries sweep(Context& context, std::size_t block);
  Cut best_in(Context& context, std::size_t block);
  Split describe(Cut cut) const;

  SplitRules rules_;
  const double* values_ = nullptr;
  Entries sorted_;  // without the missing
  std::size_t block_size_ = 0;
  std::size_t blocks_ = 0;
  double before_ = 0;
  std::size_t surveyed_block_ = 0;
  Cut surveyed_;
  Buffer<double> tallies_;
  Buffer<double> bounds_;
  Buffer<double> impurities_;
  Buffer<double> work_;
};

// Splits of the levels that occur into two sets; the left has the first level. Up to
// kMostLevelsInFull levels, every split is tried. More are ordered by their mean or by their share
// of a class and cut in that order, which finds the best split for numbers and for two classes
// (Breiman and others, 1984) unless `min_leaf` forbids it. With more classes it is a heuristic.
class SubsetSearch {
 public:
  static constexpr std::size_t kMostLevelsInFull = 12;

  // If every split is tried, each is shown to `visit`.
  Split best(Context& context, const SplitRules& rules, const SplitColumn& column, Entries rows,
             const SplitVisitor& visit = {});

 private:
  void gather(const SplitColumn& column, Entries rows);
  const double* tally(std::size_t slot) const { return tallies_.data() + slot * total_.size(); }
  void restart();
  void flip(std::size_t slot);
  double impurity() const;
  Split describe() const;
  void try_all(Context& context, Split& best, const SplitVisitor& visit);
  void try_order(Context& context, std::size_t field, Split& best);

  SplitRules rules_;
  std::vector<Index> slot_of_;  // by code; -1 between searches
  std::vector<Index> codes_;    // by slot, ascending
  Buffer<Index> groups_;        // by row at hand
  std::vector<std::size_t> sizes_;
  std::vector<double> tallies_;
  std::vector<double> total_;
  std::size_t known_ = 0;
  // The split at hand: the slots that were moved away from the others.
  std::vector<char> moved_;
  std::vector<double> moved_tally_;
  std::size_t moved_rows_ = 0;
};

}  // namespace lode
