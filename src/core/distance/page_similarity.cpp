#include "core/distance/page_similarity.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/error.h"

namespace lode {

PageSimilarity::PageSimilarity(MatrixView table) : table_(table) {
  require_intact(table.rows() == table.columns());
}

PageSimilarity::PageSimilarity(Span<const Index> offsets, Span<const Index> tokens,
                               std::size_t universe)
    : offsets_(offsets), tokens_(tokens) {
  require_intact(offsets.size() == universe + 1 && offsets[0] == 0 &&
                 std::is_sorted(offsets.begin(), offsets.end()) &&
                 static_cast<std::size_t>(offsets[universe]) == tokens.size());
}

double PageSimilarity::by_prefix(Index p, Index q) const {
  const Index m = offsets_[p + 1] - offsets_[p];
  const Index n = offsets_[q + 1] - offsets_[q];
  if (m + n == 0) return 1;
  const Index* a = tokens_.data() + offsets_[p];
  const Index* b = tokens_.data() + offsets_[q];
  const auto common = static_cast<double>(std::mismatch(a, a + std::min(m, n), b).first - a);
  if (common == 0) return 0;
  const double longer = std::max(m, n);
  return common * (2 * longer - common + 1) / (longer * (longer + 1));
}

void usage_cosines(Context& context, const PathList& paths, double* out) {
  const std::size_t pages = paths.universe();
  std::fill_n(out, pages * pages, 0.0);
  std::vector<std::size_t> last_seen(pages, SIZE_MAX);
  std::vector<Index> distinct;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    distinct.clear();
    for (const Index page : paths.pages(i)) {
      if (std::exchange(last_seen[page], i) != i) distinct.push_back(page);
    }
    for (const Index p : distinct) {
      for (const Index q : distinct) out[p * pages + q] += 1;
      context.tick(distinct.size());
    }
  }
  std::vector<double> counts(pages);
  for (std::size_t p = 0; p < pages; ++p) counts[p] = std::max(1.0, out[p * pages + p]);
  for (std::size_t p = 0; p < pages; ++p) {
    for (std::size_t q = 0; q < pages; ++q) out[p * pages + q] /= std::sqrt(counts[p] * counts[q]);
    context.tick(4 * pages);
  }
}

}  // namespace lode
