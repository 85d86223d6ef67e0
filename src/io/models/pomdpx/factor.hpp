// One `CondProb` or `Func`: for each combination of its parents' values, a sparse row over the
// combinations of its outputs. Combinations that a wildcard treats alike share their row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "io/models/pomdpx/row_tree.hpp"
#include "io/models/pomdpx/variables.hpp"
#include "io/models/values.hpp"

namespace pinch::pomdpx {

/// A variable, and for an output the weight of its value in a column's number.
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
  RowTree tree;               ///< Leads to row 0 where nothing was written.
  SparseMatrix rows;          ///< A distribution that does not sum to one is left empty.
  std::vector<RowOrigin> origins;

  /// The row for these values of all variables.
  Index row_at(const std::vector<Index>& values) const {
    return tree.row([&](Index position) { return values[parents[position].variable]; });
  }
};

/// Adds the error that the row for these values is missing, or does not sum to one.
void report_row(const Document& document, const Variables& variables, const Factor& factor,
                const std::vector<Index>& values);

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
  /// Marks a leaf that holds the number of a patch, until `finish`.
  static constexpr Index kPatched = RowTree::kLeaf | Index{1} << 30;

  /// Changes one column of what a leaf held.
  struct Patch {
    Index leaf;
    Index column;
    std::uint32_t offset;
    double value;
  };

  /// One write, on its way down the tree.
  struct Write {
    Pattern pattern;  ///< A parent that the path has tested counts as `kEvery`.
    std::size_t offset;
    Index first_row = kNone;            ///< Of the whole rows that it sets, if it does.
    std::span<const double> numbers{};  ///< Otherwise, for its patches.
    std::vector<Index> step_weights{};  ///< By parent.
  };

  Index add_row(SparseView row, std::size_t offset);
  void apply(Write write);
  void apply_below(Index place, Write& write, std::size_t untested, Index step);
  void split(Index place, const Write& write);
  Index patched(Index leaf, const Write& write, Index step);
  Index add_patched_row(Index leaf);
  void settle(Index place, std::vector<Index>& patched_rows, std::vector<bool>& used);

  Document* document_;
  Factor factor_;
  std::vector<Axis> axes_;
  Index columns_;
  std::vector<Patch> patches_;
  SparseVector scratch_;
};

}  // namespace pinch::pomdpx
