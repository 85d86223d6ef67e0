#include "exact/pruning/projection.hpp"

#include <numeric>

#include "base/parallel.hpp"
#include "exact/pruning/prune.hpp"

namespace pinch {
namespace {

template <typename Row>
SparseMatrix transposed(Index rows, Index columns, const Row& row_at, EffortBudget& effort) {
  std::vector<SparseVector> lists(columns);
  for (Index row = 0; row < rows; ++row) {
    const SparseView entries = row_at(row);
    effort.spend((1 + entries.size()) * 10 * EffortBudget::kScalar);
    for (const auto& [column, value] : entries) lists[column].push_back({row, value});
  }
  SparseMatrix matrix;
  for (const SparseVector& list : lists) matrix.add_row(list);
  return matrix;
}

}  // namespace

Projector::Projector(const Model& model, Index action, EffortBudget& effort)
    : discount_(model.discount()), rewards_(model.rewards(action)) {
  const auto transitions = [&](Index state) { return model.transitions(action, state); };
  arrivals_ = transposed(model.states(), model.states(), transitions, effort);
  const auto emissions = [&](Index state) {
    return arrivals_.row(state).empty() ? SparseView() : model.emissions(action, state);
  };
  emitters_ = transposed(model.states(), model.observations(), emissions, effort);

  for (Index observation = 0; observation < model.observations(); ++observation) {
    if (!emitters_.row(observation).empty()) observations_.push_back(observation);
  }
}

Vectors Projector::project_all(const Vectors& later, Index observation,
                               EffortBudget& effort) const {
  std::size_t terms = 0;
  for (const Entry& emitter : emitters_.row(observation)) {
    terms += arrivals_.row(emitter.index).size();
  }
  effort.make_room(1.0 * later.size() * later.length());
  Vectors projected(later.length(), later.size());
  const std::size_t per_report = 1 + 10'000 / terms;
  for (Index index = 0; index < later.size(); ++index) {
    if (index % per_report == 0) {
      effort.spend(std::min<std::size_t>(per_report, later.size()) * terms * EffortBudget::kScalar);
    }
    const std::span<double> values = projected[index];
    for (const auto& [reached, seen] : emitters_.row(observation)) {
      const double value = discount_ * seen * later[index][reached];
      for (const auto& [state, moved] : arrivals_.row(reached)) values[state] += moved * value;
    }
  }
  return projected;
}

void Projector::project(const Vectors& later, double epsilon, EffortBudget& effort,
                        Projections& out) const {
  out.rewards = rewards_;
  out.observations = observations_;
  out.sets.resize(observations_.size());
  out.witnesses.resize(observations_.size());
  out.sources.resize(observations_.size());
  std::vector<double> losses(out.sets.size());
  const std::size_t grain = 1 + 2000 / (std::size_t{later.size()} * later.length());
  parallel_for(out.sets.size(), grain, [&](std::size_t set) {
    const Vectors projected = project_all(later, out.observations[set], effort);
    Pruned pruned = prune(projected, out.witnesses[set], epsilon, effort);
    out.sets[set] = projected.select(pruned.kept);
    out.witnesses[set] = std::move(pruned.witnesses);
    out.sources[set] = std::move(pruned.kept);
    losses[set] = pruned.loss;
  });
  out.loss = std::accumulate(losses.begin(), losses.end(), 0.0);
}

}  // namespace pinch
