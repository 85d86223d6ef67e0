// Upper bounds that are not sets of vectors. As policies, they act by looking one step ahead.
#pragma once

#include <variant>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

/// Values at the corners and at other beliefs, for sawtooth interpolation. The points are divided
/// by the policy's blocks.
struct SawtoothValues {
  std::vector<double> corners;
  SparseMatrix points;
  std::vector<double> values;  ///< One for each point.

  friend bool operator==(const SawtoothValues&, const SawtoothValues&) = default;
};

/// Values at the beliefs whose entries are multiples of 1 / `granularity`.
struct GridValues {
  Index granularity = 1;
  std::vector<double> values;  ///< One for each point.

  friend bool operator==(const GridValues&, const GridValues&) = default;
};

/// The value of each action at each belief that is one step from a known state.
struct OneStepValues {
  /// Row `action * states + state` has the chance of each observation.
  SparseMatrix outcomes;
  std::vector<Index> beliefs;  ///< The belief that each of those entries, in order, leads to.
  std::vector<double> values;  ///< At `belief * actions + action`.

  friend bool operator==(const OneStepValues&, const OneStepValues&) = default;
};

using LookaheadValues = std::variant<SawtoothValues, GridValues, OneStepValues>;

}  // namespace pinch
