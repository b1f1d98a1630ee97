#pragma once

#include <cstddef>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// Sequences of pages, read in place: path i has the pages from `offsets[i]` to `offsets[i + 1]`.
// Each page may have a value, such as its dwell. Sparse vectors have the same layout.
class PathList {
 public:
  // Checks that no path is empty, and that all pages are below `universe`.
  PathList(Span<const Index> offsets, Span<const Index> pages, Span<const double> values,
           std::size_t universe);

  std::size_t size() const { return offsets_.size() - 1; }
  std::size_t universe() const { return universe_; }
  std::size_t views() const { return pages_.size(); }
  bool has_values() const { return values_.size() == pages_.size(); }
  std::size_t start(std::size_t i) const { return offsets_[i]; }
  std::size_t length(std::size_t i) const { return offsets_[i + 1] - offsets_[i]; }
  std::size_t mean_length() const { return views() / (size() + 1) + 1; }
  Span<const Index> pages(std::size_t i) const { return pages_.part(start(i), length(i)); }
  Span<const double> values(std::size_t i) const { return values_.part(start(i), length(i)); }

  // The same paths, each with its pages in ascending order, which are kept in `storage`.
  PathList sorted(Buffer<Index>& storage) const;

 private:
  Span<const Index> offsets_;
  Span<const Index> pages_;
  Span<const double> values_;
  std::size_t universe_;
};

// Numbers the paths from 0, in order of first appearance; those of equal pages and values alike.
Buffer<Index> number_paths(Context& context, const PathList& paths);

}  // namespace lode
