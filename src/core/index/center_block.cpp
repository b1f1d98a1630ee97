#include "core/index/center_block.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/base/select.h"
#include "core/simd/isa.h"

namespace lode {
namespace {

using simd::kTileRows;

constexpr std::size_t kMostGroups = 1024;
constexpr std::size_t kWidestVector = 16;
constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

// Shrinks the leads of a tile and returns the least. Rounding errs downwards.
struct ShrinkKernel {
  template <class Isa>
  LODE_INLINE static float run(float* leads, Span<const float> shifts, float own_shift) {
    using V = simd::Vector<float, Isa>;
    V own;
    Isa::fill(own, own_shift);
    V least = V{} + kFloatInfinity;
    for (std::size_t g = 0; g < shifts.size(); g += simd::kLanes<float, Isa>) {
      V lead;
      V shift;
      simd::load(lead, leads + g);
      simd::load(shift, &shifts[g]);
      lead = lead * (1 - 0x1p-21F) - (shift + own);
      simd::store(leads + g, lead);
      Isa::lower(least, lead);
    }
    return simd::least(least);
  }
};

// The exponent and one more bit: a class holds margins within a factor of about 1.4.
int margin_class(float margin) {
  std::int32_t bits = 0;
  std::memcpy(&bits, &margin, sizeof bits);
  return std::max(bits, 0) >> 22;
}

// Copies the listed ones of some vectors of `size` values, end to end.
template <class T>
Span<const T> pack(const T* vectors, std::size_t size, const Buffer<Index>& listed, Buffer<T>& to) {
  T* packed = scratch(to, listed.size() * size);
  for (std::size_t i = 0; i < listed.size(); ++i) {
    std::copy_n(vectors + listed[i] * size, size, packed + i * size);
  }
  return {packed, listed.size() * size};
}

}  // namespace

void CenterRound::move_to(const Screen& screen, const Points& next) {
  while (next.size() > kMostGroups << group_bits) ++group_bits;
  shifts.assign(Blocks(next.size(), kWidestVector << group_bits).size() * kWidestVector, 0);
  for (std::size_t c = 0; c < centers.size(); ++c) {
    const double shift = distance_between(screen.metric(), centers[c], next[c], next.dims());
    const auto rounded_up = static_cast<float>(std::min(shift / screen.unit(), 1e30) * (1 + 1e-6));
    shifts[c >> group_bits] = std::max(shifts[c >> group_bits], rounded_up);
  }
  centers = next;
  targets = screen.targets(next);
}

void CenterBlock::assign(Context& context, const CenterRound& round, Workspace& workspace,
                         Buffer<Move>& moves) {
  const std::size_t k = round.centers.size();
  if (order_.empty()) {
    start();
  } else if (2 * work_since_sort_ > patience_ * (scan_cost(k) * tiles_.size() + fill_cost()) &&
             tiles_.size() >= 8) {
    sort_rows(k);
    leads_.resize(tiles_.size() * round.shifts.size());
  }
  if (stale_ || round.targets.empty()) reset(round);

  Buffer<Index>& due = workspace.due_tiles_;
  find_due_tiles(context.simd(), round, due);
  workspace.changed_.assign(tiles_.size(), 0);
  scratch(workspace.next_, rows_.size());
  last_work_ = leads_.size() / 4;
  for (std::size_t i = 0; i < due.size(); ++i) {
    const auto* ahead = &columns_[due[std::min(i + 1, due.size() - 1)] * dims()];
    for (std::size_t j = 0; j < std::min<std::size_t>(dims(), 32); ++j) {
      LODE_UNROLL for (std::size_t at = 0; at < kTileRows; at += 16) {
        __builtin_prefetch(&ahead[j].values[at]);
      }
    }
    scan(context, round, due[i], workspace);
  }
  work_since_sort_ += last_work_;

  std::size_t count = 0;
  for (const std::uint64_t word : workspace.changed_) count += __builtin_popcountll(word);
  moves.clear();
  moves.resize(count);
  Move* move = moves.data();
  for (std::size_t w = 0; w < tiles_.size(); ++w) {
    for (std::uint64_t rest = workspace.changed_[w]; rest != 0; rest &= rest - 1, ++move) {
      const std::size_t i = 64 * w + __builtin_ctzll(rest);
      move->row = static_cast<Index>(rows_.first + i);
      move->from = labels_[rows_.first + i];
      move->to = labels_[rows_.first + i] = workspace.next_[i];
    }
  }
}

void CenterBlock::start() {
  order_.resize(rows_.size());
  std::iota(order_.begin(), order_.end(), static_cast<Index>(rows_.first));
  std::fill_n(labels_ + rows_.first, rows_.size(), kUnassigned);
  states_.resize(tiles_.size());
  columns_.resize(tiles_.size() * dims());
  screen_.fill(order_, columns_.data());
}

void CenterBlock::sort_rows(std::size_t centers) {
  constexpr int kClasses = 16;
  const auto margin = [&](std::size_t i) { return states_[i / kTileRows].margins[i % kTileRows]; };
  std::size_t classes = 0;
  for (std::size_t i = 0; i < rows_.size(); ++i) classes += margin_class(margin(i));
  const int lowest =
      static_cast<int>(classes / std::max<std::size_t>(rows_.size(), 1)) - (kClasses - 4);

  Buffer<Index> keys(rows_.size());  // By row.
  std::vector<Index> next(centers * kClasses + 1);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const int own = std::clamp(margin_class(margin(i)) - lowest, 0, kClasses - 1);
    const Index key = labels_[order_[i]] * kClasses + own;
    keys[order_[i] - rows_.first] = key;
    ++next[key + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    order_[next[keys[i]]++] = static_cast<Index>(rows_.first + i);
  }
  screen_.fill(order_, columns_.data());
  stale_ = true;
  work_since_sort_ = 0;
  patience_ *= 2;
}

// Takes over the labels, and uses up all leads.
void CenterBlock::reset(const CenterRound& round) {
  const std::size_t stride = round.shifts.size();
  for (std::size_t t = 0; t < tiles_.size(); ++t) {
    for (std::size_t i = 0; i < tiles_[t].size(); ++i) {
      states_[t].labels[i] = labels_[order_[t * kTileRows + i]];
    }
    states_[t].owner_count = 0;
    if (leads_.empty()) continue;
    std::fill_n(&leads_[t * stride], stride, kFloatInfinity);
    std::fill_n(&leads_[t * stride], round.groups().size(), 0);
  }
  stale_ = round.targets.empty();
}

void CenterBlock::find_due_tiles(Simd level, const CenterRound& round, Buffer<Index>& due) {
  due.clear();
  for (std::size_t t = 0; t < tiles_.size(); ++t) {
    if (!leads_.empty()) {
      float own_shift = 0;
      for (const Index group : Span(states_[t].owners.data(), states_[t].owner_count)) {
        own_shift = std::max(own_shift, round.shifts[group]);
      }
      float* leads = &leads_[t * round.shifts.size()];
      if (simd::dispatch<ShrinkKernel>(level, leads, round.shifts, own_shift) > 0) continue;
    }
    due.push_back(static_cast<Index>(t));
  }
}

// The rows' own centres and those without a lead; their leads are to be found anew.
void CenterBlock::list_rivals(const CenterRound& round, std::size_t tile, Workspace& workspace) {
  float* leads = &leads_[tile * round.shifts.size()];
  const TileState& state = states_[tile];
  for (const Index group : Span(state.owners.data(), state.owner_count)) leads[group] = 0;
  const Blocks groups = round.groups();
  workspace.rivals_.clear();
  for_each_if(
      0, groups.size(), [&](std::size_t g) { return leads[g] <= 0; },
      [&](std::size_t g) {
        leads[g] = kFloatInfinity;
        for (std::size_t c = groups[g].first; c < groups[g].last; ++c) {
          workspace.rivals_.push_back(static_cast<Index>(c));
        }
      });
}

void CenterBlock::scan(Context& context, const CenterRound& round, std::size_t tile,
                       Workspace& workspace) {
  const simd::TileView<float> view{&columns_[tile * dims()], dims(), kTileRows};
  const Buffer<Index>& rivals = workspace.rivals_;
  workspace.rivals_.clear();  // Without rivals listed, all centres are.
  Screen::Nearest nearest;
  if (round.targets.empty()) {
    nearest = {};
  } else if (leads_.empty()) {
    screen_.nearest(context.simd(), view, round.targets, nearest);
  } else {
    list_rivals(round, tile, workspace);
    float* found = scratch(workspace.leads_, rivals.size() + kTileRows);
    screen_.nearest_with_leads(
        context.simd(), view,
        pack(round.targets.data(), screen_.target_size(), rivals, workspace.targets_), nearest,
        scratch(workspace.scores_, rivals.size()), found);
    float* leads = &leads_[tile * round.shifts.size()];
    for (std::size_t i = 0; i < rivals.size(); ++i) {
      float& lead = leads[round.group_of(rivals[i])];
      lead = std::min(lead, found[i]);
    }
  }
  if (!nearest.all_proved) settle(context, round, tile, workspace, nearest);
  if (!rivals.empty()) {
    const Index* centers = rivals.data();
    LODE_UNROLL for (Index& point : nearest.point) point = centers[point];
  }
  record(round, tile, nearest, workspace);

  const std::size_t work = scan_cost(rivals.empty() ? round.centers.size() : rivals.size());
  last_work_ += work;
  context.tick(work);
}

// Asks the exact kernel about the rows that the screen has not proved.
void CenterBlock::settle(Context& context, const CenterRound& round, std::size_t tile,
                         Workspace& workspace, Screen::Nearest& nearest) const {
  simd::PerRow<Index> places;
  simd::PerRow<Index> rows;
  std::size_t count = 0;
  for (std::size_t i = 0; i < tiles_[tile].size(); ++i) {
    if (nearest.margin[i] > 0) continue;
    places[count] = static_cast<Index>(i);
    rows[count++] = order_[tile * kTileRows + i];
  }
  Span<const double> points(round.centers[0], round.centers.size() * dims());
  if (!workspace.rivals_.empty())
    points = pack(points.data(), dims(), workspace.rivals_, workspace.points_);
  workspace.exact_.gather(screen_.data(), {rows.data(), count});
  simd::PerRow<Index> exact;
  tile_nearest(context.simd(), screen_.metric(), workspace.exact_, points.data(),
               points.size() / dims(), exact);
  for (std::size_t i = 0; i < count; ++i) nearest.point[places[i]] = exact[i];
  context.tick(count * points.size());
}

void CenterBlock::record(const CenterRound& round, std::size_t tile, const Screen::Nearest& nearest,
                         Workspace& workspace) {
  TileState& state = states_[tile];
  const std::size_t size = tiles_[tile].size();
  state.margins = nearest.margin;
  const bool same =
      std::equal(state.labels.begin(), state.labels.begin() + size, nearest.point.begin());
  if (!same) {
    const Index* rows = &order_[tile * kTileRows];
    std::uint64_t* changed = workspace.changed_.data();
    Index* next = workspace.next_.data();
    const std::size_t first = rows_.first;
    for_each_if(
        0, size, [&](std::size_t i) { return state.labels[i] != nearest.point[i]; },
        [&](std::size_t i) {
          const std::size_t place = rows[i] - first;
          changed[place / 64] |= std::uint64_t{1} << (place % 64);
          next[place] = nearest.point[i];
        });
    state.labels = nearest.point;
  }
  if (leads_.empty() || (same && state.owner_count > 0)) return;

  state.owners[0] = round.group_of(state.labels[0]);
  state.owner_count = 1;
  for_each_if(
      1, size, [&](std::size_t i) { return state.labels[i] != state.labels[i - 1]; },
      [&](std::size_t i) {
        const Index group = round.group_of(state.labels[i]);
        const Span<Index> known(state.owners.data(), state.owner_count);
        if (std::find(known.begin(), known.end(), group) == known.end()) {
          state.owners[state.owner_count++] = group;
        }
      });
}

}  // namespace lode
