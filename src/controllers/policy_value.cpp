#include "controllers/policy_value.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "controllers/controller.hpp"
#include "pinch/errors.hpp"
#include "policy/backup.hpp"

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
  return {.tolerance = 1e-10 * scale};
}

/// A search's controller is mostly chains that end in a few loops. Only what a loop leads to needs
/// a fixed point: each other node is backed up once, after its successors.
void evaluate_without_horizon(const Model& model, Policy& policy) {
  Stage& stage = policy.stages[0];
  stage.outside = worst_value(model, kInfinity);
  std::vector<std::size_t> links_in(stage.nodes.size());
  for (const Node& node : stage.nodes) {
    for (const Link& link : node.links) ++links_in[link.node];
  }
  std::vector<Index> chained;  // Each before its successors.
  for (Index id = 0; id < links_in.size(); ++id) {
    if (links_in[id] == 0) chained.push_back(id);
  }
  for (std::size_t done = 0; done < chained.size(); ++done) {
    for (const Link& link : stage.nodes[chained[done]].links) {
      if (--links_in[link.node] == 0) chained.push_back(link.node);
    }
  }

  std::vector<Index> looped;
  for (Index id = 0; id < links_in.size(); ++id) {
    if (links_in[id] > 0) looped.push_back(id);
  }
  Stage loops = std::move(reachable_part(policy, looped).stages[0]);
  evaluate_controller(model, policy.blocks, loops, fine_precision(model));
  for (std::size_t place = 0; place < looped.size(); ++place) {
    stage.nodes[looped[place]].values = std::move(loops.nodes[place].values);
  }

  Backup backup(model, policy.blocks);
  std::ranges::reverse(chained);
  for (const Index id : chained) {
    Node& node = stage.nodes[id];
    node.values.resize(policy.blocks.states(node.block).size());
    backup.values(node, stage, node.values);
  }
}

}  // namespace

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
  if (!policy.finite) return evaluate_without_horizon(model, policy);
  PerThread<Backup> backups([&] { return Backup(model, policy.blocks); });
  const Stage after_the_end;
  for (std::size_t index = 0; index < policy.stages.size(); ++index) {
    Stage& stage = policy.stages[index];
    stage.outside = worst_value(model, static_cast<double>(index + 1));
    parallel_for(stage.nodes.size(), 64, [&](std::size_t each) {
      Node& node = stage.nodes[each];
      if (index == 0) node.links.clear();
      node.values.resize(policy.blocks.states(node.block).size());
      backups.local().values(node, index == 0 ? after_the_end : policy.stages[index - 1],
                             node.values);
    });
  }
}

double exact_return(const Model& model, Policy policy) {
  auto* stochastic = std::get_if<StochasticController>(&policy.form);
  if (stochastic == nullptr && !is_controller(policy)) {
    throw InputError(
        "only a controller can be evaluated exactly, and this policy has no links between nodes");
  }
  if (!policy.finite && model.discount() == 1) {
    throw InputError("exact evaluation needs a horizon or a discount below 1");
  }

  double total = 0;
  if (stochastic != nullptr) {
    const StochasticController stored = *stochastic;
    evaluate_controller(model, *stochastic, fine_precision(model));
    for (const auto& [probability, belief] : model.roots()) {
      total += probability * dot(belief, stochastic->nodes[best_node(stored, belief).node].values);
    }
    return total;
  }
  const std::vector<Index> starts = start_nodes(policy, model);
  evaluate_links(model, policy);
  const Stage& first = policy.first_stage();
  for (std::size_t root = 0; root < starts.size(); ++root) {
    const auto& [probability, belief] = model.roots()[root];
    total +=
        probability * value_at(first.nodes[starts[root]], belief, policy.blocks, first.outside);
  }
  return total;
}

}  // namespace pinch
