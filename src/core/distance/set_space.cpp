#include "core/base/unfused.h"

#include "core/distance/set_space.h"

#include <numeric>

#include "core/base/error.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

constexpr std::size_t kSpare = 8;  // The lanes of the widest vector.
constexpr std::size_t kRun = 1024;

void check(const SetList& sets, std::size_t universe) {
  require_intact(!sets.offsets.empty() && sets.offsets[0] == 0 &&
                 std::is_sorted(sets.offsets.begin(), sets.offsets.end()) &&
                 static_cast<std::size_t>(sets.offsets[sets.size()]) == sets.items.size());
  for (const Index item : sets.items) require_intact(static_cast<std::size_t>(item) < universe);
}

struct SharedBitsKernel {
  template <class Isa>
  LODE_INLINE static void run(const std::vector<std::uint64_t>& query, const std::uint64_t* bits,
                              std::size_t stride, std::size_t count, double* shared) {
    using Words = simd::Vector<std::uint64_t, Isa>;
    for (std::size_t i = 0; i < count; i += simd::kLanes<double, Isa>) {
      Words total =
          Words{} + 0x4330000000000000;  // 2^52: a count added to it is a double's digits.
      for (std::size_t w = 0; w < query.size(); ++w) {
        Words both;
        simd::load(both, bits + w * stride + i);
        both &= query[w];
        Isa::count_bits(both);
        total += both;
      }
      simd::store(shared + i, reinterpret_cast<simd::Vector<double, Isa>>(total) - 0x1p52);
    }
  }
};

// Turns counts of shared items into distances, in place, in whole vectors.
struct SetDistanceKernel {
  template <class Isa>
  LODE_INLINE static void run(SetMeasure measure, double scale, double size, const double* sizes,
                              std::size_t count, double* values) {
    using V = simd::Vector<double, Isa>;
    const V one = V{} + 1;
    for (std::size_t i = 0; i < count; i += simd::kLanes<double, Isa>) {
      V shared;
      V other;
      simd::load(shared, values + i);
      simd::load(other, sizes + i);
      const V differing = other + size - 2 * shared;
      V whole = measure == SetMeasure::jaccard ? differing + shared : other + size;
      if (measure == SetMeasure::mismatches) whole = V{} + scale;
      if (measure == SetMeasure::cosine) {
        whole = other * size;
        Isa::root(whole);
      }
      Isa::raise(whole, one);
      V distance = (measure == SetMeasure::cosine ? whole - shared : differing) / whole;
      Isa::lower(distance, differing);
      simd::store(values + i, distance);
    }
  }
};

}  // namespace

SetSpace::SetSpace(SetList rows, std::optional<SetList> queries, std::size_t universe,
                   SetMeasure measure, double scale)
    : Space(rows.size(), queries.value_or(rows).size(), !queries),
      rows_(rows),
      queries_(queries.value_or(rows)),
      measure_(measure),
      scale_(scale),
      sizes_(size() + kSpare) {
  require_intact(universe <= INT32_MAX);
  check(rows_, universe);
  if (queries) check(queries_, universe);
  for (std::size_t i = 0; i < size(); ++i) sizes_[i] = static_cast<double>(rows_[i].size());

  std::vector<std::size_t> counts(universe);
  for (const Index item : rows_.items) ++counts[item];
  // What a pair costs through the lists: its shared items, and its part of finding their starts.
  const double n = std::max<double>(1, static_cast<double>(size()));
  double by_lists = 16 * static_cast<double>(rows_.items.size()) / n / std::min<double>(n, kRun);
  for (const std::size_t count : counts)
    by_lists += 2 * std::pow(static_cast<double>(count) / n, 2);
  const std::size_t words = universe / 64 + 1;
  work_ = 4 + std::min(words, static_cast<std::size_t>(by_lists));
  if (by_lists < static_cast<double>(words)) {
    list_rows(counts);
    return;
  }
  words_ = words;
  bits_.resize(words * sizes_.size());
  for (std::size_t i = 0; i < size(); ++i) {
    for (const Index item : rows_[i]) bits_[item / 64 * sizes_.size() + i] |= 1ULL << (item % 64);
  }
}

void SetSpace::list_rows(const std::vector<std::size_t>& counts) {
  list_starts_.resize(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), list_starts_.begin() + 1);
  std::vector<std::size_t> next = list_starts_;
  lists_.resize(rows_.items.size());
  for (std::size_t i = 0; i < size(); ++i) {
    for (const Index item : rows_[i]) lists_[next[item]++] = static_cast<Index>(i);
  }
}

void SetSpace::measure(Context& context, Span<const Index> from, std::size_t first,
                       std::size_t last, double* out, std::size_t stride) const {
  std::vector<std::uint64_t> bits(words_);
  double values[kRun + kSpare];
  for (std::size_t k = 0; k < from.size(); ++k) {
    const Span<const Index> query = queries_[from[k]];
    if (words_ > 0) {
      std::fill(bits.begin(), bits.end(), 0);
      for (const Index item : query) bits[item / 64] |= 1ULL << (item % 64);
    }
    for (std::size_t start = first; start < last; start += kRun) {
      const std::size_t count = std::min(kRun, last - start);
      if (words_ > 0) {
        simd::dispatch<SharedBitsKernel>(context.simd(), bits, &bits_[start], sizes_.size(), count,
                                         values);
      } else {
        std::fill_n(values, count + kSpare, 0);
        for (const Index item : query) {
          const Index* end = lists_.data() + list_starts_[item + 1];
          const Index* row =
              std::lower_bound(lists_.data() + list_starts_[item], end, static_cast<Index>(start));
          for (; row < end && *row - start < count; ++row) ++values[*row - start];
        }
      }
      simd::dispatch<SetDistanceKernel>(context.simd(), measure_, scale_,
                                        static_cast<double>(query.size()), &sizes_[start], count,
                                        values);
      std::copy_n(values, count, out + k * stride + start - first);
    }
  }
  context.tick(from.size() * (last - first) * work());
}

double SetSpace::between(std::size_t query, std::size_t row) const {
  const Span<const Index> other = rows_[row];
  double values[kSpare] = {};
  const Index* next = other.begin();
  for (const Index item : queries_[query]) {
    while (next < other.end() && *next < item) ++next;
    values[0] += static_cast<double>(next < other.end() && *next == item);
  }
  SetDistanceKernel::run<simd::Baseline>(
      measure_, scale_, static_cast<double>(queries_[query].size()), &sizes_[row], 1, values);
  return values[0];
}

}  // namespace lode
