#include "model/end_components.hpp"

#include <algorithm>
#include <utility>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace pinch {
namespace {

std::vector<Index> strong_components(const Model& model, const std::vector<bool>& moves) {
  std::vector<std::pair<Index, Index>> edges;
  for (Index state = 0; state < model.states(); ++state) {
    for (std::size_t move = state; move < moves.size(); move += model.states()) {
      if (!moves[move]) continue;
      for (const Entry& next : model.data().transitions.row(move))
        edges.emplace_back(state, next.index);
    }
  }
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, edges.begin(),
                                                   edges.end(), model.states());
  std::vector<Index> component(model.states());
  boost::strong_components(
      graph, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph)));
  return component;
}

/// Strikes out the moves that can leave their component or reach a state that has none left, and
/// returns whether there were any.
bool strike_out_exits(const Model& model, EndComponents& found) {
  std::vector<bool> dead_end(model.states());
  bool struck = false;
  const auto check = [&](Index state) {
    const auto leaves = [&](const Entry& next) {
      return found.component[next.index] != found.component[state] || dead_end[next.index];
    };
    bool stays = false;
    for (std::size_t move = state; move < found.stays.size(); move += model.states()) {
      if (found.stays[move] && std::ranges::any_of(model.data().transitions.row(move), leaves)) {
        found.stays[move] = false;
        struck = true;
      }
      stays = stays || found.stays[move];
    }
    dead_end[state] = !stays;
  };
  // Both ways, so that a chain unravels at once however it is numbered.
  for (Index state = 0; state < model.states(); ++state) check(state);
  for (Index state = model.states(); state-- > 0;) check(state);
  return struck;
}

}  // namespace

EndComponents end_components(const Model& model, bool (*allowed)(double reward)) {
  EndComponents found;
  for (const double reward : model.data().rewards) found.stays.push_back(allowed(reward));
  do {
    found.component = strong_components(model, found.stays);
  } while (strike_out_exits(model, found));
  return found;
}

}  // namespace pinch
