// The next situation depends on the observation, which a model draws after the next state. So a
// step first draws the state together with the situation, and then one of the observations that
// lead there. A state gets a copy whenever one action must reach it with two such sets.
#include "model/shielded_model.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "model/twin_actions.hpp"
#include "model/unroll.hpp"

namespace pinch {
namespace {

class Builder {
 public:
  Builder(const Model& model, const Shield& shield) : model_(model), shield_(shield) {
    double entries = 0;
    for (Index situation = 0; situation < shield.size(); ++situation) {
      firsts_.push_back(static_cast<Index>(states_.size()));
      for (const Index state : shield.states(situation)) {
        states_.push_back({situation, state});
        for (Index action = 0; action < model.actions(); ++action) {
          entries += static_cast<double>(model.transitions(action, state).size() +
                                         model.emissions(action, state).size());
        }
      }
    }
    constexpr double kOverhead = 3;  // Rows are gathered before they are put in order.
    require_room_for_model(kOverhead * static_cast<double>(states_.size()) * model.actions(),
                           kOverhead * entries, "with the forbidden actions built in");
    emissions_.resize(states_.size() * model.actions());
    for (Index situation = 0; situation < shield.size(); ++situation) {
      for (Index action = 0; action < model.actions(); ++action) add_moves(situation, action);
    }
  }

  ShieldedModel finish(Index visible_values) && {
    const std::vector<Index> order = number_states(visible_values);
    ShieldedModel result{.data = {.actions = model_.data().actions,
                                  .observations = model_.data().observations,
                                  .discount = model_.discount(),
                                  .objective = model_.data().objective,
                                  .visible_values = visible_values},
                         .members = std::vector<std::vector<Index>>(shield_.size())};
    std::vector<std::string> names;
    for (const Index id : order) {
      if (id != kNone) result.members[states_[id].situation].push_back(states_[id].number);
      result.origins.push_back(id == kNone ? 0 : states_[id].origin);
      names.push_back(model_.data().states[result.origins.back()]);
    }
    result.data.states = Names(std::move(names));
    for (Index action = 0; action < model_.actions(); ++action)
      add_rows(action, order, result.data);
    for (std::size_t root = 0; root < model_.roots().size(); ++root) {
      const auto& [probability, belief] = model_.roots()[root];
      for (const auto& [state, mass] : belief) {
        const Index id = original(shield_.starts()[root], state);
        result.data.start.push_back({states_[id].number, probability * mass});
      }
    }
    std::ranges::sort(result.data.start, {}, &Entry::index);
    return result;
  }

 private:
  struct State {
    Index situation;
    Index origin;
    Index copy = kNone;  ///< The next state with the same situation and origin.
    Index number = 0;
  };

  Index original(Index situation, Index state) const {
    const std::span<const Index> states = shield_.states(situation);
    return firsts_[situation] +
           static_cast<Index>(std::ranges::lower_bound(states, state) - states.begin());
  }

  /// The first copy in which the action can emit just so.
  Index reached_with(Index id, Index action, const SparseVector& emissions) {
    for (;; id = states_[id].copy) {
      SparseVector& row = emissions_[std::size_t{id} * model_.actions() + action];
      if (row.empty()) row = emissions;
      if (row == emissions) return id;
      if (states_[id].copy != kNone) continue;
      states_[id].copy = static_cast<Index>(states_.size());
      states_.push_back({states_[id].situation, states_[id].origin});
      emissions_.resize(states_.size() * model_.actions());
    }
  }

  /// How reaching a state divides among the situations that may follow.
  SparseVector arrivals(Index situation, Index action, Index reached) {
    const Index taken = shield_.safe_action(situation, action);
    std::map<Index, SparseVector> by_situation;
    for (const Entry& seen : model_.emissions(taken, reached)) {
      by_situation[shield_.next(situation, taken, seen.index)].push_back(seen);
    }
    SparseVector shares;
    for (auto& [next, emissions] : by_situation) {
      const double share = by_situation.size() == 1 ? 1 : normalize(emissions);
      shares.push_back({reached_with(original(next, reached), action, emissions), share});
    }
    return shares;
  }

  void add_moves(Index situation, Index action) {
    std::map<Index, SparseVector> known;
    SparseVector row;
    for (const Index state : shield_.states(situation)) {
      row.clear();
      for (const auto& [reached, chance] :
           model_.transitions(shield_.safe_action(situation, action), state)) {
        SparseVector& shares = known[reached];
        if (shares.empty()) shares = arrivals(situation, action, reached);
        for (const auto& [id, share] : shares) {
          if (chance * share > 0) row.push_back({id, chance * share});
        }
      }
      moves_.add_row(row);
    }
  }

  /// Returns the states by number. `kNone` fills the visible values up to one size.
  std::vector<Index> number_states(Index visible_values) {
    std::vector<std::vector<Index>> groups(visible_values);
    for (Index first = 0; first < moves_.rows() / model_.actions(); ++first) {
      std::vector<Index>& group =
          groups[model_.visible_part(states_[first].origin) % visible_values];
      for (Index id = first; id != kNone; id = states_[id].copy) group.push_back(id);
    }
    std::size_t width = 0;
    for (const std::vector<Index>& group : groups) width = std::max(width, group.size());
    require_room_for_model(static_cast<double>(width) * visible_values * model_.actions(), 0,
                           "with the forbidden actions built in");
    std::vector<Index> order;
    for (const std::vector<Index>& group : groups) {
      for (const Index id : group) {
        states_[id].number = static_cast<Index>(order.size());
        order.push_back(id);
      }
      order.resize(order.size() + width - group.size(), kNone);
    }
    return order;
  }

  SparseVector transitions(const State& state, Index action) const {
    const std::size_t first = firsts_[state.situation];
    const SparseView move =
        moves_.row(first * model_.actions() + action * shield_.states(state.situation).size() +
                   (original(state.situation, state.origin) - first));
    SparseVector row(move.begin(), move.end());
    for (Entry& entry : row) entry.index = states_[entry.index].number;
    std::ranges::sort(row, {}, &Entry::index);
    return row;
  }

  void add_rows(Index action, const std::vector<Index>& order, ModelData& data) const {
    const SparseVector never_made{{0, 1}};
    for (Index number = 0; number < order.size(); ++number) {
      const Index id = order[number];
      if (id == kNone) {
        data.transitions.add_row(SparseVector{{number, 1}});
        data.emissions.add_row(never_made);
        data.rewards.push_back(0);
        continue;
      }
      const State& state = states_[id];
      const SparseVector& emissions = emissions_[std::size_t{id} * model_.actions() + action];
      data.transitions.add_row(transitions(state, action));
      data.emissions.add_row(emissions.empty() ? never_made : emissions);
      data.rewards.push_back(
          model_.reward(shield_.safe_action(state.situation, action), state.origin));
    }
  }

  const Model& model_;
  const Shield& shield_;
  std::vector<State> states_;            ///< Those of each situation in turn, and then the copies.
  std::vector<Index> firsts_;            ///< By situation.
  SparseMatrix moves_;                   ///< By situation, action and state, without the copies.
  std::vector<SparseVector> emissions_;  ///< By state and action; empty if never reached so.
};

}  // namespace

bool needs_no_shield(const Model& model, const Shield& shield) {
  if (!shield.by_blocks()) return false;
  for (Index situation = 0; situation < shield.size(); ++situation) {
    for (Index action = 0; action < model.actions(); ++action) {
      const Index taken = shield.safe_action(situation, action);
      const auto same = [&](Index state) { return same_in(model, taken, action, state); };
      if (taken != action && !std::ranges::all_of(shield.states(situation), same)) return false;
    }
  }
  return true;
}

ShieldedModel shielded_model(const Model& model, const Shield& shield, Index visible_values) {
  return Builder(model, shield).finish(visible_values);
}

}  // namespace pinch
