#include "core/base/unfused.h"

#include "core/cluster/monothetic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/radix_sort.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

// A score has to be greater by this factor to win, since two columns can give one partition.
constexpr double kClearly = 1 + 1e-10;
// Rows are padded to whole groups of this many values, whatever the instruction set.
constexpr std::size_t kColumnGroup = 4;

struct Question {
  double score = -1;
  double gain = 0;
  Index column = -1;
  std::size_t lower_size = 0;
};

// Moves a threshold along a column that varies. With s the sum of the centred rows below it, the
// sum of squares falls by |s|^2 n / (lower * upper). Between columns of 0 and 1, |ad - bc| is
// n |s_j|.
struct Sweep {
  const double* centred;
  std::size_t width;
  Span<const Index> rows;
  const double* values;
  Index column;
  bool by_association;

  template <class Isa>
  LODE_INLINE static Question run(const Sweep& self, double* sums) {
    using V = simd::VectorOf<double, kColumnGroup * sizeof(double)>::Type;
    const auto count = static_cast<double>(self.rows.size());
    const double* end = self.values + self.rows.size();
    const auto top =
        static_cast<std::size_t>(std::lower_bound(self.values, end, end[-1]) - self.values);
    // The rows above a threshold sum to -s. With only two values, the fewer rows are enough.
    const bool above = self.values[0] == self.values[top - 1] && 2 * top > self.rows.size();
    const std::size_t last = above ? self.rows.size() : top;
    Question best;
    for (std::size_t i = above ? top + 1 : 1; i <= last; ++i) {
      if (i + 12 < last) {
        __builtin_prefetch(self.centred + self.rows[i + 12] * self.width);
        __builtin_prefetch(self.centred + (self.rows[i + 12] + 1) * self.width - 1);
      }
      const double* row = self.centred + self.rows[i - 1] * self.width;
      V squares{};
      for (std::size_t j = 0; j < self.width; j += kColumnGroup) {
        V sum;
        V value;
        simd::load(sum, sums + j);
        simd::load(value, row + j);
        sum += value;
        simd::store(sums + j, sum);
        squares += sum * sum;
      }
      if (i < last && self.values[i - 1] == self.values[i]) continue;
      const std::size_t cut = above ? top : i;
      const auto lower = static_cast<double>(cut);
      const double gain = ((squares[0] + squares[1]) + (squares[2] + squares[3])) *
                          (count / (lower * (count - lower)));
      const double score = self.by_association ? self.association(sums) : gain;
      if (score > best.score * kClearly) best = {score, gain, self.column, cut};
    }
    return best;
  }

  double association(const double* sums) const {
    double total = 0;
    for (Index j = 0; j < static_cast<Index>(width); ++j) {
      if (j != column) total += std::round(static_cast<double>(rows.size()) * std::abs(sums[j]));
    }
    return total;
  }
};

// A node's rows are the same run in every column's sorted list.
struct Node {
  Index number;
  std::size_t first;
  std::size_t size;
  Question question{};

  bool operator<(const Node& other) const {
    return question.gain != other.question.gain ? question.gain < other.question.gain
                                                : number > other.number;
  }
};

class MonotheticGrower {
 public:
  MonotheticGrower(Context& context, MatrixView x, MonotheticCriterion criterion)
      : x_(x),
        by_association_(criterion == MonotheticCriterion::association),
        width_((x.columns() + kColumnGroup - 1) / kColumnGroup * kColumnGroup),
        centred_(x.rows() * width_),
        rows_(x.cells()),
        values_(x.cells()),
        lower_(x.rows()) {
    parallel_for(context, x.columns(), 20 * x.cells(), [&](std::size_t j, Context& worker) {
      std::copy_n(x.column(j), x.rows(), values(j));
      std::iota(rows(j), rows(j) + x.rows(), 0);
      radix_sort(worker, {values(j), x.rows()}, {rows(j), x.rows()});
    });
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (std::size_t j = 0; j < x.columns(); ++j) centred_[i * width_ + j] = x(i, j);
    }
  }

  // Moves the node's rows so that their mean is zero, and returns their sum of squares. They are
  // first moved to one of them, which is exact for data far from zero.
  double centre(const Node& node) {
    const Span<const Index> own(rows(0) + node.first, node.size);
    const std::vector<double> anchor(row(own[0]), row(own[0]) + width_);
    std::vector<double> mean(width_);
    for (const Index i : own) {
      for (std::size_t j = 0; j < width_; ++j) mean[j] += row(i)[j] -= anchor[j];
    }
    for (double& value : mean) value /= static_cast<double>(node.size);
    double total = 0;
    for (const Index i : own) {
      double squares = 0;
      for (std::size_t j = 0; j < width_; ++j) {
        row(i)[j] -= mean[j];
        squares += row(i)[j] * row(i)[j];
      }
      total += squares;
    }
    return total;
  }

  Question ask(Context& context, const Node& node) {
    std::vector<Question> questions(x_.columns());
    parallel_for(context, x_.columns(), node.size * x_.columns() * (width_ + 8),
                 [&](std::size_t j, Context& worker) {
                   const Sweep sweep{centred_.data(),
                                     width_,
                                     {rows(j) + node.first, node.size},
                                     values(j) + node.first,
                                     static_cast<Index>(j),
                                     by_association_};
                   if (sweep.values[0] == sweep.values[node.size - 1]) return;
                   std::vector<double> sums(width_);
                   questions[j] = simd::dispatch<Sweep>(worker.simd(), sweep, sums.data());
                 });
    Question best;
    for (const Question& question : questions) {
      if (question.column >= 0 && question.score > best.score * kClearly) best = question;
    }
    return best;
  }

  // Puts the lower rows first in every list, and returns the split.
  MonotheticSplit divide(Context& context, const Node& node) {
    const std::size_t cut = node.first + node.question.lower_size;
    const std::size_t last = node.first + node.size;
    const Index column = node.question.column;
    for (std::size_t i = node.first; i < last; ++i) lower_[rows(column)[i]] = i < cut ? 1 : 0;
    parallel_for(context, x_.columns(), 4 * node.size * x_.columns(), [&](std::size_t j, Context&) {
      Buffer<Index> upper_rows(last - cut + 1);
      Buffer<double> upper_values(last - cut + 1);
      std::size_t below = node.first;
      for (std::size_t i = node.first; i < last; ++i) {
        const Index own = upper_rows[i - below] = rows(j)[i];
        const double value = upper_values[i - below] = values(j)[i];
        rows(j)[below] = own;
        values(j)[below] = value;
        below += lower_[own];
      }
      std::copy_n(upper_rows.data(), last - cut, rows(j) + cut);
      std::copy_n(upper_values.data(), last - cut, values(j) + cut);
    });
    return {node.number,
            column,
            values(column)[cut - 1],
            values(column)[cut],
            node.question.gain,
            static_cast<Index>(cut - node.first),
            static_cast<Index>(last - cut)};
  }

 private:
  double* row(Index i) { return &centred_[i * width_]; }
  Index* rows(std::size_t j) { return &rows_[j * x_.rows()]; }
  double* values(std::size_t j) { return &values_[j * x_.rows()]; }

  MatrixView x_;
  bool by_association_;
  std::size_t width_;
  std::vector<double> centred_;  // Row by row, each less the mean of its node.
  Buffer<Index> rows_;
  Buffer<double> values_;
  std::vector<unsigned char> lower_;
};

}  // namespace

MonotheticTree monothetic(Context& context, MatrixView x, std::size_t k,
                          MonotheticCriterion criterion) {
  MonotheticGrower grower(context, x, criterion);
  MonotheticTree tree;
  std::priority_queue<Node> open;
  const auto enter = [&](Node node) {
    if (tree.splits.size() + 1 >= k && node.number > 0) return;
    const double total = grower.centre(node);
    if (node.number == 0) tree.total = total;
    node.question = grower.ask(context, node);
    if (node.question.column >= 0) open.push(node);
  };
  context.plan(std::min(k, x.rows()));
  enter({0, 0, x.rows()});
  while (!open.empty() && tree.splits.size() + 1 < k) {
    const Node node = open.top();
    open.pop();
    const std::size_t lower = node.question.lower_size;
    tree.splits.push_back(grower.divide(context, node));
    const auto number = static_cast<Index>(2 * tree.splits.size());
    enter({number - 1, node.first, lower});
    enter({number, node.first + lower, node.size - lower});
    context.advance(1);
  }
  tree.leaves = monothetic_leaves(context, x, tree.splits);
  return tree;
}

std::vector<Index> monothetic_leaves(Context& context, MatrixView x,
                                     const std::vector<MonotheticSplit>& splits) {
  std::vector<Index> split_of(2 * splits.size() + 1, -1);
  for (Index s = 0; s < static_cast<Index>(splits.size()); ++s) {
    require_intact(splits[s].node >= 0 && splits[s].node <= 2 * s &&
                   static_cast<std::size_t>(splits[s].column) < x.columns());
    split_of[splits[s].node] = s;
  }
  std::vector<Index> leaves(x.rows());
  parallel_for(context, Blocks(x.rows(), 4096), 20, [&](Block block, Context&) {
    for (std::size_t i = block.first; i < block.last; ++i) {
      for (Index s = split_of[0]; s >= 0; s = split_of[leaves[i]]) {
        leaves[i] = 2 * s + (x(i, splits[s].column) <= splits[s].threshold ? 1 : 2);
      }
    }
  });
  return leaves;
}

}  // namespace lode
