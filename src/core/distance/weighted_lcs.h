#pragma once

#include <vector>

#include "core/distance/path_list.h"

namespace lode {

// The similarity of paths with dwell times, after Banerjee and Ghosh (2001): over a longest common
// subsequence, the mean ratio of the shorter dwell to the longer (0 / 0 is 1), times the geometric
// mean of the shares that it has of the two paths' times. No path may have a total of 0.
//
// Of several such subsequences, that with the largest sum of ratios counts; then that with the most
// time in the lexicographically first path, and then in the other. One object serves one thread.
class WeightedLcs {
 public:
  WeightedLcs(const PathList& queries, const PathList& rows);

  void choose(std::size_t query);
  // Of the chosen query and a row. Only the pages that both have enter the dynamic programme.
  double similarity(Context& context, std::size_t row);

 private:
  struct View {
    Index page;
    double dwell;
  };
  struct Match {
    double length = 0;
    double ratios = 0;
    double first = 0;
    double second = 0;
    bool operator<(const Match& other) const;
  };

  bool query_comes_first(std::size_t row) const;
  Match best_match(Context& context, const std::vector<View>& first,
                   const std::vector<View>& second);

  const PathList* queries_;
  const PathList* rows_;
  std::size_t query_ = SIZE_MAX;
  double query_total_ = 0;
  std::vector<std::uint8_t> marks_;  // By page: 1 if the query has it, 2 if the row has it too.
  std::vector<View> of_query_;
  std::vector<View> of_row_;
  std::vector<Match> cells_;
};

}  // namespace lode
