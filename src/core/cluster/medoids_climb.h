#pragma once

// What k-medoids and PROCLUS share: random medoids, and the climb that replaces the bad ones.

#include <functional>
#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/base/trace.h"

namespace lode {

// The rows that may become medoids.
struct MedoidPool {
  std::size_t size;
  std::function<Index(std::size_t place)> row;
  std::function<bool(Index a, Index b)> differ;

  // Appends random rows that differ from all in `medoids`, until it has `count` or none is left.
  void draw(Context& context, Random& random, std::size_t count, std::vector<Index>& medoids) const;
};

struct ClimbOptions {
  std::size_t max_failures = 10;  // In a row.
  double min_deviation = 0.1;     // A cluster below this share of the mean size has a bad medoid.
};

struct MedoidTrial {
  double cost = 0;
  std::vector<Index> sizes;
};

struct MedoidSet {
  std::vector<Index> medoids;
  double cost = 0;
  std::size_t swaps = 0;  // The improvements that led here.
};

// Replaces the bad medoids of the best set so far by random rows, and keeps what costs less. The
// medoid of the smallest cluster is always bad.
MedoidSet climb_medoids(Context& context, std::vector<Index> medoids, const MedoidPool& pool,
                        const ClimbOptions& options,
                        const std::function<MedoidTrial(const std::vector<Index>&)>& evaluate,
                        Random& random, Trace* trace);

// Adds a set of medoids that was tried to the table "steps", if there is a trace.
void record_medoids(Trace* trace, const std::vector<Index>& medoids, double cost, bool kept);

}  // namespace lode
