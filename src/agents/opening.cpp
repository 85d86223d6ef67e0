#include "agents/opening.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "bounds/lookahead.hpp"
#include "controllers/controller_search.hpp"
#include "model/step_updater.hpp"

namespace pinch {
namespace {

// These keep an opening's cost small beside that of the solve.
constexpr std::size_t kMostBeliefs = 64;
constexpr std::size_t kMostProducts = 4'000'000;

struct History {
  std::string observations;
  Index steps;
  Belief belief;
};

}  // namespace

ActionChooser action_chooser(const Model& model, const Policy& policy) {
  if (const auto* controller = std::get_if<StochasticController>(&policy.form)) {
    return [controller](SparseView belief, Index) -> ValuedAction {
      const Best best = best_node(*controller, belief);
      return {std::ranges::max(controller->nodes[best.node].moves, {}, &Move::probability).action,
              best.value};
    };
  }
  if (const auto* values = std::get_if<LookaheadValues>(&policy.form)) {
    const auto make_valuer = action_valuers(model, policy.blocks, *values);
    return [&model, make_valuer, value = make_valuer()](SparseView belief, Index) -> ValuedAction {
      const Index action = best_action(value, belief, model.actions());
      return {action, value(belief, action)};
    };
  }
  if (!policy.has_vectors()) return {};
  return [&policy](SparseView belief, Index step) -> ValuedAction {
    const Stage& stage = policy.stages[policy.finite ? policy.stages.size() - 1 - step : 0];
    const Best best = best_node(stage, belief, policy.blocks);
    return {stage.nodes[best.node].action, best.value};
  };
}

Opening opening_of(const Model& model, const Policy& policy) {
  const ActionChooser choose = action_chooser(model, policy);
  const std::size_t vectors = node_count(policy) / policy.stages.size();
  if (!choose || (policy.has_vectors() && vectors == 0)) return {};
  const auto is_over = [&](SparseView belief) {
    return std::ranges::all_of(belief, [&](Entry entry) { return model.terminal(entry.index); });
  };

  Opening opening;
  std::deque<History> queue{
      {"", 0, std::ranges::max_element(model.roots(), {}, &Root::probability)->belief}};
  std::set met{fingerprint(queue.front().belief)};
  std::set<Index> taken;
  StepUpdater updater(model);
  for (std::size_t products = 0; !queue.empty() && products < kMostProducts; queue.pop_front()) {
    const History& history = queue.front();
    const Index action = choose(history.belief, history.steps).action;
    products += vectors * history.belief.size();
    if (taken.insert(action).second) opening[history.observations] = model.data().actions[action];
    if (policy.finite && history.steps + 1 == policy.stages.size()) continue;
    for (const Successor& next : updater.at(history.steps).successors(history.belief, action)) {
      if (met.size() == kMostBeliefs) break;
      if (is_over(next.belief) || !met.insert(fingerprint(next.belief)).second) continue;
      queue.push_back({history.observations + (history.steps > 0 ? " " : "") +
                           model.data().observations[next.observation],
                       history.steps + 1,
                       {next.belief.begin(), next.belief.end()}});
    }
  }
  return opening;
}

}  // namespace pinch
