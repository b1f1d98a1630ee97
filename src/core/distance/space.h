#pragma once

#include <cstddef>

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

class VectorSpace;

// Rows, and the distances to them: what a method needs that takes any metric or a `dist`.
// Distances are measured from *queries*. These are the rows themselves, unless the space was made
// with others. All members may be called from several threads.
class Space {
 public:
  Space(std::size_t size, std::size_t queries, bool own_queries)
      : size_(size), queries_(queries), own_queries_(own_queries) {}
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;
  virtual ~Space() = default;

  std::size_t size() const { return size_; }
  std::size_t queries() const { return queries_; }
  // Whether query i is row i.
  bool own_queries() const { return own_queries_; }

  // Writes the distance from query `from[k]` to each row j, `first <= j < last`, into
  // `out[k * stride + j - first]`. It is fastest with 8 or more queries and some hundred rows.
  virtual void measure(Context& context, Span<const Index> from, std::size_t first,
                       std::size_t last, double* out, std::size_t stride) const = 0;

  // One distance, equal to that of measure() to the last bit, but dearer.
  virtual double between(std::size_t query, std::size_t row) const = 0;

  // The simple operations that one distance takes in measure().
  virtual std::size_t work() const = 0;

  // The coordinates, if the distances come from any.
  virtual const VectorSpace* vectors() const { return nullptr; }

 private:
  std::size_t size_;
  std::size_t queries_;
  bool own_queries_;
};

// Where the pair (i, j), i < j, of `size` rows stands in a `dist`.
inline std::size_t pair_place(std::size_t size, std::size_t i, std::size_t j) {
  return i * size - i * (i + 1) / 2 + (j - i - 1);
}

// Distances that are given, in the layout of R's `dist`. They are read in place.
class GivenSpace final : public Space {
 public:
  GivenSpace(Span<const double> distances, std::size_t size);

  Span<const double> distances() const { return distances_; }
  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override;
  double between(std::size_t query, std::size_t row) const override;
  std::size_t work() const override { return 2; }

 private:
  Span<const double> distances_;
};

// Writes the distances of all pairs of rows, in the layout of a `dist`.
void all_pairs(Context& context, const Space& space, double* out);

// Writes the distances from all queries to all rows; those of one query lie together.
void all_distances(Context& context, const Space& space, double* out);

}  // namespace lode
