#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "controllers/controller.hpp"
#include "controllers/policy_value.hpp"
#include "io/policies/graph.hpp"
#include "io/policies/scanner.hpp"
#include "io/text/words.hpp"
#include "model/belief.hpp"

namespace pinch {
namespace {

/// A short file can describe a controller whose values would fill any memory.
constexpr std::size_t kMostValues = 100'000'000;

std::vector<Node> read_rows(const Source& source, const Model& model) {
  Scanner scanner(source);
  std::vector<Node> nodes;
  Index highest = 0;
  std::size_t highest_offset = 0;
  while (scanner.skip_to_word()) {
    const std::size_t line = scanner.offset();
    if (scanner.index("the number of a node") != nodes.size()) {
      source.fail(line, fmt::format("expected node {}: nodes count up from 0", nodes.size()));
    }
    Node node{.action = scanner.index("the node's action")};
    if (node.action >= model.actions()) {
      source.fail(line, no_such_action(node.action, model.actions()));
    }
    Index found = 0;
    for (std::string_view word = scanner.word(); !word.empty(); word = scanner.word(), ++found) {
      if (word == "-" || is_keyword(word, "x")) continue;
      node.links.push_back({found, scanner.index(word, "'-' or a successor")});
      if (node.links.back().node > highest) highest_offset = source.offset_of(word);
      highest = std::max(highest, node.links.back().node);
    }
    if (found != model.observations()) {
      source.fail(line, misfit(found, "successor", model.observations(), "observation"));
    }
    nodes.push_back(std::move(node));
  }
  if (highest >= nodes.size()) {
    source.fail(highest_offset,
                fmt::format("there is no node {}, as the last is {}; pomdp-solve writes such a "
                            "graph when it stops before converging, and only its .alpha is of use",
                            highest, nodes.size() - 1));
  }
  return nodes;
}

/// Splits the rows into the stages of an unrolled controller; none if they are not one.
std::vector<Stage> unrolled_stages(const std::vector<Node>& rows) {
  std::vector<Stage> stages;
  std::size_t later_end = rows.size();
  for (std::size_t end = rows.size(); end > 0;) {
    const auto in_stage = [&](const Node& node) {
      return node.links.empty() == stages.empty() &&
             std::ranges::all_of(node.links, [&](const Link& link) {
               return link.node >= end && link.node < later_end;
             });
    };
    std::size_t begin = end;
    while (begin > 0 && in_stage(rows[begin - 1])) --begin;
    if (begin == end) return {};
    stages.push_back({.nodes = {rows.begin() + begin, rows.begin() + end}});
    for (Node& node : stages.back().nodes) {
      for (Link& link : node.links) link.node -= end;
    }
    later_end = std::exchange(end, begin);
  }
  return stages;
}

/// Confines each later node of an unrolled controller to the block in which it is reached.
void pass_down_blocks(Policy& graph, const Model& model) {
  BeliefUpdater updater(model);
  // By block and action: the observations that can follow, each with its block for a node.
  std::map<std::pair<Index, Index>, std::vector<Link>> outcomes;
  const auto outcomes_of = [&](const Node& node) -> const std::vector<Link>& {
    const auto [known, is_new] = outcomes.try_emplace({node.block, node.action});
    if (!is_new) return known->second;
    Belief everywhere;
    for (const Index state : graph.blocks.states(node.block)) everywhere.push_back({state, 1});
    for (const Successor& next : updater.successors(everywhere, node.action)) {
      known->second.push_back({next.observation, graph.blocks.block_of(next.belief)});
    }
    return known->second;
  };

  for (std::size_t stage = graph.stages.size() - 1; stage > 0; --stage) {
    std::vector<Node>& later = graph.stages[stage - 1].nodes;
    std::vector<bool> reached(later.size());
    for (const Node& node : graph.stages[stage].nodes) {
      for (const auto& [observation, block] : outcomes_of(node)) {
        const Index next = node.next(observation);
        if (next == kNone) continue;
        later[next].block = !reached[next] || later[next].block == block ? block : kWhole;
        reached[next] = true;
      }
    }
  }
}

/// Whether the vectors could be those of the evaluated stage: earned by it, and no worse than any
/// policy of that many steps.
bool earns(const Stage& evaluated, const Stage& vectors) {
  for (std::size_t index = 0; index < vectors.nodes.size(); ++index) {
    const std::vector<double>& earned = evaluated.nodes[index].values;
    const auto [lowest, highest] = std::ranges::minmax(earned);
    const double slack = 1e-6 * std::max({-lowest, highest, -evaluated.outside});
    for (std::size_t state = 0; state < earned.size(); ++state) {
      const double claimed = vectors.nodes[index].values[state];
      if (claimed > earned[state] + slack || claimed < evaluated.outside - slack) return false;
    }
  }
  return true;
}

}  // namespace

Policy read_graph(const Source& source, const Model& model) {
  Policy graph = stationary_policy(model.states(), read_rows(source, model));
  if (std::vector<Stage> stages = unrolled_stages(graph.stages[0].nodes); !stages.empty()) {
    graph.stages = std::move(stages);
    graph.finite = true;
  }
  return graph;
}

void evaluate_graph(Policy& graph, const Model& model) {
  if (!graph.finite && model.discount() == 1) {
    throw InputError(
        "at discount 1 a .pg file does not tell which node to start in; keep its .alpha beside it");
  }
  std::size_t values = 0;
  for (const Stage& stage : graph.stages) {
    for (const Node& node : stage.nodes) values += graph.blocks.states(node.block).size();
  }
  // Solving for a fixed point holds several copies.
  if (const std::size_t limit = kMostValues / (graph.finite ? 1 : 10); values > limit) {
    throw InputError(fmt::format(
        "valuing the nodes of this .pg file would take {} numbers, and the limit is {}; keep its "
        ".alpha beside it, or solve with --format json",
        values, limit));
  }
  evaluate_links(model, graph);
}

std::optional<std::string> attach_graph(Policy& vectors, Policy graph, const Model& model) {
  Stage& stored = vectors.stages[0];
  std::vector<Node>& first = graph.stages.back().nodes;
  if (first.size() != stored.nodes.size()) {
    return fmt::format("the graph has {} for {}", counted(first.size(), "node"),
                       counted(stored.nodes.size(), "vector"));
  }
  if (!std::ranges::equal(first, stored.nodes, {}, &Node::action, &Node::action)) {
    return "the graph's actions are not the vectors'";
  }
  graph.blocks = vectors.blocks;
  for (std::size_t node = 0; node < first.size(); ++node) {
    first[node].block = stored.nodes[node].block;
  }
  if (graph.finite) {
    pass_down_blocks(graph, model);
    evaluate_graph(graph, model);
    if (!earns(graph.first_stage(), stored)) {
      return fmt::format(
          "the graph's {} at discount {} would not earn the vectors, so it is from another run, "
          "or one with another discount or with terminal values",
          counted(graph.stages.size(), "step"), model.discount());
    }
  }
  for (std::size_t node = 0; node < first.size(); ++node) {
    first[node].values = std::move(stored.nodes[node].values);
  }
  if (!graph.finite || graph.blocks.size() > 1) graph.stages.back().outside = stored.outside;
  vectors = std::move(graph);
  return std::nullopt;
}

}  // namespace pinch
