#pragma once

#include <vector>

#include "core/index/center_block.h"

namespace lode {

// Follows the nearest of some moving centres for every row of a matrix. The labels are always
// those of the exact kernel (the first centre wins a tie); the screen and the bounds only save it
// work. Memory: 4 bytes a cell, and at most 90 a row.
class CenterSearch {
 public:
  // `screen` must outlive the search.
  CenterSearch(const Context& context, const Screen& screen, std::size_t centers);

  // Brings the labels up to date, and returns the changes: lists that together are in row order.
  Span<const Buffer<Move>> assign(Context& context, const Points& centers);

  // Overrides a label, until the next assign().
  void set_label(std::size_t row, Index label);

  Buffer<Index>& labels() { return labels_; }

 private:
  const Screen& screen_;
  Blocks ranges_;
  Buffer<Index> labels_;
  std::vector<CenterBlock> blocks_;
  std::vector<Buffer<Move>> moves_;
  PerWorker<CenterBlock::Workspace> workspaces_;
  CenterRound round_;
};

// The nearest centre of every row, once.
Buffer<Index> nearest_centers(Context& context, const Screen& screen, const Points& centers);

}  // namespace lode
