// Makes one controller of an `.alpha` file's vectors and a `.pg` file's links.
#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "io/policies/graph.hpp"
#include "io/text/words.hpp"
#include "model/step_updater.hpp"
#include "policy/controller.hpp"
#include "policy/forbidden_actions.hpp"

namespace pinch {
namespace {

/// Where each observation leaves the agent after a node's action, from anywhere in its block.
class BlockOutcomes {
 public:
  struct Outcome {
    Index observation;
    Index block;
  };

  BlockOutcomes(const Model& model, const Blocks& blocks) : blocks_(&blocks), updater_(model) {}

  const std::vector<Outcome>& of(Index block, Index action, Index step = 0) {
    const Model& tables = updater_.model().at_step(step);
    const auto [known, is_new] = outcomes_.try_emplace({&tables, block, action});
    if (!is_new) return known->second;
    Belief everywhere;
    for (const Index state : blocks_->states(block)) {
      if (!tables.forbids(action, state)) everywhere.push_back({state, 1});
    }
    for (const Successor& next : updater_.at(step).successors(everywhere, action)) {
      known->second.push_back({next.observation, blocks_->block_of(next.belief)});
    }
    return known->second;
  }

 private:
  const Blocks* blocks_;
  StepUpdater updater_;
  std::map<std::tuple<const Model*, Index, Index>, std::vector<Outcome>> outcomes_;
};

/// The same vector, at full length.
void widen(Node& node, const Blocks& blocks, double outside) {
  std::vector<double> values;
  for (const Index state : blocks.states(kWhole)) {
    values.push_back(value_at(node, state, blocks, outside));
  }
  node.values = std::move(values);
  node.block = kWhole;
}

/// A vector's values only hint at its block, while a controller must be valued wherever it can be.
/// So each node that can be entered outside its block is widened. Links are followed if there are
/// any.
void widen_where_entered(Policy& policy, const Model& model) {
  Stage& stage = policy.stages[0];
  std::vector<std::optional<Index>> entered(stage.nodes.size());
  std::vector<Index> open;
  const auto enter = [&](Index node, Index block) {
    if (entered[node] == block || entered[node] == kWhole) return;
    entered[node] = entered[node] ? kWhole : block;
    open.push_back(node);
  };
  const std::vector<Index> starts = start_nodes(policy, model);
  for (std::size_t root = 0; root < starts.size(); ++root) {
    enter(starts[root], policy.blocks.block_of(model.roots()[root].belief));
  }
  BlockOutcomes outcomes(model, policy.blocks);
  while (!open.empty()) {
    Node& node = stage.nodes[open.back()];
    const Index block = entered[open.back()].value_or(kWhole);
    open.pop_back();
    if (node.block != kWhole && node.block != block) widen(node, policy.blocks, stage.outside);
    for (const auto& [observation, next_block] : outcomes.of(block, node.action)) {
      if (const Index next = node.next(observation); next != kNone) enter(next, next_block);
    }
  }
}

/// Confines each later node of an unrolled controller to the block in which it is reached.
void pass_down_blocks(Policy& graph, const Model& model) {
  BlockOutcomes outcomes(model, graph.blocks);
  for (std::size_t stage = graph.stages.size() - 1; stage > 0; --stage) {
    std::vector<Node>& later = graph.stages[stage - 1].nodes;
    std::vector<bool> reached(later.size());
    const auto step = static_cast<Index>(graph.stages.size() - 1 - stage);
    for (const Node& node : graph.stages[stage].nodes) {
      for (const auto& [observation, block] : outcomes.of(node.block, node.action, step)) {
        const Index next = node.next(observation);
        if (next == kNone) continue;
        later[next].block = !reached[next] || later[next].block == block ? block : kWhole;
        reached[next] = true;
      }
    }
  }
}

/// Values are compared to this share of their size, since the graph's are worked out anew.
constexpr double kRounding = 1e-6;

/// Whether the vectors could be those of the evaluated stage: earned by it, and no worse than any
/// policy of that many steps, unless lower values stand for what is forbidden.
bool earns(const Stage& evaluated, const Stage& vectors, const Model& model) {
  const double floor = model.has_forbidden_actions() ? -kInfinity : evaluated.outside;
  for (std::size_t index = 0; index < vectors.nodes.size(); ++index) {
    const std::vector<double>& earned = evaluated.nodes[index].values;
    const auto [lowest, highest] = std::ranges::minmax(earned);
    const double slack = kRounding * std::max({-lowest, highest, -evaluated.outside});
    for (std::size_t state = 0; state < earned.size(); ++state) {
      const double claimed = vectors.nodes[index].values[state];
      if (claimed > earned[state] + slack || claimed < floor - slack) return false;
    }
  }
  return true;
}

bool attach_unrolled_graph(Policy& vectors, Policy graph, const Model& model) {
  Stage& stored = vectors.stages[0];
  // What lies above the worst that can happen is a claim, which later steps must be able to keep.
  const double worst =
      worst_value(model, static_cast<double>(graph.stages.size()), model.data().terminal_values);
  if (stored.outside > worst * (1 - kRounding)) {
    for (Node& node : stored.nodes) widen(node, vectors.blocks, stored.outside);
  }
  widen_where_entered(vectors, model);

  graph.blocks = vectors.blocks;
  std::vector<Node>& first = graph.stages.back().nodes;
  for (std::size_t node = 0; node < first.size(); ++node) {
    first[node].block = stored.nodes[node].block;
  }
  pass_down_blocks(graph, model);
  evaluate_graph(graph, model);
  const bool earned = earns(graph.first_stage(), stored, model);
  for (std::size_t node = 0; node < first.size(); ++node) {
    first[node].values = std::move(stored.nodes[node].values);
  }
  if (graph.blocks.size() > 1) graph.stages.back().outside = stored.outside;
  if (model.has_forbidden_actions()) rule_out_unreached(model, graph, worst * (1 + kRounding));
  vectors = std::move(graph);
  return earned;
}

/// One value of a controller is its reward plus `discount` times the mean value `later`.
struct Equation {
  double discount;
  double later;
};

std::vector<Equation> sample_equations(const Policy& policy, const Model& model) {
  constexpr std::size_t kSamples = 16;  // Of the nodes, and of the states of each.
  const Stage& stage = policy.stages[0];
  BeliefUpdater updater(model);
  std::vector<Equation> equations;
  for (std::size_t row = 0; row < stage.nodes.size(); row += 1 + stage.nodes.size() / kSamples) {
    const Node& node = stage.nodes[row];
    const std::span<const Index> states = policy.blocks.states(node.block);
    for (std::size_t at = 0; at < states.size(); at += 1 + states.size() / kSamples) {
      if (node.values[at] <= kEndlessLoss) continue;
      double later = 0;
      for (const Successor& next : updater.successors(Belief{{states[at], 1}}, node.action)) {
        const Index link = node.next(next.observation);
        later += next.probability * (link == kNone ? kInfinity
                                                   : value_at(stage.nodes[link], next.belief,
                                                              policy.blocks, stage.outside));
      }
      const double discount = (node.values[at] - model.reward(node.action, states[at])) / later;
      if (discount > 0 && discount <= 1 + kRounding) equations.push_back({discount, later});
    }
  }
  return equations;
}

/// Another discount that explains most values, where the model's leaves some of them unearned.
/// A miss alone proves nothing, since value iteration that has not converged misses too. But it
/// misses by about a constant, which no one discount explains for values of different sizes.
std::optional<double> discount_solved_for(const Policy& policy, const Model& model) {
  constexpr double kAgreement = 0.01;  // A share of the distance between the discounts.
  constexpr double kSpread = 0.1;      // A share of the values' size.
  std::vector<Equation> equations = sample_equations(policy, model);
  if (equations.empty()) return std::nullopt;
  std::ranges::sort(equations, {}, &Equation::discount);
  const double median = equations[equations.size() / 2].discount;
  const double excess = median - model.discount();
  const std::size_t others = std::erase_if(equations, [&](const Equation& equation) {
    return std::abs(equation.discount - median) > kAgreement * std::abs(excess);
  });
  if (std::abs(excess) <= kRounding || others >= equations.size()) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(equations, {}, &Equation::later);
  const bool unearned = excess * low.later > 0 || excess * high.later > 0;
  const bool spread = high.later - low.later > kSpread * std::max(-low.later, high.later);
  return unearned && spread ? std::optional(median) : std::nullopt;
}

}  // namespace

std::optional<std::string> why_no_pair(const Policy& vectors, const Policy& graph) {
  const std::vector<Node>& stored = vectors.first_stage().nodes;
  const std::vector<Node>& first = graph.first_stage().nodes;
  if (first.size() != stored.size()) {
    return fmt::format("the graph has {} for {}", counted(first.size(), "node"),
                       counted(stored.size(), "vector"));
  }
  if (!std::ranges::equal(first, stored, {}, &Node::action, &Node::action)) {
    return "the graph's actions are not the vectors'";
  }
  return std::nullopt;
}

std::optional<std::string> attach_graph(Policy& vectors, Policy graph, const Model& model) {
  if (graph.finite) {
    if (attach_unrolled_graph(vectors, std::move(graph), model)) return std::nullopt;
    return fmt::format(
        "is for {}, which would not earn its vectors at discount {}, so it was solved with "
        "terminal values, which need a .json file, or with another discount",
        counted(vectors.stages.size(), "step"), model.discount());
  }
  for (std::size_t node = 0; node < graph.stages[0].nodes.size(); ++node) {
    vectors.stages[0].nodes[node].links = std::move(graph.stages[0].nodes[node].links);
  }
  if (vectors.blocks.size() > 1) widen_where_entered(vectors, model);
  const std::optional<double> solved_for = discount_solved_for(vectors, model);
  if (!solved_for) return std::nullopt;
  return fmt::format(
      "was made for a discount of about {:.5g}, and would not earn its vectors at {}", *solved_for,
      model.discount());
}

}  // namespace pinch
