#include "appl/belief_graph.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "common/rounded_belief.hpp"
#include "io/models/mixed_names.hpp"
#include "io/text/escape.hpp"
#include "model/belief.hpp"

namespace pinch {
namespace {

/// One left-aligned line of a label, such as `A (listen)`.
std::string label_line(char kind, const std::string& name, std::optional<double> chance = {}) {
  const std::string line = fmt::format("{} ({}", kind, dot_text(name));
  return line + (chance ? fmt::format(") {:.3g}\\l", *chance) : ")\\l");
}

/// Searches breadth first.
class GraphBuilder {
 public:
  GraphBuilder(const Model& model, const Player& player, const DrawingOptions& options)
      : model_(model),
        agents_(player.make_agent),
        options_(options),
        names_(split_names(model)),
        updater_(model) {}

  BeliefDrawing build() {
    const std::vector<Root>& roots = model_.roots();
    std::string labels;
    if (roots.size() > 1) labels += "root [label=\"start\" shape=doublecircle];\n";
    for (const Root& root : roots) {
      const std::string id = node(root.belief);
      if (roots.size() > 1) add_edge("root", id, visible_line(root.belief, root.probability));
    }
    for (Index steps = 0; !frontier_.empty(); ++steps) {
      std::vector<Vertex> level = std::exchange(frontier_, {});
      parallel_for(level.size(), 1, [&](std::size_t index) {
        Agent& agent = *agents_.local();
        agent.begin(level[index].belief, Random(0));
        level[index].action = agent.act();
      });
      for (const Vertex& vertex : level) {
        labels += declaration(vertex);
        if (steps < options_.most_steps) expand(vertex);
      }
    }
    return {fmt::format("digraph G\n{{\n{}{}}}\n", labels, edges_), cut_short_};
  }

 private:
  struct Vertex {
    std::string id;
    Belief belief;
    Index action = 0;
  };

  std::string visible_line(SparseView belief, std::optional<double> chance = {}) const {
    if (names_.visible.size() == 1) return "";
    return label_line('X', names_.visible[model_.visible_part(belief[0].index)], chance);
  }

  /// The id of the belief's node, which is added if new; empty if there is no room for it.
  std::string node(SparseView belief) {
    RoundedBelief rounded = rounded_belief(belief, 1e-9);
    if (const auto known = ids_.find(rounded); known != ids_.end()) return known->second;
    if (ids_.size() == options_.most_nodes) {
      cut_short_ = true;
      return "";
    }
    const bool is_root = ids_.empty() && model_.roots().size() == 1;
    std::string id =
        is_root ? "root"
                : fmt::format("x{}row{}", model_.visible_part(belief[0].index), ids_.size());
    ids_.emplace(std::move(rounded), id);
    frontier_.push_back({id, {belief.begin(), belief.end()}});
    return id;
  }

  std::string declaration(const Vertex& vertex) const {
    const Entry likeliest = std::ranges::max(vertex.belief, {}, &Entry::value);
    return fmt::format(
        "{} [label=\"{}{}{}\"{}];\n", vertex.id, visible_line(vertex.belief),
        label_line('Y', names_.hidden[likeliest.index % model_.hidden_values()], likeliest.value),
        label_line('A', model_.data().actions[vertex.action]),
        vertex.id == "root" ? " shape=doublecircle labeljust=\"l\"" : "");
  }

  void expand(const Vertex& from) {
    const std::span<const Successor> all = updater_.successors(from.belief, from.action);
    std::map<Index, double> visible_chances;
    for (const Successor& next : all) {
      visible_chances[model_.visible_part(next.belief[0].index)] += next.probability;
    }
    std::vector<Successor> shown(all.begin(), all.end());
    std::ranges::stable_sort(shown, std::greater(), &Successor::probability);
    shown.resize(std::min<std::size_t>(shown.size(), options_.most_branches));
    for (const auto& [observation, chance, belief] : shown) {
      if (chance < options_.least_probability) break;
      const double visible_chance = visible_chances[model_.visible_part(belief[0].index)];
      add_edge(from.id, node(belief),
               visible_line(belief, visible_chance) +
                   label_line('o', names_.signals[observation % names_.signals.size()],
                              chance / visible_chance));
    }
  }

  void add_edge(const std::string& from, const std::string& to, const std::string& label) {
    if (!to.empty()) edges_ += fmt::format("{} -> {} [label=\"{}\"];\n", from, to, label);
  }

  const Model& model_;
  PerThread<std::unique_ptr<Agent>> agents_;
  const DrawingOptions& options_;
  MixedNames names_;
  BeliefUpdater updater_;
  std::map<RoundedBelief, std::string> ids_;
  std::vector<Vertex> frontier_;
  std::string edges_;
  bool cut_short_ = false;
};

}  // namespace

BeliefDrawing draw_belief_graph(const Model& model, const Player& player,
                                const DrawingOptions& options) {
  return GraphBuilder(model, player, options).build();
}

}  // namespace pinch
