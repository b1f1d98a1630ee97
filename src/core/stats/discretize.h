#pragma once

// Cuts of a numeric column that follow the classes of the rows. Missing values are left out.

#include <cstddef>
#include <vector>

#include "core/base/trace.h"
#include "core/stats/impurity.h"

namespace lode {

// The adjacent values between which a cut lies.
struct Gap {
  double below;
  double above;
};

// Cuts where the least class entropy is left, and again on both sides, as long as a cut passes the
// MDL test of Fayyad and Irani (1993). If `bins` is not 0, there is no test: the cut of greatest
// total gain is made until there are that many intervals or no impure one can be cut.
// Trace: "cuts".
std::vector<Gap> cut_by_entropy(Context& context, const Response& response, const double* values,
                                std::size_t bins, Trace* trace);

// ChiMerge (Kerber, 1992). From one interval for each distinct value, merges the adjacent pair of
// least chi-squared statistic, the lowest of equals, while that is below `critical` and there are
// more than `bins` intervals. Trace: "pairs", all adjacent pairs before each merge and at the end.
std::vector<Gap> cut_by_chimerge(Context& context, const Response& response, const double* values,
                                 double critical, std::size_t bins, Trace* trace);

}  // namespace lode
