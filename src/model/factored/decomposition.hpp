// A factored model whose hidden variables stay independent of each other.
//
// That holds if the visible variables move by themselves, each hidden one starts and changes by
// itself, and, given the action and the visible values, each sensor and each reward depends on at
// most one of them. A belief is then the visible values and a marginal for each hidden variable.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/factored/tables.hpp"

namespace pinch {

/// A row of a table for each value of one hidden variable, or a single row.
struct Dependence {
  Index variable;  ///< Among the hidden ones, or `kNone`.
  Index first_row;
};

/// One way for the visible variables to move under an action, and what comes with it.
struct VisibleMove {
  Index to;
  double chance;
  double reward = 0;  ///< The part that depends on no hidden variable.
  std::vector<Dependence> rewards;
  std::vector<Dependence> changes;
  std::vector<Dependence> sensors;  ///< By sensor; they depend on the changed values.
};

class Decomposition {
 public:
  /// Empty if the variables do not stay independent, or if the visible ones have too many values.
  static std::optional<Decomposition> of(const FactoredModel& model);

  const FactoredTables& tables() const { return *tables_; }
  Index actions() const { return tables_->actions.size(); }
  /// The combinations of the visible variables, numbered as in the flat model.
  Index visible_values() const { return static_cast<Index>(visible_words_.size()); }
  Index visible_in(const Word* words) const;
  Word word_of(Index visible) const { return visible_words_[visible]; }

  Index hidden_variables() const { return static_cast<Index>(offsets_.size() - 1); }
  const BitField& field(Index hidden) const {
    return tables_->fields[tables_->visible_variables + hidden];
  }
  /// Where a variable's values begin in a list of all marginals, whose place 0 is the constant 1.
  Index offset(Index hidden) const { return offsets_[hidden]; }
  Index places() const { return offsets_.back(); }
  /// Whether any reward depends on it.
  bool pays(Index hidden) const { return pays_[hidden]; }

  SparseView visible_start() const { return visible_start_; }
  SparseView hidden_start(Index visible, Index hidden) const;

  /// Ascending; none if the action is forbidden, which not all are.
  std::span<const VisibleMove> moves(Index visible, Index action) const {
    return moves_[std::size_t{visible} * actions() + action];
  }
  Index first_allowed(Index visible) const;
  SparseView row(const Dependence& dependence, Index value) const {
    return tables_->diagrams.rows.row(rows_[dependence.first_row + value]);
  }

 private:
  friend class Decomposer;

  const FactoredTables* tables_ = nullptr;
  std::vector<Word> visible_words_;
  std::vector<Index> offsets_{1};
  std::vector<bool> pays_;
  SparseVector visible_start_;
  std::vector<Index> start_roots_;  ///< By hidden variable.
  std::vector<std::vector<VisibleMove>> moves_;
  std::vector<Index> rows_;
};

}  // namespace pinch
