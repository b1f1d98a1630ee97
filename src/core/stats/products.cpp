#include "core/base/unfused.h"

#include "core/stats/products.h"

#include "core/base/buffer.h"
#include "core/base/parallel.h"
#include "core/simd/tile_sweep.h"

namespace lode {
namespace {

using simd::kTileRows;
using Column = simd::TileColumn<double>;

// How many terms of each sum one pass over a tile adds; the tile then fits the first-level cache.
constexpr std::size_t kDepth = 64;

struct Product {
  static constexpr std::size_t kLead = 0;
  template <class V>
  LODE_INLINE static void add(V& sum, const V& rows, const V& coordinate) {
    sum += rows * coordinate;
  }
};

template <class Isa>
struct AddTo {
  Column* sums;
  std::size_t row;
  LODE_INLINE void take(std::size_t point, std::size_t v, simd::Vector<double, Isa>& sum) const {
    double* place = sums[point].values.data() + row + v * simd::kLanes<double, Isa>;
    simd::Vector<double, Isa> before;
    simd::load(before, place);
    before += sum;
    simd::store(place, before);
  }
};

// Adds the product of each row of the tile with point p to `sums[p]`. With `triangle`, a row may
// leave out the points before its own number.
struct MultiplyKernel {
  template <class Isa>
  LODE_INLINE static void run(simd::TileView<double> tile, const double* points, std::size_t count,
                              bool triangle, Column* sums) {
    for (std::size_t row = 0; row < tile.rows; row += simd::kSweepRows<double, Isa>) {
      const std::size_t first = triangle ? row : 0;
      AddTo<Isa> sink{sums + first, row};
      simd::sweep<Isa, Product>(tile, row, points + first * tile.dims, count - first, sink);
    }
  }
};

// Copies `count` rows of some columns, less their shifts, to runs that are `stride` apart.
struct ShiftKernel {
  template <class Isa>
  LODE_INLINE static void run(MatrixView x, Block columns, std::size_t row, std::size_t count,
                              Span<const double> shifts, double* to, std::size_t stride) {
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    for (std::size_t j = columns.first; j < columns.last; ++j, to += stride) {
      const double* from = x.column(j) + row;
      const double shift = shifts.empty() ? 0 : shifts[j];
      // The processor cannot follow this many columns by itself.
      const bool more = row + 2 * count <= x.rows();
      std::size_t i = 0;
      for (; i + kLanes <= count; i += kLanes) {
        if (more) __builtin_prefetch(from + i + count, 0, 2);
        simd::Vector<double, Isa> values;
        simd::load(values, from + i);
        values -= shift;
        simd::store(to + i, values);
      }
      for (; i < count; ++i) to[i] = from[i] - shift;
    }
  }
};

struct InnerKernel {
  template <class Isa>
  LODE_INLINE static double run(const double* a, const double* b, std::size_t count) {
    constexpr std::size_t kWidth = 16;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    simd::Vector<double, Isa> sums[kWidth / kLanes] = {};
    std::size_t i = 0;
    for (; i + kWidth <= count; i += kWidth) {
      LODE_UNROLL for (std::size_t v = 0; v < kWidth / kLanes; ++v) {
        simd::Vector<double, Isa> left;
        simd::Vector<double, Isa> right;
        simd::load(left, a + i + v * kLanes);
        simd::load(right, b + i + v * kLanes);
        sums[v] += left * right;
      }
    }
    double total = 0;
    for (; i < count; ++i) total += a[i] * b[i];
    for (std::size_t lane = 0; lane < kWidth; ++lane) total += sums[lane / kLanes][lane % kLanes];
    return total;
  }
};

struct AddKernel {
  template <class Isa>
  LODE_INLINE static void run(double* to, double factor, const double* from, std::size_t count) {
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    std::size_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      simd::Vector<double, Isa> sum;
      simd::Vector<double, Isa> term;
      simd::load(sum, to + i);
      simd::load(term, from + i);
      sum += term * factor;
      simd::store(to + i, sum);
    }
    for (; i < count; ++i) to[i] += from[i] * factor;
  }
};

// The products of the columns `left` with the columns `right`, which are the same or later ones,
// over some rows. Entry (i, j) goes to `out[i][j]` if i <= j.
void multiply_columns(Context& context, MatrixView x, Span<const double> shifts, Block rows,
                      Block left, Block right, Points& out) {
  const bool same = left.first == right.first;
  const Blocks panels(left.size(), kTileRows);
  Buffer<double> lefts(left.size() * kDepth);
  Buffer<double> others(same ? 0 : right.size() * kDepth);
  const double* rights = same ? lefts.data() : others.data();
  std::vector<Column> tile(std::min(kDepth, rows.size()));
  std::vector<Column> sums(panels.size() * right.size());

  for (std::size_t row = rows.first; row < rows.last; row += kDepth) {
    const std::size_t depth = std::min(kDepth, rows.last - row);
    simd::dispatch<ShiftKernel>(context.simd(), x, left, row, depth, shifts, lefts.data(), depth);
    if (!same) {
      simd::dispatch<ShiftKernel>(context.simd(), x, right, row, depth, shifts, others.data(),
                                  depth);
    }
    for (std::size_t p = 0; p < panels.size(); ++p) {
      const Block panel = panels[p];
      for (std::size_t i = 0; i < depth; ++i) {
        const double* from = lefts.data() + panel.first * depth + i;
        LODE_UNROLL for (std::size_t j = 0; j < panel.size(); ++j) {
          tile[i].values[j] = from[j * depth];
        }
      }
      const std::size_t skip = same ? panel.first : 0;
      simd::dispatch<MultiplyKernel>(
          context.simd(), simd::TileView<double>{tile.data(), depth, panel.size()},
          rights + skip * depth, right.size() - skip, same, &sums[p * right.size() + skip]);
    }
    context.tick(depth * left.size() * right.size() / 4);
    context.advance(depth);
  }
  for (std::size_t i = 0; i < left.size(); ++i) {
    for (std::size_t j = same ? i : 0; j < right.size(); ++j) {
      out[left.first + i][right.first + j] =
          sums[i / kTileRows * right.size() + j].values[i % kTileRows];
    }
  }
}

}  // namespace

Points cross_products(Context& context, MatrixView x, Span<const double> shifts) {
  const std::size_t dims = x.columns();
  const Blocks groups(dims, 4 * kTileRows);
  std::vector<std::pair<Block, Block>> pairs;
  for (std::size_t a = 0; a < groups.size(); ++a) {
    for (std::size_t b = a; b < groups.size(); ++b) pairs.emplace_back(groups[a], groups[b]);
  }
  // Few columns make few pairs, so the rows are shared out too.
  const std::size_t cuts = pairs.size() == 1 ? 32 : pairs.size() < 10 ? 4 : 1;
  const Blocks parts(x.rows(), (x.rows() / cuts / kDepth + 16) * kDepth);
  std::vector<Points> sums;
  for (std::size_t part = 0; part < parts.size(); ++part) sums.emplace_back(dims, dims);

  context.plan(x.rows() * pairs.size());
  parallel_for(context, parts.size() * pairs.size(), x.cells() * (dims / 8 + 2),
               [&](std::size_t task, Context& worker) {
                 const Block rows = parts[task / pairs.size()];
                 const auto& [left, right] = pairs[task % pairs.size()];
                 multiply_columns(worker, x, shifts, rows, left, right, sums[rows.index]);
               });
  Points& total = sums[0];
  for (std::size_t i = 0; i < dims; ++i) {
    for (std::size_t j = i; j < dims; ++j) {
      for (std::size_t part = 1; part < parts.size(); ++part) total[i][j] += sums[part][i][j];
      total[j][i] = total[i][j];
    }
    context.tick(8 * dims);
  }
  return std::move(total);
}

void project_rows(Context& context, MatrixView x, Span<const double> shifts, const Points& axes,
                  Span<const double> offsets, double* out) {
  const std::size_t count = axes.size();
  const Blocks groups(x.columns(), kDepth);
  // The coordinates of all axes in the first group of columns, then in the second, and so on.
  Buffer<double> packed(count * x.columns());
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Block group = groups[g];
    for (std::size_t p = 0; p < count; ++p) {
      std::copy_n(axes[p] + group.first, group.size(),
                  &packed[group.first * count + p * group.size()]);
    }
  }

  const std::size_t work = x.columns() * count / 4 + x.columns() + count;
  const std::size_t tiles = std::clamp<std::size_t>(200'000 / work, 1, 256);
  context.plan(x.rows());
  parallel_for(context, Blocks(x.rows(), tiles * kTileRows), work,
               [&](Block rows, Context& worker) {
                 std::vector<Column> tile(std::min(kDepth, x.columns()));
                 std::vector<Column> sums(count);
                 for (std::size_t row = rows.first; row < rows.last; row += kTileRows) {
                   const std::size_t size = std::min(kTileRows, rows.last - row);
                   for (std::size_t p = 0; p < count; ++p)
                     sums[p].values.fill(offsets.empty() ? 0 : offsets[p]);
                   for (std::size_t g = 0; g < groups.size(); ++g) {
                     const Block group = groups[g];
                     simd::dispatch<ShiftKernel>(worker.simd(), x, group, row, size, shifts,
                                                 reinterpret_cast<double*>(tile.data()), kTileRows);
                     simd::dispatch<MultiplyKernel>(
                         worker.simd(), simd::TileView<double>{tile.data(), group.size(), size},
                         packed.data() + group.first * count, count, false, sums.data());
                     worker.tick(size * group.size() * count / 4);
                   }
                   for (std::size_t p = 0; p < count; ++p) {
                     std::copy_n(sums[p].values.data(), size, out + p * x.rows() + row);
                   }
                 }
                 worker.advance(rows.size());
               });
}

double inner_product(Simd level, const double* a, const double* b, std::size_t count) {
  return simd::dispatch<InnerKernel>(level, a, b, count);
}

void add_multiple(Simd level, double* to, double factor, const double* from, std::size_t count) {
  simd::dispatch<AddKernel>(level, to, factor, from, count);
}

}  // namespace lode
