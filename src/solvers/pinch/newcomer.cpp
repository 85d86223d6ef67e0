#include "solvers/pinch/newcomer.hpp"

#include <algorithm>
#include <utility>

#include "solvers/pinch/tuning.hpp"

namespace pinch::pinching {
namespace {

/// The part's states are among the whole's.
void subtract(Belief& whole, SparseView part, double weight) {
  auto entry = whole.begin();
  for (const auto& [state, mass] : part) {
    while (entry->index != state) ++entry;
    entry->value -= weight * mass;
  }
}

}  // namespace

std::optional<Newcomer> without_faint_states(SearchState& state, const Leak& leak) {
  const BeliefGraph& graph = state.graph;
  const auto faint = [&](const Entry& entry) { return entry.value < graph.negligible_weight(); };
  const std::size_t dropped = std::ranges::count_if(leak.successor, faint);
  if (dropped == 0 || dropped == leak.successor.size()) return std::nullopt;

  Belief trimmed(leak.successor.size() - dropped);
  std::ranges::remove_copy_if(leak.successor, trimmed.begin(), faint);
  normalize(trimmed);
  if (graph.find(leak.successor, leak.stage) != kNone || graph.find(trimmed, leak.stage) != kNone) {
    return std::nullopt;
  }
  Mixture origin =
      graph.mix(trimmed, leak.stage, leak.lower, leak.edge.mixture, 1, state.workspaces.local());
  return Newcomer{std::move(trimmed), std::move(origin)};
}

std::optional<Newcomer> leaky_remainder(SearchState& state, const Leak& leak) {
  const BeliefGraph& graph = state.graph;
  const Edge& edge = leak.edge;
  Newcomer rest{.belief = {leak.successor.begin(), leak.successor.end()}};
  for (const Entry& term : edge.mixture.points) {
    if (term.index < graph.corners()) continue;
    rest.beside.push_back(term);
    subtract(rest.belief, graph.point(term.index).belief, term.value);
  }
  const double share = sum(rest.belief);
  if (edge.mixture.exact || share < 1e-9 || share > tuning::kLargestRemainder) return std::nullopt;
  const double faint = share * std::max(tuning::kFaintInRemainder, graph.negligible_weight());
  std::erase_if(rest.belief, [&](const Entry& entry) { return entry.value < faint; });
  rest.belief.shrink_to_fit();
  rest.weight = normalize(rest.belief);
  if (rest.belief.empty() || graph.find(rest.belief, leak.stage) != kNone) return std::nullopt;

  BeliefGraph::Workspace& workspace = state.workspaces.local();
  Lookup lookup;
  const double lower = state.lower->look_up(rest.belief, leak.stage, lookup, workspace.lower);
  rest.origin = graph.mix(rest.belief, leak.stage, lower, {}, 0, workspace);
  const double rest_gap = graph.value(rest.origin, workspace.sums).value - lower;
  const double edge_gap = edge.upper - leak.lower;
  const auto leak_of = [&](const Mixture& mixture, double gap) {
    return state.occupancy.leak(graph, mixture, edge.action, gap);
  };
  if (rest.weight * rest_gap < tuning::kRemainderGapShare * edge_gap ||
      rest.weight * leak_of(rest.origin, rest_gap) <
          tuning::kRemainderLeakShare * leak_of(edge.mixture, edge_gap)) {
    return std::nullopt;
  }
  return rest;
}

}  // namespace pinch::pinching
