#include "io/models/pomdp/expand.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <fmt/format.h>

namespace pinch::pomdp {
namespace {

/// Where one of the statements that make up a row stands.
std::size_t some_offset(const TableRow& row) {
  std::span<const Cell> longest;
  for (const auto layer : row.layers()) longest = layer.size() > longest.size() ? layer : longest;
  return longest.empty() ? row.base().offset : longest.back().offset;
}

}  // namespace

/// An upper bound on the entries, and on the work of resolving them.
std::size_t Expander::count_entries(const Table& table, Index columns) {
  const std::size_t before = entries_spent_;
  for (Index action = 0; action < preamble_.actions.size; ++action) {
    for (Index state = 0; state < preamble_.states.size; ++state) {
      const TableRow row = table.row(action, state);
      const Cell& base = row.base();
      std::size_t filled = base.value != 0 ? columns : 0;
      if (base.fill != Fill::kValue) filled = base.fill == Fill::kReset ? start_.size() : 1;
      entries_spent_ += filled + row.cells();
      if (entries_spent_ <= limits_.entries) continue;
      diagnostics_.fail(filled > row.cells() ? base.offset : some_offset(row),
                        fmt::format("the model is too large: with its wildcards and keywords "
                                    "expanded, it passes the limit of {} probabilities for a file "
                                    "of this size",
                                    limits_.entries));
    }
  }
  return entries_spent_ - before;
}

/// Fills `resolved_`, and returns the offset of the last cell that counts.
std::size_t Expander::resolve(const TableRow& row, Index state, Index columns) {
  const Cell& base = row.base();
  std::uint32_t last = base.offset;
  cells_.clear();
  for (const auto layer : row.layers()) {
    const auto sorted = static_cast<std::ptrdiff_t>(cells_.size());
    for (const Cell& cell : layer) {
      if (cell.offset > base.offset) cells_.push_back(cell);
      last = std::max(last, cell.offset);
    }
    if (sorted == 0 || sorted == std::ssize(cells_)) continue;
    std::ranges::inplace_merge(cells_, cells_.begin() + sorted, {}, [](const Cell& cell) {
      return std::pair(cell.column, cell.offset);
    });
  }

  resolved_.clear();
  auto cell = cells_.begin();
  // Emits the cells up to a column, and says whether one of them is at that column.
  const auto overridden = [&](Index column) {
    Index emitted = kNone;
    for (; cell != cells_.end() && cell->column <= column; ++cell) {
      emitted = cell->column;
      const bool repeated = cell + 1 != cells_.end() && cell[1].column == emitted;
      if (!repeated && cell->value != 0) resolved_.push_back({emitted, cell->value});
    }
    return emitted == column;
  };
  const auto fill = [&](const Entry& entry) {
    if (!overridden(entry.index)) resolved_.push_back(entry);
  };
  if (base.fill == Fill::kIdentity) {
    fill({state, 1});
  } else if (base.fill == Fill::kReset) {
    std::ranges::for_each(start_, fill);
  } else if (base.value != 0) {
    for (Index column = 0; column < columns; ++column) fill({column, base.value});
  }
  overridden(columns);
  return last;
}

std::vector<bool> Expander::forbidden_outright(const Table& rewards) const {
  std::vector<bool> forbidden;
  for (Index action = 0; action < preamble_.actions.size; ++action) {
    for (Index state = 0; state < preamble_.states.size; ++state) {
      forbidden.push_back(std::isinf(rewards.row(action, state).base().value));
    }
  }
  if (std::ranges::find(forbidden, true) == forbidden.end()) forbidden.clear();
  return forbidden;
}

SparseMatrix Expander::distributions(const Table& table, Keyword which,
                                     const std::vector<bool>& spare) {
  const Index states = preamble_.states.size;
  const Index actions = preamble_.actions.size;
  const Index columns = which == Keyword::kTransition ? states : preamble_.observations.size;
  SparseMatrix matrix;
  const std::size_t rows = std::size_t{actions} * states;
  const std::size_t entries = count_entries(table, columns);
  require_memory(static_cast<double>(rows), static_cast<double>(entries));
  matrix.reserve(rows, entries);
  for (Index action = 0; action < actions; ++action) {
    Index first_missing = kNone;
    std::size_t missing = 0;
    for (Index state = 0; state < states; ++state) {
      const TableRow row = table.row(action, state);
      const std::size_t offset = resolve(row, state, columns);
      const bool spared = resolved_.empty() && !spare.empty() && spare[matrix.rows()];
      if (!spared && row.base().fill != Fill::kSpoilt && !renormalizer_.fix(resolved_, offset)) {
        if (offset != 0) {
          report_sum(which, action, state, offset);
        } else if (missing++ == 0) {
          first_missing = state;
        }
      }
      matrix.add_row(resolved_);
    }
    if (missing > 0) report_missing(which, action, first_missing, missing);
  }
  return matrix;
}

std::string Expander::from_step() const {
  return step_ == 0 ? "" : fmt::format(" at step {}", step_);
}

void Expander::report_missing(Keyword which, Index action, Index first_state, std::size_t count) {
  const bool transition = which == Keyword::kTransition;
  std::string states = "any state";
  if (count < preamble_.states.size) {
    states = preamble_.states.describe(first_state);
    if (count > 1) states += fmt::format(" and {}", counted(count - 1, "other state"));
  }
  std::string advice;
  if (transition) {
    advice = fmt::format("; to forbid the action there, write 'R: {} : {} : * : * {}'",
                         printable(preamble_.actions.word(action)),
                         printable(preamble_.states.word(first_state)),
                         preamble_.objective == Objective::kCost ? "inf" : "-inf");
  }
  diagnostics_.error(
      preamble_.actions.declaration(action),
      fmt::format("missing {} row{}{}: no {} probabilities are given for {} {} {}{}",
                  transition ? 'T' : 'O', count == 1 ? "" : "s", from_step(),
                  transition ? "transition" : "observation", preamble_.actions.describe(action),
                  transition ? "from" : "on reaching", states, advice));
}

void Expander::report_sum(Keyword which, Index action, Index state, std::size_t offset) {
  const bool transition = which == Keyword::kTransition;
  diagnostics_.error(
      offset, fmt::format("the {} row for {} {} {}{}, last set here, sums to {:.7g}, not 1",
                          transition ? 'T' : 'O', preamble_.actions.describe(action),
                          transition ? "from" : "on reaching", preamble_.states.describe(state),
                          from_step(), sum(resolved_)));
}

/// The reward is in the file's units. It is not a number if its outcomes have both infinities.
void Expander::check_infinite_reward(const TableRow& row, double reward) {
  const double wrong = preamble_.objective == Objective::kCost ? -kInfinity : kInfinity;
  if (reward == -wrong) return;
  std::size_t offset = row.base().offset;
  for (const auto layer : row.layers()) {
    const auto cell = std::ranges::find(layer, wrong, &Cell::value);
    if (cell != layer.end()) offset = cell->offset;
  }
  diagnostics_.fail(offset, step_reward_fault(wrong, preamble_.objective));
}

Expander::MeanReward Expander::reward_on_reaching(const TableRow& row, Index reached,
                                                  SparseView emissions) {
  const Cell& for_any = row.latest(reached, kAll, row.base());
  if (!row.names_observations(reached) && !row.names_observations(kAll)) {
    return {for_any.value, {for_any.value, for_any.value}};
  }
  lookups_spent_ += emissions.size();
  if (lookups_spent_ > limits_.entries) {
    diagnostics_.fail(some_offset(row),
                      fmt::format("the model is too large: rewards by observation pass the limit "
                                  "of {} cases to average over for a file of this size",
                                  limits_.entries));
  }
  MeanReward reward;
  for (const auto& [observation, chance] : emissions) {
    const double value = row.latest_for_outcome(reached, observation, for_any).value;
    reward.mean += chance * value;
    reward.range.add(value);
  }
  return reward;
}

/// In the file's units. Sets `by_observation` if the reward of some arrival depends on what is
/// seen.
Expander::MeanReward Expander::mean_reward(const TableRow& row, const ModelData& data, Index action,
                                           Index state, bool& by_observation) {
  const std::size_t first = std::size_t{action} * preamble_.states.size;
  const SparseView next = data.transitions.row(first + state);
  if (row.cells() == 0 || next.empty()) return {row.base().value};
  const Cell* shared = row.has_cells_for_state() ? nullptr : &row.base();
  MeanReward reward;
  for (const auto& [reached, chance] : next) {
    Arrival& arrival = arrivals_[reached];
    if (shared == nullptr || arrival.base != shared) {
      arrival = {shared, reward_on_reaching(row, reached, data.emissions.row(first + reached))};
    }
    reward.mean += chance * arrival.reward.mean;
    reward.range.add(arrival.reward.range);
    by_observation = by_observation || arrival.reward.range.varies();
  }
  return reward;
}

void Expander::add_rewards(Table table, ModelData& data) {
  std::vector<double>& rewards = data.rewards;
  rewards.reserve(data.transitions.rows());
  OutcomeRewards outcomes;
  for (Index action = 0; action < preamble_.actions.size; ++action) {
    arrivals_.assign(preamble_.states.size, {});
    for (Index state = 0; state < preamble_.states.size; ++state) {
      const TableRow row = table.row(action, state);
      const auto [mean, range] = mean_reward(row, data, action, state, outcomes.by_observation);
      if (!std::isfinite(mean)) check_infinite_reward(row, mean);
      rewards.push_back(mean);
      outcomes.varies.push_back(range.varies() && std::isfinite(mean));
      if (outcomes.varies.back()) outcomes.largest = std::max(outcomes.largest, range.largest());
    }
  }

  const bool costs = data.objective == Objective::kCost;
  if (costs) std::ranges::for_each(rewards, [](double& reward) { reward = 0 - reward; });
  if (outcomes.largest == 0) return;
  outcomes.lookup = [costs, kept = std::move(table)](Index action, Index state, Index next,
                                                     Index observation) {
    const TableRow row = kept.row(action, state);
    const double value =
        row.latest_for_outcome(next, observation, row.latest(next, kAll, row.base())).value;
    return costs ? 0 - value : value;
  };
  data.outcome_rewards = std::make_shared<const OutcomeRewards>(std::move(outcomes));
}

}  // namespace pinch::pomdp
