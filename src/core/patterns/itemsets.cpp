#include "core/patterns/itemsets.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/parallel.h"
#include "core/patterns/bit_table.h"

namespace lode {
namespace {

// The databases of one depth of the search. A node is searched as rows or as bits.
struct Level {
  RowTable rows;
  BitTable bits;
  bool as_bits = false;
  std::vector<Index> perfect;  // Items that are in all baskets of the node.

  std::vector<Index> tail_items;  // Kept for `may_grow` and the trace.

  const Columns& columns() const { return as_bits ? bits.columns() : rows.columns(); }

  void list_tail() {
    tail_items.clear();
    for (std::size_t j = 0; j < columns().tail; ++j) tail_items.push_back(columns().all[j].item);
  }

  // Makes a freshly filled `rows` ready to be a parent.
  void prepare(Context& context) {
    rows.merge_rows(context);
    as_bits = BitTable::suits(rows);
    if (as_bits) {
      bits.assign(context, rows);
    } else {
      rows.index();
    }
  }
};

// The node that a branch starts from.
struct Head {
  Index node = kEmptySet;
  std::size_t size = 0;
  std::size_t depth = 0;
  // Set while the head lacks a required item: the excluded columns are then the required items,
  // and a set is wanted only as long as one of them is frequent with it.
  bool needs_witness = false;
};

struct Limits {
  Quota sets;
  Quota nodes;
  std::atomic<std::size_t> candidates{0};
};

// One thread's search.
class Search {
 public:
  Search(const ItemsetOptions& options, bool capped, Limits& limits, Trace* trace)
      : options_(options), limits_(limits), trace_(trace), capped_(capped || options.may_grow) {}

  // All sets that have the root's column j as their last.
  SetLog run(Context& context, const Level& root, std::size_t j, std::size_t first_required) {
    context_ = &context;
    log_ = {};
    booked_sets_ = booked_nodes_ = 0;
    Head head;
    head.needs_witness = j < first_required;
    const std::size_t width = root.columns().all.size();
    visit(root, j, all_sets() ? (head.needs_witness ? first_required : width) : j + 1, head);
    book();
    limits_.candidates += std::exchange(candidates_, 0);
    return std::move(log_);
  }

 private:
  bool all_sets() const { return options_.target == Target::frequent; }

  bool follows_items() const { return options_.may_grow || trace_ != nullptr; }

  void record(const Column& column, const Level* child) {
    const Level nothing;
    const Level& node = child != nullptr ? *child : nothing;
    trace_->add("branches",
                {trace_->positions("items", items_), Trace::count("count", column.count),
                 trace_->positions("always_with", node.perfect),
                 trace_->positions("extensions", node.tail_items)});
  }

  Level& level(std::size_t depth) {
    if (depth == levels_.size()) levels_.push_back(std::make_unique<Level>());
    return *levels_[depth];
  }

  bool project(const Level& parent, const Branch& branch, Level& child) {
    child.perfect.clear();
    child.as_bits = parent.as_bits;
    return parent.as_bits
               ? child.bits.project(*context_, parent.bits, branch, child.perfect)
               : child.rows.project(*context_, parent.rows, branch, workspace_, child.perfect);
  }

  // Adds the parent's column j to the head.
  void visit(const Level& parent, std::size_t j, std::size_t first_excluded, Head head) {
    const Column column = parent.columns().all[j];
    if (follows_items()) {
      items_.resize(head.size);
      items_.push_back(column.item);
      const Span<const Index> tail(parent.tail_items.data(), j);
      context_->tick(20 * (items_.size() + std::min<std::size_t>(j, 256)));
      if (options_.may_grow && !options_.may_grow(items_, &tail)) return;
    }
    ++head.size;
    const bool full = head.size == options_.max_size;
    if (all_sets() && !head.needs_witness && (j == 0 || full)) {
      log_.add(head.node, column.item, column.count);
      if (trace_ != nullptr) record(column, nullptr);
      return;
    }

    // Under a cap or a condition, an item that is in all baskets cannot simply be added to every
    // set.
    const Branch branch{column,     j, first_excluded, options_.min_count, !(all_sets() && capped_),
                        !all_sets()};
    Level& child = level(head.depth++);
    candidates_ += j;
    if (!project(parent, branch, child)) return;
    if (head.needs_witness && !child.columns().has_excluded()) return;
    if (follows_items()) {
      child.list_tail();
      if (trace_ != nullptr) record(column, &child);
      items_.insert(items_.end(), child.perfect.begin(), child.perfect.end());
    }

    head.node = log_.add(head.node, column.item, column.count);
    if (all_sets()) {
      list_frequent(child, head);
    } else {
      const Index first = head.node;
      for (const Index item : child.perfect) head.node = log_.add(head.node, item, column.count);
      head.size += child.perfect.size();
      if (head.size <= options_.max_size) list_closed(child, head);
      log_.drop_unreported(first);
    }
    if (log_.nodes() > booked_nodes_ + 4096) book();
  }

  void list_frequent(Level& node, const Head& head) {
    // All subsets of a frequent set are frequent, so a long one settles that there are too many.
    Head wide = head;
    wide.size += node.perfect.size();
    if (!options_.may_grow) limits_.sets.foresee_subsets(wide.size);
    if (head.size < options_.max_size && node.columns().tail > 0) {
      if (!node.as_bits) node.prepare(*context_);
      descend(node, wide);
    }
    for (const Index item : node.perfect) {
      log_.extend_all(head.node, item);
      limits_.sets.foresee(log_.nodes());
    }
  }

  // The head is closed. It is maximal if no column is left.
  void list_closed(Level& node, const Head& head) {
    if (options_.target == Target::closed || node.columns().all.empty()) log_.report(head.node);
    if (head.size == options_.max_size || node.columns().tail == 0) return;
    if (!node.as_bits) node.prepare(*context_);
    if (options_.target == Target::maximal && node.as_bits && take_whole_tail(node, head)) return;
    descend(node, head);
  }

  // If the head is frequent with its whole tail, no other set below it can be maximal.
  bool take_whole_tail(Level& node, Head head) {
    const std::optional<Column> joined = node.bits.join_tail(*context_, options_.min_count);
    if (!joined) return false;
    const Columns& columns = node.columns();
    Level& rest = level(head.depth);
    if (head.size + columns.tail <= options_.max_size &&
        project(node, {*joined, 0, columns.tail, options_.min_count, true, true}, rest) &&
        rest.columns().all.empty()) {
      for (std::size_t j = 0; j < columns.tail; ++j) {
        const Index count = j + 1 == columns.tail ? joined->count : kUnknownCount;
        head.node = log_.add(head.node, columns.all[j].item, count);
      }
      log_.report(head.node);
    }
    return true;
  }

  void descend(const Level& node, const Head& head) {
    const std::size_t tail = node.columns().tail;
    for (std::size_t j = 0; j < tail; ++j) visit(node, j, all_sets() ? tail : j + 1, head);
  }

  // Tells the shared limits what was found since the last call.
  void book() {
    const std::size_t sets = all_sets() ? log_.nodes() : log_.reported();
    limits_.sets.take(sets - booked_sets_);
    booked_sets_ = sets;
    if (log_.nodes() <= booked_nodes_) return;
    limits_.nodes.take(log_.nodes() - booked_nodes_);
    booked_nodes_ = log_.nodes();
  }

  const ItemsetOptions& options_;
  Limits& limits_;
  Trace* trace_;
  bool capped_;
  std::vector<Index> items_;  // The head, if follows_items().
  std::size_t candidates_ = 0;
  Context* context_ = nullptr;
  std::vector<std::unique_ptr<Level>> levels_;
  RowTable::Workspace workspace_;
  SetLog log_;
  std::size_t booked_sets_ = 0;
  std::size_t booked_nodes_ = 0;
};

bool is_required(const ItemsetOptions& options, Index item) {
  return options.required.empty() || options.required[item];
}

// The frequent items by falling count, but the required ones last: a set belongs to the branch of
// its last item, so those branches hold exactly the sets with a required item.
Columns root_columns(const BasketsView& baskets, const ItemsetOptions& options) {
  const std::vector<Index> counts = count_items(baskets);
  Columns columns;
  for (Index item = 0; static_cast<std::size_t>(item) < counts.size(); ++item) {
    if (counts[item] >= options.min_count && options.admits(item)) {
      columns.all.push_back({item, counts[item], 0});
    }
  }
  std::stable_sort(columns.all.begin(), columns.all.end(), [&](const Column& a, const Column& b) {
    return std::pair(is_required(options, a.item), -a.count) <
           std::pair(is_required(options, b.item), -b.count);
  });
  for (Column& column : columns.all) column.slot = static_cast<Index>(columns.tail++);
  return columns;
}

}  // namespace

std::size_t count_admitted(const ItemsetOptions& options, std::size_t items) {
  return options.usable.empty() ? items
                                : std::count(options.usable.begin(), options.usable.end(), true);
}

FoundSets find_itemsets(Context& context, const BasketsView& baskets, const ItemsetOptions& options,
                        Effort& effort, Trace* trace) {
  const Columns columns = root_columns(baskets, options);
  const std::size_t width = columns.all.size();
  const auto first_required = static_cast<std::size_t>(
      std::count_if(columns.all.begin(), columns.all.end(),
                    [&](const Column& column) { return !is_required(options, column.item); }));
  Level root;
  root.rows.assign(context, baskets, columns);
  root.prepare(context);
  root.list_tail();
  if (root.as_bits) root.rows = {};

  // Closed sets may be long and share little, so their nodes have a limit too.
  const std::size_t most_nodes = std::clamp<std::size_t>(options.limit, 1'000'000, INT32_MAX / 8);
  Limits limits{{options.limit, "itemsets"}, {7 * most_nodes, "items"}};
  const bool capped = options.max_size < longest_basket(baskets);
  PerWorker<Search> searches(context);
  std::vector<SetLog> logs(width);
  context.plan(width);
  // The work cannot be foreseen, but few items mean few sets.
  const std::size_t work =
      20 * baskets.entries().size() + (std::size_t{1} << std::min<std::size_t>(width / 2, 30));
  parallel_for(context, width, trace != nullptr ? 0 : work, [&](std::size_t j, Context& worker) {
    if (j < first_required && !options.with_subsets) return;
    logs[j] =
        searches.get(worker, options, capped, limits, trace).run(worker, root, j, first_required);
    worker.advance(1);
  });
  effort.scans += 2;
  effort.candidates += count_admitted(options, baskets.item_count()) + limits.candidates;
  return {std::move(logs), static_cast<Index>(baskets.size())};
}

}  // namespace lode
