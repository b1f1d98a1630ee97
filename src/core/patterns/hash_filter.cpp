#include "core/patterns/hash_filter.h"

#include <algorithm>

namespace lode {

HashFilter::HashFilter(const Run& run) : run_(run) {
  while (base_ <= run.baskets.item_count()) base_ *= 10;
}

void HashFilter::fill(std::size_t size, const std::vector<bool>& relevant) {
  Baskets trimmed;
  double subsets = 0;
  for (std::size_t i = 0; i < run_.baskets.size(); ++i) {
    for (const Index item : run_.baskets[i]) {
      if (relevant[item]) trimmed.items.push_back(item);
    }
    trimmed.close();
    const auto length = static_cast<double>(trimmed[i].size());
    double ways = 1;
    for (std::size_t j = 0; j < size; ++j)
      ways *= (length - static_cast<double>(j)) / static_cast<double>(j + 1);
    subsets += ways;
    run_.context.tick(10 * run_.baskets[i].size());
  }

  buckets_.clear();
  // Pairs are most of the candidates, so they are worth more.
  const double affordable =
      (size == 2 ? 100 : 10) * static_cast<double>(run_.baskets.entries().size());
  if (subsets > affordable + 1e5) return;
  buckets_.resize(run_.tuning.buckets);
  for (std::size_t i = 0; i < trimmed.size(); ++i) add_subsets(trimmed[i], size, 0);
  for (std::size_t b = 0; run_.trace != nullptr && b < buckets_.size(); ++b) {
    run_.trace->add("buckets", {Trace::count("level", size), Trace::count("bucket", b),
                                Trace::count("count", buckets_[b])});
  }
}

void HashFilter::add_subsets(Span<const Index> rest, std::size_t needed, std::size_t hash) {
  run_.context.tick(20 * rest.size());
  for (std::size_t i = 0; i + needed <= rest.size(); ++i) {
    const std::size_t longer = extend(hash, rest[i]);
    if (needed == 1) {
      ++buckets_[longer];
    } else {
      add_subsets(rest.part(i + 1, rest.size() - i - 1), needed - 1, longer);
    }
  }
}

std::size_t HashFilter::bucket(Span<const Index> items) const {
  std::size_t hash = 0;
  for (const Index item : items) hash = extend(hash, item);
  return hash;
}

}  // namespace lode
