#include "core/base/unfused.h"

#include "core/classify/bayes.h"

#include <cmath>

#include "core/base/parallel.h"

namespace lode {
namespace {

// Calls `visit(row, class, weight)` for all rows in order.
template <class Visit>
void for_each_row(Context& context, const LabelledTable& table, Visit visit) {
  const Blocks blocks(table.rows, 1 << 16);
  const Index* classes = table.classes.codes;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    const Block block = blocks[b];
    if (table.weights == nullptr) {
      for (std::size_t i = block.first; i < block.last; ++i) visit(i, classes[i] - 1, 1.0);
    } else {
      for (std::size_t i = block.first; i < block.last; ++i) {
        if (table.weights[i] > 0) visit(i, classes[i] - 1, table.weights[i]);
      }
    }
    context.tick(block.size());
  }
}

std::vector<double> count_levels(Context& context, const LabelledTable& table, Feature feature) {
  const std::size_t k = table.classes.levels;
  std::vector<double> counts(k * (feature.levels + 1));
  for_each_row(context, table, [&](std::size_t i, Index c, double weight) {
    counts[feature.level(i) * k + c] += weight;
  });
  return counts;
}

// Two passes. The first sums offsets from a value of the class, so that far data loses no digits.
std::vector<double> find_moments(Context& context, const LabelledTable& table, const double* x) {
  struct Sums {
    double origin = 0;
    double weight = 0;
    double offsets = 0;
    std::size_t rows = 0;
  };
  const std::size_t k = table.classes.levels;
  std::vector<Sums> sums(k);
  for_each_row(context, table, [&](std::size_t i, Index c, double weight) {
    const double value = x[i];
    if (std::isnan(value)) return;
    Sums& own = sums[c];
    if (own.rows++ == 0) own.origin = value;
    own.weight += weight;
    own.offsets += weight * (value - own.origin);
  });

  std::vector<double> moments(4 * k);
  double* means = moments.data() + 2 * k;
  double* squares = moments.data() + 3 * k;
  for (std::size_t c = 0; c < k; ++c) {
    moments[c] = static_cast<double>(sums[c].rows);
    moments[k + c] = sums[c].weight;
    means[c] = sums[c].rows > 0 ? sums[c].origin + sums[c].offsets / sums[c].weight : 0;
  }
  for_each_row(context, table, [&](std::size_t i, Index c, double weight) {
    const double deviation = x[i] - means[c];
    if (!std::isnan(deviation)) squares[c] += weight * deviation * deviation;
  });
  return moments;
}

}  // namespace

std::vector<std::vector<double>> summarise_by_class(Context& context, const LabelledTable& table) {
  std::vector<std::vector<double>> summaries(table.features.size());
  context.plan(summaries.size());
  parallel_for(context, summaries.size(), 4 * table.rows * summaries.size(),
               [&](std::size_t j, Context& worker) {
                 const Feature& feature = table.features[j];
                 summaries[j] = feature.nominal ? count_levels(worker, table, feature)
                                                : find_moments(worker, table, feature.numbers);
                 worker.advance(1);
               });
  return summaries;
}

}  // namespace lode
