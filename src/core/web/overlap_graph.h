#pragma once

#include "core/web/weighted_rows.h"

namespace lode {

// The graph that joins two rows, and each row to itself, where their similarity is positive and
// reaches `threshold`. It is their dot product, divided by the larger of their `divisors` if there
// are any. Only rows that share an item are compared. More than `limit` entries are a LimitError.
WeightedRows overlap_graph(Context& context, const WeightedRowsView& rows,
                           Span<const double> divisors, double threshold, std::size_t limit);

// Each vertex's connected component in a symmetric graph, numbered by their first vertices.
std::vector<Index> overlap_components(const BasketsView& graph);

// The maximal cliques of at least two vertices, by Bron and Kerbosch's search with a pivot. The
// graph is symmetric and has no loops. More than `limit` cliques are a LimitError.
Baskets overlap_cliques(Context& context, const BasketsView& graph, std::size_t limit);

}  // namespace lode
