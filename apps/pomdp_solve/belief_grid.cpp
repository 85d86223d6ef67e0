#include "pomdp_solve/belief_grid.hpp"

#include <algorithm>
#include <set>

#include "common/rounded_belief.hpp"

namespace pinch {
namespace {

std::vector<Belief> corners_and_edges(Index states, Index points) {
  std::vector<Belief> beliefs;
  beliefs.reserve(states);
  for (Index state = 0; state < states; ++state) beliefs.push_back({{state, 1}});
  for (Index first = 0; first < states; ++first) {
    for (Index second = first + 1; second < states && beliefs.size() < points; ++second) {
      beliefs.push_back({{first, 0.5}, {second, 0.5}});
    }
  }
  return beliefs;
}

std::vector<Belief> search_seeds(const Model& model) {
  std::vector<Belief> seeds{to_sparse(std::vector<double>(model.states(), 1))};
  for (Index action = 0; action < model.actions(); ++action) {
    std::vector<Belief> emitters(model.observations());
    for (Index state = 0; state < model.states(); ++state) {
      for (const Entry& seen : model.emissions(action, state)) {
        emitters[seen.index].push_back({state, 1});
      }
    }
    std::ranges::copy_if(emitters, std::back_inserter(seeds),
                         [](const Belief& each) { return !each.empty(); });
  }
  for (Belief& seed : seeds) normalize(seed);
  return seeds;
}

std::vector<Belief> reachable_from(const std::vector<Belief>& seeds, const Model& model,
                                   const GridOptions& options) {
  std::vector<Belief> beliefs;
  std::set<RoundedBelief> seen;
  const auto visit = [&](SparseView belief) {
    if (!seen.insert(rounded_belief(belief, std::max(options.resolution, 1e-15))).second) return;
    beliefs.emplace_back(belief.begin(), belief.end());
  };
  for (const Belief& seed : seeds) visit(seed);

  BeliefUpdater updater(model);
  for (std::size_t next = 0; next < beliefs.size() && beliefs.size() < options.points; ++next) {
    for (Index action = 0; action < model.actions(); ++action) {
      for (const Successor& successor : updater.successors(beliefs[next], action)) {
        if (beliefs.size() < options.points) visit(successor.belief);
      }
    }
  }
  return beliefs;
}

}  // namespace

std::vector<Belief> belief_grid(const Model& model, const GridOptions& options) {
  switch (options.kind) {
    case GridKind::kSimplex:
      return corners_and_edges(model.states(), 0);
    case GridKind::kPairwise:
      return corners_and_edges(model.states(), options.points);
    case GridKind::kSearch:
      return reachable_from(search_seeds(model), model, options);
    case GridKind::kInitial:
      break;
  }
  std::vector<Belief> starts;
  for (const Root& root : model.roots()) starts.push_back(root.belief);
  return reachable_from(starts, model, options);
}

}  // namespace pinch
