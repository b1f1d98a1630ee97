#include "core/base/unfused.h"

#include "core/classify/linear.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

using simd::kTileRows;

struct LinearScores {
  template <class Isa>
  LODE_INLINE static void run(Span<const RowValues> columns, const Points& weights,
                              Span<RowValues> scores) {
    using Doubles = simd::Vector<double, Isa>;
    constexpr std::size_t kStep = simd::kLanes<double, Isa>;
    for (std::size_t c = 0; c < weights.size(); ++c) {
      for (std::size_t i = 0; i < kTileRows; i += 8 * kStep) {
        Doubles sums[8] = {};
        for (std::size_t j = 0; j < weights.dims(); ++j) {
          LODE_UNROLL for (std::size_t v = 0; v < 8; ++v) {
            Doubles x;
            simd::load(x, &columns[j].values[i + v * kStep]);
            sums[v] += x * weights[c][j];
          }
        }
        simd::store(&scores[c].values[i], sums);
      }
    }
  }
};

double weigh_errors(Context& context, const LinearProblem& problem, const Points& weights) {
  const Blocks blocks(problem.table.rows, 64 * kTileRows);
  std::vector<double> errors(blocks.size());
  parallel_for(
      context, blocks, problem.width() * problem.classes(), [&](Block block, Context& worker) {
        std::vector<RowValues> columns(problem.width());
        std::vector<RowValues> scores(problem.classes());
        double sum = 0;
        for (std::size_t first = block.first; first < block.last; first += kTileRows) {
          const std::size_t rows = std::min(kTileRows, block.last - first);
          problem.encode(first, rows, columns);
          linear_scores(worker.simd(), columns, weights, scores);
          for (std::size_t i = 0; i < rows; ++i) {
            const bool wrong = highest_class(scores, i) != problem.table.classes.level(first + i);
            sum += static_cast<double>(wrong) * problem.table.weight(first + i);
          }
          worker.tick(rows * columns.size() * scores.size());
        }
        errors[block.index] = sum;
      });
  return std::accumulate(errors.begin(), errors.end(), 0.0);
}

class Perceptron {
 public:
  Perceptron(const LinearProblem& problem, Points start, double rate, Trace* trace)
      : problem_(problem),
        weights_(std::move(start)),
        columns_(problem.width()),
        first_free_(problem.classes() == 2 ? 1 : 0),
        rate_(rate),
        trace_(trace) {}

  const Points& weights() const { return weights_; }

  // Visits every row once, and returns the number of updates.
  Index run_round(Context& context, std::size_t round) {
    Index updates = 0;
    for (std::size_t first = 0; first < problem_.table.rows; first += kTileRows) {
      const std::size_t rows = std::min(kTileRows, problem_.table.rows - first);
      problem_.encode(first, rows, columns_);
      for (std::size_t i = 0; i < rows; ++i) updates += visit(round, first + i, i) ? 1 : 0;
      context.tick(rows * problem_.width() * problem_.classes());
    }
    return updates;
  }

 private:
  bool visit(std::size_t round, std::size_t row, std::size_t place) {
    std::size_t predicted = 0;
    double most = 0;
    double score = 0;
    for (std::size_t c = first_free_; c < weights_.size(); ++c) {
      score = 0;
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        score += columns_[j].values[place] * weights_[c][j];
      }
      if (c == 0 || score > most) {
        predicted = c;
        most = score;
      }
    }
    const std::size_t actual = problem_.table.classes.level(row);
    const double step = rate_ * problem_.table.weight(row);
    const bool update = predicted != actual && step > 0;
    if (update) {
      move(actual, place, step);
      move(predicted, place, -step);
    }
    if (trace_ != nullptr) record(round, row, first_free_ == 1 ? score : most, predicted, update);
    return update;
  }

  void move(std::size_t c, std::size_t place, double step) {
    if (c < first_free_) return;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      weights_[c][j] += step * columns_[j].values[place];
    }
  }

  void record(std::size_t round, std::size_t row, double score, std::size_t predicted,
              bool update) {
    trace_->add("visits", {Trace::position("round", round), Trace::position("row", row),
                           Trace::number("score", score), Trace::position("predicted", predicted),
                           Trace::flag("update", update)});
    for (std::size_t c = first_free_; c < weights_.size(); ++c) {
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        trace_->add("weights", {Trace::number("value", weights_[c][j])});
      }
    }
  }

  const LinearProblem& problem_;
  Points weights_;
  std::vector<RowValues> columns_;
  std::size_t first_free_;
  double rate_;
  Trace* trace_;
};

}  // namespace

void LinearProblem::encode(std::size_t first, std::size_t rows, Span<RowValues> columns) const {
  columns[0].values.fill(1);
  for (std::size_t j = 0; j < terms.size(); ++j) {
    const LinearTerm term = terms[j];
    double* to = columns[j + 1].values.data();
    if (term.feature.nominal) {
      const std::array<double, 3> values{0, 1, term.center};
      for (std::size_t i = 0; i < rows; ++i) {
        const std::size_t level = term.feature.level(first + i);
        to[i] = values[level == term.feature.levels ? 2 : static_cast<int>(level == term.level)];
      }
      continue;
    }
    // Too many columns are read side by side for the processor to foresee them.
    const double* from = term.feature.numbers + first;
    if (first + 2 * kTileRows <= table.rows) {
      for (std::size_t i = 0; i < kTileRows; i += 8) __builtin_prefetch(from + kTileRows + i);
    }
    std::copy_n(from, rows, to);
    std::fill(to + rows, to + kTileRows, term.center);
    LODE_UNROLL for (std::size_t i = 0; i < kTileRows; ++i) to[i] =
        (to[i] - term.center) * term.factor;
  }
}

void linear_scores(Simd level, Span<const RowValues> columns, const Points& weights,
                   Span<RowValues> scores) {
  simd::dispatch<LinearScores>(level, columns, weights, scores);
}

PerceptronFit perceptron(Context& context, const LinearProblem& problem, Points start, double rate,
                         std::size_t max_rounds, Trace* trace) {
  Perceptron learner(problem, std::move(start), rate, trace);
  PerceptronFit fit;
  double fewest = 0;
  context.plan(max_rounds);
  for (std::size_t round = 0; round < max_rounds; ++round) {
    fit.updates.push_back(learner.run_round(context, round));
    fit.errors.push_back(weigh_errors(context, problem, learner.weights()));
    if (round == 0 || fit.errors.back() < fewest) {
      fewest = fit.errors.back();
      fit.weights = learner.weights();
    }
    if (fit.updates.back() == 0) break;
    context.advance(1);
  }
  return fit;
}

}  // namespace lode
