#pragma once

#include <vector>

#include "core/base/parallel.h"
#include "core/distance/screen.h"

namespace lode {

constexpr Index kUnassigned = -1;

struct Move {
  Index row;
  Index from;  // kUnassigned the first time.
  Index to;
};

// The centres of one round, and how far they have come since the last.
struct CenterRound {
  Points centers;
  std::vector<float> targets;
  // Leads are kept for groups of 2^group_bits centres: single ones, unless that takes much memory.
  unsigned group_bits = 0;
  std::vector<float> shifts;  // By group, the longest; padded to whole vectors with zeros.

  Blocks groups() const { return {centers.size(), std::size_t{1} << group_bits}; }
  Index group_of(Index center) const { return center >> group_bits; }
  void move_to(const Screen& screen, const Points& next);
};

// A run of rows of a CenterSearch, as tiles of the screen.
//
// At first each round compares every tile with every centre. Once that has cost more than sorting,
// the rows are sorted by label, and within a label by their margin, so that a tile holds similar
// rows. Each tile then keeps a *lead* for each centre, as Elkan (2003) does for each row: how much
// farther that centre is than a row's own, at least. A lead shrinks by what the two centres move,
// and a tile is compared only with the centres whose lead is used up.
class CenterBlock {
 public:
  // Scratch space, which the blocks of one thread share.
  class Workspace {
   public:
    explicit Workspace(std::size_t dims) : exact_(dims) {}

   private:
    friend class CenterBlock;
    simd::Tile<double> exact_;
    Buffer<Index> due_tiles_;
    Buffer<Index> rivals_;  // The centres that a tile is compared with, rising.
    Buffer<float> targets_;
    Buffer<double> points_;
    Buffer<simd::PerRow<float>> scores_;
    Buffer<float> leads_;
    std::vector<std::uint64_t> changed_;  // A bit for each row of the block,
    Buffer<Index> next_;                  // and, where that is set, its new label.
  };

  // `labels` is the array for all rows; the block writes its own part.
  CenterBlock(const Screen& screen, Block rows, Index* labels)
      : screen_(screen), rows_(rows), labels_(labels), tiles_(rows.size(), simd::kTileRows) {}

  void assign(Context& context, const CenterRound& round, Workspace& workspace,
              Buffer<Move>& moves);

  // To be called when someone else has changed a label.
  void forget() { stale_ = true; }

  // The likely work of the next assign().
  std::size_t forecast(std::size_t centers) const {
    return order_.empty() ? scan_cost(centers) * tiles_.size() + fill_cost() : last_work_;
  }

 private:
  struct TileState {
    simd::PerRow<Index> labels;
    simd::PerRow<float> margins;
    simd::PerRow<Index> owners;  // The groups of the labels, each once.
    std::size_t owner_count;
  };

  std::size_t scan_cost(std::size_t centers) const { return 8 * (centers + 3) * (dims() + 5); }
  std::size_t fill_cost() const { return rows_.size() * (3 * dims() + 25); }
  std::size_t dims() const { return screen_.data().columns(); }

  void start();
  void sort_rows(std::size_t centers);
  void reset(const CenterRound& round);
  void find_due_tiles(Simd level, const CenterRound& round, Buffer<Index>& due);
  void list_rivals(const CenterRound& round, std::size_t tile, Workspace& workspace);
  void scan(Context& context, const CenterRound& round, std::size_t tile, Workspace& workspace);
  void settle(Context& context, const CenterRound& round, std::size_t tile, Workspace& workspace,
              Screen::Nearest& nearest) const;
  void record(const CenterRound& round, std::size_t tile, const Screen::Nearest& nearest,
              Workspace& workspace);

  const Screen& screen_;
  Block rows_;
  Index* labels_;
  Blocks tiles_;
  Buffer<Index> order_;  // The row at each place of the tiles.
  Buffer<simd::TileColumn<float>> columns_;
  Buffer<TileState> states_;
  Buffer<float> leads_;  // By tile, then group; empty until the rows are sorted.
  bool stale_ = true;
  std::size_t last_work_ = 0;
  std::size_t work_since_sort_ = 0;
  std::size_t patience_ = 3;  // In half sorts. It doubles, so sorting in vain costs little.
};

}  // namespace lode
