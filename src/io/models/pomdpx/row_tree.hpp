// Finds a table's row from its parents' values. It is a decision tree that tests a parent only
// where an entry named it, so a table with thirty parents and many wildcards stays small.
#pragma once

#include <vector>

#include "pinch/sparse.hpp"

namespace pinch::pomdpx {

struct RowTree {
  /// Marks a cell that holds a row's number. Any other holds the place of a test.
  static constexpr Index kLeaf = Index{1} << 31;

  /// The first cell is the root. A test is a parent's position, then a cell for each value.
  std::vector<Index> cells{kLeaf};

  /// `value_of` takes a parent's position.
  template <typename ValueOf>
  Index row(const ValueOf& value_of) const {
    Index cell = cells[0];
    while (cell < kLeaf) cell = cells[cell + 1 + value_of(cells[cell])];
    return cell - kLeaf;
  }
};

}  // namespace pinch::pomdpx
