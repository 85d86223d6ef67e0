#include "io/pomdpx/flatten.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

namespace pinch::pomdpx {
namespace {

/// A value for every variable.
class Assignment {
 public:
  explicit Assignment(const Variables& variables)
      : values(variables.count()), variables_(&variables) {}

  /// Runs through the combinations of a group in the order of their flat index.
  template <typename Visit>
  void for_each(const Group& group, const Visit& visit) {
    for (const Index number : group) values[number] = 0;
    for (Index flat = 0;; ++flat) {
      visit(flat);
      auto digit = group.rbegin();
      for (; digit != group.rend() && ++values[*digit] == (*variables_)[*digit].size; ++digit) {
        values[*digit] = 0;
      }
      if (digit == group.rend()) return;
    }
  }

  /// Sets those parents of a factor that have this role from the role's flat index.
  void decode(const Factor& factor, Role role, Index flat) {
    for (const Axis& axis : factor.parents) {
      const Variable& variable = (*variables_)[axis.variable];
      if (variable.role == role) values[axis.variable] = flat / variable.stride % variable.size;
    }
  }

  std::vector<Index> values;

 private:
  const Variables* variables_;
};

bool has_parent(const Variables& variables, const Factor& factor, Role role) {
  return std::ranges::any_of(
      factor.parents, [&](const Axis& axis) { return variables[axis.variable].role == role; });
}

/// The product of the factors that give the variables of one role.
class Joint {
 public:
  Joint(Document& document, const Variables& variables, const std::vector<Factor>& factors,
        Role role, Assignment& assignment)
      : document_(document), variables_(variables), factors_(factors), values_(assignment.values) {
    for (std::size_t level = 0; level < factors.size(); ++level) {
      if (has_parent(variables, factors[level], role)) chained_ = level;
    }
  }

  /// The number of entries for the current values, which is charged to the document.
  std::size_t count(std::size_t level = 0) {
    std::size_t entries = level < chained_ ? 0 : 1;
    if (level < chained_) {
      for (const Entry& outcome : checked_row(factors_[level])) {
        assign(factors_[level], outcome.index);
        entries += count(level + 1);
      }
      return entries;
    }
    const Factor* widest = nullptr;
    std::size_t width = 0;
    for (; level < factors_.size(); ++level) {
      const std::size_t size = checked_row(factors_[level]).size();
      entries *= size;
      if (size >= width) std::tie(widest, width) = std::pair(&factors_[level], size);
    }
    document_.spend(static_cast<double>(std::max<std::size_t>(entries, 1)),
                    widest != nullptr ? document_.offset(widest->name) : 0);
    return entries;
  }

  /// The distribution for the current values, with `first` added to each index.
  SparseView row(Index first = 0) {
    row_.clear();
    descend(0, first, 1);
    if (!std::ranges::is_sorted(row_, {}, &Entry::index)) {
      std::ranges::sort(row_, {}, &Entry::index);
    }
    return row_;
  }

 private:
  SparseView checked_row(const Factor& factor) {
    const Index number = factor.row_at(values_);
    const SparseView outcomes = factor.rows.row(number);
    if (outcomes.empty() && reported_.emplace(&factor, number).second) report(factor, number);
    return outcomes;
  }

  void report(const Factor& factor, Index row) const {
    std::string given;
    for (const Axis& axis : factor.parents) {
      const Variable& parent = variables_[axis.variable];
      given += fmt::format("{} {} = {}", given.empty() ? " given" : ",", printable(parent.name),
                           quote(parent.value_name(values_[axis.variable])));
    }
    const Origin& origin = factor.origins[row];
    document_.diagnostics().error(
        origin.offset,
        row == 0 ? fmt::format("missing row: {} has no probabilities{}", quote(factor.name), given)
                 : fmt::format("the row of {}{}, last set here, sums to {:.7g}, not 1",
                               quote(factor.name), given, origin.sum));
  }

  /// Sets the factor's outputs, and returns their share of the flat index.
  Index assign(const Factor& factor, Index column) {
    Index flat = 0;
    for (const Axis& axis : factor.outputs) {
      const Index value = factor.outputs.size() == 1 ? column : column / axis.stride % axis.size;
      values_[axis.variable] = value;
      flat += value * variables_[axis.variable].stride;
    }
    return flat;
  }

  void descend(std::size_t level, Index flat, double chance) {
    for (; level < factors_.size(); ++level) {
      const Factor& factor = factors_[level];
      const SparseView outcomes = factor.rows.row(factor.row_at(values_));
      for (const Entry& outcome : outcomes.first(outcomes.size() - 1)) {
        descend(level + 1, flat + assign(factor, outcome.index), chance * outcome.value);
      }
      flat += assign(factor, outcomes.back().index);
      chance *= outcomes.back().value;
    }
    if (chance != 0) row_.push_back({flat, chance});
  }

  Document& document_;
  const Variables& variables_;
  const std::vector<Factor>& factors_;
  std::vector<Index>& values_;
  std::size_t chained_ = 0;  ///< From this level on, no factor's outputs matter to a later one.
  std::set<std::pair<const Factor*, Index>> reported_;
  SparseVector row_;
};

class Flattener {
 public:
  Flattener(Document& document, const Variables& variables, const Factors& factors)
      : document_(document), variables_(variables), factors_(factors), assignment_(variables) {}

  ModelData run() {
    Joint start(document_, variables_, factors_.start, Role::kPrevious, assignment_);
    Joint transitions(document_, variables_, factors_.transitions, Role::kCurrent, assignment_);
    Joint emissions(document_, variables_, factors_.emissions, Role::kObservation, assignment_);
    std::size_t transition_entries = 0;
    std::size_t emission_entries = 0;
    start.count();
    for_each_row(Role::kPrevious, [&](Index, Index) { transition_entries += transitions.count(); });
    for_each_row(Role::kCurrent, [&](Index, Index) { emission_entries += emissions.count(); });
    document_.diagnostics().throw_errors();

    name_items();
    const std::size_t rows = std::size_t{data_.actions.size()} * data_.states.size();
    require_memory(static_cast<double>(rows),
                   static_cast<double>(transition_entries + emission_entries));
    const SparseView first = start.row();
    data_.start.assign(first.begin(), first.end());
    data_.transitions.reserve(rows, transition_entries);
    data_.emissions.reserve(rows, emission_entries);
    data_.rewards.reserve(rows);
    const Index hidden = data_.states.size() / data_.visible_values;
    const Index sensed = data_.observations.size() / data_.visible_values;
    for_each_row(Role::kCurrent, [&](Index, Index reached) {
      data_.emissions.add_row(emissions.row(reached / hidden * sensed));
    });
    const std::vector<Reward> rewards = classify_rewards();
    for_each_row(Role::kPrevious, [&](Index action, Index) {
      const SparseView next = transitions.row();
      data_.transitions.add_row(next);
      double total = 0;
      for (const Reward& reward : rewards) total += expected(reward, action, next);
      data_.rewards.push_back(total);
    });
    return std::move(data_);
  }

 private:
  struct Reward {
    const Factor* factor;
    bool by_next_state;
    bool by_observation;
  };

  template <typename Visit>
  void for_each_row(Role slice, const Visit& visit) {
    const Group states = variables_.group(slice);
    assignment_.for_each(variables_.group(Role::kAction), [&](Index action) {
      assignment_.for_each(states, [&](Index state) { visit(action, state); });
    });
  }

  void name_items() {
    Group seen = variables_.visible();
    data_.visible_values = static_cast<Index>(variables_.combinations(seen));
    for (const Index number : variables_.group(Role::kObservation)) seen.push_back(number);
    data_.states = variables_.names(variables_.group(Role::kCurrent));
    data_.actions = variables_.names(variables_.group(Role::kAction));
    data_.observations = variables_.names(seen);
  }

  std::vector<Reward> classify_rewards() const {
    std::vector<Reward> rewards;
    rewards.reserve(factors_.rewards.size());
    for (const Factor& factor : factors_.rewards) {
      rewards.push_back({&factor, has_parent(variables_, factor, Role::kCurrent),
                         has_parent(variables_, factor, Role::kObservation)});
    }
    return rewards;
  }

  double expected(const Reward& reward, Index action, SparseView next) {
    const Factor& factor = *reward.factor;
    const auto value = [&] { return sum(factor.rows.row(factor.row_at(assignment_.values))); };
    if (!reward.by_next_state && !reward.by_observation) return value();
    double total = 0;
    for (const auto& [reached, chance] : next) {
      assignment_.decode(factor, Role::kCurrent, reached);
      if (!reward.by_observation) {
        total += chance * value();
        continue;
      }
      const SparseView seen =
          data_.emissions.row(std::size_t{action} * data_.states.size() + reached);
      document_.spend(static_cast<double>(seen.size()), document_.offset(factor.name));
      for (const Entry& observation : seen) {
        assignment_.decode(factor, Role::kObservation, observation.index);
        total += chance * observation.value * value();
      }
    }
    return total;
  }

  Document& document_;
  const Variables& variables_;
  const Factors& factors_;
  Assignment assignment_;
  ModelData data_;
};

}  // namespace

ModelData flatten(Document& document, const Variables& variables, const Factors& factors) {
  return Flattener(document, variables, factors).run();
}

}  // namespace pinch::pomdpx
