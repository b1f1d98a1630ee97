#include "core/base/unfused.h"

#include "core/classify/scores.h"

#include "core/base/error.h"
#include "core/base/infinity.h"
#include "core/base/parallel.h"
#include "core/simd/exp.h"

namespace lode {
namespace {

using simd::kTileRows;

struct Softmax {
  template <class Isa>
  LODE_INLINE static void run(Span<RowValues> scores, RowValues& top, RowValues& log_total) {
    using Doubles = simd::Vector<double, Isa>;
    constexpr std::size_t kCount = 4;
    for (std::size_t i = 0; i < kTileRows; i += kCount * simd::kLanes<double, Isa>) {
      Doubles most[kCount];
      Doubles values[kCount];
      Doubles sums[kCount] = {};
      simd::load(most, &scores[0].values[i]);
      for (const RowValues& score : scores) {
        simd::load(values, &score.values[i]);
        LODE_UNROLL for (std::size_t v = 0; v < kCount; ++v) Isa::raise(most[v], values[v]);
      }
      for (RowValues& score : scores) {
        simd::load(values, &score.values[i]);
        LODE_UNROLL for (std::size_t v = 0; v < kCount; ++v) values[v] -= most[v];
        simd::exponential<Isa>(values);
        LODE_UNROLL for (std::size_t v = 0; v < kCount; ++v) sums[v] += values[v];
        simd::store(&score.values[i], values);
      }
      for (RowValues& score : scores) {
        simd::load(values, &score.values[i]);
        LODE_UNROLL for (std::size_t v = 0; v < kCount; ++v) values[v] /= sums[v];
        simd::store(&score.values[i], values);
      }
      simd::logarithm<Isa>(sums);
      simd::store(&top.values[i], most);
      simd::store(&log_total.values[i], sums);
    }
  }
};

struct AddNumbers {
  template <class Isa>
  LODE_INLINE static void run(const double* numbers, const double* term, bool squared,
                              Span<RowValues> scores) {
    using Doubles = simd::Vector<double, Isa>;
    const std::size_t k = scores.size();
    Doubles infinity;
    Isa::fill(infinity, kInfinity);
    for (std::size_t c = 0; c < k; ++c) {
      const double mean = term[c];
      const double slope = term[k + c];
      const double peak = term[2 * k + c];
      for (std::size_t i = 0; i < kTileRows; i += simd::kLanes<double, Isa>) {
        Doubles x;
        Doubles score;
        simd::load(x, numbers + i);
        simd::load(score, &scores[c].values[i]);
        const Doubles z = (x - mean) * slope;
        Isa::mark(score, squared ? score + (peak - z * z) : score + z, x, infinity);
        simd::store(&scores[c].values[i], score);
      }
    }
  }
};

void add_feature(Simd level, const Feature& feature, Block rows, const double* term, bool squared,
                 Span<RowValues> scores) {
  if (feature.nominal) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double* column = term + feature.level(rows.first + i) * scores.size();
      for (std::size_t c = 0; c < scores.size(); ++c) scores[c].values[i] += column[c];
    }
  } else if (rows.size() == kTileRows) {
    simd::dispatch<AddNumbers>(level, feature.numbers + rows.first, term, squared, scores);
  } else {
    RowValues padded{};
    std::copy_n(feature.numbers + rows.first, rows.size(), padded.values.begin());
    const double* numbers = padded.values.data();
    simd::dispatch<AddNumbers>(level, numbers, term, squared, scores);
  }
}

void write_predictions(Simd level, const AdditiveModel& model, Block rows, Span<RowValues> scores,
                       Span<Index> classes, Span<double> shares) {
  const std::size_t k = scores.size();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::size_t best = highest_class(scores, i);
    if (!std::isfinite(scores[best].values[i])) {
      for (std::size_t c = 0; c < k; ++c) scores[c].values[i] = model.base[c];
      best = highest_class(scores, i);
    }
    if (!classes.empty()) classes[rows.first + i] = static_cast<Index>(best + 1);
  }
  if (shares.empty()) return;
  RowValues top;
  RowValues log_total;
  softmax(level, scores, top, log_total);
  for (std::size_t c = 0; c < k; ++c) {
    std::copy_n(scores[c].values.begin(), rows.size(), &shares[shares.size() / k * c + rows.first]);
  }
}

}  // namespace

void softmax(Simd level, Span<RowValues> scores, RowValues& top, RowValues& log_total) {
  simd::dispatch<Softmax>(level, scores, top, log_total);
}

std::size_t highest_class(Span<const RowValues> scores, std::size_t row) {
  std::size_t best = 0;
  double most = scores[0].values[row];
  for (std::size_t c = 1; c < scores.size(); ++c) {
    const double score = scores[c].values[row];
    best += static_cast<std::size_t>(score > most) * (c - best);  // A branch would be a coin toss.
    most = std::max(most, score);
  }
  return best;
}

void predict_additive(Context& context, const FeatureTable& table, const AdditiveModel& model,
                      Span<Index> classes, Span<double> shares) {
  const std::size_t k = model.base.size();
  const std::size_t features = table.features.size();
  require_intact(k > 0 && model.terms.size() == features);
  for (std::size_t j = 0; j < features; ++j) {
    const Feature& feature = table.features[j];
    require_intact(model.terms[j].size() == k * (feature.nominal ? feature.levels + 1 : 3));
  }

  // A block takes one feature at a time, so that it reads long runs of memory.
  const std::size_t tiles = std::clamp<std::size_t>(64 / k, 1, 16);
  PerWorker<std::vector<RowValues>> scratch(context);
  context.plan(table.rows);
  const auto score_block = [&](Block block, Context& worker) {
    const Span<RowValues> scores = scratch.get(worker, tiles * k);
    const Blocks parts(block.size(), kTileRows);
    const auto rows_of = [&](std::size_t t) {
      return Block{t, block.first + parts[t].first, block.first + parts[t].last};
    };
    for (std::size_t i = 0; i < parts.size() * k; ++i) scores[i].values.fill(model.base[i % k]);
    for (std::size_t j = 0; j < features; ++j) {
      for (std::size_t t = 0; t < parts.size(); ++t) {
        add_feature(worker.simd(), table.features[j], rows_of(t), model.terms[j].data(),
                    model.squared, scores.part(t * k, k));
      }
      worker.tick(block.size() * k);
    }
    for (std::size_t t = 0; t < parts.size(); ++t) {
      write_predictions(worker.simd(), model, rows_of(t), scores.part(t * k, k), classes, shares);
    }
    worker.advance(block.size());
  };
  parallel_for(context, Blocks(table.rows, tiles * kTileRows), k * (features + 4), score_block);
}

}  // namespace lode
