#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "core/base/span.h"

namespace lode {

// The steps of an algorithm, as named tables that grow a row at a time. Algorithms take a
// `Trace*` that is null when nobody watches, and test it outside their inner loops.
class Trace {
 public:
  // How the host shows a column. A position counts from 0 here and from 1 there.
  enum class Kind { number, count, position, flag, positions };

  struct Cell {
    const char* name;
    Kind kind;
    double value;
  };

  struct Column {
    std::string name;
    Kind kind;
    std::vector<double> values;
  };

  using Table = std::vector<Column>;

  static Cell number(const char* name, double value) { return {name, Kind::number, value}; }
  static Cell count(const char* name, std::size_t value) {
    return {name, Kind::count, static_cast<double>(value)};
  }
  static Cell position(const char* name, std::size_t value) {
    return {name, Kind::position, static_cast<double>(value)};
  }
  static Cell flag(const char* name, bool value) { return {name, Kind::flag, value ? 1.0 : 0.0}; }

  // A cell that holds several positions, such as the items of a set.
  Cell positions(const char* name, std::vector<Index> values) {
    lists_.push_back(std::move(values));
    return {name, Kind::positions, static_cast<double>(lists_.size() - 1)};
  }
  const std::vector<Index>& list(double cell) const {
    return lists_[static_cast<std::size_t>(cell)];
  }

  // Appends a row. All rows of a table list the same cells in the same order.
  void add(const std::string& table, std::initializer_list<Cell> row) {
    Table& columns = tables_[table];
    std::size_t j = 0;
    for (const Cell& cell : row) {
      if (j == columns.size()) columns.push_back({cell.name, cell.kind, {}});
      columns[j++].values.push_back(cell.value);
    }
  }

  const std::map<std::string, Table>& tables() const { return tables_; }

 private:
  std::map<std::string, Table> tables_;
  std::vector<std::vector<Index>> lists_;
};

}  // namespace lode
