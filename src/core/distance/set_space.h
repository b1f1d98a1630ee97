#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/buffer.h"
#include "core/distance/space.h"

namespace lode {

// Sets of items: set i is `items[offsets[i]]` to `items[offsets[i + 1] - 1]`, rising.
struct SetList {
  Span<const Index> offsets;
  Span<const Index> items;
  std::size_t size() const { return offsets.empty() ? 0 : offsets.size() - 1; }
  Span<const Index> operator[](std::size_t i) const {
    return items.part(offsets[i], offsets[i + 1] - offsets[i]);
  }
};

// With a shared items and m items in only one of two sets: m / `scale`, m / (a + m), m / (2a + m)
// and 1 - a / sqrt(product of the sizes). Two empty sets have distance 0.
enum class SetMeasure { mismatches, jaccard, dice, cosine };

// Sets under a measure. Shared items are counted in bit sets if the sets are dense, and else
// through each item's list of rows.
class SetSpace final : public Space {
 public:
  // All items are below `universe`.
  SetSpace(SetList rows, std::optional<SetList> queries, std::size_t universe, SetMeasure measure,
           double scale);

  void measure(Context& context, Span<const Index> from, std::size_t first, std::size_t last,
               double* out, std::size_t stride) const override;
  double between(std::size_t query, std::size_t row) const override;
  std::size_t work() const override { return work_; }

 private:
  void list_rows(const std::vector<std::size_t>& counts);

  SetList rows_;
  SetList queries_;
  SetMeasure measure_;
  double scale_;
  std::size_t work_ = 0;
  std::vector<double> sizes_;
  std::size_t words_ = 0;            // 0 if the lists are used.
  std::vector<std::uint64_t> bits_;  // By word, then row; with spare rows for a last vector.
  std::vector<std::size_t> list_starts_;
  Buffer<Index> lists_;
};

}  // namespace lode
