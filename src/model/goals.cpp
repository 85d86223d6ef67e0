#include "model/goals.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "model/end_components.hpp"
#include "model/outcome_rewards.hpp"
#include "model/reachability.hpp"
#include "model/support_graph.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

/// An action in a state, numbered `action * states + state`.
using MoveIndex = std::size_t;

/// The states that can lead to a marked one.
std::vector<bool> leading_to(const Model& model, std::vector<bool> marked) {
  Predecessors predecessors(model.states());
  for (const Model* phase : model.phases()) {
    for (Index state = 0; state < model.states(); ++state) {
      for (Index action = 0; !marked[state] && action < model.actions(); ++action) {
        for (const Entry& next : phase->transitions(action, state)) {
          predecessors[next.index].push_back(state);
        }
      }
    }
  }
  return can_reach(std::move(marked), predecessors);
}

template <typename Wanted>
std::optional<MoveIndex> find_move(const EndComponents& found, const Wanted& wanted) {
  for (MoveIndex move = 0; move < found.stays.size(); ++move) {
    if (found.stays[move] && wanted(move)) return move;
  }
  return std::nullopt;
}

/// The shortest way round an end component that starts with this move.
std::string describe_cycle(const Model& model, const EndComponents& found, MoveIndex first) {
  constexpr std::size_t kMostShown = 8;
  const auto origin = static_cast<Index>(first % model.states());
  std::vector<std::optional<MoveIndex>> arrival(model.states());
  std::vector<MoveIndex> queue{first};
  for (std::size_t done = 0; !arrival[origin]; ++done) {
    for (const Entry& next : model.data().transitions.row(queue[done])) {
      if (arrival[next.index]) continue;
      arrival[next.index] = queue[done];
      for (MoveIndex move = next.index; move < found.stays.size(); move += model.states()) {
        if (found.stays[move]) queue.push_back(move);
      }
    }
  }
  std::vector<MoveIndex> cycle{*arrival[origin]};
  while (cycle.back() != first) cycle.push_back(*arrival[cycle.back() % model.states()]);
  std::ranges::reverse(cycle);

  const ModelData& data = model.data();
  std::string text = "the cycle ";
  for (const MoveIndex move : std::span(cycle).first(std::min(cycle.size(), kMostShown))) {
    text +=
        data.states[move % model.states()] + " (" + data.actions[move / model.states()] + ") -> ";
  }
  return text + (cycle.size() > kMostShown ? "... -> " : "") + data.states[origin];
}

[[noreturn]] void refuse(const std::string& cause) {
  throw DiscountError("discount 1 without a horizon needs a finite total, but " + cause +
                      "; give a horizon, or a discount below 1");
}

/// A paying move in an end component whose cycles can pay as much as they cost, if there is one.
/// Relative value iteration bounds each component's best mean reward from both sides (Odoni 1969).
/// States between which the agent moves for free count as one, so that idling is no cycle.
std::optional<MoveIndex> find_break_even(const Model& model, const EndComponents& all,
                                         const EndComponents& free) {
  const double nearly_nothing = -1e-9 * model.max_reward();
  std::vector<double> values(model.states());
  while (true) {
    std::vector<double> gains(model.states(), -kInfinity);
    for (MoveIndex move = 0; move < all.stays.size(); ++move) {
      if (!all.stays[move] || free.stays[move]) continue;
      const Index place = free.component[move % model.states()];
      double gain = model.data().rewards[move] - values[place];
      for (const auto& [next, chance] : model.data().transitions.row(move)) {
        gain += chance * values[free.component[next]];
      }
      gains[place] = std::max(gains[place], gain);
    }
    std::vector<double> least(model.states(), kInfinity);
    std::vector<double> most(model.states(), -kInfinity);
    for (Index state = 0; state < model.states(); ++state) {
      const Index component = all.component[state];
      least[component] = std::min(least[component], gains[free.component[state]]);
      most[component] = std::max(most[component], gains[free.component[state]]);
    }
    const auto paying_where = [&](const std::vector<double>& gain, double floor) {
      return find_move(all, [&](MoveIndex move) {
        return model.data().rewards[move] > 0 && gain[all.component[move % model.states()]] > floor;
      });
    };
    if (const auto move = paying_where(least, 2 * nearly_nothing)) return move;
    if (!paying_where(most, nearly_nothing)) return std::nullopt;
    // Half steps keep a periodic cycle from swinging.
    for (Index place = 0; place < values.size(); ++place) {
      if (gains[place] > -kInfinity) values[place] += gains[place] / 2;
    }
  }
}

}  // namespace

std::vector<bool> goal_states(const Model& model) {
  std::vector<bool> pays(model.states());
  for (const Entry& entry : to_sparse(model.data().terminal_values)) pays[entry.index] = true;
  for (const Model* phase : model.phases()) {
    for (Index action = 0; action < model.actions(); ++action) {
      for (Index state = 0; state < model.states(); ++state) {
        if (phase->reward(action, state) != 0 || reward_varies(phase->data(), action, state))
          pays[state] = true;
      }
    }
  }
  std::vector<bool> goals = leading_to(model, std::move(pays));
  goals.flip();
  return goals;
}

void require_finite_total(const Model& model) {
  const std::vector<double>& rewards = model.data().rewards;
  if (model.max_reward() > 0) {
    const EndComponents costless = end_components(model, [](double reward) { return reward >= 0; });
    if (const auto move = find_move(costless, [&](MoveIndex each) { return rewards[each] > 0; })) {
      refuse("rewards keep mounting up along " + describe_cycle(model, costless, *move));
    }
  }
  if (model.min_reward() >= 0) return;

  const EndComponents all = end_components(model, [](double /*reward*/) { return true; });
  const EndComponents free = end_components(model, [](double reward) { return reward == 0; });
  if (const auto move = find_break_even(model, all, free)) {
    refuse("rewards can make up for the costs again and again, as along " +
           describe_cycle(model, all, *move) + ", so the total grows or swings for ever");
  }
  std::vector<bool> resting(model.states());
  for (MoveIndex move = 0; move < rewards.size(); ++move) {
    if (free.stays[move]) resting[move % model.states()] = true;
  }
  if (may_surely_reach(model, resting)) return;
  const std::vector<bool> hopeful = leading_to(model, resting);
  auto move = find_move(
      all, [&](MoveIndex each) { return rewards[each] < 0 && !hopeful[each % model.states()]; });
  if (!move) move = find_move(all, [&](MoveIndex each) { return rewards[each] < 0; });
  refuse("no policy is sure to reach a goal from the start" +
         (move ? ", and costs keep mounting up along " + describe_cycle(model, all, *move) : ""));
}

Model with_discount(const Model& model, double discount) {
  ModelData data = model.data();
  data.discount = discount;
  return Model(std::move(data));
}

}  // namespace pinch
