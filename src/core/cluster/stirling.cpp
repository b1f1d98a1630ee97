#include "core/cluster/stirling.h"

#include <algorithm>
#include <cstdint>

namespace lode {
namespace {

constexpr std::uint64_t kBase = 1'000'000'000;

// Groups of nine decimal digits, the lowest first. Zero has none.
using BigCount = std::vector<std::uint32_t>;

// a = factor * a + other * b. The factors are below 2^31.
void scale_and_add(Context& context, BigCount& a, std::uint64_t factor, const BigCount& b,
                   std::uint64_t other) {
  a.resize(std::max(a.size(), b.size()));
  std::uint64_t carry = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    carry += factor * a[i] + (i < b.size() ? other * b[i] : 0);
    a[i] = static_cast<std::uint32_t>(carry % kBase);
    carry /= kBase;
  }
  for (; carry > 0; carry /= kBase) a.push_back(static_cast<std::uint32_t>(carry % kBase));
  while (!a.empty() && a.back() == 0) a.pop_back();
  context.tick(4 * a.size() + 4);
}

std::string digits_of(const BigCount& count) {
  std::string text = count.empty() ? "0" : std::to_string(count.back());
  for (std::size_t i = count.size(); i > 1; --i) {
    text += std::to_string(kBase + count[i - 2]).substr(1);
  }
  return text;
}

// Entry k counts the partitions into k clusters that are not empty, if k is at least `least`.
std::vector<BigCount> stirling_row(Context& context, std::size_t rows, std::size_t least,
                                   std::size_t most, bool labelled) {
  std::vector<BigCount> row(most + 1);
  row[0] = {1};
  context.plan(rows);
  for (std::size_t n = 1; n <= rows; ++n) {
    // With fewer clusters than this, the remaining rows cannot bring them up to `least`.
    const std::size_t lowest = least + n > rows ? least + n - rows : 1;
    for (std::size_t k = std::min(n, most); k >= lowest; --k) {
      scale_and_add(context, row[k], k, row[k - 1], labelled ? k : 1);
    }
    row[0].clear();
    context.advance(1);
    context.tick(1);
  }
  return row;
}

}  // namespace

std::vector<std::string> count_partitions(Context& context, std::size_t rows,
                                          Span<const Index> clusters, PartitionKind kind) {
  std::vector<std::string> counts;
  if (kind.labelled && kind.empty) {
    for (const Index k : clusters) {
      BigCount power{1};
      for (std::size_t n = 0; n < rows; ++n) scale_and_add(context, power, k, {}, 0);
      counts.push_back(digits_of(power));
    }
    return counts;
  }
  const auto [least, most] = std::minmax_element(clusters.begin(), clusters.end());
  std::vector<BigCount> row = stirling_row(context, rows, kind.empty ? 0 : *least,
                                           std::min<std::size_t>(*most, rows), kind.labelled);
  if (kind.empty) {
    for (std::size_t k = 1; k < row.size(); ++k) scale_and_add(context, row[k], 1, row[k - 1], 1);
  }
  for (const std::size_t k : clusters) {
    counts.push_back(k <= rows || kind.empty ? digits_of(row[std::min(k, rows)]) : "0");
  }
  return counts;
}

}  // namespace lode
