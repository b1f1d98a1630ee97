#pragma once

// k-means on sparse vectors of length 1. Only the centres are dense.

#include <cstdint>
#include <vector>

#include "core/base/matrix.h"
#include "core/distance/path_list.h"

namespace lode {

struct PathMeansOptions {
  std::size_t k = 1;
  std::size_t starts = 1;
  std::size_t max_iter = 100;
  std::uint64_t seed = 0;
};

struct PathMeans {
  std::vector<double> centers;  // A column-major matrix with a row for each centre.
  std::vector<Index> labels;
  double cost = 0;  // The sum of squares.
  bool converged = false;
};

// Lloyd's algorithm from greedy k-means++ starts; the first with the least cost wins. An empty
// cluster takes the vector that is farthest from its centre. A round takes k operations for each
// stored value. Throws a LimitError with the number of distinct vectors if that is below k.
PathMeans path_means(Context& context, const PathList& vectors, const PathMeansOptions& options);

// Each vector's nearest row of `centers`, the first on a tie. Items beyond its columns are 0 there.
std::vector<Index> nearest_path_mean(Context& context, const PathList& vectors, MatrixView centers);

}  // namespace lode
