// The lines of a `.pomdp` file that speak of steps: `horizon:`, `from-step:` and
// `terminal-values:`.
#pragma once

#include <optional>
#include <vector>

#include "io/models/pomdp/preamble.hpp"

namespace pinch::pomdp {

class StepLines {
 public:
  explicit StepLines(Diagnostics& diagnostics) : diagnostics_(&diagnostics) {}

  void declare_horizon(const Statement& statement);
  void declare_terminal_values(const Statement& statement);

  /// The step from which the following lines hold; empty if the line is wrong.
  std::optional<Index> from_step(const Statement& statement);

  /// Gives the model its horizon and terminal values, once its states and objective are known.
  void finish(ModelData& data) const;

 private:
  std::optional<Index> count(const Statement& statement, Index least);
  bool is_first(std::string_view earlier, const Statement& statement);

  Diagnostics* diagnostics_;
  std::string_view horizon_head_;
  std::optional<Index> horizon_;
  Statement terminal_values_;
  Index latest_step_ = 0;  ///< The greatest of any `from-step:`.
  std::string_view latest_step_head_;
};

}  // namespace pinch::pomdp
