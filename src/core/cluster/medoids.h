#pragma once

#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/cluster/medoids_climb.h"
#include "core/distance/space.h"

namespace lode {

// See medoids_search.h and medoids_climb.h.
enum class MedoidSearch { faster_pam, pam, clarans, climb };

struct MedoidsOptions {
  std::size_t k = 1;
  MedoidSearch search = MedoidSearch::faster_pam;
  std::vector<Index> medoids;  // If given, the start; else PAM builds one and the others draw it.
  std::size_t starts = 1;
  bool also_pam = false;  // Whether one more start, the first, runs PAM.
  ClimbOptions climb;     // Its `max_failures` also serves CLARANS.
  std::uint64_t seed = 0;
};

struct MedoidsResult {
  MedoidSet best;  // The first on a tie. The medoids are in ascending order.
  std::size_t best_start = 0;
  std::vector<double> start_costs;
};

// Seeks the k rows to which the distances of all rows, each to the nearest, have the least sum.
// Memory is linear in the rows, but for a store of all pairs of at most 12,000 rows where that
// saves time. `trace` records the winning start.
MedoidsResult find_medoids(Context& context, const Space& space, const MedoidsOptions& options,
                           Trace* trace);

// k random rows at distances above zero from each other; fewer if there are no more.
std::vector<Index> draw_medoids(Context& context, const Space& space, std::size_t k,
                                Random& random);

struct MedoidClusters {
  Buffer<Index> labels;  // By row: the place of its medoid in the list, or -1 if it is rejected.
  Buffer<double> distances;
  std::vector<Index> sizes;
  std::vector<double> costs;
};

// Gives each row to the nearest of the queries `medoids`, the first on a tie, unless that is
// farther than `reject`. A medoid that is a row stays in its own cluster.
MedoidClusters assign_to_medoids(Context& context, const Space& space, std::vector<Index> medoids,
                                 double reject);

// In order, the rows that are farther than `reject` from all those taken before.
std::vector<Index> choose_representatives(Context& context, const Space& space, double reject);

}  // namespace lode
