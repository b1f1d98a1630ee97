#include "core/base/unfused.h"

#include "core/stats/discretize.h"

#include <algorithm>
#include <cmath>
#include <queue>

#include "core/stats/split.h"

namespace lode {
namespace {

Buffer<Entry> sort_known(Context& context, const Response& response, const double* values) {
  Buffer<Entry> sorted = RowSorter().sort(context, response, values);
  while (!sorted.empty() && std::isnan(values[response.row(sorted.back())])) sorted.pop_back();
  return sorted;
}

struct Mixture {
  double entropy = 0;
  double classes = 0;  // that occur
};

Mixture mixture_of(Context& context, const Response& response, Entries rows) {
  std::vector<double> tally(response.width());
  response.add(context.simd(), rows, 0, tally.data());
  const auto absent = static_cast<std::size_t>(std::count(tally.begin() + 1, tally.end(), 0.0));
  return {response.impurity(tally.data()) / tally[0],
          static_cast<double>(response.classes() - absent)};
}

// The gain for each row at which a cut pays for its own description.
double mdl_gain(double rows, Mixture all, Mixture left, Mixture right) {
  const double ways = all.classes * std::log2(3.0) + std::log2(1 - 2 * std::pow(3.0, -all.classes));
  return (std::log2(rows - 1) + ways - all.classes * all.entropy + left.classes * left.entropy +
          right.classes * right.entropy) /
         rows;
}

struct Interval {
  Entries rows;
  Mixture mixture;
  Split split;
};

// The intervals of ChiMerge, as a list that is linked both ways. A pair is known by its left one.
class Chain {
 public:
  Chain(const Response& response, const double* values, Entries sorted) : width_(response.width()) {
    for (const Entry entry : sorted) {
      const double value = values[response.row(entry)];
      if (values_.empty() || value > values_.back()) values_.push_back(value);
    }
    tallies_.resize(size() * width_);
    std::size_t at = 0;
    for (const Entry entry : sorted) {
      at += values[response.row(entry)] > values_[at] ? 1 : 0;
      response.add(entry, 0, tally(at));
    }
    for (Index i = 0; i < end(); ++i) links_.push_back({i - 1, i + 1});
  }

  std::size_t size() const { return values_.size(); }
  Index end() const { return static_cast<Index>(size()); }
  Index previous(Index i) const { return links_[i].previous; }
  Index next(Index i) const { return links_[i].next; }
  double value(Index i) const { return values_[i]; }
  double* tally(std::size_t i) { return tallies_.data() + i * width_; }

  // A class that neither interval has adds nothing.
  double chi_squared(Index left) {
    const double* a = tally(left);
    const double* b = tally(next(left));
    double sum = 0;
    for (std::size_t c = 1; c < width_; ++c) {
      const double excess = a[c] * b[0] - b[c] * a[0];
      sum += excess * excess / std::max(a[c] + b[c], 1.0);
    }
    return sum / (a[0] * b[0]);
  }

  void merge(Index left) {
    const Index right = next(left);
    for (std::size_t c = 0; c < width_; ++c) tally(left)[c] += tally(right)[c];
    links_[left].next = next(right);
    if (next(right) < end()) links_[next(right)].previous = left;
  }

 private:
  struct Link {
    Index previous;
    Index next;
  };
  std::size_t width_;
  std::vector<double> values_;
  std::vector<double> tallies_;
  std::vector<Link> links_;
};

// The least of some keys, the first of equals, as the winner of a knock-out tournament.
class Tournament {
 public:
  explicit Tournament(std::size_t size) : size_(size), matches_(2 * size, {HUGE_VAL, 0}) {}

  std::pair<double, Index> winner() const { return matches_[1]; }

  // Keys lose their last bits, so that equal fractions tie however they were rounded.
  void set(Index player, double key) {
    const double spread = key * 0x1p12;
    std::size_t at = size_ + player;
    matches_[at] = {key < HUGE_VAL ? (key + spread) - spread : key, player};
    for (at /= 2; at > 0; at /= 2) {
      const auto best = std::min(matches_[2 * at], matches_[2 * at + 1]);
      if (best == matches_[at]) break;
      matches_[at] = best;
    }
  }

 private:
  std::size_t size_;
  std::vector<std::pair<double, Index>> matches_;
};

void trace_pairs(Trace& trace, Chain& chain, std::size_t step, Index merged) {
  for (Index i = 0; chain.next(i) < chain.end(); i = chain.next(i)) {
    const Index right = chain.next(i);
    trace.add(
        "pairs",
        {Trace::position("step", step), Trace::number("from", chain.value(i)),
         Trace::number("below", chain.value(right - 1)), Trace::number("above", chain.value(right)),
         Trace::number("to", chain.value(chain.next(right) - 1)),
         Trace::number("chi_squared", chain.chi_squared(i)), Trace::flag("merged", i == merged)});
  }
}

}  // namespace

std::vector<Gap> cut_by_entropy(Context& context, const Response& response, const double* values,
                                std::size_t bins, Trace* trace) {
  const Buffer<Entry> sorted = sort_known(context, response, values);
  const auto later = [](const Interval& a, const Interval& b) {
    return a.split.gain != b.split.gain ? a.split.gain < b.split.gain
                                        : a.rows.data() > b.rows.data();
  };
  std::priority_queue<Interval, std::vector<Interval>, decltype(later)> open(later);
  CutSearch search;
  const auto consider = [&](Entries rows, Mixture mixture) {
    if (mixture.classes < 2) return;
    const double tally[3] = {static_cast<double>(rows.size())};
    search.survey(context, {&response, 1, 0, tie_tolerance(response, tally)}, values, rows);
    Split split = search.best(context, -HUGE_VAL);
    if (split.found()) open.push({rows, mixture, std::move(split)});
  };
  if (!sorted.empty()) consider(sorted, mixture_of(context, response, sorted));

  std::vector<Gap> gaps;
  while (!open.empty() && gaps.size() + 1 != bins) {
    const auto [rows, mixture, split] = Interval(open.top());
    open.pop();
    const Entries sides[2] = {rows.part(0, split.rows[0]), rows.part(split.rows[0], split.rows[1])};
    const Mixture left = mixture_of(context, response, sides[0]);
    const Mixture right = mixture_of(context, response, sides[1]);
    const auto size = static_cast<double>(rows.size());
    const double needed = mdl_gain(size, mixture, left, right);
    const bool accepted = bins > 0 || split.gain / size > needed;
    if (trace != nullptr) {
      trace->add(
          "cuts",
          {Trace::number("from", values[response.row(rows[0])]),
           Trace::number("to", values[response.row(rows[rows.size() - 1])]),
           Trace::count("rows", rows.size()), Trace::number("before", mixture.entropy),
           Trace::number("below", split.last_left), Trace::number("above", split.first_right),
           Trace::number("after", split.impurity / size), Trace::number("gain", split.gain / size),
           Trace::number("needed", needed), Trace::flag("accepted", accepted)});
    }
    if (!accepted) continue;
    gaps.push_back({split.last_left, split.first_right});
    consider(sides[0], left);
    consider(sides[1], right);
  }
  std::sort(gaps.begin(), gaps.end(), [](Gap a, Gap b) { return a.below < b.below; });
  return gaps;
}

std::vector<Gap> cut_by_chimerge(Context& context, const Response& response, const double* values,
                                 double critical, std::size_t bins, Trace* trace) {
  Chain chain(response, values, sort_known(context, response, values));
  if (chain.size() < 2) return {};
  Tournament pairs(chain.size());
  const auto rate = [&](Index left) {
    if (left < 0) return;
    pairs.set(left, chain.next(left) < chain.end() ? chain.chi_squared(left) : HUGE_VAL);
    context.tick(response.width() + 20);
  };
  for (Index i = 0; i < chain.end(); ++i) rate(i);
  for (std::size_t step = 0;; ++step) {
    const auto [least, left] = pairs.winner();
    const bool merging = least < critical && chain.size() - step > bins;
    if (trace != nullptr) trace_pairs(*trace, chain, step, merging ? left : -1);
    if (!merging) break;
    pairs.set(chain.next(left), HUGE_VAL);
    chain.merge(left);
    rate(left);
    rate(chain.previous(left));
  }
  std::vector<Gap> gaps;
  for (Index i = chain.next(0); i < chain.end(); i = chain.next(i)) {
    gaps.push_back({chain.value(i - 1), chain.value(i)});
  }
  return gaps;
}

}  // namespace lode
