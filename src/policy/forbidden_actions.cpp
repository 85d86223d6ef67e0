#include "policy/forbidden_actions.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "model/step_updater.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

bool ruled_out(const Node& node, SparseView belief, const Blocks& blocks) {
  return std::ranges::any_of(belief, [&](const Entry& entry) {
    return value_at(node, entry.index, blocks, kEndlessLoss) <= kEndlessLoss;
  });
}

/// The states in which each node of a controller can be met.
class Meetings {
 public:
  Meetings(const Model& model, const Policy& policy) : policy_(policy), updater_(model) {
    for (const Stage& stage : policy.stages) places_.emplace_back(stage.nodes.size());
  }

  void begin(Index node, SparseView states) {
    meet(static_cast<Index>(places_.size() - 1), node, states);
  }

  void follow_links() {
    for (Belief fresh; !open_.empty(); open_.pop_front()) {
      const auto [stage, id] = open_.front();
      fresh = std::exchange(places_[stage][id].fresh, {});
      std::ranges::sort(fresh, {}, &Entry::index);
      const Index later = stage_after(stage, policy_.finite);
      if (later == kNone) continue;
      const Node& node = policy_.stages[stage].nodes[id];
      for (const Successor& next : updater_.at(step(stage)).successors(fresh, node.action)) {
        const Index link = node.next(next.observation);
        if (link != kNone) meet(later, link, next.belief);
      }
    }
  }

  /// In ascending order.
  const std::vector<Index>& states(Index stage, Index node) const {
    return places_[stage][node].met;
  }
  Index step(Index stage) const { return static_cast<Index>(places_.size()) - 1 - stage; }

 private:
  struct Place {
    std::vector<Index> met;
    Belief fresh;  ///< Those whose links are still to be followed.
  };

  void meet(Index stage, Index node, SparseView states) {
    auto& [met, fresh] = places_[stage][node];
    const std::ptrdiff_t known = std::ssize(met);
    for (const Entry& entry : states) {
      if (std::binary_search(met.begin(), met.begin() + known, entry.index)) continue;
      if (fresh.empty()) open_.emplace_back(stage, node);
      fresh.push_back({entry.index, 1});
      met.push_back(entry.index);
    }
    std::inplace_merge(met.begin(), met.begin() + known, met.end());
  }

  const Policy& policy_;
  StepUpdater updater_;
  std::vector<std::vector<Place>> places_;
  std::deque<std::pair<Index, Index>> open_;
};

}  // namespace

Best best_allowed_node(Best best, const Stage& stage, SparseView belief, const Blocks& blocks,
                       const Model& tables) {
  const auto merit = [&](const Node& node) {
    if (!tables.allows(belief, node.action)) return 0;
    return ruled_out(node, belief, blocks) ? 1 : 2;
  };
  std::pair top(merit(stage.nodes[best.node]), best.value);
  if (top.first == 2) return best;
  for (Index id = 0; id < stage.nodes.size(); ++id) {
    const Node& node = stage.nodes[id];
    const std::pair rank(merit(node), value_at(node, belief, blocks, stage.outside));
    if (rank.first > 0 && rank > top) {
      top = rank;
      best.node = id;
    }
  }
  return {best.node, top.first == 2 ? top.second : -kInfinity};
}

void require_allowed_links(const Model& model, const Policy& controller) {
  if (!model.has_forbidden_actions()) return;
  Meetings meetings(model, controller);
  const Stage& first = controller.first_stage();
  for (const Root& root : model.roots()) {
    const Best best = best_node(first, root.belief, controller.blocks);
    meetings.begin(best_allowed_node(best, first, root.belief, controller.blocks, model).node,
                   root.belief);
  }
  meetings.follow_links();
  for (Index stage = 0; stage < controller.stages.size(); ++stage) {
    const Model& tables = model.at_step(meetings.step(stage));
    for (Index id = 0; id < controller.stages[stage].nodes.size(); ++id) {
      const Index action = controller.stages[stage].nodes[id].action;
      for (const Index state : meetings.states(stage, id)) {
        if (!tables.forbids(action, state)) continue;
        throw InputError(
            fmt::format("the controller can take action '{}' in state '{}', where it is forbidden",
                        model.data().actions[action], model.data().states[state]));
      }
    }
  }
}

void rule_out_unreached(const Model& model, Policy& controller, double least) {
  Meetings meetings(model, controller);
  const Blocks& blocks = controller.blocks;
  for (Index id = 0; id < controller.first_stage().nodes.size(); ++id) {
    const Node& node = controller.first_stage().nodes[id];
    Belief claimed;
    for (const Index state : blocks.states(node.block)) {
      if (node.values[blocks.position(node.block, state)] >= least) claimed.push_back({state, 1});
    }
    meetings.begin(id, claimed);
  }
  meetings.follow_links();
  for (Index stage = 0; stage + 1 < controller.stages.size(); ++stage) {
    std::vector<Node>& nodes = controller.stages[stage].nodes;
    for (Index id = 0; id < nodes.size(); ++id) {
      for (const Index state : blocks.states(nodes[id].block)) {
        if (std::ranges::binary_search(meetings.states(stage, id), state)) continue;
        nodes[id].values[blocks.position(nodes[id].block, state)] = kEndlessLoss;
      }
    }
  }
}

}  // namespace pinch
