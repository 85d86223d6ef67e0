// One `CondProb` or `Func`: for each combination of its parents' values, a sparse row over the
// combinations of its outputs. Combinations that a wildcard treats alike share their row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "io/models/pomdpx/variables.hpp"
#include "io/models/values.hpp"

namespace pinch::pomdpx {

/// A variable, and the weight of its value in a mixed-radix index.
struct Axis {
  Index variable;
  Index size;
  Index stride;
};

/// Where a row was last written, and what it summed to.
struct RowOrigin {
  std::uint32_t offset = 0;
  double sum = 0;
};

struct Factor {
  std::string_view name;  ///< As written in `Var`.
  std::vector<Axis> parents;
  std::vector<Axis> outputs;  ///< A reward has none, so its rows have the one column 0.
  std::vector<Index> row_of;  ///< By combination of the parents; row 0 was never written.
  SparseMatrix rows;          ///< A distribution that does not sum to one is left empty.
  std::vector<RowOrigin> origins;

  /// The row for these values of all variables.
  Index row_at(const std::vector<Index>& values) const {
    Index combination = 0;
    for (const Axis& axis : parents) combination += values[axis.variable] * axis.stride;
    return row_of[combination];
  }
};

inline bool has_parent(const Variables& variables, const Factor& factor, Role role) {
  return std::ranges::any_of(
      factor.parents, [&](const Axis& axis) { return variables[axis.variable].role == role; });
}

/// Sets the values of those parents that have this role from the role's flat index.
inline void decode_parents(const Variables& variables, const Factor& factor, Role role, Index flat,
                           std::vector<Index>& values) {
  for (const Axis& axis : factor.parents) {
    const Variable& variable = variables[axis.variable];
    if (variable.role == role) values[axis.variable] = flat / variable.stride % variable.size;
  }
}

/// In a pattern: `*`, the same numbers for every value, and `-`, the next numbers for each value.
inline constexpr Index kEvery = kNone;
inline constexpr Index kEach = kNone - 1;

/// A value, `kEvery` or `kEach` for each parent and then each output.
using Pattern = std::vector<Index>;

/// Later writes override earlier ones. All work is charged to the document before it is done.
class FactorBuilder {
 public:
  FactorBuilder(Document& document, const Variables& variables, std::string_view name,
                const VariableGroup& parents, const VariableGroup& outputs);

  std::string_view name() const { return factor_.name; }
  /// The parents, then the outputs.
  const std::vector<Axis>& axes() const { return axes_; }
  std::size_t parents() const { return factor_.parents.size(); }
  bool is_reward() const { return factor_.outputs.empty(); }
  Index columns() const { return columns_; }

  /// Takes a number for each combination of the `kEach` axes, the last fastest.
  void write(const Pattern& pattern, std::span<const double> numbers, std::size_t offset);
  /// The pattern steps through the output and through one parent of the same size.
  void write_identity(const Pattern& pattern, std::size_t offset);

  Factor finish(Renormalizer& renormalizer);

 private:
  /// Changes one column of the row that a combination had at the time.
  struct Patch {
    Index combination;
    Index column;
    Index row;
    std::uint32_t offset;
    double value;
  };

  Index add_row(SparseView row, std::size_t offset);
  void assign_rows(const Pattern& pattern, Index first_row, std::size_t offset);
  void apply_patches();

  Document* document_;
  Factor factor_;
  std::vector<Axis> axes_;
  Index columns_;
  std::vector<Patch> patches_;
  SparseVector scratch_;
};

}  // namespace pinch::pomdpx
