// Tables, and the numbers in them, as people read them.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

namespace pinch {

struct Table {
  std::string caption;
  std::string alignment;                               ///< `l` or `r` for each column.
  std::vector<std::vector<std::string>> rows;          ///< The first is the header.
  std::set<std::pair<std::size_t, std::size_t>> bold;  ///< By row and column.
};

/// In columns, for a terminal.
std::string table_text(const Table& table);
std::string table_csv(const Table& table);
/// A `table` environment, shrunk to the page if need be. It needs booktabs and graphicx.
std::string table_latex(const Table& table);

/// With this many significant digits, trailing zeros too, and no exponent unless it is extreme.
std::string significant(double number, int digits);

/// Three digits, and near 1 as many more as show so many of what is missing.
std::string chance_text(double chance, int digits_missing = 2);

}  // namespace pinch
