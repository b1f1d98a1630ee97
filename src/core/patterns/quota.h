#pragma once

#include <atomic>
#include <cstddef>

#include "core/base/error.h"

namespace lode {

// How many results the threads of a search may produce together.
class Quota {
 public:
  Quota(std::size_t limit, const char* unit) : limit_(limit), unit_(unit) {}

  // Refuses if this many are already known to exist.
  void foresee(std::size_t count) const {
    if (count > limit_) throw LimitError(unit_);
  }
  // Refuses if all subsets of a set of this size are too many.
  void foresee_subsets(std::size_t size) const {
    foresee((std::size_t{1} << (size < 62 ? size : 62)) - 1);
  }
  void take(std::size_t count) { foresee(taken_ += count); }

 private:
  std::size_t limit_;
  const char* unit_;
  std::atomic<std::size_t> taken_{0};
};

}  // namespace lode
