#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/span.h"

namespace lode {

// A column of numbers or of categories, read in place.
struct Feature {
  const double* numbers = nullptr;  // NaN is missing
  const Index* codes = nullptr;     // from 1, as the host has them; any other value is missing
  std::size_t levels = 0;
  bool nominal = false;

  // The category of a row, from 0, or `levels` if it is missing. Safe for any stored code.
  std::size_t level(std::size_t row) const {
    const std::size_t place = static_cast<std::uint32_t>(codes[row]) - std::uint32_t{1};
    return place < levels ? place : levels;
  }
};

struct FeatureTable {
  std::vector<Feature> features;
  std::size_t rows = 0;
};

// Training rows. No class is missing.
struct LabelledTable : FeatureTable {
  Feature classes;
  const double* weights = nullptr;  // null if all are 1

  double weight(std::size_t row) const { return weights != nullptr ? weights[row] : 1.0; }
};

}  // namespace lode
