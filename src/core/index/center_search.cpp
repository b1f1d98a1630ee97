#include "core/index/center_search.h"

#include <algorithm>

namespace lode {
namespace {

// Blocks sort their rows by label, so they should be long beside the number of centres; but each
// thread needs some. No result depends on their length.
std::size_t block_rows(const Context& context, std::size_t rows, std::size_t centers) {
  const std::size_t longest = std::max<std::size_t>(32768, 512 * centers);
  const std::size_t turns = (rows / context.threads() + longest) / longest;
  const std::size_t even = rows / (turns * context.threads()) + simd::kTileRows;
  return std::max<std::size_t>(even - even % simd::kTileRows, 1024);
}

}  // namespace

CenterSearch::CenterSearch(const Context& context, const Screen& screen, std::size_t centers)
    : screen_(screen),
      ranges_(screen.data().rows(), block_rows(context, screen.data().rows(), centers)),
      labels_(screen.data().rows()),
      moves_(ranges_.size()),
      workspaces_(context) {
  blocks_.reserve(ranges_.size());
  for (std::size_t b = 0; b < ranges_.size(); ++b) {
    blocks_.emplace_back(screen, ranges_[b], labels_.data());
  }
}

Span<const Buffer<Move>> CenterSearch::assign(Context& context, const Points& centers) {
  round_.move_to(screen_, centers);
  std::size_t work = 0;
  for (const CenterBlock& block : blocks_) work += block.forecast(centers.size());
  parallel_for(context, blocks_.size(), work, [&](std::size_t b, Context& worker) {
    blocks_[b].assign(worker, round_, workspaces_.get(worker, centers.dims()), moves_[b]);
  });
  return moves_;
}

void CenterSearch::set_label(std::size_t row, Index label) {
  labels_[row] = label;
  blocks_[row / ranges_[0].size()].forget();
}

Buffer<Index> nearest_centers(Context& context, const Screen& screen, const Points& centers) {
  CenterRound round;
  round.move_to(screen, centers);
  Buffer<Index> labels(screen.data().rows());
  PerWorker<CenterBlock::Workspace> workspaces(context);
  const std::size_t work = (centers.size() / 8 + 3) * (centers.dims() + 5);
  parallel_for(context, Blocks(labels.size(), 2048), work, [&](Block block, Context& worker) {
    Buffer<Move> moves;
    CenterBlock(screen, block, labels.data())
        .assign(worker, round, workspaces.get(worker, centers.dims()), moves);
  });
  return labels;
}

}  // namespace lode
