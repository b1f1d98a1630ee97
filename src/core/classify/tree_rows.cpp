#include "core/base/parallel.h"
#include "core/classify/tree.h"

namespace lode {

TreeRows sort_tree_rows(Context& context, const TreeTask& task) {
  const Response& response = *task.response;
  const std::size_t columns = task.columns.size();
  TreeRows rows{Buffer<Entry>(response.rows()), std::vector<Buffer<Entry>>(columns)};
  for (std::size_t i = 0; i < response.rows(); ++i) rows.plain[i] = response.entry(i);
  PerWorker<RowSorter> sorters(context);
  parallel_for(
      context, columns, 20 * columns * response.rows(), [&](std::size_t j, Context& worker) {
        if (task.columns[j].nominal()) return;
        rows.sorted[j] = sorters.get(worker).sort(worker, response, task.columns[j].values);
      });
  return rows;
}

TreeRows select_tree_rows(Context& context, const TreeTask& task, const TreeRows& rows,
                          Span<const std::uint8_t> wanted) {
  const auto select = [&](const Buffer<Entry>& from) {
    Buffer<Entry> to(from.size());
    std::size_t size = 0;
    for (const Entry entry : from) {
      to[size] = entry;
      size += wanted[task.response->row(entry)];
    }
    to.resize(size);
    return to;
  };
  TreeRows chosen{select(rows.plain), std::vector<Buffer<Entry>>(rows.sorted.size())};
  parallel_for(context, rows.sorted.size(), 2 * rows.sorted.size() * rows.plain.size(),
               [&](std::size_t j, Context&) { chosen.sorted[j] = select(rows.sorted[j]); });
  return chosen;
}

}  // namespace lode
