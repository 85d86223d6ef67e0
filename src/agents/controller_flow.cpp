#include "agents/controller_flow.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "controllers/controller_search.hpp"

namespace pinch {
namespace {

const Stage& stage_at(const Policy& policy, Index step) {
  return policy.stages[policy.finite ? policy.stages.size() - 1 - step : 0];
}

}  // namespace

Index start_node(const Policy& controller, SparseView belief) {
  const auto* stochastic = std::get_if<StochasticController>(&controller.form);
  return stochastic != nullptr
             ? best_node(*stochastic, belief).node
             : best_node(controller.first_stage(), belief, controller.blocks).node;
}

std::vector<Move> moves_at(const Policy& controller, Index step, Index node) {
  const auto* stochastic = std::get_if<StochasticController>(&controller.form);
  return stochastic != nullptr ? stochastic->nodes[node].moves
                               : as_stochastic(stage_at(controller, step).nodes[node]).moves;
}

SparseView successors_of(const Model& model, const Move& move, Index observation) {
  const SparseView nodes = move.next(observation);
  if (!nodes.empty()) return nodes;
  throw InputError(fmt::format(
      "the controller has no successor for action '{}' and observation '{}', which can occur",
      model.data().actions[move.action], model.data().observations[observation]));
}

ControllerFlow::ControllerFlow(const World& world, const Policy& controller, double faintest,
                               std::size_t most_work)
    : world_(world),
      model_(world.model()),
      tables_(&model_),
      controller_(controller),
      faintest_(faintest),
      most_work_(most_work),
      stopped_(model_.states()),
      updater_(model_),
      merged_(model_.states()) {
  for (const auto& [probability, belief] : model_.roots()) {
    const Index node = start_node(controller, belief);
    for (const auto& [state, mass] : belief) send(node, state, probability * mass);
  }
  gather();
}

bool ControllerFlow::step(bool last, const OnAction& on_action) {
  const auto* stochastic = std::get_if<StochasticController>(&controller_.form);
  // What one step sends is held in memory.
  const std::size_t most_work = std::min(most_work_, work_ + kUsualWork);
  for (const auto& [node, masses] : masses_) {
    const bool linked =
        stochastic != nullptr
            ? play(stochastic->nodes[node], masses, last, on_action)
            : play(stage_at(controller_, step_).nodes[node], masses, last, on_action);
    if (!linked || work_ > most_work) return false;
  }
  tables_ = &model_.at_step(++step_);
  gather();
  return true;
}

bool ControllerFlow::play(const Node& node, SparseView masses, bool last,
                          const OnAction& on_action) {
  on_action(node.action, 1, masses);
  const bool all_linked = node.links.size() == model_.observations();
  for (const auto& [state, mass] : advance(masses, node.action, 1, last)) {
    for (const auto& [observation, chance] : tables_->emissions(node.action, state)) {
      const Index next = all_linked ? node.links[observation].node : node.next(observation);
      if (next == kNone) return false;
      send(next, state, mass * chance);
    }
  }
  return true;
}

bool ControllerFlow::play(const StochasticNode& node, SparseView masses, bool last,
                          const OnAction& on_action) {
  const bool only_node = std::get<StochasticController>(controller_.form).nodes.size() == 1;
  for (const Move& move : node.moves) {
    on_action(move.action, move.probability, masses);
    for (const auto& [state, mass] : advance(masses, move.action, move.probability, last)) {
      if (only_node) {
        send(0, state, mass);
        continue;
      }
      for (const auto& [observation, chance] : tables_->emissions(move.action, state)) {
        const SparseView successors = move.next(observation);
        if (successors.empty()) return false;
        for (const auto& [next, share] : successors) send(next, state, mass * chance * share);
      }
    }
  }
  return true;
}

/// Takes the action, and returns the masses whose episodes go on.
SparseView ControllerFlow::advance(SparseView masses, Index action, double share, bool last) {
  advanced_.clear();
  for (const auto& [state, mass] : updater_.at(step_).predict(masses, action)) {
    if (last || world_.over(state)) {
      stopped_[state] += share * mass;
    } else if (share * mass >= faintest_) {
      advanced_.push_back({state, share * mass});
    }
  }
  return advanced_;
}

void ControllerFlow::send(Index node, Index state, double mass) {
  if (node >= arriving_.size()) arriving_.resize(node + 1);
  SparseVector& arriving = arriving_[node];
  ++work_;
  if (arriving.empty()) reached_.push_back(node);
  if (!arriving.empty() && arriving.back().index == state) {
    arriving.back().value += mass;
  } else {
    arriving.push_back({state, mass});
  }
}

void ControllerFlow::gather() {
  std::ranges::sort(reached_);
  masses_.resize(reached_.size());
  going_ = 0;
  for (std::size_t place = 0; place < reached_.size(); ++place) {
    auto& [node, states] = masses_[place];
    node = reached_[place];
    for (const auto& [state, mass] : arriving_[node]) merged_.add(state, mass);
    arriving_[node].clear();
    merged_.drain(states);
    going_ += sum(states);
  }
  reached_.clear();
  std::erase_if(masses_, [](const NodeMasses& each) { return each.states.empty(); });
}

}  // namespace pinch
