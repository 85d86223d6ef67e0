#include "io/models/drn/reader.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "io/models/drn/paths.hpp"
#include "io/models/drn/rewards.hpp"
#include "io/text/limits.hpp"
#include "model/outcome_rewards.hpp"

namespace pinch::drn {
namespace {

constexpr std::size_t kRowsPerByte = 4;
constexpr std::size_t kEntriesPerByte = 32;

/// Builds the model of the states that are kept, then `target` and perhaps `failure`. The agent
/// sees those two, which cannot help it, since nothing that it does there counts.
class Reduction {
 public:
  Reduction(const Process& process, const Property& property, const StateSet& kept)
      : process_(process),
        property_(property),
        sign_(property.minimize ? -1 : 1),
        number_(kept.size()) {
    for (Index state = 0; state < kept.size(); ++state) {
      if (kept[state]) kept_.push_back(state);
    }
    target_ = static_cast<Index>(kept_.size());
    for (Index state = 0; state < kept.size(); ++state)
      number_[state] = property.target[state] ? target_ : target_ + 1;
    for (Index state = 0; state < target_; ++state) number_[kept_[state]] = state;
    states_ = target_ + (property.reward_model ? 1 : 2);
  }

  /// `rewards` is by choice, and empty for a probability.
  ModelData build(const Actions& actions, const std::vector<double>& rewards,
                  Diagnostics& diagnostics) && {
    data_.objective = property_.minimize ? Objective::kCost : Objective::kReward;
    data_.actions = actions.names;
    data_.states = names_with_endings(kept_);
    data_.start = {{number_[process_.initial], 1}};
    add_steps(choose(actions, diagnostics), rewards);
    add_observations();
    if (!property_.reward_model) pay_on_arrival();
    return std::move(data_);
  }

 private:
  Names names_with_endings(const std::vector<Index>& numbers) const {
    std::vector<std::string> names;
    names.reserve(numbers.size() + 2);
    for (const Index number : numbers) names.push_back(std::to_string(number));
    names.emplace_back("target");
    if (states_ > target_ + 1) names.emplace_back("failure");
    return Names(std::move(names));
  }

  /// The choice for each action and kept state. An action that is not on offer is forbidden, and so
  /// repeats the first that is.
  std::vector<Index> choose(const Actions& actions, Diagnostics& diagnostics) {
    const SizeLimits limits =
        size_limits(diagnostics.source().text().size(), kRowsPerByte, kEntriesPerByte);
    const std::size_t count = actions.names.size();
    const auto require = [&](std::size_t needed, std::size_t limit, std::string_view what) {
      if (needed <= limit) return;
      diagnostics.fail(0, fmt::format("with {} in every state, the model has {} {}, and the limit "
                                      "for a file of this size is {}",
                                      counted(count, "action"), needed, what, limit));
    };
    const std::size_t rows = count * states_;
    require(rows, limits.rows, "rows");
    require_memory(static_cast<double>(rows), static_cast<double>(2 * rows));
    std::vector<Index> choices(count * target_);
    data_.forbidden.resize(rows);
    for (std::size_t state = 0; state < target_; ++state) {
      const State& own = process_.states[kept_[state]];
      const auto of_choice = actions.of_choice.begin();
      const auto first = static_cast<Index>(
          std::min_element(of_choice + own.first_choice, of_choice + own.end_choice) - of_choice);
      for (std::size_t action = 0; action < count; ++action) {
        choices[action * target_ + state] = first;
        data_.forbidden[action * states_ + state] = true;
      }
      for (Index choice = own.first_choice; choice < own.end_choice; ++choice) {
        choices[std::size_t{of_choice[choice]} * target_ + state] = choice;
        data_.forbidden[std::size_t{of_choice[choice]} * states_ + state] = false;
      }
    }
    if (std::ranges::find(data_.forbidden, true) == data_.forbidden.end()) data_.forbidden.clear();
    std::size_t entries = rows - choices.size();
    for (const Index choice : choices) entries += process_.successors.row(choice).size();
    require(entries, limits.entries, "probabilities");
    require_memory(static_cast<double>(rows), static_cast<double>(entries + rows));
    data_.transitions.reserve(rows, entries);
    data_.emissions.reserve(rows, rows);
    data_.rewards.reserve(rows);
    return choices;
  }

  /// A target is kept only if it is the initial state, whose first step then earns the probability.
  SparseView successors(Index choice) {
    row_.clear();
    if (property_.target[process_.choices[choice].state]) return row_ = {{target_, 1}};
    std::array<double, 2> endings{};
    for (const auto& [next, probability] : process_.successors.row(choice)) {
      if (number_[next] < target_) {
        row_.push_back({number_[next], probability});
      } else {
        endings[number_[next] - target_] += probability;
      }
    }
    for (Index ending = 0; ending < endings.size(); ++ending) {
      if (endings[ending] > 0) row_.push_back({target_ + ending, std::min(endings[ending], 1.0)});
    }
    return row_;
  }

  void add_steps(const std::vector<Index>& choices, const std::vector<double>& rewards) {
    for (std::size_t action = 0; action < data_.actions.size(); ++action) {
      for (Index state = 0; state < target_; ++state) {
        const Index choice = choices[action * target_ + state];
        const SparseView row = successors(choice);
        data_.transitions.add_row(row);
        const double earned = property_.reward_model ? rewards[choice] : value_at(row, target_);
        data_.rewards.push_back(earned == 0 ? 0 : sign_ * earned);
      }
      for (Index ending = target_; ending < states_; ++ending) {
        data_.transitions.add_row(SparseVector{{ending, 1}});
        data_.rewards.push_back(0);
      }
    }
  }

  void add_observations() {
    std::vector<Index> made;
    made.reserve(kept_.size());
    for (const Index state : kept_) made.push_back(process_.states[state].observation);
    std::ranges::sort(made);
    made.erase(std::unique(made.begin(), made.end()), made.end());
    data_.observations = names_with_endings(made);
    if (process_.fully_observed) data_.visible_values = states_;

    SparseVector seen;
    for (Index state = 0; state < states_; ++state) {
      const std::size_t observation =
          state < target_
              ? std::ranges::lower_bound(made, process_.states[kept_[state]].observation) -
                    made.begin()
              : made.size() + (state - target_);
      seen.push_back({static_cast<Index>(observation), 1});
    }
    for (Index action = 0; action < data_.actions.size(); ++action) {
      for (const Entry& entry : seen) data_.emissions.add_row({&entry, 1});
    }
  }

  /// So that each episode scores 0 or 1.
  void pay_on_arrival() {
    auto arrival = std::make_shared<OutcomeRewards>();
    arrival->lookup = [target = target_, sign = sign_](Index, Index, Index next, Index) {
      return next == target ? sign : 0;
    };
    arrival->largest = 1;
    for (std::size_t row = 0; row < data_.rewards.size(); ++row) {
      const bool offered = data_.forbidden.empty() || !data_.forbidden[row];
      arrival->varies.push_back(offered && data_.rewards[row] != 0 &&
                                data_.transitions.row(row).size() > 1);
    }
    data_.outcome_rewards = std::move(arrival);
  }

  const Process& process_;
  const Property& property_;
  double sign_;
  std::vector<Index> kept_;    ///< The file's number of each.
  std::vector<Index> number_;  ///< By state of the file.
  Index target_ = 0;
  Index states_ = 0;
  SparseVector row_;
  ModelData data_;
};

Source property_source(const std::string& given) {
  const bool is_file = given.ends_with(".props") || given.ends_with(".pctl");
  return is_file ? read_source(given) : Source(given, "`property`");
}

}  // namespace

bool recognizes(std::string_view text) {
  for (text = trimmed(text); text.starts_with("//"); text = trimmed(text)) {
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
  return text.starts_with('@');
}

ParsedModel read(Diagnostics& diagnostics, const ReadOptions& options) {
  const Process process = parse_process(diagnostics);
  if (options.property.empty()) {
    throw InputError(fmt::format(
        R"({} is a DRN file, so give its objective, such as `property` 'Pmax=? [ F "LABEL" ]'; its {})",
        diagnostics.source().name(), labels_and_reward_models(process)));
  }
  const Source asked = property_source(options.property);
  Diagnostics about_property(asked);
  const Property property = parse_property(about_property, process);

  StateSet kept = undecided_states(process, property);
  if (!property.reward_model) {
    kept = Paths(process, kept).leading_to(property.target);
    if (property.target[process.initial]) kept[process.initial] = true;
  }
  const Actions actions = assign_actions(process, kept, diagnostics);
  const double discount = options.discount.value_or(1);
  std::vector<double> rewards;
  if (property.reward_model) {
    rewards = step_rewards(process, *property.reward_model);
    if (discount == 1) make_total_exact(rewards, process, property, kept, actions, diagnostics);
  }
  ParsedModel parsed{Reduction(process, property, kept).build(actions, rewards, diagnostics)};
  parsed.property = property.text;
  parsed.property_warnings = about_property.warnings();
  parsed.data.discount = discount;
  return parsed;
}

}  // namespace pinch::drn
