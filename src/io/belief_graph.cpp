#include "io/belief_graph.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "io/escape.hpp"
#include "io/mixed_names.hpp"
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
  GraphBuilder(const Model& model, Agent& agent, const BeliefGraphOptions& options)
      : model_(model),
        agent_(agent),
        options_(options),
        names_(split_names(model)),
        updater_(model) {}

  BeliefGraph build() {
    const std::vector<Root>& roots = model_.roots();
    if (roots.size() > 1) nodes_ += "root [label=\"start\" shape=doublecircle];\n";
    for (const Root& root : roots) {
      const std::string id = node(root.belief, 0);
      if (roots.size() > 1) add_edge("root", id, visible_line(root.belief, root.probability));
    }
    for (; !frontier_.empty(); frontier_.pop_front()) expand(frontier_.front());
    return {fmt::format("digraph G\n{{\n{}{}}}\n", nodes_, edges_), cut_short_};
  }

 private:
  struct Pending {
    std::string id;
    Belief belief;
    Index action;
    Index steps;
  };

  std::string visible_line(SparseView belief, std::optional<double> chance = {}) const {
    if (names_.visible.size() == 1) return "";
    return label_line('X', names_.visible[model_.visible_part(belief[0].index)], chance);
  }

  /// The id of the belief's node, which is added if new; empty if there is no room for it.
  std::string node(SparseView belief, Index steps) {
    std::vector<std::pair<Index, long long>> rounded;
    for (const auto& [state, chance] : belief) {
      if (const long long billionths = std::llround(chance * 1e9)) {
        rounded.emplace_back(state, billionths);
      }
    }
    if (const auto known = ids_.find(rounded); known != ids_.end()) return known->second;
    if (ids_.size() == options_.most_nodes) {
      cut_short_ = true;
      return "";
    }
    const bool is_root = nodes_.empty();
    std::string id =
        is_root ? "root"
                : fmt::format("x{}row{}", model_.visible_part(belief[0].index), ids_.size());
    ids_.emplace(std::move(rounded), id);
    agent_.begin(belief, Random(0));
    const Index action = agent_.act();
    const Entry likeliest = std::ranges::max(belief, {}, &Entry::value);
    nodes_ += fmt::format(
        "{} [label=\"{}{}{}\"{}];\n", id, visible_line(belief),
        label_line('Y', names_.hidden[likeliest.index % model_.hidden_values()], likeliest.value),
        label_line('A', model_.data().actions[action]),
        is_root ? " shape=doublecircle labeljust=\"l\"" : "");
    if (steps < options_.most_steps) {
      frontier_.push_back({id, {belief.begin(), belief.end()}, action, steps});
    }
    return id;
  }

  void expand(const Pending& from) {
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
      add_edge(from.id, node(belief, from.steps + 1),
               visible_line(belief, visible_chance) +
                   label_line('o', names_.signals[observation % names_.signals.size()],
                              chance / visible_chance));
    }
  }

  void add_edge(const std::string& from, const std::string& to, const std::string& label) {
    if (!to.empty()) edges_ += fmt::format("{} -> {} [label=\"{}\"];\n", from, to, label);
  }

  const Model& model_;
  Agent& agent_;
  const BeliefGraphOptions& options_;
  MixedNames names_;
  BeliefUpdater updater_;
  std::map<std::vector<std::pair<Index, long long>>, std::string> ids_;
  std::deque<Pending> frontier_;
  std::string nodes_;
  std::string edges_;
  bool cut_short_ = false;
};

}  // namespace

BeliefGraph draw_belief_graph(const Model& model, Agent& agent, const BeliefGraphOptions& options) {
  return GraphBuilder(model, agent, options).build();
}

}  // namespace pinch
