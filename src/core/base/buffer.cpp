#include "core/base/buffer.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace lode {

void prefer_large_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kLargePage = std::size_t{1} << 21;
  if (bytes >= 2 * kLargePage && std::align(kLargePage, kLargePage, block, bytes) != nullptr) {
    madvise(block, bytes - bytes % kLargePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace lode
