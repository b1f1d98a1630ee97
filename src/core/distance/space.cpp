#include "core/distance/space.h"

#include <array>
#include <numeric>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/parallel.h"

namespace lode {
namespace {

constexpr std::size_t kBand = 32;  // Queries that share one pass over the rows.
constexpr std::size_t kRun = 512;  // Rows whose distances to a band stay in the cache.

class Band {
 public:
  explicit Band(Block block) : size_(block.size()) {
    std::iota(queries_.begin(), queries_.begin() + size_, static_cast<Index>(block.first));
  }
  Span<const Index> queries() const { return {queries_.data(), size_}; }

 private:
  std::array<Index, kBand> queries_{};
  std::size_t size_;
};

}  // namespace

GivenSpace::GivenSpace(Span<const double> distances, std::size_t size)
    : Space(size, size, true), distances_(distances) {
  require_intact(size <= INT32_MAX && 2 * distances.size() + size == size * size);
}

void GivenSpace::measure(Context& context, Span<const Index> from, std::size_t first,
                         std::size_t last, double* out, std::size_t stride) const {
  if (from.empty()) return;
  // Earlier rows are read row by row, since neighbouring queries then share a cache line.
  const auto end = std::min<std::size_t>(last, *std::max_element(from.begin(), from.end()));
  for (std::size_t j = first; j < end; ++j) {
    const double* later = distances_.data() + pair_place(size(), j, j + 1);
    for (std::size_t k = 0; k < from.size(); ++k) {
      const auto i = static_cast<std::size_t>(from[k]);
      if (i > j) out[k * stride + j - first] = later[i - j - 1];
    }
  }
  for (std::size_t k = 0; k < from.size(); ++k) {
    const auto i = static_cast<std::size_t>(from[k]);
    if (i >= first && i < last) out[k * stride + i - first] = 0;
    const std::size_t start = std::max(first, i + 1);
    if (start >= last) continue;
    std::copy_n(&distances_[pair_place(size(), i, start)], last - start,
                out + k * stride + start - first);
  }
  context.tick(from.size() * (last - first) * work());
}

double GivenSpace::between(std::size_t query, std::size_t row) const {
  if (query == row) return 0;
  return distances_[pair_place(size(), std::min(query, row), std::max(query, row))];
}

void all_pairs(Context& context, const Space& space, double* out) {
  const std::size_t n = space.size();
  PerWorker<Buffer<double>> buffers(context);
  context.plan(n * n / 2);
  parallel_for(context, Blocks(n, kBand), n * space.work() / 2, [&](Block block, Context& worker) {
    const Band band(block);
    double* run = scratch(buffers.get(worker), kBand * kRun);
    for (std::size_t first = block.first; first < n;) {
      const std::size_t last = std::min(n, first - first % kRun + kRun);
      space.measure(worker, band.queries(), first, last, run, kRun);
      for (std::size_t i = block.first; i < block.last && i + 1 < last; ++i) {
        const std::size_t start = std::max(first, i + 1);
        std::copy_n(run + (i - block.first) * kRun + start - first, last - start,
                    out + pair_place(n, i, start));
      }
      first = last;
    }
    worker.advance(block.size() * (n - block.first));
  });
}

void all_distances(Context& context, const Space& space, double* out) {
  const std::size_t n = space.size();
  const Blocks bands(space.queries(), kBand);
  const Blocks runs(n, 16 * kRun);
  const std::size_t tasks = bands.size() * runs.size();
  context.plan(tasks);
  parallel_for(context, tasks, n * space.queries() * space.work(),
               [&](std::size_t task, Context& worker) {
                 const Block block = bands[task / runs.size()];
                 const Block run = runs[task % runs.size()];
                 space.measure(worker, Band(block).queries(), run.first, run.last,
                               out + block.first * n + run.first, n);
                 worker.advance(1);
               });
}

}  // namespace lode
