#pragma once

#include <optional>
#include <vector>

#include "core/distance/metric.h"
#include "core/distance/screen.h"

namespace lode {

// Finds, for rows of one matrix, the nearest of a few changing centres. The answer is always that
// of the exact kernel (the first centre wins a tie); the screen only saves it work.
class CenterSearch {
 public:
  // Centres made ready for find(). It refers to `points`, which must outlive it.
  struct Centers {
    const Points* points;
    EuclideanScreen::Targets targets;
  };

  // The answers to one call of find(), and the scratch space behind them: one for each thread.
  class Answers {
   public:
    explicit Answers(std::size_t dims) : rough_(dims), exact_(dims) {}

    // Both are by place in the query.
    const Index* centers() const { return centers_.data(); }
    // Every other centre is at least this much farther away; zero or less near a tie.
    const double* margins() const { return margins_.data(); }

   private:
    friend class CenterSearch;
    Buffer<Index> centers_;
    Buffer<double> margins_;
    Buffer<Index> open_;  // Places in the query that the screen has not settled.
    simd::Tile<float> rough_;
    simd::Tile<double> exact_;
  };

  CenterSearch(Context& context, MatrixView x, Metric metric);

  MatrixView data() const { return x_; }
  Metric metric() const { return metric_; }

  Centers prepare(const Points& points) const;
  void find(Context& context, Span<const Index> rows, const Centers& centers,
            Answers& answers) const;

  // The nearest centre of every row.
  Buffer<Index> find_all(Context& context, const Points& points) const;

 private:
  std::size_t screen(Context& context, Span<const Index> rows, const Centers& centers,
                     Answers& answers) const;

  MatrixView x_;
  Metric metric_;
  std::optional<EuclideanScreen> screen_;
};

}  // namespace lode
