// Builds a model from arrays of numbers, and checks them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "pinch/errors.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// A sparse matrix as SciPy's CSR keeps it: row r holds the columns and values from `offsets[r]` up
/// to `offsets[r + 1]`. Columns may come in any order, and the values of a repeated one add up.
struct CompressedRows {
  std::span<const std::int64_t> offsets;
  std::span<const std::int64_t> columns;
  std::span<const double> values;
};

/// A distribution for each action and state, in row `action * states + state`. A dense array holds
/// the rows end to end.
using Distributions = std::variant<std::span<const double>, CompressedRows>;

/// The arrays that replace earlier ones from this step on, counting from 0.
struct ArrayChange {
  Index step = 0;
  std::optional<Distributions> transitions;
  std::optional<Distributions> emissions;
  std::span<const double> rewards;  ///< If empty, they stay as they were.
};

/// The arrays are views, which need last only until `build_model` returns.
///
/// A reward of minus infinity, or a cost of infinity, forbids the action in that state. Its row of
/// transitions may then be all zero, as may its rows of emissions in states that it never reaches.
struct ModelArrays {
  Names states;
  Names actions;
  Names observations;
  Distributions transitions;        ///< [action][state][next state]
  Distributions emissions;          ///< [action][state reached][observation]
  std::span<const double> rewards;  ///< [action][state]; they are costs if the objective says so.
  std::optional<double> discount;   ///< Required.
  Objective objective = Objective::kReward;
  std::span<const double> start;  ///< [state]; by default all are equally likely.
  std::optional<Index> horizon;   ///< The number of decisions.
  std::span<const double>
      terminal_values;               ///< [state], after the last step; in the rewards' units.
  std::vector<ArrayChange> changes;  ///< Ascending by step, from 1.
};

/// Rescales a distribution that misses one by at most 0.002, as the readers of files do. Throws an
/// `InputError` that names the array and the index of whatever is wrong.
Model build_model(const ModelArrays& arrays);

}  // namespace pinch
