#include "core/index/point_tree.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <optional>

#include "core/base/hash.h"
#include "core/base/parallel.h"
#include "core/index/point_grid.h"

namespace lode {

// Splits at the mean of the column that varies most, both judged by a sample. A split is one pass
// without a branch, which moves the points between two buffers. Where a grid has sorted the points,
// the first splits follow its cells and move nothing.
class PointTreeBuilder {
 public:
  PointTreeBuilder(PointTree& tree, const Norm& norm, std::size_t size)
      : tree_(tree), dims_(tree.dims_), spare_points_(size * dims_), spare_rows_(size) {
    points_ = {tree.points_.data(), spare_points_.data()};
    rows_ = {tree.rows_.data(), spare_rows_.data()};
    for (std::size_t j = 0; j < dims_; ++j) stretch_.push_back(norm.stretch(j));
  }

  void build(Context& context, MatrixView x) {
    // Under unequal weights, square cells would be long and thin.
    const bool even = std::equal(stretch_.begin() + 1, stretch_.end(), stretch_.begin());
    if (even && PointGrid::suits(x)) {
      grid_.emplace(context, x, points_[0], rows_[0]);
    } else {
      copy_rows(context, x);
    }
    // The top of the tree grows level by level, and what is left below it in one task each.
    const std::size_t small = std::max<std::size_t>(tree_.size() / 32, 1024);
    pieces_.push_back(
        {{0, static_cast<Index>(tree_.size()), 0, 0, grid_ ? PointGrid::kBits : 0}, {}, 0, 0});
    for (std::size_t done = 0; done < pieces_.size();) {
      const std::size_t count = pieces_.size() - done;
      std::vector<std::array<Run, 2>> halves(count);
      std::size_t work = 0;
      for (std::size_t i = done; i < done + count; ++i) {
        const std::size_t size = pieces_[i].run.size();
        work += size * (dims_ + 4) * (size > small ? 1 : 10);
      }
      parallel_for(context, count, work, [&](std::size_t i, Context& worker) {
        Piece& piece = pieces_[done + i];
        std::vector<double> sums(3 * dims_);
        Node node{};
        if (piece.run.size() > small && split(piece.run, node, halves[i], sums)) {
          piece.nodes.push_back(node);
          piece.left = 1;
        } else {
          grow(worker, piece.run, piece.nodes, sums);
        }
      });
      for (std::size_t i = 0; i < count; ++i) {
        if (pieces_[done + i].left == 0) continue;
        pieces_[done + i].left = pieces_.size();
        for (const Run& half : halves[i]) pieces_.push_back({half, {}, 0, 0});
      }
      done += count;
    }
    spare_points_ = Buffer<double>();
    join_pieces(context);
  }

 private:
  using Node = PointTree::Node;

  struct Run {
    Index first;
    Index last;
    std::size_t buffer;    // Where its points are now.
    std::size_t cell = 0;  // It lies in the 2^`bits` cells of the grid from this one on.
    std::size_t bits = 0;
    std::size_t size() const { return static_cast<std::size_t>(last - first); }
  };

  // A whole subtree, or one node whose children are the pieces `left` and `left + 1`.
  struct Piece {
    Run run;
    std::vector<Node> nodes;
    std::size_t left;
    std::size_t start;
  };

  const double* point(const Run& run, std::size_t i) const {
    return points_[run.buffer] + (run.first + i) * dims_;
  }

  void copy_rows(Context& context, MatrixView x) {
    parallel_for(context, Blocks(x.rows(), 16 + 8192 / dims_), dims_, [&](Block block, Context&) {
      std::iota(rows_[0] + block.first, rows_[0] + block.last, static_cast<Index>(block.first));
      for (std::size_t j = 0; j < dims_; ++j) {
        for (std::size_t i = block.first; i < block.last; ++i) points_[0][i * dims_ + j] = x(i, j);
      }
    });
  }

  // Returns false if all points of the run share one cell.
  static bool split_cells(const PointGrid& grid, const Run& run, Node& node,
                          std::array<Run, 2>& halves) {
    for (std::size_t cell = run.cell, bit = run.bits; bit-- > 0;) {
      const std::size_t upper = cell + (std::size_t{1} << bit);
      const Index middle = grid.start(upper);
      if (middle == run.first) cell = upper;
      if (middle == run.first || middle == run.last) continue;
      node.column = static_cast<Index>(grid.column(bit));
      node.pivot = grid.edge(upper, node.column);
      halves = {Run{run.first, middle, 0, cell, bit}, Run{middle, run.last, 0, upper, bit}};
      return true;
    }
    return false;
  }

  // Sets the node's column and pivot so that neither side is empty; or the column to -1.
  void choose(const Run& run, Node& node, std::vector<double>& sums) const {
    const std::size_t count = std::min(run.size(), std::min<std::size_t>(8 + run.size() / 8, 128));
    const auto sample = [&](std::size_t i) {
      return point(run, ((i * kGoldenStep) >> 32) * run.size() >> 32);
    };
    const double* origin = sample(0);
    double* squares = sums.data() + dims_;
    std::fill_n(sums.begin(), 2 * dims_, 0);
    for (std::size_t i = 1; i < count; ++i) {
      const double* next = sample(i);
      for (std::size_t j = 0; j < dims_; ++j) {
        const double offset = next[j] - origin[j];
        sums[j] += offset;
        squares[j] += offset * offset;
      }
    }
    double widest = 0;
    node.column = -1;
    for (std::size_t j = 0; j < dims_; ++j) {
      const double spread =
          (squares[j] * static_cast<double>(count) - sums[j] * sums[j]) * stretch_[j];
      if (spread > widest) node.column = static_cast<Index>(j);
      widest = std::max(widest, spread);
    }
    if (node.column < 0) return choose_beside(run, origin, node);

    const std::size_t j = node.column;
    double lowest = origin[j];
    double highest = lowest;
    for (std::size_t i = 1; i < count; ++i) {
      lowest = std::min(lowest, sample(i)[j]);
      highest = std::max(highest, sample(i)[j]);
    }
    const double mean = origin[j] + sums[j] / static_cast<double>(count);
    node.pivot = mean > lowest && mean < highest ? mean : highest;
  }

  // For a sample of copies: cuts beside them, on the side of the first point that differs.
  void choose_beside(const Run& run, const double* copy, Node& node) const {
    for (std::size_t i = 0; i < run.size(); ++i) {
      const auto [own, other] = std::mismatch(copy, copy + dims_, point(run, i));
      if (own == copy + dims_) continue;
      node.column = static_cast<Index>(own - copy);
      node.pivot = *other < *own ? *own : std::nextafter(*own, *other);
      return;
    }
  }

  // `Dims` is the number of columns, or 0 for any.
  template <std::size_t Dims>
  Index partition(const Run& run, const Node& node) {
    const std::size_t dims = Dims == 0 ? dims_ : Dims;
    const double* from = point(run, 0);
    const Index* from_rows = rows_[run.buffer] + run.first;
    double* to = points_[1 - run.buffer];
    Index* to_rows = rows_[1 - run.buffer];
    const std::size_t column = node.column;
    const double pivot = node.pivot;
    const std::size_t size = run.size();
    std::size_t left = run.first;
    for (std::size_t i = 0; i < size; ++i, from += dims) {
      // The right side fills from the end: `size - 1 - i` places are still free between the two.
      const auto below = static_cast<std::size_t>(from[column] < pivot);
      const std::size_t place = left + ((size - 1 - i) & (below - 1));
      std::memcpy(to + place * dims, from, dims * sizeof(double));
      to_rows[place] = from_rows[i];
      left += below;
    }
    return static_cast<Index>(left);
  }

  // Fills in `node`, and returns false if its points are copies.
  bool split(const Run& run, Node& node, std::array<Run, 2>& halves, std::vector<double>& sums) {
    node = {run.first, run.last, 0, 0, 0};
    if (grid_ && split_cells(*grid_, run, node, halves)) return true;
    choose(run, node, sums);
    if (node.copies()) return false;
    const Index middle = dims_ == 1   ? partition<1>(run, node)
                         : dims_ == 2 ? partition<2>(run, node)
                         : dims_ == 3 ? partition<3>(run, node)
                         : dims_ == 4 ? partition<4>(run, node)
                                      : partition<0>(run, node);
    halves = {Run{run.first, middle, 1 - run.buffer}, Run{middle, run.last, 1 - run.buffer}};
    return true;
  }

  void grow(Context& context, const Run& run, std::vector<Node>& nodes, std::vector<double>& sums) {
    context.tick(run.size() * dims_);
    Node node{run.first, run.last, 0, 0, 0};
    std::array<Run, 2> halves{};
    if (run.size() > tree_.leaf_size_ && split(run, node, halves, sums)) {
      const std::size_t own = nodes.size();
      nodes.push_back(node);
      grow(context, halves[0], nodes, sums);
      nodes[own].right = static_cast<Index>(nodes.size());
      grow(context, halves[1], nodes, sums);
      return;
    }
    if (run.buffer == 1) {
      std::copy_n(point(run, 0), run.size() * dims_, points_[0] + run.first * dims_);
      std::copy_n(rows_[1] + run.first, run.size(), rows_[0] + run.first);
    }
    if (node.copies()) std::sort(rows_[0] + run.first, rows_[0] + run.last);
    halve(node, nodes);
  }

  void halve(const Node& node, std::vector<Node>& nodes) const {
    const std::size_t own = nodes.size();
    nodes.push_back(node);
    if (node.size() <= tree_.leaf_size_) return;
    const auto middle = static_cast<Index>(node.first + node.size() / 2);
    halve({node.first, middle, 0, -1, 0}, nodes);
    nodes[own].right = static_cast<Index>(nodes.size());
    halve({middle, node.last, 0, -1, 0}, nodes);
  }

  // Numbers the nodes of a piece and all below it from `start`, and returns the next number.
  std::size_t number(std::size_t i, std::size_t start) {
    Piece& piece = pieces_[i];
    piece.start = start;
    if (piece.left == 0) return start + piece.nodes.size();
    const std::size_t right = number(piece.left, start + 1);
    piece.nodes[0].right = static_cast<Index>(right - start);
    return number(piece.left + 1, right);
  }

  void join_pieces(Context& context) {
    tree_.nodes_.resize(number(0, 0));
    tree_.boxes_.resize(2 * dims_ * tree_.nodes_.size());
    const auto adopt = [&](const Piece& piece) {
      for (std::size_t i = piece.nodes.size(); i-- > 0;) {
        Node& node = tree_.nodes_[piece.start + i] = piece.nodes[i];
        if (!node.leaf()) node.right += static_cast<Index>(piece.start);
        fit_box(piece.start + i);
      }
    };
    parallel_for(context, pieces_.size(), tree_.points_.size() * 2, [&](std::size_t i, Context&) {
      if (pieces_[i].left == 0) adopt(pieces_[i]);
    });
    for (std::size_t i = pieces_.size(); i-- > 0;) {
      if (pieces_[i].left != 0) adopt(pieces_[i]);
    }
  }

  void fit_box(std::size_t i) {
    const Node& node = tree_.nodes_[i];
    double* lower = &tree_.boxes_[2 * i * dims_];
    double* upper = lower + dims_;
    // The corners of the children's boxes lie in pairs, like points.
    const double* start = node.leaf() ? tree_.point(node.first) : tree_.lower(i + 1);
    std::copy_n(start, dims_, lower);
    std::copy_n(start, dims_, upper);
    const auto cover = [&](const double* points, std::size_t count) {
      for (std::size_t p = 0; p < count; ++p, points += dims_) {
        for (std::size_t j = 0; j < dims_; ++j) {
          lower[j] = std::min(lower[j], points[j]);
          upper[j] = std::max(upper[j], points[j]);
        }
      }
    };
    cover(start, node.leaf() ? node.size() : 2);
    if (!node.leaf()) cover(tree_.lower(node.right), 2);
  }

  PointTree& tree_;
  std::size_t dims_;
  Buffer<double> spare_points_;
  Buffer<Index> spare_rows_;
  std::array<double*, 2> points_{};
  std::array<Index*, 2> rows_{};
  std::vector<double> stretch_;
  std::optional<PointGrid> grid_;
  std::vector<Piece> pieces_;
};

PointTree::PointTree(Context& context, MatrixView x, const Norm& norm, std::size_t leaf_size)
    : dims_(x.columns()),
      leaf_size_(leaf_size),
      points_((x.rows() + kSpare) * dims_),
      rows_(x.rows()) {
  std::fill(points_.begin() + x.cells(), points_.end(), 0);
  PointTreeBuilder(*this, norm, x.rows()).build(context, x);
}

Index PointTree::home(const double* point, std::size_t least) const {
  Index i = 0;
  while (!nodes_[i].leaf() && !nodes_[i].copies()) {
    const Index child = point[nodes_[i].column] < nodes_[i].pivot ? i + 1 : nodes_[i].right;
    if (nodes_[child].size() < least) break;
    i = child;
  }
  return i;
}

}  // namespace lode
