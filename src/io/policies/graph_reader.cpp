#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "controllers/policy_value.hpp"
#include "io/policies/graph.hpp"
#include "io/policies/scanner.hpp"
#include "io/text/words.hpp"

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
        ".alpha beside it, or write the policy as JSON",
        values, limit));
  }
  evaluate_links(model, graph);
}

}  // namespace pinch
