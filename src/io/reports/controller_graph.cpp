#include "io/reports/controller_graph.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "io/text/escape.hpp"
#include "io/text/words.hpp"
#include "policy/controller.hpp"

namespace pinch {

namespace {

// More cannot be read, and can take Graphviz hours.
constexpr std::size_t kMostNodes = 60;
constexpr std::size_t kMostEdges = 150;
constexpr std::size_t kMostLabelLines = 8;

std::string edge_label(const Model& model, std::span<const Index> observations) {
  const std::size_t shown =
      observations.size() > kMostLabelLines ? kMostLabelLines - 1 : observations.size();
  const std::string label = joined(observations.first(shown), "\\n", [&](Index observation) {
    return dot_text(model.data().observations[observation]);
  });
  return shown == observations.size()
             ? label
             : fmt::format("{}\\nand {} more", label, observations.size() - shown);
}

}  // namespace

std::string controller_dot(const Model& model, const Policy& policy) {
  using NodeId = std::pair<std::size_t, Index>;
  std::vector<NodeId> queue;
  std::size_t edges = 0;
  const auto name_of = [&](const NodeId& place) {
    const auto known = static_cast<std::size_t>(std::ranges::find(queue, place) - queue.begin());
    if (known == kMostNodes || edges >= kMostEdges) return std::string("more");
    if (known == queue.size()) queue.push_back(place);
    return fmt::format("n{}", known);
  };

  std::string dot =
      "digraph policy {\n  rankdir=LR;\n  node [fontname=\"sans-serif\" shape=box "
      "style=rounded];\n  edge [fontname=\"sans-serif\" fontsize=11];\n  start "
      "[shape=plaintext];\n";
  for (const Index node : start_nodes(policy, model)) {
    dot += fmt::format("  start -> {};\n", name_of({policy.stages.size() - 1, node}));
  }
  for (std::size_t index = 0; index < queue.size(); ++index) {
    const auto [stage, id] = queue[index];
    const Node& node = policy.stages[stage].nodes[id];
    dot +=
        fmt::format("  n{} [label=\"{}\"];\n", index, dot_text(model.data().actions[node.action]));
    if (policy.finite && stage == 0) continue;
    std::map<std::string, std::vector<Index>> observations;
    for (const auto& [observation, next] : node.links) {
      observations[name_of({stage_after(stage, policy.finite), next})].push_back(observation);
    }
    for (const auto& [target, seen] : observations) {
      dot += fmt::format("  n{} -> {} [label=\"{}\"];\n", index, target,
                         observations.size() == 1 ? "" : edge_label(model, seen));
    }
    edges += observations.size();
  }
  return dot + "}\n";
}

}  // namespace pinch
