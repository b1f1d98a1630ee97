#include "core/index/center_search.h"

#include <numeric>

#include "core/base/parallel.h"

namespace lode {

using simd::kTileRows;

CenterSearch::CenterSearch(Context& context, MatrixView x, Metric metric) : x_(x), metric_(metric) {
  if (metric == Metric::euclidean) screen_.emplace(context, x);
}

CenterSearch::Centers CenterSearch::prepare(const Points& points) const {
  return {&points, screen_ ? screen_->prepare(points) : EuclideanScreen::Targets()};
}

// Answers what the screen can prove, lists the other places in `open_` and returns their number.
std::size_t CenterSearch::screen(Context& context, Span<const Index> rows, const Centers& centers,
                                 Answers& answers) const {
  Index* open = scratch(answers.open_, rows.size());
  if (centers.targets.empty()) {
    std::iota(open, open + rows.size(), 0);
    return rows.size();
  }
  std::size_t open_count = 0;
  EuclideanScreen::Result result;
  const double unit = screen_->unit();
  for (std::size_t first = 0; first < rows.size(); first += kTileRows) {
    const std::size_t count = std::min(kTileRows, rows.size() - first);
    const std::size_t next = first + count;
    for (const Index row : rows.part(next, std::min(kTileRows, rows.size() - next))) {
      screen_->prefetch(row);
    }
    screen_->nearest(context.simd(), rows.part(first, count), centers.targets, answers.rough_,
                     result);
    for (std::size_t i = 0; i < count; ++i) {
      answers.centers_[first + i] = result.point[i];
      answers.margins_[first + i] = result.margin[i] * unit;
      if (!(result.margin[i] > 0)) open[open_count++] = static_cast<Index>(first + i);
    }
    context.tick(centers.targets.size() * 8);
  }
  return open_count;
}

void CenterSearch::find(Context& context, Span<const Index> rows, const Centers& centers,
                        Answers& answers) const {
  scratch(answers.centers_, rows.size());
  scratch(answers.margins_, rows.size());
  const std::size_t open_count = screen(context, rows, centers, answers);

  const Points& points = *centers.points;
  const double rounding = static_cast<double>(points.dims() + 8) * 0x1p-52;
  simd::PerRow<Index> open_rows;
  TileNearest nearest;
  for (std::size_t first = 0; first < open_count; first += kTileRows) {
    const Span<const Index> places(&answers.open_[first], std::min(kTileRows, open_count - first));
    for (std::size_t i = 0; i < places.size(); ++i) open_rows[i] = rows[places[i]];
    answers.exact_.gather(x_, {open_rows.data(), places.size()});
    tile_nearest(context.simd(), metric_, answers.exact_, points[0], points.size(), nearest);
    for (std::size_t i = 0; i < places.size(); ++i) {
      answers.centers_[places[i]] = nearest.point[i];
      answers.margins_[places[i]] =
          nearest.second[i] * (1 - rounding) - nearest.best[i] * (1 + rounding);
    }
    context.tick(points.size() * points.dims() * kTileRows);
  }
}

Buffer<Index> CenterSearch::find_all(Context& context, const Points& points) const {
  const Centers centers = prepare(points);
  Buffer<Index> labels(x_.rows());
  const std::size_t work = points.size() * (points.dims() + 4) / 8 + 10;
  parallel_for(context, Blocks(x_.rows(), 4096), work, [&](Block block, Context& worker) {
    Answers answers(points.dims());
    const Span<Index> rows(&labels[block.first], block.size());
    std::iota(rows.begin(), rows.end(), static_cast<Index>(block.first));
    find(worker, rows, centers, answers);
    std::copy_n(answers.centers(), rows.size(), rows.begin());
  });
  return labels;
}

}  // namespace lode
