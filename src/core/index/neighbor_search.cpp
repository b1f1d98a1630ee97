#include "core/index/neighbor_search.h"

#include "core/base/parallel.h"
#include "core/base/select.h"
#include "core/distance/vector_space.h"
#include "core/index/tree_walk.h"

namespace lode {
namespace {

// Building the tree costs about as much as scanning for this many queries.
constexpr std::size_t kLeastQueries = 32;
// From this many columns on, single precision rules out most of a leaf faster than it is measured.
constexpr std::size_t kScreenedDims = 7;

// The more columns, the less a box rules out, and the longer the runs that are simply scanned.
std::size_t leaf_size(std::size_t dims) {
  return dims <= 4 ? 24 : dims < 7 ? 40 : dims < 16 ? 96 : 256;
}

// The places, below `count`, whose queries are to run. `queries` is empty if place i is query i.
Buffer<Index> wanted_places(Context& context, const SearchPlan& plan, std::size_t count,
                            Span<const Index> queries) {
  Buffer<Index> places(count);
  parallel_for(context, Blocks(count, 1 << 14), plan.wanted ? 10 : 1, [&](Block block, Context&) {
    for (auto i = static_cast<Index>(block.first); i < static_cast<Index>(block.last); ++i) {
      const bool wanted = !plan.wanted || plan.wanted(queries.empty() ? i : queries[i]);
      places[i] = i | (static_cast<Index>(wanted) - 1);
    }
  });
  places.erase(std::remove(places.begin(), places.end(), -1), places.end());
  return places;
}

// Measures a band of queries against one run of rows after another.
class Scanner {
 public:
  static constexpr std::size_t kBand = 32;

  explicit Scanner(const SearchPlan& plan) : distances_(kBand * kRun) {
    for (auto& collector : collectors_) collector = plan.collector();
  }

  void run(Context& context, const Space& space, Span<const Index> queries) {
    std::array<double, kBand> reach{};
    for (std::size_t k = 0; k < queries.size(); ++k) reach[k] = collectors_[k]->open(queries[k]);
    for (std::size_t first = 0; first < space.size(); first += kRun) {
      const std::size_t count = std::min(kRun, space.size() - first);
      space.measure(context, queries, first, first + count, distances_.data(), kRun);
      for (std::size_t k = 0; k < queries.size(); ++k) {
        const double* distances = &distances_[k * kRun];
        const auto near = [&](std::size_t i) { return distances[i] <= reach[k]; };
        for_each_if(0, count, near, [&](std::size_t i) {
          const auto row = static_cast<Index>(first + i);
          if (near(i)) reach[k] = collectors_[k]->take({&row, 1}, distances[i]);
        });
      }
    }
    for (std::size_t k = 0; k < queries.size(); ++k) collectors_[k]->close();
  }

 private:
  static constexpr std::size_t kRun = 1024;
  std::array<std::unique_ptr<Collector>, kBand> collectors_;
  Buffer<double> distances_;
};

}  // namespace

NeighborSearch::NeighborSearch(Context& context, const Space& space) : space_(space) {
  const VectorSpace* vectors = space.vectors();
  if (vectors == nullptr || space.queries() < kLeastQueries || space.size() < kLeastQueries) return;
  const Norm& norm = vectors->norm();
  const PointTree& tree = tree_.emplace(context, vectors->data(), norm, leaf_size(norm.dims()));
  if (!space.own_queries()) query_tree_.emplace(context, vectors->query_data(), norm, 16);
  if (!norm.sums_squares() || norm.dims() < kScreenedDims || tree.nodes().size() < 8) return;

  const Screen& screen = screen_.emplace(context, vectors->data(), Metric::euclidean);
  if (!screen.usable()) return;
  targets_.resize(tree.size() * screen.target_size());
  parallel_for(context, Blocks(tree.size(), 1024), 3 * norm.dims(), [&](Block block, Context&) {
    for (std::size_t p = block.first; p < block.last; ++p) {
      screen.write_target(tree.point(p), &targets_[p * screen.target_size()]);
    }
  });
}

void NeighborSearch::run(Context& context, const SearchPlan& plan) const {
  if (!tree_) return scan(context, plan);
  const PointTree& tree = *tree_;
  const PointTree& queries = query_tree_ ? *query_tree_ : tree;
  Buffer<Index> least_ranks;
  if (!plan.ranks.empty()) {
    least_ranks = tree.reduce([&](Index place) { return plan.ranks[tree.rows()[place]]; },
                              [](Index a, Index b) { return std::min(a, b); });
  }
  const Screen* screen = screen_ && !targets_.empty() ? &*screen_ : nullptr;
  const TreeWalk::Setup setup{
      tree, queries, space_.vectors()->norm(), plan, screen, targets_.data(), least_ranks};

  const Buffer<Index> places = wanted_places(context, plan, queries.size(), queries.rows());
  const std::size_t work = std::min<std::size_t>(tree.size(), 300) * (tree.dims() + 4) / 2;
  const Blocks blocks(places.size(), tree.dims() < kScreenedDims ? 512 : simd::kTileRows);
  PerWorker<TreeWalk> walks(context);
  context.plan(blocks.size());
  parallel_for(context, blocks, work, [&](Block block, Context& worker) {
    walks.get(worker, setup).run(worker, Span<const Index>(places).part(block.first, block.size()));
    worker.advance(1);
  });
}

void NeighborSearch::scan(Context& context, const SearchPlan& plan) const {
  const Buffer<Index> queries = wanted_places(context, plan, space_.queries(), {});
  const Blocks bands(queries.size(), Scanner::kBand);
  PerWorker<Scanner> scanners(context);
  context.plan(bands.size());
  parallel_for(context, bands, space_.size() * space_.work(), [&](Block band, Context& worker) {
    scanners.get(worker, plan).run(worker, space_, {&queries[band.first], band.size()});
    worker.advance(1);
  });
}

}  // namespace lode
