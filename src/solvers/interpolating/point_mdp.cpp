#include "solvers/interpolating/point_mdp.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "bounds/informed_bounds.hpp"

namespace pinch {
namespace {

/// An action at a point. Values that are known count as reward, so the weights may sum to less than
/// one.
struct Row {
  double reward = 0;
  SparseVector weights;
};

struct Scratch {
  BeliefUpdater updater;
  SparseAccumulator weights;

  void fill(Row& row, const Model& model, SparseView point, Index action,
            const Interpolate& interpolate) {
    row.reward = dot(point, model.rewards(action));
    for (const Successor& next : updater.successors(point, action)) {
      row.reward += model.discount() * next.probability * interpolate(next, weights);
    }
    weights.drain(row.weights);
  }
};

/// A table that doubles is briefly held twice, and solving takes some room for each point.
std::size_t bytes_to_come(const ModelData& mdp) {
  return mdp.transitions.nonzeros() * sizeof(Entry) + std::size_t{160} * mdp.states.size() +
         std::size_t{24} * mdp.rewards.size();
}

}  // namespace

std::optional<std::vector<double>> solve_point_mdp(const Model& model, const SparseMatrix& points,
                                                   std::span<const double> held,
                                                   const Interpolate& interpolate, Run& run) {
  constexpr Index kBatch = 1024;
  constexpr std::size_t kMostWeights = std::size_t{1} << 31;
  const auto size = static_cast<Index>(points.rows());
  ModelData mdp{.states = Names(size),
                .actions = Names(model.actions()),
                .observations = Names(1),
                .discount = model.discount(),
                .start = {{0, 1}}};
  PerThread<Scratch> scratch([&] {
    return Scratch{BeliefUpdater(model), SparseAccumulator(size)};
  });
  std::vector<Row> rows(kBatch);
  const SparseVector unobserved{{0, 1}};
  const double started = run.seconds();

  for (Index action = 0; action < model.actions(); ++action) {
    for (Index first = 0; first < size; first += kBatch) {
      const Index count = std::min(kBatch, size - first);
      parallel_for(count, 32, [&](Index offset) {
        const Index point = first + offset;
        if (point < held.size()) {
          rows[offset] = {held[point]};
        } else if (!run.cut_short()) {
          scratch.local().fill(rows[offset], model, points.row(point), action, interpolate);
        }
      });
      run.reserve(1, size, 0.2 * (run.seconds() - started), bytes_to_come(mdp));
      if (run.cut_short() || mdp.transitions.nonzeros() > kMostWeights) return std::nullopt;
      for (const Row& row : std::span(rows).first(count)) {
        mdp.transitions.add_row(row.weights);
        mdp.emissions.add_row(unobserved);
        mdp.rewards.push_back(row.reward);
      }
    }
  }
  const Precision precision{run.target_gap() / 100, run.precision().stop};
  return best_by_state(qmdp_bound(Model(std::move(mdp)), std::nullopt, precision)[0]);
}

Result fall_back(const Model& model, const Policy& upper, Run& run) {
  return run.finish(upper, {.upper = start_value(upper, model)}, StopReason::kMemoryLimit);
}

}  // namespace pinch
