// The T, O or R statements of a file, kept as written. Wildcards are resolved only when a row is
// asked for, and the statement that stands last in the file wins.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch::pomdp {

/// The wildcard `*`.
inline constexpr Index kAll = kNone;

/// How a cell that covers a whole row fills it.
enum class Fill : std::uint8_t {
  kValue,
  kIdentity,
  kReset,
  kSpoilt,  ///< By a statement that was reported as wrong, so the row is not worth checking.
};

struct Cell {
  Index column = kAll;       ///< The next state in T and R, the observation in O.
  Index observation = kAll;  ///< Only in R.
  std::uint32_t offset = 0;  ///< In the text; zero if nothing was written.
  Fill fill = Fill::kValue;
  double value = 0;

  bool covers_row() const { return column == kAll && observation == kAll; }
};

/// All that applies to one action and state.
class TableRow {
 public:
  /// The last cell that covers the whole row.
  const Cell& base() const { return *base_; }

  /// Cells that may override the base, for the pair itself, for the state under any action, for the
  /// action in any state, and for everything. Each list ascends by column, then observation.
  const std::array<std::span<const Cell>, 4>& layers() const { return layers_; }

  std::size_t cells() const;
  bool has_cells_for_state() const { return !layers_[0].empty() || !layers_[1].empty(); }

  /// Whether a cell names an observation together with exactly this column.
  bool names_observations(Index column) const;

  /// The last cell written for exactly this column and observation, or `fallback` if that is later.
  const Cell& latest(Index column, Index observation, const Cell& fallback) const;

  /// The same among all cells that name this observation, with the column or with a wildcard.
  const Cell& latest_for_outcome(Index column, Index observation, const Cell& fallback) const {
    return latest(column, observation, latest(kAll, observation, fallback));
  }

 private:
  friend class Table;

  const Cell* base_;
  std::array<std::span<const Cell>, 4> layers_;
};

class Table {
 public:
  /// For statements that are to override others, where even a zero counts.
  static Table of_overrides();

  void add(Index action, Index state, const Cell& cell);

  /// Ends the adding. Takes time and memory in proportion to the cells and the rows.
  void index(Index actions, Index states);

  /// Adds the cells of a table that is not indexed to one that is, and indexes it again.
  void override_with(Table later, Index actions);

  TableRow row(Index action, Index state) const;

 private:
  struct Added {
    Index action;
    Index state;
    Cell cell;
  };

  /// A wildcard wraps around to zero.
  std::size_t bucket(Index action, Index state) const {
    return Index{action + 1} * (std::size_t{states_} + 1) + Index{state + 1};
  }

  std::deque<Added> added_;
  bool all_zero_ = true;
  Index states_ = 0;
  std::vector<Cell> cells_;
  std::vector<std::uint32_t> starts_;  ///< Of each bucket in `cells_`.
};

}  // namespace pinch::pomdp
