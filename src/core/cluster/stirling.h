#pragma once

#include <string>
#include <vector>

#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

struct PartitionKind {
  bool labelled;  // Whether swapping two clusters' names gives another partition.
  bool empty;     // Whether a cluster may be empty.
};

// In how many ways `rows` rows fall into each of the given numbers of clusters, in decimal digits.
// Plain partitions are counted by S(n, k) = k S(n - 1, k) + S(n - 1, k - 1), labelled ones by
// k! S(n, k). With empty clusters these become S(n, 0) + ... + S(n, k), and k^n.
//
// It takes at most rows * max(clusters) multiplications of a big number by a small one.
std::vector<std::string> count_partitions(Context& context, std::size_t rows,
                                          Span<const Index> clusters, PartitionKind kind);

}  // namespace lode
