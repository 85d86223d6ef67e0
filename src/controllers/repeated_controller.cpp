#include "controllers/repeated_controller.hpp"

#include <algorithm>
#include <utility>

#include "base/horizon_sweeps.hpp"
#include "base/parallel.hpp"
#include "policy/backup.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

/// Backs a controller up, one step after another, from its terminal values.
class Countdown {
 public:
  Countdown(const Model& model, const Blocks& blocks, Stage controller,
            std::span<const double> terminal)
      : model_(model), blocks_(blocks), now_(std::move(controller)), later_(now_) {
    can_leave_blocks_ = can_leave_blocks();
    now_.outside = terminal.empty() ? 0 : std::min(0.0, std::ranges::min(terminal));
    for (Node& node : now_.nodes) {
      node.values.clear();
      for (const Index state : blocks.states(node.block)) {
        node.values.push_back(terminal.empty() ? 0 : terminal[state]);
      }
    }
  }

  StepChange add_step() {
    std::swap(now_, later_);
    std::vector<StepChange> changes(now_.nodes.size());
    parallel_for(now_.nodes.size(), kNodesPerJob, [&](std::size_t id) {
      Node& node = now_.nodes[id];
      backups_.local().values(node, later_, node.values);
      changes[id].note(later_.nodes[id].values, node.values);
    });
    now_.outside = std::min(0.0, model_.min_reward()) + model_.discount() * later_.outside;
    StepChange change;
    for (const auto& [least, most] : changes) {
      change.note(least);
      change.note(most);
    }
    if (can_leave_blocks_) change.note(now_.outside - later_.outside);
    return change;
  }

  Stage& stage() { return now_; }

 private:
  static constexpr std::size_t kNodesPerJob = 32;

  /// Whether some link leads to a node that has no value for a state in which it can be taken.
  bool can_leave_blocks() {
    for (Node& node : later_.nodes) node.values.assign(blocks_.states(node.block).size(), 0);
    later_.outside = 1;
    std::vector<double> chances;
    return std::ranges::any_of(later_.nodes, [&](const Node& node) {
      chances.resize(node.values.size());
      backups_.local().expected_later(node, later_, chances);
      return std::ranges::max(chances) > 0;
    });
  }

  const Model& model_;
  const Blocks& blocks_;
  Stage now_;
  Stage later_;
  bool can_leave_blocks_ = false;
  PerThread<Backup> backups_{[this] { return Backup(model_, blocks_); }};
};

}  // namespace

double discount_for_horizon(const Model& model, double steps) {
  return model.discount() * (1 - 1 / std::max(steps, 2.0));
}

Policy repeated(const Model& model, Policy controller, RepeatedController form,
                const Precision& precision) {
  Countdown countdown(model, controller.blocks, std::move(controller.stages[0]),
                      form.terminal_values);
  const double rest = sweep_for_horizon(
      form.horizon, model.discount(), Side::kBelow, [&] { return countdown.add_step(); },
      precision);
  Stage& stage = controller.stages[0] = std::move(countdown.stage());
  for (Node& node : stage.nodes) {
    for (double& value : node.values) value += rest;
  }
  stage.outside = worst_value(model, form.horizon, form.terminal_values);
  controller.form = std::move(form);
  return controller;
}

Policy in_stages(const Model& model, const Policy& repeated) {
  const auto& form = std::get<RepeatedController>(repeated.form);
  Policy policy{.blocks = repeated.blocks, .finite = true};
  Countdown countdown(model, repeated.blocks, repeated.stages[0], form.terminal_values);
  while (policy.stages.size() < form.horizon) {
    countdown.add_step();
    policy.stages.push_back(countdown.stage());
  }
  for (Node& node : policy.stages[0].nodes) node.links.clear();
  keep_reachable(policy, start_nodes(policy, model));
  return policy;
}

double values_in_stages(const Policy& repeated) {
  double values = 0;
  for (const Node& node : repeated.stages[0].nodes) {
    values += static_cast<double>(node.values.size() + node.links.size());
  }
  return values * std::get<RepeatedController>(repeated.form).horizon;
}

Policy in_one_stage(const Model& model, const Policy& staged) {
  Policy policy{.blocks = staged.blocks, .stages = {{.outside = staged.first_stage().outside}}};
  std::vector<Node>& nodes = policy.stages[0].nodes;
  Index first_of_later = 0;
  for (const Stage& stage : staged.stages) {
    const auto first = static_cast<Index>(nodes.size());
    for (const Node& node : stage.nodes) {
      for (Link& link : nodes.emplace_back(node).links) link.node += first_of_later;
    }
    first_of_later = first;
  }
  const std::vector<Link> again = links_to(model, first_of_later + start_nodes(staged, model)[0]);
  for (std::size_t id = 0; id < staged.stages[0].nodes.size(); ++id) nodes[id].links = again;
  return policy;
}

}  // namespace pinch
