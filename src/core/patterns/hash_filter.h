#pragma once

#include <vector>

#include "core/patterns/mining.h"

namespace lode {

// DHP's filter: how many subsets of one size, of all baskets, fall into each bucket. A set cannot
// be more frequent than its bucket. The hash writes the items' numbers, from 1, one after another
// and takes the remainder: (10x + y) mod 7 for pairs of up to nine items in seven buckets.
class HashFilter {
 public:
  explicit HashFilter(const Run& run);

  // Hashes the subsets of `size` of the baskets' `relevant` items. Where that would cost more than
  // any scan can save, it switches the filter off for this size instead.
  void fill(std::size_t size, const std::vector<bool>& relevant);

  bool active() const { return !buckets_.empty(); }
  std::size_t bucket(Span<const Index> items) const;
  bool passes(Span<const Index> items) const {
    return !active() || buckets_[bucket(items)] >= static_cast<std::size_t>(run_.options.min_count);
  }

 private:
  std::size_t extend(std::size_t hash, Index item) const {
    return (hash * base_ + item + 1) % run_.tuning.buckets;
  }
  void add_subsets(Span<const Index> rest, std::size_t needed, std::size_t hash);

  const Run& run_;
  std::size_t base_ = 10;
  std::vector<std::size_t> buckets_;
};

}  // namespace lode
