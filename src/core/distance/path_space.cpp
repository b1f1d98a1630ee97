#include "core/base/unfused.h"

#include "core/distance/path_space.h"

#include <numeric>

#include "core/base/error.h"
#include "core/distance/path_kernels.h"
#include "core/distance/weighted_lcs.h"

namespace lode {
namespace {

using path_kernels::Batch;
using path_kernels::Work;

class PathSpace : public Space {
 public:
  explicit PathSpace(const PathRows& paths)
      : Space(paths.rows.size(), paths.queries.value_or(paths.rows).size(), !paths.queries),
        rows_(paths.rows),
        from_(paths.queries.value_or(paths.rows)) {}

  double between(std::size_t query, std::size_t row) const final {
    Job job([](double /*seconds*/, double /*done*/) {});
    Context context(job, 1, Simd::baseline);
    const auto from = static_cast<Index>(query);
    double distance = 0;
    measure(context, {&from, 1}, row, row + 1, &distance, 1);
    return distance;
  }

 protected:
  const PathList& rows() const { return rows_; }
  const PathList& query_paths() const { return from_; }

  // measure() in batches: calls `compute(batch)`, and then for each of its pairs
  // `distance(place in the totals, m, n)`. A vector holds values of type T.
  template <class T, class Compute, class Distance>
  void in_batches(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
                  double* out, std::size_t stride, Compute compute, Distance distance) const {
    const std::size_t lanes = (std::size_t{16} << static_cast<int>(context.simd())) / sizeof(T);
    const std::vector<Index> places = longest_first(from);
    std::vector<Index> sorted;
    sorted.reserve(places.size());
    for (const Index place : places) sorted.push_back(from[place]);
    for (std::size_t start = first; start < last;) {
      const std::size_t end = run_end(start, last);
      for (std::size_t k = 0; k < sorted.size(); k += lanes) {
        const Batch batch{{&sorted[k], std::min(lanes, sorted.size() - k)}, start, end};
        compute(batch);
        for (std::size_t lane = 0; lane < batch.group.size(); ++lane) {
          const auto m = static_cast<Index>(from_.length(batch.group[lane]));
          double* to = out + places[k + lane] * stride;
          for (std::size_t row = start; row < end; ++row) {
            const auto n = static_cast<Index>(rows_.length(row));
            to[row - first] = distance((row - start) * lanes + lane, m, n);
          }
        }
      }
      start = end;
    }
  }

 private:
  // Queries of like length share a vector, since it takes as long as its longest.
  std::vector<Index> longest_first(Span<const Index> from) const {
    std::vector<Index> places(from.size());
    std::iota(places.begin(), places.end(), 0);
    std::sort(places.begin(), places.end(),
              [&](Index a, Index b) { return from_.length(from[a]) > from_.length(from[b]); });
    return places;
  }

  // Bounds the rows of a batch, so that its scratch space stays in the cache.
  std::size_t run_end(std::size_t start, std::size_t last) const {
    last = std::min(last, start + 512);
    std::size_t end = start + 1;
    while (end < last && rows_.start(end + 1) - rows_.start(start) <= 16384) ++end;
    return end;
  }

  PathList rows_;
  PathList from_;
};

class EditSpace final : public PathSpace {
 public:
  EditSpace(const PathRows& paths, const EditCosts& costs) : PathSpace(paths), costs_(costs) {
    // The pages in common are the longest common subsequence of the sorted paths. They cancel out
    // if a reordering costs as much as a deletion and an insertion.
    if (costs.reorder == 2 * costs.indel) return;
    sorted_ = PathRows{rows().sorted(row_pages_), std::nullopt};
    if (paths.queries) sorted_->queries = paths.queries->sorted(query_pages_);
  }

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override {
    Work<std::uint32_t> work(rows().universe());
    Buffer<std::uint32_t> shared;
    const auto lengths = [&](const PathList& to, const PathList& queries, const Batch& batch) {
      simd::dispatch<path_kernels::CommonLength>(context.simd(), context, to, queries, batch, work);
    };
    const auto compute = [&](const Batch& batch) {
      if (sorted_) {
        lengths(sorted_->rows, sorted_->queries.value_or(sorted_->rows), batch);
        shared.swap(work.totals);
      }
      lengths(rows(), query_paths(), batch);
    };
    const Buffer<std::uint32_t>& common = sorted_ ? shared : work.totals;
    const auto distance = [&, costs = costs_](std::size_t place, double m, double n) {
      const double c = common[place];
      const double cost = costs.indel * (m + n - 2 * c) + costs.reorder * (c - work.totals[place]);
      return costs.normalize ? cost / (m + n) : cost;
    };
    in_batches<std::uint32_t>(context, from, first, last, out, stride, compute, distance);
  }

  std::size_t work() const override { return 4 + rows().mean_length() / 4; }

 private:
  EditCosts costs_;
  Buffer<Index> row_pages_;
  Buffer<Index> query_pages_;
  std::optional<PathRows> sorted_;
};

class AlignmentSpace final : public PathSpace {
 public:
  AlignmentSpace(const PathRows& paths, const PageSimilarity& similarity,
                 const AlignmentScores& scores)
      : PathSpace(paths),
        gain_{similarity, scores.mismatch - 2 * scores.gap, scores.match - scores.mismatch},
        scores_(scores) {}

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override {
    Work<double> work(rows().universe());
    const auto compute = [&](const Batch& batch) {
      simd::dispatch<path_kernels::BestGain>(context.simd(), context, rows(), query_paths(), batch,
                                             gain_, work);
    };
    const auto distance = [&, scores = scores_](std::size_t place, double m, double n) {
      const double score = work.totals[place] + scores.gap * (m + n);
      const double most = scores.match * (scores.longer ? std::max(m, n) : std::min(m, n));
      return 1 - std::clamp(score / most, 0.0, 1.0);
    };
    in_batches<double>(context, from, first, last, out, stride, compute, distance);
  }

  std::size_t work() const override {
    return 8 + rows().mean_length() * query_paths().mean_length() / 2;
  }

 private:
  path_kernels::Gain gain_;
  AlignmentScores scores_;
};

class AngleSpace final : public PathSpace {
 public:
  explicit AngleSpace(const PathRows& vectors) : PathSpace(vectors) {
    require_intact(rows().has_values() && query_paths().has_values());
  }

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override {
    Work<double> work(rows().universe());
    const auto compute = [&](const Batch& batch) {
      simd::dispatch<path_kernels::SparseDot>(context.simd(), context, rows(), query_paths(), batch,
                                              work);
    };
    // Parallel vectors are at distance 0, whatever the rounding.
    const auto distance = [&](std::size_t place, double /*m*/, double /*n*/) {
      return work.totals[place] > 1 - 1e-14 ? 0 : 1 - work.totals[place];
    };
    in_batches<double>(context, from, first, last, out, stride, compute, distance);
  }

  std::size_t work() const override { return 4 + rows().mean_length() / 2; }
};

class WeightedLcsSpace final : public PathSpace {
 public:
  explicit WeightedLcsSpace(const PathRows& paths) : PathSpace(paths) {}

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override {
    WeightedLcs lcs(query_paths(), rows());
    for (std::size_t k = 0; k < from.size(); ++k) {
      lcs.choose(from[k]);
      for (std::size_t row = first; row < last; ++row) {
        out[k * stride + row - first] = 1 - lcs.similarity(context, row);
      }
    }
  }

  std::size_t work() const override { return 10 * rows().mean_length(); }
};

class RepeatedSpace final : public Space {
 public:
  RepeatedSpace(Span<const double> distances, std::size_t size, Span<const Index> numbers)
      : Space(numbers.size(), numbers.size(), true), given_(distances, size), numbers_(numbers) {
    for (const Index number : numbers) require_intact(static_cast<std::size_t>(number) < size);
  }

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override {
    for (std::size_t k = 0; k < from.size(); ++k) {
      for (std::size_t j = first; j < last; ++j) out[k * stride + j - first] = between(from[k], j);
    }
    context.tick(from.size() * (last - first) * work());
  }

  double between(std::size_t query, std::size_t row) const override {
    const auto [low, high] = std::minmax(numbers_[query], numbers_[row]);
    return low == high ? 0 : given_.distances()[pair_place(given_.size(), low, high)];
  }

  std::size_t work() const override { return 6; }

 private:
  GivenSpace given_;
  Span<const Index> numbers_;
};

}  // namespace

std::unique_ptr<Space> edit_space(const PathRows& paths, const EditCosts& costs) {
  return std::make_unique<EditSpace>(paths, costs);
}

std::unique_ptr<Space> alignment_space(const PathRows& paths, const PageSimilarity& similarity,
                                       const AlignmentScores& scores) {
  return std::make_unique<AlignmentSpace>(paths, similarity, scores);
}

std::unique_ptr<Space> angle_space(const PathRows& vectors) {
  return std::make_unique<AngleSpace>(vectors);
}

std::unique_ptr<Space> weighted_lcs_space(const PathRows& paths) {
  return std::make_unique<WeightedLcsSpace>(paths);
}

std::unique_ptr<Space> repeated_space(Span<const double> distances, std::size_t size,
                                      Span<const Index> numbers) {
  return std::make_unique<RepeatedSpace>(distances, size, numbers);
}

}  // namespace lode
