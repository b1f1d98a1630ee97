#pragma once

// The kernels of path_space.h. Each lane of a vector holds one query, and the pages of a row stream
// past all of them, so rows of unequal length waste nothing. Queries are taken in stripes of some
// 30 pages; what one stripe hands to the next is kept for each page of the rows.

#include <array>
#include <vector>

#include "core/distance/page_similarity.h"
#include "core/simd/isa.h"

namespace lode::path_kernels {

// As many queries as a vector has lanes, or fewer, and a run of rows.
struct Batch {
  Span<const Index> group;  // Longest first.
  std::size_t first;
  std::size_t last;
};

// Gives the pages in use small numbers from 1; all others have 0.
class Slots {
 public:
  explicit Slots(std::size_t universe) : slots_(universe) {}

  std::size_t operator[](Index page) const { return slots_[page]; }
  std::size_t size() const { return used_.size(); }
  std::size_t add(Index page) {
    used_.push_back(page);
    slots_[page] = static_cast<Index>(used_.size());
    return used_.size();
  }
  void clear() {
    for (const Index page : used_) slots_[page] = 0;
    used_.clear();
  }

 private:
  std::vector<Index> slots_;
  std::vector<Index> used_;
};

template <class T>
struct Work {
  explicit Work(std::size_t universe) : slots(universe) {}

  // The vector of `page` in `table`, which starts as zeros.
  T* entry(Index page, std::size_t lanes) {
    if (slots[page] == 0) table.resize((slots.add(page) + 1) * lanes, 0);
    return &table[slots[page] * lanes];
  }
  void clear(std::size_t lanes) {
    slots.clear();
    table.assign(lanes, 0);
  }

  Slots slots;
  Buffer<T> table;   // By slot.
  Buffer<T> border;  // By page of the rows, a vector.
  Buffer<T> totals;  // The result: by row, a vector.
};

// The lengths of longest common subsequences, by the bit-parallel recurrence of Crochemore and
// others (2001). A lane has 31 pages, and its top bit catches the carry.
struct CommonLength {
  static constexpr std::size_t kStripe = 31;
  static constexpr std::uint32_t kOnes = 0x7fffffff;

  template <class V>
  LODE_INLINE static void add_zero_bits(std::uint32_t* total, const V& state) {
    V bits = ~state & kOnes;
    bits -= (bits >> 1) & 0x55555555U;
    bits = (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0fU;
    bits += bits >> 8;
    V sum;
    simd::load(sum, total);
    sum += (bits + (bits >> 16)) & 0x3fU;
    simd::store(total, sum);
  }

  template <class V, bool Carries>
  LODE_INLINE static void stream(const PathList& rows, const Batch& batch,
                                 Work<std::uint32_t>& work) {
    constexpr std::size_t kLanes = sizeof(V) / sizeof(std::uint32_t);
    [[maybe_unused]] std::uint32_t* border = work.border.data();
    for (std::size_t row = batch.first; row < batch.last; ++row) {
      V state = V{} + kOnes;
      for (const Index page : rows.pages(row)) {
        V matched;
        simd::load(matched, &work.table[work.slots[page] * kLanes]);
        matched &= state;
        V sum = state + matched;
        if constexpr (Carries) {
          V carry;
          simd::load(carry, border);
          sum += carry;
          carry = sum >> 31;
          simd::store(border, carry);
          border += kLanes;
          sum &= kOnes;
        }
        state = sum | (state - matched);
      }
      add_zero_bits(&work.totals[(row - batch.first) * kLanes], state);
    }
  }

  template <class Isa>
  LODE_INLINE static void run(Context& context, const PathList& rows, const PathList& queries,
                              const Batch& batch, Work<std::uint32_t>& work) {
    using V = simd::Vector<std::uint32_t, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<std::uint32_t, Isa>;
    const std::size_t longest = queries.length(batch.group[0]);
    const std::size_t views = rows.start(batch.last) - rows.start(batch.first);
    work.totals.assign((batch.last - batch.first) * kLanes, 0);
    if (longest > kStripe) work.border.assign(views * kLanes, 0);
    for (std::size_t start = 0; start < longest; start += kStripe) {
      work.clear(kLanes);
      for (std::size_t lane = 0; lane < batch.group.size(); ++lane) {
        const Span<const Index> pages = queries.pages(batch.group[lane]);
        for (std::size_t i = start; i < std::min(pages.size(), start + kStripe); ++i) {
          work.entry(pages[i], kLanes)[lane] |= 1U << (i - start);
        }
      }
      if (longest > kStripe) {
        stream<V, true>(rows, batch, work);
      } else {
        stream<V, false>(rows, batch, work);
      }
      context.tick(4 * views);
    }
  }
};

// What pairing two pages gains over leaving both unpaired.
struct Gain {
  PageSimilarity similarity;
  double least;
  double range;
};

// The gains of each page of the rows against one stripe of the queries, computed on first use.
// Beyond the end of a query they are 0, so that its total passes down to the last place.
class GainProfiles {
 public:
  static constexpr std::size_t kStripe = 32;

  GainProfiles(const PathList& queries, const Batch& batch, std::size_t start, std::size_t lanes)
      : queries_(&queries),
        group_(batch.group),
        start_(start),
        lanes_(lanes),
        height_(std::min(kStripe, queries.length(batch.group[0]) - start)) {}

  std::size_t height() const { return height_; }

  const double* get(Index page, const Gain& gain, Work<double>& work) const {
    const std::size_t slot = work.slots[page];
    return slot > 0 ? &work.table[(slot - 1) * height_ * lanes_] : make(page, gain, work);
  }

 private:
  static constexpr std::size_t kMostProfiles = 2048;

  __attribute__((noinline)) const double* make(Index page, const Gain& gain,
                                               Work<double>& work) const {
    if (work.slots.size() == kMostProfiles) work.slots.clear();
    const std::size_t size = height_ * lanes_;
    work.table.resize(work.slots.add(page) * size);
    double* profile = work.table.data() + work.table.size() - size;
    std::fill_n(profile, size, 0.0);
    for (std::size_t lane = 0; lane < group_.size(); ++lane) {
      const Span<const Index> pages = queries_->pages(group_[lane]);
      for (std::size_t i = start_; i < std::min(pages.size(), start_ + height_); ++i) {
        profile[(i - start_) * lanes_ + lane] =
            gain.least + gain.range * gain.similarity(page, pages[i]);
      }
    }
    return profile;
  }

  const PathList* queries_;
  Span<const Index> group_;
  std::size_t start_;
  std::size_t lanes_;
  std::size_t height_;
};

// The largest total gain of pairs of pages that keep the order of both paths.
struct BestGain {
  // Moves `column` on by one page of the row. `cell` enters above it and leaves as its last value.
  template <class Isa, class V>
  LODE_INLINE static void step(V* column, std::size_t height, const double* profile, V& diagonal,
                               V& cell) {
    for (std::size_t i = 0; i < height; ++i) {
      V paired;
      simd::load(paired, profile + i * simd::kLanes<double, Isa>);
      paired += diagonal;
      diagonal = column[i];
      Isa::raise(paired, diagonal);
      Isa::raise(cell, paired);
      column[i] = cell;
    }
  }

  template <class Isa>
  LODE_INLINE static void run(Context& context, const PathList& rows, const PathList& queries,
                              const Batch& batch, const Gain& gain, Work<double>& work) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    const std::size_t longest = queries.length(batch.group[0]);
    const std::size_t views = rows.start(batch.last) - rows.start(batch.first);
    const bool striped = longest > GainProfiles::kStripe;
    work.totals.resize((batch.last - batch.first) * kLanes);
    if (striped) work.border.assign(views * kLanes, 0);
    for (std::size_t start = 0; start < longest; start += GainProfiles::kStripe) {
      work.slots.clear();
      const GainProfiles profiles(queries, batch, start, kLanes);
      double* border = work.border.data();
      for (std::size_t row = batch.first; row < batch.last; ++row) {
        V column[GainProfiles::kStripe];
        for (std::size_t i = 0; i < profiles.height(); ++i) column[i] = V{};
        V above{};
        V cell{};
        for (const Index page : rows.pages(row)) {
          const double* profile = profiles.get(page, gain, work);
          V diagonal = above;
          if (striped) simd::load(above, border);
          cell = above;
          step<Isa>(column, profiles.height(), profile, diagonal, cell);
          if (striped) simd::store(std::exchange(border, border + kLanes), cell);
        }
        simd::store(&work.totals[(row - batch.first) * kLanes], cell);
      }
      context.tick(4 * views * profiles.height());
    }
  }
};

// The dot products of sparse vectors, summed in the order of their items.
struct SparseDot {
  template <class Isa>
  LODE_INLINE static void run(Context& context, const PathList& rows, const PathList& queries,
                              const Batch& batch, Work<double>& work) {
    using V = simd::Vector<double, Isa>;
    constexpr std::size_t kLanes = simd::kLanes<double, Isa>;
    work.clear(kLanes);
    work.totals.resize((batch.last - batch.first) * kLanes);
    for (std::size_t lane = 0; lane < batch.group.size(); ++lane) {
      const double* value = queries.values(batch.group[lane]).data();
      for (const Index item : queries.pages(batch.group[lane])) {
        work.entry(item, kLanes)[lane] = *value++;
      }
    }
    for (std::size_t row = batch.first; row < batch.last; ++row) {
      const double* value = rows.values(row).data();
      V sum{};
      for (const Index item : rows.pages(row)) {
        V others;
        simd::load(others, &work.table[work.slots[item] * kLanes]);
        sum += others * *value++;
      }
      simd::store(&work.totals[(row - batch.first) * kLanes], sum);
    }
    context.tick(4 * (rows.start(batch.last) - rows.start(batch.first)));
  }
};

}  // namespace lode::path_kernels
