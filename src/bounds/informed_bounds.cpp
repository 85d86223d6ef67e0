#include "bounds/informed_bounds.hpp"

#include <algorithm>
#include <utility>

#include "base/iteration.hpp"
#include "base/parallel.hpp"
#include "base/sweep_abandoned.hpp"
#include "model/goals.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

constexpr std::size_t kStatesPerJob = 256;

double backed_up(const Model& model, Index action, Index state, std::span<const double> later) {
  return model.reward(action, state) +
         model.discount() * dot(model.transitions(action, state), later);
}

/// The value of repeating an action until the state changes. Solving for that loop at once spares
/// the many sweeps that absorbing states would need.
inline double backed_up_through_loop(const Model& model, Index action, Index state,
                                     std::span<const double> values) {
  double stay = 0;
  double elsewhere = 0;
  for (const auto& [next, chance] : model.transitions(action, state)) {
    if (next == state) {
      stay = chance;
    } else {
      elsewhere += chance * values[next];
    }
  }
  const double value = model.reward(action, state) + model.discount() * elsewhere;
  return stay == 0 ? value : value / (1 - model.discount() * stay);
}

std::vector<double> last_values(const Model& model, std::span<const double> terminal) {
  std::vector<double> values(model.states());
  std::ranges::copy(terminal, values.begin());
  return values;
}

bool changes_nothing(const Model& model, Index action) {
  for (Index state = 0; state < model.states(); ++state) {
    const SparseView next = model.transitions(action, state);
    if (next.size() != 1 || next[0].index != state) return false;
  }
  return true;
}

/// The value of each state if the state were always seen.
std::vector<double> solve_mdp(const Model& model, const Precision& precision) {
  // Most actions of a large model only sense, and their worth does not depend on the values.
  std::vector<Index> moves;
  std::vector<double> staying(model.states(), -kInfinity);
  for (Index action = 0; action < model.actions(); ++action) {
    if (!changes_nothing(model, action)) {
      moves.push_back(action);
      continue;
    }
    for (Index state = 0; state < model.states(); ++state) {
      staying[state] =
          std::max(staying[state], model.reward(action, state) / (1 - model.discount()));
    }
  }

  std::vector<double> values(model.states());
  const auto update = [&](Index state) {
    double value = staying[state];
    for (const Index action : moves) {
      value = std::max(value, backed_up_through_loop(model, action, state, values));
    }
    values[state] = value;
  };
  // Both ways, so that values spread fast however the states are numbered.
  const auto sweep = [&] {
    for (Index state = model.states(); state-- > 0;) update(state);
    for (Index state = 0; state < model.states(); ++state) update(state);
  };
  solve_fixed_point(values, model.discount(), Side::kAbove, sweep, precision);
  return values;
}

RowTable look_ahead(const Model& model, std::span<const double> later) {
  RowTable table(model.states(), model.actions());
  parallel_for(model.states(), kStatesPerJob, [&](Index state) {
    for (Index action = 0; action < model.actions(); ++action) {
      table[state][action] = backed_up(model, action, state, later);
    }
  });
  return table;
}

/// For the states from `begin` to `end`; `best` has the largest of each row of `later`. Leaves the
/// remaining values as they are once `stopped`: one step can take long on a dense model.
void inform_states(const Model& model, const RowTable& later, std::span<const double> best,
                   Index begin, Index end, RowTable& out, PerThread<RowTable::Outcomes>& scratch,
                   const std::function<bool()>& stopped) {
  constexpr Index kActionsPerPoll = 64;
  parallel_for(end - begin, kStatesPerJob / 8, [&](Index offset) {
    const Index state = begin + offset;
    RowTable::Outcomes& outcomes = scratch.local();
    for (Index action = 0; action < model.actions(); ++action) {
      if ((offset * model.actions() + action) % kActionsPerPoll == 0 && stopped()) return;
      // A certain next state leaves nothing to be told late.
      out[state][action] =
          model.transitions(action, state).size() == 1
              ? backed_up(model, action, state, best)
              : model.reward(action, state) +
                    model.discount() * later.informed_value(model, action, state, outcomes);
    }
  });
}

}  // namespace

std::vector<double> best_by_state(const RowTable& table) {
  std::vector<double> best(table.rows());
  for (Index state = 0; state < best.size(); ++state) {
    best[state] = *std::max_element(table[state].begin(), table[state].end());
  }
  return best;
}

ActionValues qmdp_bound(const Model& model, std::optional<Index> horizon,
                        const Precision& precision, std::span<const double> terminal) {
  ActionValues bound;
  std::vector<double> values = horizon ? last_values(model, terminal) : solve_mdp(model, precision);
  for (Index stage = 0; stage < horizon.value_or(1); ++stage) {
    if (stage > 0) values = best_by_state(bound.back());
    bound.push_back(look_ahead(model.at_step(horizon.value_or(1) - 1 - stage), values));
  }
  return bound;
}

ActionValues fast_informed_bound(const Model& model, std::optional<Index> horizon,
                                 const Precision& precision, std::span<const double> terminal) {
  return inform(model, qmdp_bound(model, horizon, precision, terminal), horizon.has_value(),
                precision);
}

ActionValues inform(const Model& model, ActionValues qmdp, bool finite,
                    const Precision& precision) {
  ActionValues bound = std::move(qmdp);
  const SparseMatrix& transitions = model.data().transitions;
  // Certain moves leave nothing to be told late.
  if (transitions.nonzeros() == transitions.rows() && !model.changes()) return bound;
  const auto stopped = [&] { return precision.stop && precision.stop(); };
  PerThread<RowTable::Outcomes> scratch;
  for (std::size_t stage = 1; stage < bound.size() && !stopped(); ++stage) {
    const Model& now = model.at_step(static_cast<Index>(bound.size() - 1 - stage));
    inform_states(now, bound[stage - 1], best_by_state(bound[stage - 1]), 0, model.states(),
                  bound[stage], scratch, stopped);
  }
  if (finite || stopped()) return bound;

  RowTable first = bound[0];
  RowTable later(0, model.actions());
  const auto sweep = [&] {
    later = bound[0];
    std::vector<double> best = best_by_state(later);
    // Each batch sees the new values of those before it, which carries them far through a deep
    // model.
    for (Index end = model.states(); end > 0;) {
      const Index begin = end - std::min<Index>(end, kStatesPerJob);
      inform_states(model, later, best, begin, end, bound[0], scratch, stopped);
      for (; end > begin; --end) {
        std::ranges::copy(bound[0][end - 1], later[end - 1].begin());
        best[end - 1] = std::ranges::max(later[end - 1]);
      }
    }
    if (stopped()) throw SweepAbandoned();
  };
  solve_fixed_point(bound[0].cells(), model.discount(), Side::kAbove, sweep, precision);
  // The shift to the safe side must not spoil the values that QMDP already had right.
  std::ranges::transform(bound[0].cells(), first.cells(), bound[0].cells().begin(),
                         std::ranges::min);
  return bound;
}

RowTable informed_step(const Model& model, const RowTable& later) {
  std::vector<double> best(model.states());
  for (Index state = 0; state < best.size(); ++state) best[state] = std::ranges::max(later[state]);
  RowTable bound(model.states(), model.actions());
  PerThread<RowTable::Outcomes> scratch;
  inform_states(model, later, best, 0, model.states(), bound, scratch, [] { return false; });
  return bound;
}

std::optional<RowTable> total_reward_bound(const Model& model, RowTable guess, StateSeen seen,
                                           const Precision& precision) {
  const std::vector<bool> goals = goal_states(model);
  // Where the costs never end the values would fall for ever, and any floor is still a bound.
  const double floor = 2 * std::min(0.0, std::ranges::min(guess.cells()));
  RowTable::Outcomes outcomes;
  std::vector<double> best;
  const auto update = [&](Index state) {
    for (Index action = 0; action < model.actions(); ++action) {
      const bool late =
          seen == StateSeen::kOneStepLate && model.transitions(action, state).size() > 1;
      const double value =
          late ? model.reward(action, state) + guess.informed_value(model, action, state, outcomes)
               : backed_up(model, action, state, best);
      guess[state][action] = goals[state] ? 0 : with_margin(std::max(value, floor));
    }
    best[state] = std::ranges::max(guess[state]);
  };
  const auto sweep = [&] {
    best = best_by_state(guess);
    for (Index state = model.states(); state-- > 0;) update(state);
    for (Index state = 0; state < model.states(); ++state) update(state);
  };
  if (!bound_total_from_above(guess.cells(), sweep, precision)) return std::nullopt;
  return guess;
}

Policy to_policy(const ActionValues& bound, bool finite) {
  const auto states = static_cast<Index>(bound[0].rows());
  Policy policy{.blocks = Blocks(states), .finite = finite};
  for (const RowTable& table : bound) {
    Stage& stage = policy.stages.emplace_back();
    for (Index action = 0; action < table.width(); ++action) {
      Node& node = stage.nodes.emplace_back();
      node.action = action;
      for (Index state = 0; state < states; ++state) node.values.push_back(table[state][action]);
    }
  }
  return policy;
}

Policy blind_policy(const Model& model, std::optional<Index> horizon, const Precision& precision,
                    std::span<const double> terminal) {
  Policy policy{.blocks = Blocks(model.states()), .finite = horizon.has_value()};
  double least_terminal = std::min(0.0, std::ranges::min(last_values(model, terminal)));
  for (Index stage = 0; stage < horizon.value_or(1); ++stage) {
    least_terminal *= model.discount();
    policy.stages.push_back(
        {.nodes = std::vector<Node>(model.actions()),
         .outside = worst_value(model, horizon ? stage + 1 : kInfinity) + least_terminal});
  }
  parallel_for(model.actions(), 1 + kStatesPerJob / model.states(), [&](Index action) {
    std::vector<double> values = last_values(model, terminal);
    if (!horizon) {
      // Right at once wherever the reward does not change along the way.
      for (Index state = 0; state < model.states(); ++state) {
        values[state] = model.reward(action, state) / (1 - model.discount());
      }
      const auto sweep = [&] {
        for (Index state = model.states(); state-- > 0;) {
          values[state] = backed_up_through_loop(model, action, state, values);
        }
      };
      solve_fixed_point(values, model.discount(), Side::kBelow, sweep, precision);
    }
    for (Index stage = 0; stage < policy.stages.size(); ++stage) {
      Node& node = policy.stages[stage].nodes[action];
      const Model& now = model.at_step(horizon.value_or(1) - 1 - stage);
      node.action = action;
      if (!horizon || stage > 0) node.links = links_to(model, action);
      node.values.reserve(model.states());
      for (Index state = 0; state < model.states(); ++state) {
        node.values.push_back(
            std::max(backed_up(now, action, state, values), policy.stages[stage].outside));
      }
      values = node.values;
    }
  });
  return policy;
}

}  // namespace pinch
