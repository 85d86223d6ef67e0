#include "controllers/policy_value.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/parallel.hpp"
#include "controllers/controlled_chain.hpp"
#include "controllers/controller_sweep.hpp"
#include "controllers/repeated_controller.hpp"
#include "controllers/total_reward.hpp"
#include "pinch/errors.hpp"
#include "policy/backup.hpp"
#include "policy/controller.hpp"
#include "policy/forbidden_actions.hpp"

namespace pinch {
namespace {

/// Backs up stochastic nodes against the values of all nodes, which stand one after another.
class StochasticSweep {
 public:
  StochasticSweep(const Model& model, std::span<double> values)
      : model_(&model),
        values_(values),
        worst_(worst_value(model, kInfinity)),
        successors_(model.observations()),
        arrival_(model.states()),
        total_(model.states()) {}

  void update(const StochasticNode& node, std::span<double> out) {
    std::fill(total_.begin(), total_.end(), 0);
    for (const Move& move : node.moves) {
      find_arrival_values(move);
      for (Index state = 0; state < model_->states(); ++state) {
        const double later = dot(model_->transitions(move.action, state), arrival_);
        total_[state] +=
            move.probability * (model_->reward(move.action, state) + model_->discount() * later);
      }
    }
    std::copy(total_.begin(), total_.end(), out.begin());
  }

 private:
  void find_arrival_values(const Move& move) {
    const std::size_t states = model_->states();
    for (const StochasticLink& link : move.links) successors_[link.observation] = link.nodes;
    for (Index state = 0; state < states; ++state) {
      double value = 0;
      for (const auto& [observation, chance] : model_->emissions(move.action, state)) {
        if (successors_[observation].empty()) value += chance * worst_;
        for (const auto& [node, share] : successors_[observation]) {
          value += chance * share * values_[node * states + state];
        }
      }
      arrival_[state] = value;
    }
    for (const StochasticLink& link : move.links) successors_[link.observation] = {};
  }

  const Model* model_;
  std::span<double> values_;
  double worst_;
  std::vector<SparseView> successors_;
  std::vector<double> arrival_;
  std::vector<double> total_;
};

/// A huge penalty that the policy avoids must not loosen it, so the smallest reward sets the scale.
Precision fine_precision(const Model& model) {
  double scale = kInfinity;
  for (const double reward : model.data().rewards) {
    if (reward != 0) scale = std::min(scale, std::abs(reward));
  }
  return {.tolerance = std::isfinite(scale) ? 1e-10 * scale : 1};
}

/// For each node, how many links lead to it from a loop, or from a node that a loop leads to.
std::vector<std::size_t> links_from_loops(const Stage& controller, std::span<const Index> order) {
  std::vector<std::size_t> links_in(controller.nodes.size());
  for (const Index id : order) {
    for (const Link& link : controller.nodes[id].links) ++links_in[link.node];
  }
  for (std::size_t place = order.size(); place-- > 0;) {
    if (links_in[order[place]] > 0) continue;
    for (const Link& link : controller.nodes[order[place]].links) --links_in[link.node];
  }
  return links_in;
}

/// Raises a terminal state's value in every node to the least that any link can lead to for good:
/// nothing, or what an earned node or one of another block has there.
void restore_terminal_value(const Model& model, const Blocks& blocks, Stage& controller,
                            Index earned, Index state) {
  double least = 0;
  std::vector<double*> values;
  for (Index id = earned; id < controller.nodes.size(); ++id) {
    Node& node = controller.nodes[id];
    if (!blocks.contains(node.block, state)) continue;
    values.push_back(&node.values[blocks.position(node.block, state)]);
    for (const Entry& emission : model.emissions(node.action, state)) {
      const Index next = node.next(emission.index);
      if (next == kNone) return;
      if (next >= earned && blocks.contains(controller.nodes[next].block, state)) continue;
      least = std::min(least, value_at(controller.nodes[next], state, blocks, controller.outside));
    }
  }
  for (double* value : values) *value = std::max(*value, least);
}

double total_from(const Model& model,
                  const std::function<double(std::size_t, Index)>& value_at_root) {
  double total = 0;
  for (std::size_t root = 0; root < model.roots().size(); ++root) {
    for (const auto& [state, mass] : model.roots()[root].belief) {
      const double value = value_at_root(root, state);
      if (value == kEndlessLoss) {
        throw InputError("this policy's rewards may never stop, so it has no total at discount 1");
      }
      total += model.roots()[root].probability * mass * value;
    }
  }
  return total;
}

double exact_return(const Model& model, StochasticController controller) {
  if (model.has_forbidden_actions() || model.changes()) {
    throw InputError(
        "exact evaluation of a stochastic controller takes no forbidden actions or changes by "
        "step");
  }
  std::vector<Index> starts;
  starts.reserve(model.roots().size());
  for (const Root& root : model.roots()) starts.push_back(best_node(controller, root.belief).node);
  std::optional<RepeatedController> ending;
  if (const auto horizon = controller.horizon ? controller.horizon : model.data().horizon) {
    ending = {*horizon, model.data().terminal_values};
  }
  if (ending || model.discount() == 1) {
    evaluate_without_discounting(model, controller, ending, fine_precision(model));
  } else {
    evaluate_controller(model, controller, fine_precision(model));
  }
  return total_from(model, [&](std::size_t root, Index state) {
    return controller.nodes[starts[root]].values[state];
  });
}

}  // namespace

/// A search's controller is mostly chains that end in a few loops. Only what a loop leads to needs
/// a fixed point: each other node is backed up once, after its successors.
double evaluate_controller(const Model& model, const Blocks& blocks, Stage& controller,
                           const Precision& precision, Index earned) {
  std::vector<Index> order = successors_first(controller, earned);
  const std::vector<std::size_t> links_in = links_from_loops(controller, order);
  const auto chains =
      std::stable_partition(order.begin(), order.end(), [&](Index id) { return links_in[id] > 0; });

  ControllerSweep loops(model, blocks, controller, {order.begin(), chains});
  const ControllerSweep::Update back_up = [&](Backup& backup, const Node& node, std::size_t first,
                                              std::span<double> out) {
    backup.values(node, controller, out);
    loops.repeat_self_loops(node, first, out);
  };
  const double error = solve_fixed_point(
      loops.values(), model.discount(), Side::kBelow, [&] { loops.sweep(back_up); }, precision);
  const double worst = worst_value(model, kInfinity);
  for (double& value : loops.values()) value = std::max(value, worst);
  loops.publish();

  Backup backup(model, blocks);
  for (const Index id : std::span(chains, order.end())) {
    Node& node = controller.nodes[id];
    node.values.resize(blocks.states(node.block).size());
    backup.values(node, controller, node.values);
  }
  return error;
}

void raise_earned_values(const Model& model, const Blocks& blocks, Stage& controller, Index earned,
                         const std::function<bool()>& stop) {
  const std::vector<Index> order = successors_first(controller, earned);
  for (const Index state : blocks.states(kWhole)) {
    if (model.terminal(state)) restore_terminal_value(model, blocks, controller, earned, state);
  }
  ControllerSweep nodes(model, blocks, controller, order);
  while (!stop()) {
    nodes.sweep([&](Backup& backup, const Node& node, std::size_t first, std::span<double> out) {
      backup.values(node, controller, out);
      nodes.repeat_self_loops(node, first, out);
    });
  }
}

double evaluate_controller(const Model& model, StochasticController& controller,
                           const Precision& precision) {
  const std::size_t states = model.states();
  std::vector<double> values;
  for (StochasticNode& node : controller.nodes) {
    node.values.resize(states);
    values.insert(values.end(), node.values.begin(), node.values.end());
  }
  const auto slice = [&](std::size_t node) {
    return std::span(values).subspan(node * states, states);
  };
  StochasticSweep sweeper(model, values);
  const auto sweep = [&] {
    for (std::size_t node = 0; node < controller.nodes.size(); ++node) {
      sweeper.update(controller.nodes[node], slice(node));
    }
  };
  const double error = solve_fixed_point(values, model.discount(), Side::kBelow, sweep, precision);
  for (std::size_t node = 0; node < controller.nodes.size(); ++node) {
    controller.nodes[node].values.assign(slice(node).begin(), slice(node).end());
  }
  return error;
}

void evaluate_links(const Model& model, Policy& policy) {
  if (const auto* form = std::get_if<RepeatedController>(&policy.form)) {
    RepeatedController ending{form->horizon, model.data().terminal_values};
    policy = repeated(model, std::move(policy), std::move(ending), fine_precision(model));
    return;
  }
  if (!policy.finite) {
    Stage& stage = policy.stages[0];
    stage.outside = worst_value(model, kInfinity);
    if (model.discount() < 1) {
      evaluate_controller(model, policy.blocks, stage, fine_precision(model));
    } else {
      evaluate_total_reward(model, policy.blocks, stage, fine_precision(model));
    }
    return;
  }
  const std::vector<double>& terminal_values = model.data().terminal_values;
  const Model* tables = nullptr;
  std::optional<PerThread<Backup>> backups;
  const Stage after_the_end;
  for (std::size_t index = 0; index < policy.stages.size(); ++index) {
    const Model& now = model.at_step(static_cast<Index>(policy.stages.size() - 1 - index));
    if (std::exchange(tables, &now) != &now)
      backups.emplace([&] { return Backup(*tables, policy.blocks); });
    Stage& stage = policy.stages[index];
    stage.outside = worst_value(model, static_cast<double>(index + 1), terminal_values);
    parallel_for(stage.nodes.size(), 64, [&](std::size_t each) {
      Node& node = stage.nodes[each];
      const std::span<const Index> states = policy.blocks.states(node.block);
      if (index == 0) node.links.clear();
      node.values.resize(states.size());
      backups->local().values(node, index == 0 ? after_the_end : policy.stages[index - 1],
                              node.values);
      if (index > 0 || terminal_values.empty()) return;
      for (std::size_t at = 0; at < states.size(); ++at) {
        node.values[at] +=
            model.discount() * dot(now.transitions(node.action, states[at]), terminal_values);
      }
    });
  }
}

double exact_return(const Model& model, Policy policy) {
  if (auto* stochastic = std::get_if<StochasticController>(&policy.form)) {
    return exact_return(model, std::move(*stochastic));
  }
  if (!is_controller(policy)) {
    throw InputError(
        "only a controller can be evaluated exactly, and this policy has no links between nodes");
  }
  const bool repeats = std::holds_alternative<RepeatedController>(policy.form);
  const bool ends = model.data().horizon || !model.data().terminal_values.empty();
  if (!policy.finite && (model.changes() || (ends && !repeats))) {
    throw InputError(
        "a model with a horizon, changes or terminal values has exact values only for a policy "
        "with a horizon");
  }
  require_allowed_links(model, policy);

  const std::vector<Index> starts = start_nodes(policy, model);
  evaluate_links(model, policy);
  const Stage& first = policy.first_stage();
  return total_from(model, [&](std::size_t root, Index state) {
    return value_at(first.nodes[starts[root]], state, policy.blocks, first.outside);
  });
}

}  // namespace pinch
