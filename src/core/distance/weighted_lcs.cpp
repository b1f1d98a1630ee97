#include "core/base/unfused.h"

#include "core/distance/weighted_lcs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.h"

namespace lode {
namespace {

double total(Span<const double> dwell) { return std::accumulate(dwell.begin(), dwell.end(), 0.0); }

template <class T>
bool precedes(Span<T> a, Span<T> b) {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace

bool WeightedLcs::Match::operator<(const Match& other) const {
  if (length != other.length) return length < other.length;
  // Sums of the same ratios in another order must tie.
  if (std::abs(ratios - other.ratios) > 1e-12) return ratios < other.ratios;
  return first != other.first ? first < other.first : second < other.second;
}

WeightedLcs::WeightedLcs(const PathList& queries, const PathList& rows)
    : queries_(&queries), rows_(&rows), marks_(rows.universe()) {
  require_intact(queries.has_values() && rows.has_values());
}

void WeightedLcs::choose(std::size_t query) {
  if (query_ != SIZE_MAX) {
    for (const Index page : queries_->pages(query_)) marks_[page] = 0;
  }
  query_ = query;
  query_total_ = total(queries_->values(query));
  for (const Index page : queries_->pages(query)) marks_[page] = 1;
}

bool WeightedLcs::query_comes_first(std::size_t row) const {
  if (precedes(queries_->pages(query_), rows_->pages(row))) return true;
  if (precedes(rows_->pages(row), queries_->pages(query_))) return false;
  return precedes(queries_->values(query_), rows_->values(row));
}

WeightedLcs::Match WeightedLcs::best_match(Context& context, const std::vector<View>& first,
                                           const std::vector<View>& second) {
  // cells_[j] is the best match with the first j views of `second`; it never falls with j. Going
  // backwards, each pair extends a cell that the same view of `first` has not yet changed.
  cells_.assign(second.size() + 1, {});
  for (const View& a : first) {
    for (std::size_t j = second.size(); j-- > 0;) {
      const View& b = second[j];
      if (a.page != b.page) continue;
      const double ratio =
          a.dwell == b.dwell ? 1 : std::min(a.dwell, b.dwell) / std::max(a.dwell, b.dwell);
      const Match& before = cells_[j];
      const Match match{before.length + 1, before.ratios + ratio, before.first + a.dwell,
                        before.second + b.dwell};
      for (std::size_t i = j + 1; i < cells_.size() && cells_[i] < match; ++i) cells_[i] = match;
    }
    context.tick(4 * second.size());
  }
  return cells_.back();
}

double WeightedLcs::similarity(Context& context, std::size_t row) {
  const Span<const Index> pages = rows_->pages(row);
  context.tick(pages.size());
  of_row_.clear();
  for (std::size_t i = 0; i < pages.size(); ++i) {
    if (marks_[pages[i]] == 0) continue;
    marks_[pages[i]] = 2;
    of_row_.push_back({pages[i], rows_->values(row)[i]});
  }
  if (of_row_.empty()) return 0;
  of_query_.clear();
  const Span<const Index> own = queries_->pages(query_);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (marks_[own[i]] == 2) of_query_.push_back({own[i], queries_->values(query_)[i]});
  }
  for (const View& view : of_row_) marks_[view.page] = 1;

  const bool ahead = query_comes_first(row);
  const Match match = best_match(context, ahead ? of_query_ : of_row_, ahead ? of_row_ : of_query_);
  const double query_share = (ahead ? match.first : match.second) / query_total_;
  const double row_share = (ahead ? match.second : match.first) / total(rows_->values(row));
  return match.ratios / match.length * std::sqrt(query_share * row_share);
}

}  // namespace lode
