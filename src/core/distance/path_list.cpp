#include "core/distance/path_list.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include "core/base/error.h"
#include "core/base/hash.h"

namespace lode {
namespace {

std::uint64_t hash_path(const PathList& paths, std::size_t i) {
  std::uint64_t hash = 0;
  for (const Index page : paths.pages(i)) hash = hash_step(hash, page);
  if (paths.has_values()) {
    for (const double value : paths.values(i)) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof(bits));
      hash = hash_step(hash, scramble(bits));
    }
  }
  return scramble(hash);
}

template <class T>
bool same(Span<T> a, Span<T> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

}  // namespace

PathList::PathList(Span<const Index> offsets, Span<const Index> pages, Span<const double> values,
                   std::size_t universe)
    : offsets_(offsets), pages_(pages), values_(values), universe_(universe) {
  require_intact(!offsets.empty() && offsets[0] == 0 && start(size()) == pages.size());
  require_intact(std::adjacent_find(offsets.begin(), offsets.end(), std::greater_equal<>()) ==
                 offsets.end());
  require_intact((values.empty() || has_values()) && universe <= INT32_MAX);
  require_intact(std::all_of(pages.begin(), pages.end(), [universe](Index page) {
    return static_cast<std::size_t>(page) < universe;
  }));
}

PathList PathList::sorted(Buffer<Index>& storage) const {
  storage.assign(pages_.begin(), pages_.end());
  for (std::size_t i = 0; i < size(); ++i) {
    std::sort(storage.data() + start(i), storage.data() + start(i + 1));
  }
  return {offsets_, storage, {}, universe_};
}

Buffer<Index> number_paths(Context& context, const PathList& paths) {
  std::vector<Index> firsts(table_size(paths.size()), -1);
  Buffer<Index> numbers(paths.size());
  Index count = 0;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const auto matches = [&](Index other) {
      return same(paths.pages(i), paths.pages(other)) &&
             (!paths.has_values() || same(paths.values(i), paths.values(other)));
    };
    std::size_t slot = hash_path(paths, i) & (firsts.size() - 1);
    while (firsts[slot] >= 0 && !matches(firsts[slot])) slot = (slot + 1) & (firsts.size() - 1);
    const bool fresh = firsts[slot] < 0;
    if (fresh) firsts[slot] = static_cast<Index>(i);
    numbers[i] = fresh ? count++ : numbers[firsts[slot]];
    context.tick(20 + paths.length(i));
  }
  return numbers;
}

}  // namespace lode
