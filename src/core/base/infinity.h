#pragma once

#include <limits>

namespace lode {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace lode
