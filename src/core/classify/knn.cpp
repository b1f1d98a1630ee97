#include "core/base/unfused.h"

#include "core/classify/knn.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/base/error.h"
#include "core/base/infinity.h"

namespace lode {
namespace {

// Values that are equal in decimal arithmetic differ by less than this factor.
constexpr double kTied = 1 + 1e-10;

class VoteCollector final : public Collector {
 public:
  VoteCollector(const LabelledTable& training, const VoteOptions& options, Span<Index> classes,
                Span<double> shares)
      : training_(training),
        options_(options),
        classes_(classes),
        shares_(shares),
        votes_(training.classes.levels),
        nearest_(training.classes.levels) {}

  double open(Index query) override {
    query_ = query;
    ballots_.clear();
    least_.clear();
    return reach_ = kInfinity;
  }

  double take(Span<const Index> rows, double distance) override {
    if (distance > reach_) return reach_;
    if (rows.size() <= kFewCopies) {
      for (const Index row : rows) {
        ballots_.push_back({distance, training_.classes.level(row), training_.weight(row)});
      }
    } else {
      for (const auto& [c, weight] : tally(rows)) ballots_.push_back({distance, c, weight});
    }
    for (std::size_t i = 0; i < rows.size() && admit(distance); ++i) continue;
    if (least_.size() == options_.k) reach_ = least_.front() * kTied;
    return reach_;
  }

  void close() override {
    require_intact(!ballots_.empty());
    const double total = count_votes();
    if (!shares_.empty()) {
      const std::size_t queries = shares_.size() / votes_.size();
      for (std::size_t c = 0; c < votes_.size(); ++c)
        shares_[c * queries + query_] = votes_[c] / total;
      return;
    }
    std::size_t best = 0;
    for (std::size_t c = 1; c < votes_.size(); ++c) {
      const bool nearer = votes_[c] * kTied >= votes_[best] && nearest_[c] * kTied < nearest_[best];
      if (votes_[c] > votes_[best] * kTied || nearer) best = c;
    }
    classes_[query_] = static_cast<Index>(best + 1);
  }

 private:
  static constexpr std::size_t kFewCopies = 16;

  struct Ballot {
    double distance;
    std::size_t choice;
    double weight;
    bool operator<(const Ballot& other) const {
      return std::tie(distance, choice, weight) <
             std::tie(other.distance, other.choice, other.weight);
    }
  };
  using Tally = std::map<std::size_t, double>;

  // Whether the distance is among the k least so far.
  bool admit(double distance) {
    if (least_.size() == options_.k) {
      if (distance >= least_.front()) return false;
      std::pop_heap(least_.begin(), least_.end());
      least_.pop_back();
    }
    least_.push_back(distance);
    std::push_heap(least_.begin(), least_.end());
    return true;
  }

  // The weight of each class among many copies of a row, which nominal features make common.
  const Tally& tally(Span<const Index> rows) {
    Tally& known = tallies_[{rows[0], rows.size()}];
    if (known.empty()) {
      for (const Index row : rows) known[training_.classes.level(row)] += training_.weight(row);
    }
    return known;
  }

  double count_votes() {
    const auto beyond = [&](const Ballot& ballot) { return ballot.distance > reach_; };
    ballots_.erase(std::remove_if(ballots_.begin(), ballots_.end(), beyond), ballots_.end());
    // Fractions must be added in one order, however the search found them.
    if (options_.by_distance || training_.weights != nullptr) {
      std::sort(ballots_.begin(), ballots_.end());
    }
    std::fill(votes_.begin(), votes_.end(), 0);
    std::fill(nearest_.begin(), nearest_.end(), kInfinity);
    const double first = ballots_[0].distance;
    double total = 0;
    for (const Ballot& ballot : ballots_) {
      const bool fades = options_.by_distance && ballot.distance > first;
      const double vote = fades ? ballot.weight * (first / ballot.distance) : ballot.weight;
      votes_[ballot.choice] += vote;
      total += vote;
      nearest_[ballot.choice] = std::min(nearest_[ballot.choice], ballot.distance);
    }
    return total;
  }

  const LabelledTable& training_;
  VoteOptions options_;
  Span<Index> classes_;
  Span<double> shares_;
  std::vector<Ballot> ballots_;
  std::vector<double> least_;  // A heap of the k least distances.
  std::vector<double> votes_;
  std::vector<double> nearest_;
  std::map<std::pair<Index, std::size_t>, Tally> tallies_;
  double reach_ = kInfinity;
  Index query_ = 0;
};

}  // namespace

void vote_nearest(Context& context, const NeighborSearch& search, const LabelledTable& training,
                  const VoteOptions& options, Span<Index> classes, Span<double> shares) {
  require_intact(options.k > 0 && options.k <= training.rows &&
                 training.rows == search.space().size());
  SearchPlan plan = search_plan<VoteCollector>(training, options, classes, shares);
  plan.expected = options.k;
  search.run(context, plan);
}

}  // namespace lode
