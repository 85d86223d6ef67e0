// The small dense LP behind both pruning and interpolation:
//
//     maximise  cost . x   subject to  A x <= capacity,  x >= 0,   where capacity >= 0.
//
// The origin is feasible, so there is no first phase. Columns may be added to a solved problem,
// which then carries on from its basis: callers price all candidates against the duals with a scan,
// and add only the best. The tableau is condensed (a column per nonbasic variable) and in doubles.
// Tolerances are absolute, so callers scale entries and costs to about one.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/aligned.hpp"
#include "kernels/tableau.hpp"
#include "pinch/sparse.hpp"

namespace pinch {

class PackingLp {
 public:
  using Status = LpStatus;

  /// Starts a problem without columns, keeping the memory of the last one.
  void reset(std::span<const double> capacity);

  /// Takes one entry for each row. Columns are numbered from zero as they are added.
  void add_column(std::span<const double> entries, double cost);

  /// Pivots until no column gains more than `tolerance` per unit. Whatever the status, the solution
  /// is feasible up to rounding; a caller that certifies a bound must check it against its own
  /// data.
  Status solve(double tolerance);

  double objective() const { return cells_[rows_]; }

  /// The positive entries of x, by column, in no particular order.
  void primal(std::vector<Entry>& out) const;

  /// The positive prices, by row, in no particular order.
  void dual(std::vector<Entry>& out) const;

 private:
  Tableau tableau();

  std::size_t rows_ = 0;
  std::size_t stride_ = 0;
  /// As laid out in `Tableau`; it only grows.
  AlignedDoubles cells_;
  std::vector<Index> basic_;
  std::vector<Index> nonbasic_;
  std::vector<Index> scratch_;
};

}  // namespace pinch
