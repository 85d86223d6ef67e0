#include "io/models/pomdp/step_lines.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/models/values.hpp"

namespace pinch::pomdp {

std::optional<Index> StepLines::count(const Statement& statement, Index least) {
  const std::string wanted = fmt::format("one whole number from {} to {}", least, kLongestHorizon);
  if (!has_one_word(statement, wanted, *diagnostics_)) return std::nullopt;
  const Index number = to_index(to_number(statement.words[0]));
  if (number >= least && number <= kLongestHorizon) return number;
  diagnostics_->error(statement.words[0], fmt::format("{} takes {}, not {}", quote(statement.head),
                                                      wanted, quote(statement.words[0])));
  return std::nullopt;
}

bool StepLines::is_first(std::string_view earlier, const Statement& statement) {
  if (earlier.empty()) return true;
  const Source& source = diagnostics_->source();
  diagnostics_->error(statement.head,
                      fmt::format("{} is already given on line {}", quote(statement.head),
                                  source.place(source.offset_of(earlier)).line));
  return false;
}

void StepLines::declare_horizon(const Statement& statement) {
  if (!is_first(horizon_head_, statement)) return;
  horizon_head_ = statement.head;
  horizon_ = count(statement, 1);
}

void StepLines::declare_terminal_values(const Statement& statement) {
  if (is_first(terminal_values_.head, statement)) terminal_values_ = statement;
}

std::optional<Index> StepLines::from_step(const Statement& statement) {
  const std::optional<Index> step = count(statement, 0);
  if (!step) return std::nullopt;
  if (*step < latest_step_) {
    diagnostics_->error(
        statement.words[0],
        fmt::format("step {} comes after step {}, whose lines it would override; put "
                    "the steps in ascending order",
                    *step, latest_step_));
    return std::nullopt;
  }
  latest_step_ = *step;
  latest_step_head_ = statement.head;
  return step;
}

void StepLines::finish(ModelData& data) const {
  data.horizon = horizon_;
  if (horizon_ && latest_step_ >= *horizon_) {
    diagnostics_->warn(
        diagnostics_->source().offset_of(latest_step_head_),
        fmt::format("step {} is never reached: steps count from 0, so the last is {}", latest_step_,
                    *horizon_ - 1));
  }
  if (terminal_values_.head.empty()) return;
  std::vector<double> values;
  for (const std::string_view word : terminal_values_.words) {
    const std::optional<double> value = to_number(word);
    const std::string fault = value ? reward_fault(*value) : why_not_a_number(word);
    if (!value || !fault.empty()) return diagnostics_->error(word, fault);
    values.push_back(data.objective == Objective::kCost ? 0 - *value : *value);
  }
  if (values.size() != data.states.size()) {
    return diagnostics_->error(
        terminal_values_.head,
        fmt::format("{} has {}, but needs {} (one for each state)", quote(terminal_values_.head),
                    counted(values.size(), "number"), data.states.size()));
  }
  if (std::ranges::count(values, 0.0) < std::ssize(values))
    data.terminal_values = std::move(values);
}

}  // namespace pinch::pomdp
