#include "core/cluster/gmm.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace lode {
namespace {

// The mixture that a partition suggests. Without labels, all rows are one group.
GmmResult from_partition(Context& context, MatrixView x, std::size_t k, Span<const Index> labels,
                         const MixtureFamily& family) {
  std::vector<Index> members(k);
  for (std::size_t i = 0; i < labels.size(); ++i) members[labels[i]] = static_cast<Index>(i);
  const Points references(x, members);
  const SoftSums sums =
      sum_softly(context, x, references, family.moments(), [&](Simd /*level*/, SoftTile& tile) {
        for (simd::TileColumn<double>& column : tile.weights) column = {};
        for (std::size_t i = 0; i < tile.rows.rows(); ++i) {
          tile.weights[labels.empty() ? 0 : labels[tile.first + i]].values[i] = 1;
        }
      });
  GmmResult fit;
  fit.mixture = likeliest_mixture(context, sums, references, family, fit.floored);
  return fit;
}

// The variance of each column. Constant ones, which have no scale, borrow the mean, or else 1.
std::vector<double> column_scales(Context& context, MatrixView x, Index& constant) {
  constexpr double kNoVariance = 1e-280;
  const MixtureFamily plain{MixtureShape::diagonal, false, std::vector<double>(x.columns())};
  const Points all = from_partition(context, x, 1, {}, plain).mixture.covariances;
  std::vector<double> scales(all[0], all[0] + x.columns());
  const double mean =
      std::accumulate(scales.begin(), scales.end(), 0.0) / static_cast<double>(x.columns());
  for (double& scale : scales) {
    if (scale >= kNoVariance) continue;
    scale = mean >= kNoVariance ? mean : 1;
    ++constant;
  }
  return scales;
}

// Starts alternate between the units of `x` and standard deviations, since either can hide the
// groups. Only spherical components depend on the units.
std::vector<GmmResult> first_mixtures(Context& context, MatrixView x, const GmmOptions& options,
                                      const MixtureFamily& family) {
  if (!options.labels.empty() || options.k == 1) {
    return {from_partition(context, x, options.k, options.labels, family)};
  }
  const bool alternate =
      options.starts > 1 && x.columns() > 1 && options.shape != MixtureShape::spherical;
  Buffer<double> scaled(alternate ? x.cells() : 0);
  for (std::size_t j = 0; alternate && j < x.columns(); ++j) {
    // Cut to 16 bits, which are the same on every instruction set.
    const double exact = std::sqrt(options.floor / family.floors[j]);
    const double factor = exact - std::fmod(exact, std::ldexp(1.0, std::ilogb(exact) - 16));
    const double* column = x.column(j);
    std::transform(column, column + x.rows(), &scaled[j * x.rows()],
                   [&](double value) { return (value - column[0]) * factor; });
    context.tick(x.rows());
  }
  std::vector<GmmResult> fits(options.starts);
  for_soft_starts(context, x, options, [&](std::size_t start, Context& worker) {
    const MatrixView seen =
        alternate && start % 2 == 1 ? MatrixView(scaled.data(), x.rows(), x.columns()) : x;
    const KMeansResult groups = soft_start(worker, seen, options, start, start < 2);
    fits[start] = from_partition(worker, x, options.k, groups.labels, family);
  });
  return fits;
}

void record_em_round(Context& context, MatrixView x, const GmmResult& fit, Trace& trace) {
  const Mixture& mixture = fit.mixture;
  const std::size_t k = mixture.weights.size();
  std::vector<double> memberships(x.rows() * k);
  assign_to_mixture(context, x, mixture, {memberships.data(), nullptr, nullptr});
  trace.add("rounds",
            {Trace::count("round", fit.rounds), Trace::number("loglik", fit.log_likelihood)});
  trace_soft_values(trace, "weights", mixture.weights.data(), k);
  trace_soft_values(trace, "means", mixture.means[0], k * x.columns());
  trace_soft_values(trace, "covariances", mixture.covariances[0], k * mixture.covariances.dims());
  trace_soft_values(trace, "memberships", memberships.data(), memberships.size());
}

// `fit` holds the first M step. One pass makes an E step and sums for the next M step.
void run_em_rounds(Context& context, MatrixView x, const GmmOptions& options,
                   const MixtureFamily& family, GmmResult& fit, Trace* trace) {
  fit.log_likelihood = -std::numeric_limits<double>::infinity();
  for (fit.rounds = 1;; ++fit.rounds) {
    const bool last = fit.rounds == options.max_rounds || options.k == 1;
    const MixtureDensity density(context, fit.mixture);
    const SoftSums sums =
        sum_softly(context, x, fit.mixture.means, last ? SoftMoments::none : family.moments(),
                   std::cref(density));
    const double gain = sums.score - fit.log_likelihood;
    fit.log_likelihood = sums.score;
    fit.converged = options.k == 1 || gain <= options.tolerance * static_cast<double>(x.rows());
    if (trace != nullptr) record_em_round(context, x, fit, *trace);
    if (last || fit.converged) break;
    fit.mixture = likeliest_mixture(context, sums, fit.mixture.means, family, fit.floored);
    context.advance(1);
  }
  context.advance(options.max_rounds - fit.rounds + 1);
}

}  // namespace

GmmResult gmm(Context& context, MatrixView x, const GmmOptions& options, Trace* trace) {
  Index constant = 0;
  MixtureFamily family{options.shape, options.shared, column_scales(context, x, constant)};
  for (double& floor : family.floors) floor *= options.floor;

  std::vector<GmmResult> fits = first_mixtures(context, x, options, family);
  std::vector<GmmResult> firsts = trace != nullptr ? fits : std::vector<GmmResult>();
  context.plan(fits.size() * options.max_rounds);
  for_soft_starts(context, x, options, [&](std::size_t start, Context& worker) {
    GmmResult& fit = fits[start];
    run_em_rounds(worker, x, options, family, fit, nullptr);
    fit.collapse =
        std::max(*std::max_element(fit.floored.begin(), fit.floored.end()) - constant, 0);
  });

  // A later start must win by more than rounding, which differs between instruction sets.
  const double margin = 1e-9 * static_cast<double>(x.rows());
  std::size_t best = 0;
  std::vector<double> likelihoods;
  for (std::size_t start = 0; start < fits.size(); ++start) {
    likelihoods.push_back(fits[start].log_likelihood);
    if (std::pair(-fits[start].collapse, likelihoods[start] - margin) >
        std::pair(-fits[best].collapse, likelihoods[best])) {
      best = start;
    }
  }
  if (trace != nullptr) run_em_rounds(context, x, options, family, firsts[best], trace);
  fits[best].start_likelihoods = std::move(likelihoods);
  fits[best].floors = std::move(family.floors);
  return std::move(fits[best]);
}

void assign_to_mixture(Context& context, MatrixView x, const Mixture& mixture, SoftAssignment to) {
  const MixtureDensity density(context, mixture);
  assign_softly(context, x, mixture.weights.size(), density.work_per_row(), std::cref(density), to);
}

}  // namespace lode
