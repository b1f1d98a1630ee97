#include "core/base/unfused.h"

#include "core/stats/impurity.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/simd/isa.h"

namespace lode {
namespace {

constexpr std::size_t kMostPackedClasses = 256;

// Both measures of classes are a function of the weight and of a sum with a term for each class.
double term(bool gini, double weight) { return gini ? weight * weight : entropy_term(weight); }

double finish(bool gini, double weight, double terms) {
  if (weight <= 0) return 0;
  return std::max(0.0, gini ? weight - terms / weight : entropy_term(weight) - terms);
}

double explained(double weight, double sum) { return weight > 0 ? sum * (sum / weight) : 0; }

// Adds to `counts` how often each class occurs in the low bits of whole vectors of entries, and
// returns how many entries that were.
struct CountClasses {
  template <class Isa>
  LODE_INLINE static std::size_t run(Entries entries, Entry mask, std::size_t classes,
                                     double* counts) {
    using V = simd::Vector<Index, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<Index, Isa>;
    constexpr std::size_t kGroup = 4;
    const std::size_t size = entries.size() / kLanes * kLanes;
    std::size_t others = size;
    for (std::size_t first = 0; first + 1 < classes; first += kGroup) {
      V found[kGroup] = {};
      for (std::size_t i = 0; i < size; i += kLanes) {
        V labels;
        simd::load(labels, entries.data() + i);
        labels = (labels & static_cast<Index>(mask)) - static_cast<Index>(first);
        LODE_UNROLL for (std::size_t c = 0; c < kGroup; ++c) {
          found[c] -= labels == static_cast<Index>(c);
        }
      }
      for (std::size_t c = 0; c < kGroup && first + c + 1 < classes; ++c) {
        Index count = 0;
        for (std::size_t lane = 0; lane < kLanes; ++lane) count += found[c][lane];
        counts[first + c] += count;
        others -= count;
      }
    }
    counts[classes - 1] += static_cast<double>(others);
    return size;
  }
};

}  // namespace

double entropy_term(double x) { return x > 0 ? x * std::log2(x) : 0; }

Response::Response(Criterion criterion, Span<const Index> labels, std::size_t classes,
                   Span<const double> weights)
    : criterion_(criterion), labels_(labels), weights_(weights), classes_(classes) {
  unsigned bits = 0;
  while ((std::size_t{1} << bits) < classes) ++bits;
  packed_ = weights.empty() && classes <= kMostPackedClasses &&
            (std::uint64_t{labels.size()} << bits) <= UINT32_MAX;
  if (!packed_) return;
  shift_ = bits;
  terms_.resize(labels.size() + 1);
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    terms_[i] = term(criterion == Criterion::gini, static_cast<double>(i));
  }
}

Response::Response(Span<const double> numbers, Span<const double> weights)
    : criterion_(Criterion::variance), numbers_(numbers), weights_(weights) {}

void Response::add(Simd level, Entries entries, double centre, double* tally) const {
  if (numeric()) {
    double weights = 0;
    double sum = 0;
    double squares = 0;
    for (const Entry entry : entries) {
      const double deviation = numbers_[entry] - centre;
      const double w = weight(entry);
      weights += w;
      sum += w * deviation;
      squares += w * deviation * deviation;
    }
    tally[0] += weights;
    tally[1] += sum;
    tally[2] += squares;
  } else if (packed_) {
    std::size_t i = 0;
    if (entries.size() >= 32 && classes_ <= 17) {
      i = simd::dispatch<CountClasses>(level, entries, mask(), classes_, tally + 1);
    }
    for (; i < entries.size(); ++i) ++tally[1 + (entries[i] & mask())];
    tally[0] += static_cast<double>(entries.size());
  } else {
    for (const Entry entry : entries) add(entry, centre, tally);
  }
}

void Response::add_by_group(Entries entries, Span<const Index> groups, double centre,
                            Span<double> tallies, Span<std::size_t> sizes) const {
  const std::size_t stride = width();
  if (!packed_) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      add(entries[i], centre, tallies.data() + groups[i] * stride);
      ++sizes[groups[i]];
    }
    return;
  }
  const Entry label_bits = mask();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    ++tallies[groups[i] * stride + 1 + (entries[i] & label_bits)];
  }
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    double* tally = tallies.data() + group * stride;
    tally[0] = std::accumulate(tally + 1, tally + stride, 0.0);
    sizes[group] = static_cast<std::size_t>(tally[0]);
  }
}

template <class Tally>
double Response::impurity_of(Tally tally) const {
  if (numeric()) return std::max(0.0, tally(2) - explained(tally(0), tally(1)));
  const bool gini = criterion_ == Criterion::gini;
  double terms = 0;
  if (packed_ && !gini) {
    for (std::size_t c = 1; c <= classes_; ++c) terms += terms_[static_cast<Index>(tally(c))];
    return terms_[static_cast<Index>(tally(0))] - terms;
  }
  for (std::size_t c = 1; c <= classes_; ++c) terms += term(gini, tally(c));
  return finish(gini, tally(0), terms);
}

double Response::impurity(const double* tally) const {
  return impurity_of([tally](std::size_t i) { return tally[i]; });
}

double Response::impurity_of_rest(const double* total, const double* part) const {
  return impurity_of([total, part](std::size_t i) { return total[i] - part[i]; });
}

void Response::sweep(Entries entries, double centre, const double* left, const double* total,
                     double* work, double* impurities) const {
  if (numeric()) {
    sweep_numbers(entries, centre, left, total, impurities);
  } else if (!packed_) {
    sweep_weights(entries, left, total, work, impurities);
  } else if (criterion_ == Criterion::gini) {
    sweep_counts<true>(entries, left, total, impurities);
  } else {
    sweep_counts<false>(entries, left, total, impurities);
  }
}

template <bool Gini>
void Response::sweep_counts(Entries entries, const double* left, const double* total,
                            double* out) const {
  const double* terms = terms_.data();
  Index on_left[kMostPackedClasses];
  Index in_all[kMostPackedClasses];
  double left_terms = 0;
  double right_terms = 0;
  for (std::size_t c = 0; c < classes_; ++c) {
    on_left[c] = static_cast<Index>(left[c + 1]);
    in_all[c] = static_cast<Index>(total[c + 1]);
    left_terms += terms[on_left[c]];
    right_terms += terms[in_all[c] - on_left[c]];
  }
  const auto all = static_cast<std::ptrdiff_t>(total[0]);
  auto moved = static_cast<std::ptrdiff_t>(left[0]);
  const Entry label_bits = mask();
  for (const Entry entry : entries) {
    const Entry c = entry & label_bits;
    const std::ptrdiff_t l = on_left[c]++;
    const std::ptrdiff_t r = in_all[c] - l;
    left_terms += terms[l + 1] - terms[l];
    right_terms += terms[r - 1] - terms[r];
    ++moved;
    if constexpr (Gini) {
      const auto a = static_cast<double>(moved);
      const auto b = static_cast<double>(std::max<std::ptrdiff_t>(all - moved, 1));
      *out++ = static_cast<double>(all) - (left_terms * b + right_terms * a) / (a * b);
    } else {
      *out++ = (terms[moved] + terms[all - moved]) - (left_terms + right_terms);
    }
  }
}

void Response::sweep_weights(Entries entries, const double* left, const double* total, double* work,
                             double* out) const {
  const bool gini = criterion_ == Criterion::gini;
  double* sides[2] = {work, work + width()};
  double* terms[2] = {work + 2 * width(), work + 3 * width()};
  for (std::size_t side = 0; side < 2; ++side) {
    terms[side][0] = 0;
    for (std::size_t c = 0; c < width(); ++c) {
      sides[side][c] = side == 0 ? left[c] : total[c] - left[c];
      if (c > 0) terms[side][0] += terms[side][c] = term(gini, sides[side][c]);
    }
  }
  const auto move = [&](std::size_t side, std::size_t c, double w) {
    const double next = term(gini, sides[side][c] += w);
    terms[side][0] += next - std::exchange(terms[side][c], next);
    return finish(gini, sides[side][0] += w, terms[side][0]);
  };
  for (const Entry entry : entries) {
    const std::size_t c = 1 + labels_[entry];
    *out++ = move(0, c, weight(entry)) + move(1, c, -weight(entry));
  }
}

void Response::sweep_numbers(Entries entries, double centre, const double* left,
                             const double* total, double* out) const {
  const double all[3] = {total[0], total[1], total[2]};
  double left_weight = left[0];
  double left_sum = left[1];
  if (!weights_.empty()) {
    for (const Entry entry : entries) {
      left_weight += weights_[entry];
      left_sum += weights_[entry] * (numbers_[entry] - centre);
      *out++ = all[2] - explained(left_weight, left_sum) -
               explained(all[0] - left_weight, all[1] - left_sum);
    }
    return;
  }
  // Counts cannot overflow a common denominator, which saves a division.
  for (const Entry entry : entries) {
    left_sum += numbers_[entry] - centre;
    const double right_weight = std::max(all[0] - ++left_weight, 1.0);
    const double right_sum = all[1] - left_sum;
    *out++ = all[2] - (left_sum * left_sum * right_weight + right_sum * right_sum * left_weight) /
                          (left_weight * right_weight);
  }
}

}  // namespace lode
