// The SIMD loops of the simplex method. Callers use them through `PackingLp`.
#pragma once

#include <cstddef>

#include "pinch/sparse.hpp"

namespace pinch {

/// Columns are padded with zeros to a multiple of this.
inline constexpr std::size_t kTableauLanes = 8;

/// A view of a condensed, column-major tableau: the right-hand side, then a column for each
/// nonbasic variable. Row `rows` is that of the objective. Variables below `rows` are the slacks.
struct Tableau {
  double* cells;
  std::size_t rows;
  std::size_t stride;
  std::size_t columns;
  Index* basic;
  Index* nonbasic;
  Index* scratch;  ///< Room for `columns` + 1.

  double* column(std::size_t index) const { return cells + (index + 1) * stride; }
};

enum class LpStatus { kOptimal, kUnbounded, kStalled };

/// Writes a column of the original problem, in terms of the basis, after the last one.
void append_column(const Tableau& tableau, const double* entries, double cost);

/// Pivots until no column gains more than `tolerance` per unit.
LpStatus run_simplex(const Tableau& tableau, double tolerance);

}  // namespace pinch
