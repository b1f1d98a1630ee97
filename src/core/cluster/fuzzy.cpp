#include "core/cluster/fuzzy.h"

#include <limits>

#include "core/simd/exp.h"

namespace lode {
namespace {

using Column = simd::TileColumn<double>;

// Turns squared distances into memberships or, if `raised`, their m-th powers.
//
// With q = (least squared distance) / (squared distance) and t = q^(1 / (m - 1)), which lie in
// [0, 1], a membership is t / sum(t) and its power is t q / sum(t)^m.
template <bool MIsTwo>
struct MembershipKernel {
  static constexpr std::size_t kVectors = 4;

  // `to` becomes `from` to the power of `exponent`, which is 1 if m is two.
  template <class Isa, class V>
  LODE_INLINE static void power(V (&to)[kVectors], const V (&from)[kVectors], double exponent) {
    LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) to[v] = from[v];
    if constexpr (!MIsTwo) {
      simd::logarithm<Isa>(to);
      LODE_UNROLL for (V& value : to) value *= exponent;
      simd::exponential<Isa>(to);
      LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        Isa::mark(to[v], V{}, from[v], V{} + std::numeric_limits<double>::min());
      }
    }
  }

  template <class Isa>
  LODE_INLINE static void run(SoftTile& tile, double m, bool raised) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kStep = simd::kLanes<double, Isa>;
    const Span<Column> weights = tile.weights;
    const double exponent = 1 / (m - 1);
    for (std::size_t i = 0; i < simd::kTileRows; i += kVectors * kStep) {
      V least[kVectors];
      V total[kVectors] = {};
      V value;
      LODE_UNROLL for (V& lanes : least) Isa::fill(lanes, std::numeric_limits<double>::infinity());
      for (const Column& column : weights) {
        LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
          simd::load(value, &column.values[i + v * kStep]);
          Isa::lower(least[v], value);
        }
      }
      V powers[kVectors];
      for (Column& column : weights) {
        V ratios[kVectors];
        LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
          simd::load(value, &column.values[i + v * kStep]);
          ratios[v] = least[v] / value;
          Isa::lower(ratios[v], V{} + 1.0);  // Turns 0 / 0 into 1.
        }
        power<Isa>(powers, ratios, exponent);
        LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
          total[v] += powers[v];
          if (raised) powers[v] *= ratios[v];
          simd::store(&column.values[i + v * kStep], powers[v]);
        }
      }
      V share[kVectors];
      LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) share[v] = 1.0 / total[v];
      power<Isa>(powers, share, m - 1);
      LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
        if (raised) share[v] *= powers[v];
        value = powers[v] * least[v];
        simd::store(&tile.scores.values[i + v * kStep], value);
      }
      for (Column& column : weights) {
        LODE_UNROLL for (std::size_t v = 0; v < kVectors; ++v) {
          simd::load(value, &column.values[i + v * kStep]);
          value *= share[v];
          simd::store(&column.values[i + v * kStep], value);
        }
      }
    }
  }
};

SoftWeigher fuzzy_weigher(const Points& centers, double m, bool raised) {
  return [&centers, m, raised](Simd level, SoftTile& tile) {
    static_assert(sizeof(Column) == sizeof(simd::PerRow<double>));
    tile_costs(level, Metric::euclidean, tile.rows, centers[0], centers.size(),
               reinterpret_cast<simd::PerRow<double>*>(tile.weights.data()));
    if (m == 2) {
      simd::dispatch<MembershipKernel<true>>(level, tile, m, raised);
    } else {
      simd::dispatch<MembershipKernel<false>>(level, tile, m, raised);
    }
  };
}

void record_fuzzy_round(Context& context, MatrixView x, const FuzzyResult& fit, double m,
                        double shift, Trace& trace) {
  std::vector<double> memberships(x.rows() * fit.centers.size());
  assign_fuzzily(context, x, fit.centers, m, {memberships.data(), nullptr, nullptr});
  trace.add("rounds", {Trace::count("round", fit.rounds), Trace::number("shift", shift),
                       Trace::number("cost", fit.cost)});
  trace_soft_values(trace, "centers", fit.centers[0], fit.centers.size() * x.columns());
  trace_soft_values(trace, "memberships", memberships.data(), memberships.size());
}

// Moves the centres to their weighted means, and returns the longest move.
double move_centers(const SoftSums& sums, Points& centers) {
  double longest = 0;
  for (std::size_t c = 0; c < centers.size(); ++c) {
    double squared = 0;
    for (std::size_t j = 0; j < centers.dims(); ++j) {
      const double shift = sums.shift(c, j);
      centers[c][j] += shift;
      squared += shift * shift;
    }
    longest = std::max(longest, squared);
  }
  return std::sqrt(longest);
}

FuzzyResult run_fuzzy_rounds(Context& context, MatrixView x, const FuzzyOptions& options,
                             const Points& first, Trace* trace) {
  FuzzyResult fit;
  fit.centers = first;
  const SoftWeigher weigh = fuzzy_weigher(fit.centers, options.fuzzifier, true);
  for (double shift = 0;; ++fit.rounds) {
    const SoftSums sums = sum_softly(context, x, fit.centers, SoftMoments::none, weigh);
    double weight = 0;
    for (std::size_t c = 0; c < options.k; ++c) weight += sums.weight(c);
    fit.converged = fit.rounds > 0 && (sums.score >= fit.cost ||
                                       shift <= options.tolerance * std::sqrt(sums.score / weight));
    fit.cost = sums.score;
    if (trace != nullptr) record_fuzzy_round(context, x, fit, options.fuzzifier, shift, *trace);
    if (fit.converged || fit.rounds == options.max_rounds) break;
    shift = move_centers(sums, fit.centers);
    context.advance(1);
  }
  context.advance(options.max_rounds - fit.rounds);
  return fit;
}

}  // namespace

FuzzyResult fuzzy(Context& context, MatrixView x, const FuzzyOptions& options, Trace* trace) {
  std::vector<Points> firsts(options.starts, options.centers);
  if (options.centers.size() == 0) {
    for_soft_starts(context, x, options, [&](std::size_t start, Context& worker) {
      firsts[start] = soft_start(worker, x, options, start, start == 0).centers;
    });
  }
  context.plan(options.starts * options.max_rounds);
  std::vector<FuzzyResult> fits(options.starts);
  for_soft_starts(context, x, options, [&](std::size_t start, Context& worker) {
    fits[start] = run_fuzzy_rounds(worker, x, options, firsts[start], nullptr);
  });

  // A later start must win by more than rounding, which differs between instruction sets.
  std::size_t best = 0;
  std::vector<double> costs;
  for (std::size_t start = 0; start < fits.size(); ++start) {
    costs.push_back(fits[start].cost);
    if (costs[start] < costs[best] * (1 - 1e-9)) best = start;
  }
  if (trace != nullptr) run_fuzzy_rounds(context, x, options, firsts[best], trace);
  fits[best].start_costs = std::move(costs);
  return std::move(fits[best]);
}

void assign_fuzzily(Context& context, MatrixView x, const Points& centers, double fuzzifier,
                    SoftAssignment to) {
  assign_softly(context, x, centers.size(), centers.size() * (x.columns() + 10),
                fuzzy_weigher(centers, fuzzifier, false), to);
}

}  // namespace lode
