#include "core/base/unfused.h"

#include "core/base/parallel.h"
#include "core/classify/linear.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

using simd::kTileRows;

// The terms are padded to a multiple of this, which is also the height of a register block.
constexpr std::size_t kPanel = 8;

// Adds the sum of u x x' over the encoded rows to `sums`, at least above the diagonal. `by_row`
// holds the same values as `columns`. A lane follows one entry, so all widths round alike.
struct AddProducts {
  template <class Isa>
  LODE_INLINE static void run(Span<const RowValues> columns, const double* by_row,
                              const RowValues& u, double* sums) {
    using Doubles = simd::Vector<double, Isa>;
    const std::size_t width = columns.size();
    std::array<RowValues, kPanel> scaled;
    for (std::size_t top = 0; top < width; top += kPanel) {
      for (std::size_t a = 0; a < kPanel; ++a) {
        LODE_UNROLL for (std::size_t i = 0; i < kTileRows; i += simd::kLanes<double, Isa>) {
          Doubles x;
          Doubles factor;
          simd::load(x, &columns[top + a].values[i]);
          simd::load(factor, &u.values[i]);
          simd::store(&scaled[a].values[i], x * factor);
        }
      }
      for (std::size_t j = top; j < width; j += simd::kLanes<double, Isa>) {
        Doubles block[kPanel] = {};
        Doubles x;
        for (std::size_t i = 0; i < kTileRows; ++i) {
          simd::load(x, by_row + i * width + j);
          LODE_UNROLL for (std::size_t a = 0; a < kPanel; ++a) block[a] += x * scaled[a].values[i];
        }
        LODE_UNROLL for (std::size_t a = 0; a < kPanel; ++a) {
          simd::load(x, sums + (top + a) * width + j);
          simd::store(sums + (top + a) * width + j, x + block[a]);
        }
      }
    }
  }
};

// Adds `factors[i]` times row i, for `rows` rows that lie `stride` apart, to `count` values.
struct AddRows {
  template <class Isa>
  LODE_INLINE static void run(const double* from, std::size_t stride, const double* factors,
                              std::size_t rows, double* to, std::size_t count) {
    using Doubles = simd::Vector<double, Isa>;
    std::size_t j = 0;
    for (; j + simd::kLanes<double, Isa> <= count; j += simd::kLanes<double, Isa>) {
      Doubles sum{};
      Doubles x;
      for (std::size_t i = 0; i < rows; ++i) {
        simd::load(x, from + i * stride + j);
        sum += x * factors[i];
      }
      simd::load(x, to + j);
      simd::store(to + j, x + sum);
    }
    for (; j < count; ++j) {
      double sum = 0;
      for (std::size_t i = 0; i < rows; ++i) sum += from[i * stride + j] * factors[i];
      to[j] += sum;
    }
  }
};

// Sums over rows: the loss, the gradient of each class but the first, and a square of second
// derivatives for each pair of them.
class Derivatives {
 public:
  explicit Derivatives(const LinearProblem& problem)
      : free_(problem.classes() - 1),
        width_((problem.width() + kPanel - 1) / kPanel * kPanel),
        values_(1 + free_ * width_ + free_ * (free_ + 1) / 2 * width_ * width_) {}

  std::size_t size() const { return values_.size(); }
  double& loss() { return values_[0]; }
  double* gradient(std::size_t a) { return &values_[1 + a * width_]; }
  // For a <= b.
  double* square(std::size_t a, std::size_t b) {
    return &values_[1 + free_ * width_ + (b * (b + 1) / 2 + a) * width_ * width_];
  }
  double second(std::size_t a, std::size_t i, std::size_t b, std::size_t j) {
    return square(a, b)[std::min(i, j) * width_ + std::max(i, j)];
  }

  void merge(const Derivatives& other) {
    for (std::size_t i = 0; i < size(); ++i) values_[i] += other.values_[i];
  }

  void add(Context& context, const LinearProblem& problem, const Points& weights, Block block) {
    std::vector<RowValues> columns(width_);
    std::vector<RowValues> shares(free_ + 1);
    std::vector<double> by_row(kTileRows * width_);
    for (std::size_t first = block.first; first < block.last; first += kTileRows) {
      const Block tile{0, first, std::min(first + kTileRows, block.last)};
      problem.encode(first, tile.size(), columns);
      for (std::size_t j = 0; j < problem.width(); ++j) {
        LODE_UNROLL for (std::size_t i = 0; i < kTileRows; ++i) {
          by_row[i * width_ + j] = columns[j].values[i];
        }
      }
      linear_scores(context.simd(), columns, weights, shares);
      add_loss(context.simd(), problem.table, tile, shares);
      add_slopes(context, problem.table, tile, shares, columns, by_row.data());
    }
  }

 private:
  // Turns the scores into probabilities.
  void add_loss(Simd level, const LabelledTable& table, Block tile, Span<RowValues> scores) {
    RowValues own;
    RowValues top;
    RowValues log_total;
    for (std::size_t i = 0; i < tile.size(); ++i) {
      own.values[i] = scores[table.classes.level(tile.first + i)].values[i];
    }
    softmax(level, scores, top, log_total);
    double sum = 0;
    for (std::size_t i = 0; i < tile.size(); ++i) {
      sum += table.weight(tile.first + i) * (top.values[i] - own.values[i] + log_total.values[i]);
    }
    loss() += sum;
  }

  void add_slopes(Context& context, const LabelledTable& table, Block tile,
                  Span<const RowValues> shares, Span<const RowValues> columns,
                  const double* by_row) {
    RowValues u{};  // Rows beyond the tile's keep the factor 0.
    for (std::size_t b = 0; b < free_; ++b) {
      const auto& share = shares[b + 1].values;
      for (std::size_t i = 0; i < tile.size(); ++i) {
        const auto own = static_cast<double>(table.classes.level(tile.first + i) == b + 1);
        u.values[i] = table.weight(tile.first + i) * (share[i] - own);
      }
      const double* factors = u.values.data();
      simd::dispatch<AddRows>(context.simd(), by_row, std::size_t{width_}, factors, tile.size(),
                              gradient(b), std::size_t{width_});
      for (std::size_t a = 0; a <= b; ++a) {
        const double same = a == b ? 1 : 0;
        for (std::size_t i = 0; i < tile.size(); ++i) {
          u.values[i] = table.weight(tile.first + i) * share[i] * (same - shares[a + 1].values[i]);
        }
        simd::dispatch<AddProducts>(context.simd(), columns, by_row, u, square(a, b));
        context.tick(8 * width_ * width_);
      }
    }
  }

  std::size_t free_;
  std::size_t width_;
  std::vector<double> values_;
};

// The quadratic that approximates the penalised loss around some weights.
struct Quadratic {
  double loss = 0;
  double penalised = 0;
  std::vector<double> gradient;
  Points curvature;  // Upper triangle.
};

Derivatives sum_rows(Context& context, const LinearProblem& problem, const Points& weights) {
  Derivatives sums(problem);
  const std::size_t most = std::clamp<std::size_t>((1 << 22) / sums.size(), 2, 64);
  const std::size_t tiles = std::max<std::size_t>(problem.table.rows / kTileRows / most + 1, 4);
  const Blocks blocks(problem.table.rows, tiles * kTileRows);
  std::vector<Derivatives> parts(blocks.size(), sums);
  parallel_for(context, blocks, sums.size() / 8 + 50, [&](Block block, Context& worker) {
    parts[block.index].add(worker, problem, weights, block);
  });
  for (const Derivatives& part : parts) sums.merge(part);
  return sums;
}

Quadratic expand(Context& context, const LinearProblem& problem, const Points& weights,
                 double penalty) {
  Derivatives sums = sum_rows(context, problem, weights);
  const std::size_t width = problem.width();
  const std::size_t size = width * (problem.classes() - 1);
  const double share = 1 / static_cast<double>(problem.classes());
  Quadratic result{sums.loss(), sums.loss(), std::vector<double>(size), Points(size, size)};
  for (std::size_t s = 0; s < size; ++s) {
    const std::size_t a = s / width;
    const std::size_t i = s % width;
    double pull = 0;
    for (std::size_t b = 0; b + 1 < problem.classes(); ++b) {
      for (std::size_t j = b == a ? i : 0; b >= a && j < width; ++j) {
        result.curvature[s][b * width + j] = sums.second(a, i, b, j);
      }
      const double stiffness = i == 0 ? 0 : 2 * penalty * ((a == b ? 1 : 0) - share);
      if (b >= a) result.curvature[s][b * width + i] += stiffness;
      pull += stiffness * weights[b + 1][i];
    }
    result.gradient[s] = sums.gradient(a)[i] + pull;
    result.penalised += pull * weights[a + 1][i] / 2;
  }
  return result;
}

// Cholesky's factor, in place. A row that keeps at most `least` of its diagonal becomes `frozen`,
// and frozen rows are zero. Returns whether any was added.
bool factorise(Context& context, Points& matrix, std::vector<bool>& frozen, double least) {
  const std::size_t size = matrix.size();
  std::vector<double> above(size);
  bool added = false;
  for (std::size_t s = 0; s < size; ++s) {
    double* row = matrix[s];
    const double diagonal = row[s];
    for (std::size_t i = 0; i < s; ++i) above[i] = -matrix[i][s];
    for (std::size_t i = 0; i < s; i += kPanel) {
      const double* from = matrix[i] + s;
      const double* factors = &above[i];
      simd::dispatch<AddRows>(context.simd(), from, std::size_t{size}, factors,
                              std::size_t{std::min(kPanel, s - i)}, row + s, size - s);
    }
    if (!frozen[s] && !(row[s] > least * diagonal)) frozen[s] = added = true;
    const double scale = frozen[s] ? 0 : 1 / std::sqrt(row[s]);
    for (std::size_t j = s; j < size; ++j) row[j] *= scale;
    context.tick(s * (size - s) / 4);
  }
  return added;
}

// Replaces the gradient by Newton's step, and returns twice the fall in loss that it promises.
double solve(const Points& factor, std::vector<double>& step) {
  double decrement = 0;
  for (std::size_t s = 0; s < step.size(); ++s) {
    step[s] = factor[s][s] > 0 ? step[s] / factor[s][s] : 0;
    decrement += step[s] * step[s];
    for (std::size_t j = s + 1; j < step.size(); ++j) step[j] -= factor[s][j] * step[s];
  }
  for (std::size_t s = step.size(); s-- > 0;) {
    for (std::size_t j = s + 1; j < step.size(); ++j) step[s] -= factor[s][j] * step[j];
    step[s] = factor[s][s] > 0 ? step[s] / factor[s][s] : 0;
  }
  return decrement;
}

Points moved(Points weights, const std::vector<double>& step, double length) {
  for (std::size_t s = 0; s < step.size(); ++s) weights[1][s] -= length * step[s];
  return weights;
}

// Takes the step, halved until the loss does not rise by more than rounding.
Quadratic descend(Context& context, const LinearProblem& problem, double penalty,
                  const Quadratic& from, Points& weights) {
  for (int halvings = 0;; ++halvings) {
    Points next = moved(weights, from.gradient, std::ldexp(1.0, -halvings));
    Quadratic there = expand(context, problem, next, penalty);
    if (there.penalised <= from.penalised * (1 + 1e-11) || halvings == 60) {
      weights = std::move(next);
      return there;
    }
  }
}

}  // namespace

LogisticFit logistic(Context& context, const LinearProblem& problem, double penalty,
                     std::size_t max_rounds) {
  std::vector<double> totals(problem.classes());
  double total = 0;
  for (std::size_t i = 0; i < problem.table.rows; ++i) {
    totals[problem.table.classes.level(i)] += problem.table.weight(i);
    total += problem.table.weight(i);
  }
  const double tolerance = 1e-11 * total / static_cast<double>(problem.table.rows);

  LogisticFit fit;
  fit.weights = Points(problem.classes(), problem.width());
  for (std::size_t c = 1; c < totals.size(); ++c)
    fit.weights[c][0] = std::log(totals[c] / totals[0]);
  Quadratic here = expand(context, problem, fit.weights, penalty);
  std::vector<bool> frozen(here.gradient.size());
  // At the start all rows have the same probabilities, so only collinear terms can freeze.
  factorise(context, here.curvature, frozen, 1e-12);
  for (std::size_t j = 1; j < problem.width(); ++j) {
    if (frozen[j]) fit.aliased.push_back(static_cast<Index>(j - 1));
  }

  context.plan(max_rounds);
  for (double before = HUGE_VAL;;) {
    fit.deviances.push_back(2 * here.loss);
    const double decrement = solve(here.curvature, here.gradient);
    fit.converged = decrement < tolerance;
    if (fit.converged) {
      // Near a maximum the decrement falls quadratically; along an endless slope, by 1 / e.
      fit.separated = penalty == 0 && (fit.separated || decrement > 0.05 * before);
      fit.weights = moved(fit.weights, here.gradient, fit.separated ? 0 : 1);
    }
    if (fit.converged || fit.deviances.size() > max_rounds) break;
    before = decrement;
    here = descend(context, problem, penalty, here, fit.weights);
    if (factorise(context, here.curvature, frozen, 1e-14)) fit.separated = penalty == 0;
    context.advance(1);
  }
  fit.factor = std::move(here.curvature);
  return fit;
}

}  // namespace lode
