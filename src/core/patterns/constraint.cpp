#include "core/patterns/constraint.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.h"

namespace lode {
namespace {

using Op = Constraint::Op;

constexpr double kRounding = 0x1p-44;  // Of a sum of hundreds of terms, relative to their sizes.
constexpr std::size_t kDeepestStack = 512;
constexpr std::size_t kLongestSpare = 256;  // Summing more costs more than the pruning saves.

bool is_aggregate(Op op) { return op >= Op::sum && op <= Op::range; }

bool is_small_whole(double value) { return value == std::trunc(value) && std::abs(value) < 0x1p40; }

}  // namespace

// NaN bounds stand for no value, which satisfies no comparison. A truth is [1, 1] or [0, 0].
struct Constraint::Interval {
  double lower;
  double upper;

  static Interval none() { return {std::nan(""), std::nan("")}; }
  static Interval truth(bool value) { return {value ? 1.0 : 0.0, value ? 1.0 : 0.0}; }
  bool empty() const { return std::isnan(lower) || std::isnan(upper); }
  Interval widened(double by) const { return {lower - by, upper + by}; }

  Interval scaled(Interval other, bool divide, bool exact) const {
    const Interval all{-__builtin_inf(), __builtin_inf()};
    if (empty() || other.empty()) return none();
    if (divide && other.lower <= 0 && other.upper >= 0) {
      if (!exact) return all;
      if (lower <= 0 && upper >= 0) return none();
      return lower > 0 ? Interval{all.upper, all.upper} : Interval{all.lower, all.lower};
    }
    Interval result{all.upper, all.lower};
    for (const double a : {lower, upper}) {
      for (const double b : {other.lower, other.upper}) {
        const double value = divide ? a / b : a * b;
        if (std::isnan(value)) return exact ? none() : all;
        result = {std::min(result.lower, value), std::max(result.upper, value)};
      }
    }
    return result;
  }

  // If `exact`, overlapping intervals count as equal. If not, asks whether the step can succeed.
  Interval combine(Op op, Interval b, bool exact) const {
    switch (op) {
      case Op::add:
        return {lower + b.lower, upper + b.upper};
      case Op::subtract:
        return {lower - b.upper, upper - b.lower};
      case Op::multiply:
      case Op::divide:
        return scaled(b, op == Op::divide, exact);
      case Op::at_most:
        return truth(lower <= b.upper);
      case Op::less:
        return truth(exact ? upper < b.lower : lower < b.upper);
      case Op::equal:
        return truth(lower <= b.upper && b.lower <= upper);
      case Op::unequal:
        return truth(exact ? upper < b.lower || b.upper < lower
                           : lower < b.upper || b.lower < upper);
      case Op::both:
        return truth(lower > 0 && b.lower > 0);
      default:
        return truth(lower > 0 || b.lower > 0);
    }
  }
};

Constraint::Constraint(std::vector<Step> steps, MatrixView attributes, std::vector<Index> parents)
    : steps_(std::move(steps)), attributes_(attributes), parents_(std::move(parents)) {
  std::size_t depth = 0;
  for (const Step& step : steps_) {
    const bool leaf = step.op <= Op::range;
    require_intact(leaf ? depth < kDeepestStack : depth >= 2);
    require_intact(!is_aggregate(step.op) || step.attribute < attributes.columns());
    depth = leaf ? depth + 1 : depth - 1;
  }
  for (std::size_t j = 0; j < attributes.columns(); ++j) {
    const Span<const double> values(attributes.column(j), attributes.rows());
    rounding_.push_back(std::all_of(values.begin(), values.end(), is_small_whole) ? 0 : kRounding);
  }
}

void Constraint::set_universe(Items items) {
  universe_.assign(steps_.size(), {});
  for (std::size_t s = 0; s < steps_.size(); ++s) {
    if (is_aggregate(steps_[s].op)) summarize(steps_[s], items, universe_[s]);
  }
}

void Constraint::summarize(const Step& step, Items items, Summary& summary) const {
  const double* values = attributes_.column(step.attribute);
  Summary total = summary;
  total.count += static_cast<double>(items.size());
  for (const Index item : items) {
    const double value = values[item];
    total.sum += value;
    total.magnitude += std::abs(value);
    total.below += std::min(value - step.value, 0.0);
    total.above += std::max(value - step.value, 0.0);
    total.min = std::min(total.min, value);
    total.max = std::max(total.max, value);
  }
  summary = total;
}

// What the aggregate can be for the own items and any of the spare ones.
Constraint::Interval Constraint::aggregate(const Step& step, const Summary& own,
                                           const Summary& spare, double slack) const {
  const double rounding = slack * rounding_[step.attribute];
  const double magnitude = own.magnitude + spare.magnitude;
  if (step.op == Op::sum) {
    return Interval{own.sum + spare.below, own.sum + spare.above}.widened(rounding * magnitude);
  }
  const double count = own.count + spare.count;
  if (count == 0) return Interval::none();
  const double least = std::min(own.min, spare.min);
  const double most = std::max(own.max, spare.max);
  const double extent = std::max(std::abs(least), std::abs(most));
  const auto loose = [&](double lower, double upper) {
    return Interval{lower - rounding * std::abs(lower), upper + rounding * std::abs(upper)};
  };
  if (step.op == Op::min) return loose(least, std::min(own.min, most));
  if (step.op == Op::max) return loose(std::max(own.max, least), most);
  if (step.op == Op::range) {
    return Interval{std::max(own.max - own.min, 0.0), most - least}.widened(rounding * extent);
  }

  Interval mean{least, most};
  if (own.count > 0) mean = {own.sum / own.count, own.sum / own.count};
  if (own.count > 0 && spare.count > 0) {
    mean = {std::min(mean.lower, (own.sum + spare.count * spare.min) / count),
            std::max(mean.upper, (own.sum + spare.count * spare.max) / count)};
    // If even all spare items below the step's value leave a surplus, the mean stays above it.
    const double surplus = own.below + own.above;
    const double error = kRounding * (magnitude + std::abs(step.value) * count);
    if (surplus + spare.below > error) {
      mean.lower = std::max(mean.lower, step.value + (surplus + spare.below - error) / count);
    }
    if (surplus + spare.above < -error) {
      mean.upper = std::min(mean.upper, step.value + (surplus + spare.above + error) / count);
    }
  }
  return mean.widened(slack * kRounding * extent);
}

bool Constraint::evaluate(Items left, Items right, const Items* spare, bool exact) const {
  if (!parents_.empty() && (has_ancestor(left, right) || has_ancestor(right, left))) return false;
  std::array<Interval, kDeepestStack> stack;
  std::size_t depth = 0;
  for (std::size_t s = 0; s < steps_.size(); ++s) {
    const Step& step = steps_[s];
    if (step.op == Op::constant) {
      const bool sharp = is_small_whole(step.value) || std::isinf(step.value);
      stack[depth++] =
          Interval{step.value, step.value}.widened(sharp ? 0 : kRounding * std::abs(step.value));
    } else if (is_aggregate(step.op)) {
      Summary own;
      if (step.side != Side::right) summarize(step, left, own);
      if (step.side != Side::left) summarize(step, right, own);
      Summary more = spare == nullptr ? universe_[s] : Summary();
      if (spare != nullptr) summarize(step, *spare, more);
      stack[depth++] = aggregate(step, own, more, exact ? 1 : 2);
    } else {
      --depth;
      stack[depth - 1] = stack[depth - 1].combine(step.op, stack[depth], exact);
    }
  }
  return depth == 0 || stack[0].lower > 0;
}

// Whether an ancestor of one of `items` is among them or among `others`.
bool Constraint::has_ancestor(Items items, Items others) const {
  for (const Index item : items) {
    for (Index above = parents_[item]; above >= 0; above = parents_[above]) {
      if (std::count(items.begin(), items.end(), above) +
              std::count(others.begin(), others.end(), above) >
          0) {
        return true;
      }
    }
  }
  return false;
}

bool Constraint::holds(Items left, Items right) const {
  const Items nothing;
  return evaluate(left, right, &nothing, true);
}

bool Constraint::may_hold(Items left, Items right, const Items* spare) const {
  return evaluate(left, right, spare != nullptr && spare->size() <= kLongestSpare ? spare : nullptr,
                  false);
}

}  // namespace lode
