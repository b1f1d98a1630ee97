#pragma once

// The one loop that compares the rows of a tile with a run of points.

#include <array>
#include <limits>

#include "core/simd/isa.h"
#include "core/simd/tile.h"

namespace lode::simd {

// Two vectors of rows against four points: eight running sums hide the latency of an addition
// and still fit the registers of every instruction set.
constexpr std::size_t kSweepVectors = 2;
constexpr std::size_t kSweepPoints = 4;

template <class T, class Isa>
constexpr std::size_t kSweepRows = kSweepVectors* kLanes<T, Isa>;

// A `Term` has `kLead`, the count of values (0 or 1) that precede a point's coordinates and start
// its sum, and `add(sum, rows, coordinate)`; one with members is also told the column. A `Sink` has
// `take(point, vector, sum)`.
template <class Term, class V>
LODE_INLINE void add_term(const Term& term, V& sum, const V& a, const V& b,
                          [[maybe_unused]] std::size_t column) {
  if constexpr (std::is_empty_v<Term>) {
    term.add(sum, a, b);
  } else {
    term.add(sum, a, b, column);
  }
}

template <class Isa, class Term, std::size_t Count, class T, class Sink>
LODE_INLINE void sweep_points(TileView<T> tile, std::size_t row, const T* points, std::size_t first,
                              Sink& sink, const Term& term = {}) {
  using V = Vector<T, Isa>;
  const std::size_t dims = tile.dims;
  const std::size_t stride = dims + Term::kLead;
  const T* point = points + first * stride;

  V sums[Count][kSweepVectors];
  LODE_UNROLL for (std::size_t p = 0; p < Count; ++p) {
    const T start = Term::kLead == 1 ? point[p * stride] : 0;
    LODE_UNROLL for (V& sum : sums[p]) Isa::fill(sum, start);
  }
  for (std::size_t j = 0; j < dims; ++j) {
    V rows[kSweepVectors];
    LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
      load(rows[v], tile.column(j) + row + v * kLanes<T, Isa>);
    }
    LODE_UNROLL for (std::size_t p = 0; p < Count; ++p) {
      V coordinate;
      Isa::fill(coordinate, point[p * stride + Term::kLead + j]);
      LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) {
        add_term(term, sums[p][v], rows[v], coordinate, j);
      }
    }
  }
  LODE_UNROLL for (std::size_t p = 0; p < Count; ++p) {
    LODE_UNROLL for (std::size_t v = 0; v < kSweepVectors; ++v) sink.take(first + p, v, sums[p][v]);
  }
}

// Hands `sink` the sums of kSweepRows rows, from `row` on, with each of `count` points in order.
template <class Isa, class Term, class T, class Sink>
LODE_INLINE void sweep(TileView<T> tile, std::size_t row, const T* points, std::size_t count,
                       Sink& sink, const Term& term = {}) {
  std::size_t p = 0;
  for (; p + kSweepPoints <= count; p += kSweepPoints) {
    sweep_points<Isa, Term, kSweepPoints>(tile, row, points, p, sink, term);
  }
  if (count - p == 3) sweep_points<Isa, Term, 3>(tile, row, points, p, sink, term);
  if (count - p == 2) sweep_points<Isa, Term, 2>(tile, row, points, p, sink, term);
  if (count - p == 1) sweep_points<Isa, Term, 1>(tile, row, points, p, sink, term);
}

// Keeps the two smallest sums and the point of the smallest; the first point wins a tie.
template <class T, class Isa>
struct TwoSmallest {
  using V = Vector<T, Isa>;
  static constexpr T kFar = std::numeric_limits<T>::infinity();

  V best[kSweepVectors] = {V{} + kFar, V{} + kFar};
  V second[kSweepVectors] = {V{} + kFar, V{} + kFar};
  V point[kSweepVectors] = {};
  V current = {};  // The number of the next point, counted in every lane.

  LODE_INLINE void take(std::size_t /*point*/, std::size_t v, V& sum) {
    Isa::mark(point[v], current, sum, best[v]);
    V loser = sum;
    Isa::raise(loser, best[v]);
    Isa::lower(second[v], loser);
    Isa::lower(best[v], sum);
    if (v + 1 == kSweepVectors) current += 1;
  }

  LODE_INLINE void store_points(Index* to, std::size_t v) const {
    using Indexes = typename VectorOf<Index, kLanes<T, Isa> * sizeof(Index)>::Type;
    const Indexes indexes = __builtin_convertvector(point[v], Indexes);
    store(to, indexes);
  }
};

}  // namespace lode::simd
