#include "core/classify/score_ties.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "core/base/hash.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

constexpr std::size_t kScoreBlock = 1 << 15;
constexpr std::size_t kSlots = 1 << 16;
constexpr std::size_t kMostScores = kSlots / 4;

class TieTable {
 public:
  // False if the score is new and there is no room for it.
  bool add(double score, Index rows, Index positives) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &score, sizeof bits);
    std::size_t slot = scramble(bits) % kSlots;
    while (slots_[slot].score != score && slots_[slot].rows > 0) slot = (slot + 1) % kSlots;
    ScoreTie& tie = slots_[slot];
    if (tie.rows == 0 && ++used_ > kMostScores) return false;
    tie = {score, tie.rows + rows, tie.positives + positives};
    return true;
  }

  std::vector<ScoreTie> ties() const {
    std::vector<ScoreTie> found;
    for (const ScoreTie& tie : slots_) {
      if (tie.rows > 0) found.push_back(tie);
    }
    return found;
  }

 private:
  std::vector<ScoreTie> slots_ = std::vector<ScoreTie>(kSlots);
  std::size_t used_ = 0;
};

}  // namespace

std::vector<ScoreTie> tally_few_scores(Context& context, Span<const Index> classes, Index positive,
                                       Span<const double> scores) {
  if (scores.size() < 2 * kScoreBlock) return {};
  std::vector<std::optional<TieTable>> tables(context.threads());
  std::atomic<bool> too_many{false};
  parallel_for(context, Blocks(scores.size(), kScoreBlock), 4, [&](Block block, Context& worker) {
    if (too_many) return;
    std::optional<TieTable>& own = tables[worker.worker()];
    TieTable& table = own ? *own : own.emplace();
    for (std::size_t i = block.first; i < block.last; ++i) {
      // Adding 0 turns -0 into 0.
      if (!table.add(scores[i] + 0.0, 1, static_cast<Index>(classes[i] == positive))) {
        too_many = true;
        return;
      }
    }
    worker.tick(4 * block.size());
  });
  if (too_many) return {};
  TieTable all;
  for (const std::optional<TieTable>& table : tables) {
    if (!table) continue;
    for (const ScoreTie& tie : table->ties()) {
      if (!all.add(tie.score, tie.rows, tie.positives)) return {};
    }
  }
  std::vector<ScoreTie> ties = all.ties();
  std::sort(ties.begin(), ties.end(),
            [](const ScoreTie& a, const ScoreTie& b) { return a.score > b.score; });
  return ties;
}

}  // namespace lode
