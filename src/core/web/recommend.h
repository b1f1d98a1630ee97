#pragma once

#include "core/web/weighted_rows.h"

namespace lode {

struct RecommendOptions {
  double threshold;
  std::size_t top;
  std::size_t limit;  // More recommendations in all are a LimitError.
};

// For each window, the pages outside it and their scores, best first and the lowest page on a tie.
// A page scores the largest sqrt(weight * cos(window, profile)) over the profiles; after Mobasher,
// Dai, Luo and Nakagawa (2002). Only profiles that share a page with the window are read.
WeightedRows recommend(Context& context, const WeightedRowsView& profiles,
                       const WeightedRowsView& windows, const RecommendOptions& options);

}  // namespace lode
