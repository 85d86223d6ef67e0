// The one model type: an immutable, sparse POMDP whose rewards are always maximised.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pinch/names.hpp"
#include "pinch/sparse.hpp"

namespace pinch {

/// What the model's author called its values. Costs are stored as negative rewards.
enum class Objective { kReward, kCost };

/// Rewards that depend on the next state or the observation.
class OutcomeRewards;
class Model;

/// From this step on, counting from 0, the tables of this model replace the earlier ones.
struct Change {
  Index step;
  std::shared_ptr<const Model> model;  ///< Has no changes of its own.
};

/// What a reader or generator fills in. Row `action * states + state` of each table belongs to that
/// pair, and every distribution sums to one up to rounding.
struct ModelData {
  Names states;
  Names actions;
  Names observations;
  double discount = 1;
  Objective objective = Objective::kReward;
  SparseVector start;
  SparseMatrix transitions;     ///< Over next states.
  SparseMatrix emissions;       ///< Over observations, by action and state *reached*.
  std::vector<double> rewards;  ///< Expected immediate reward.

  /// The number of values of the fully observed part x of the state, which is numbered
  /// `x * (states / visible_values) + y`. The agent sees x at the start, and the observations must
  /// reveal it after each step. It is 1 in a plain POMDP, and the number of states in an MDP.
  Index visible_values = 1;
  /// What single steps earn, for simulation. Without it, each earns its expected reward.
  std::shared_ptr<const OutcomeRewards> outcome_rewards;

  /// By row, or empty if nothing is forbidden. No agent may take an action that is forbidden in a
  /// state that it may be in. Such a row repeats the state's first allowed action.
  std::vector<bool> forbidden;
  std::optional<Index> horizon;  ///< The number of decisions, unless a request gives another.
  std::vector<double> terminal_values;  ///< By state, after the last step; empty if all are zero.
  std::vector<Change> changes;          ///< Ascending by step, from 1.

  bool operator==(const ModelData& other) const;
};

/// A belief that the agent can hold before its first action.
struct Root {
  double probability;
  SparseVector belief;
};

/// Get one from `read_model` or `build_model`. Any number of threads may use it at once.
class Model {
 public:
  /// Trusts the data, where `build_model` checks it.
  explicit Model(ModelData data);

  Index states() const { return data_.states.size(); }
  Index actions() const { return data_.actions.size(); }
  Index observations() const { return data_.observations.size(); }
  double discount() const { return data_.discount; }
  const ModelData& data() const { return data_; }

  SparseView transitions(Index action, Index state) const {
    return data_.transitions.row(row(action, state));
  }
  SparseView emissions(Index action, Index reached) const {
    return data_.emissions.row(row(action, reached));
  }
  double reward(Index action, Index state) const { return data_.rewards[row(action, state)]; }
  std::span<const double> rewards(Index action) const {
    return {data_.rewards.data() + row(action, 0), states()};
  }
  /// Over all steps.
  double min_reward() const { return min_reward_; }
  double max_reward() const { return max_reward_; }

  bool forbids(Index action, Index state) const {
    return !data_.forbidden.empty() && data_.forbidden[row(action, state)];
  }
  /// Whether no state of the belief, however faint, forbids the action.
  bool allows(SparseView belief, Index action) const;
  /// At any step.
  bool has_forbidden_actions() const;

  /// Whether the tables change with the step. Those above are then the tables of step 0.
  bool changes() const { return !data_.changes.empty(); }
  /// The model whose tables hold at this step, counting from 0.
  const Model& at_step(Index step) const;
  /// This model, and that of each change.
  std::vector<const Model*> phases() const;

  /// Whether it has no forbidden action, change, horizon or terminal value.
  bool ordinary() const;

  /// The distribution of the first state.
  SparseView start() const { return data_.start; }

  /// The start split by what the agent sees at once; a plain POMDP has one root. The value of a
  /// model is the mean value of its roots.
  const std::vector<Root>& roots() const { return roots_; }

  Index hidden_values() const { return states() / data_.visible_values; }
  Index visible_part(Index state) const { return state / hidden_values(); }

  /// Whether every action keeps the process in this state, at every step.
  bool absorbing(Index state) const;
  /// Whether the state is absorbing and pays nothing, so that an episode is over.
  bool terminal(Index state) const;

  /// Turns a maximised value into a reward or a cost, as the author meant it.
  double in_own_units(double value) const {
    return data_.objective == Objective::kCost ? 0 - value : value;
  }

 private:
  std::size_t row(Index action, Index state) const {
    return std::size_t{action} * states() + state;
  }

  ModelData data_;
  std::vector<Root> roots_;
  double min_reward_ = 0;
  double max_reward_ = 0;
};

/// The total weight of `steps` discounted rewards, which may be infinitely many.
double discounted_steps(double discount, double steps);

}  // namespace pinch
