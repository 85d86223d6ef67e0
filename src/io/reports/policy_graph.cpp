#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "agents/controller_flow.hpp"
#include "io/reports/wording.hpp"
#include "io/text/escape.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

/// More cannot be read, and can take Graphviz hours.
constexpr std::size_t kEdgesPerNode = 4;
constexpr std::size_t kMostLabelLines = 4;

/// The step, which is always 0 unless it matters, and the node.
using NodeId = std::pair<Index, Index>;

bool step_matters(const Model& model, const Policy& policy) {
  return policy.finite || model.changes();
}

/// For each node, how often it is visited in each state that is still at stake.
std::map<NodeId, SparseVector> count_visits(const World& world, const Policy& policy,
                                            Index most_nodes) {
  constexpr Index kMostSteps = 500;
  const bool by_step = step_matters(world.model(), policy);
  const Index steps = std::min<Index>(by_step ? most_nodes : kMostSteps,
                                      policy.finite ? policy.stages.size() : kNone);
  std::map<NodeId, SparseVector> visits;
  SparseAccumulator total(world.model().states());
  ControllerFlow flow(world, policy, 1e-15);
  for (Index step = 0; step < steps; ++step) {
    for (const auto& [node, masses] : flow.masses()) {
      SparseVector& so_far = visits[{by_step ? step : 0, node}];
      for (const auto& [state, mass] : so_far) total.add(state, mass);
      for (const auto& [state, mass] : masses) total.add(state, mass);
      total.drain(so_far);
    }
    if (!flow.step(step + 1 == steps, [](Index, double, SparseView) {})) break;
  }
  return visits;
}

std::string lines(const std::vector<std::string>& texts) { return joined(texts, "\\n", dot_text); }

class GraphDrawer {
 public:
  GraphDrawer(const Model& model, const Policy& policy, Index most_nodes)
      : model_(model),
        world_(model),
        policy_(policy),
        most_nodes_(most_nodes),
        visits_(count_visits(world_, policy, most_nodes)),
        updater_(model) {}

  std::string draw() && {
    Edges starts;
    for (const auto& [probability, belief] : model_.roots()) {
      starts[{kNone, {0, start_node(policy_, belief)}}].chance += probability;
    }
    draw_edges("start", starts, false);
    for (std::size_t index = 0; index < queue_.size(); ++index) draw_node(index);
    return fmt::format(R"(digraph policy {{
  nodesep=0.25; ranksep=0.3;
  node [fontname="sans-serif" fontsize=11 shape=box style="rounded,filled"];
  edge [fontname="sans-serif" fontsize=10 arrowsize=0.7];
  start [shape=plaintext style=""];
{}}}
)",
                       dot_);
  }

 private:
  struct Edge {
    double chance = 0;
    std::vector<Index> observations;
  };
  /// By the action, if the node has a choice of them, and the node reached.
  using Edges = std::map<std::pair<Index, NodeId>, Edge>;

  void draw_node(std::size_t index) {
    const auto [step, node] = queue_[index];
    Belief belief = visits_.at(queue_[index]);
    normalize(belief);
    const std::vector<Move> moves = moves_at(policy_, step, node);
    const bool last = policy_.finite ? step + 1 == policy_.stages.size()
                                     : model_.changes() && step + 1 == model_.data().horizon;
    std::vector<std::string> label;
    Edges edges;
    double ends = 0;
    for (const Move& move : moves) {
      const std::string action = model_.data().actions[move.action];
      label.push_back(moves.size() == 1
                          ? action
                          : fmt::format("{} ({})", action, chance_text(move.probability)));
      if (!last) ends += follow(move, moves.size() > 1, belief, step, edges);
    }
    for (std::string& line : belief_words(model_, belief)) label.push_back(std::move(line));
    if (ends > 0) label.push_back(fmt::format("(then ends: {})", chance_text(ends)));
    const Index likeliest = std::ranges::max(moves, {}, &Move::probability).action;
    dot_ += fmt::format("  n{0} [label=\"{1}\" color=\"{2}\" fillcolor=\"{2}22\"];\n", index,
                        lines(label), colour_code(likeliest));
    draw_edges(fmt::format("n{}", index), edges, edges.size() == 1);
  }

  /// Adds the move's edges, and returns the chance that it ends the episode instead.
  double follow(const Move& move, bool one_of_several, SparseView belief, Index step,
                Edges& edges) {
    const Index next_step = step_matters(model_, policy_) ? step + 1 : 0;
    double ends = 0;
    for (const auto& [observation, chance, after] :
         updater_.at(step).successors(belief, move.action)) {
      Belief going;
      for (const Entry& entry : after) {
        if (world_.over(entry.index)) {
          ends += move.probability * chance * entry.value;
        } else {
          going.push_back(entry);
        }
      }
      if (going.empty()) continue;
      for (const auto& [node, share] : successors_of(model_, move, observation)) {
        Edge& edge = edges[{one_of_several ? move.action : kNone, {next_step, node}}];
        edge.chance += move.probability * chance * sum(going) * share;
        edge.observations.push_back(observation);
        visits_.try_emplace({next_step, node}, going);  // It may be too faint to have been counted.
      }
    }
    return ends;
  }

  /// The likeliest come first, and so get the nodes that are left.
  void draw_edges(const std::string& from, const Edges& edges, bool whatever_is_seen) {
    std::vector<std::pair<std::pair<Index, NodeId>, Edge>> sorted(edges.begin(), edges.end());
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const auto& each) { return each.second.chance; });
    double undrawn = 0;
    for (const auto& [key, edge] : sorted) {
      const auto& [action, target] = key;
      const auto known =
          static_cast<std::size_t>(std::ranges::find(queue_, target) - queue_.begin());
      if (known == most_nodes_ || edges_ >= kEdgesPerNode * most_nodes_) {
        undrawn += edge.chance;
        continue;
      }
      if (known == queue_.size()) queue_.push_back(target);
      std::vector<std::string> label;
      if (action != kNone) label.push_back(model_.data().actions[action] + ':');
      if (!whatever_is_seen || (edge.observations.size() == 1 && model_.observations() > 1)) {
        for (std::string& word : observation_words(model_, edge.observations, kMostLabelLines)) {
          label.push_back(std::move(word));
        }
      }
      draw_edge(from, fmt::format("n{}", known), std::move(label), edge.chance);
      ++edges_;
    }
    if (undrawn == 0) return;
    dot_ +=
        fmt::format("  more_{} [label=\"more\" shape=plaintext style=\"\" height=0.2];\n", from);
    draw_edge(from, fmt::format("more_{}", from), {}, undrawn);
  }

  void draw_edge(const std::string& from, const std::string& to, std::vector<std::string> label,
                 double chance) {
    if (chance_text(chance) != "1") label.push_back(chance_text(chance));
    dot_ += fmt::format("  {} -> {} [label=\"{}\" penwidth={:.2f}];\n", from, to, lines(label),
                        0.5 + 1.3 * chance);
  }

  const Model& model_;
  World world_;
  const Policy& policy_;
  std::size_t most_nodes_;
  std::map<NodeId, SparseVector> visits_;
  StepUpdater updater_;
  std::vector<NodeId> queue_;
  std::size_t edges_ = 0;
  std::string dot_;
};

}  // namespace

std::string policy_graph(const Model& model, const std::shared_ptr<const Policy>& policy,
                         Index most_nodes) {
  if (!policy_player(model, policy, Play::kController).controller) {
    throw InputError("only a controller has a graph, and this policy has no links between nodes");
  }
  return GraphDrawer(model, *policy, most_nodes).draw();
}

}  // namespace pinch
