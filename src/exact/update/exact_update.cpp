#include "exact/update/exact_update.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "exact/pruning/prune.hpp"
#include "policy/backup.hpp"

namespace pinch {
namespace {

/// Smaller value functions are backed up faster than threads wake.
constexpr std::size_t kValuesWorthThreads = 100;

std::vector<Link> links_of(const Projections& action, const Index* choices) {
  std::vector<Link> links(action.sets.size());
  for (std::size_t set = 0; set < links.size(); ++set) {
    links[set] = {action.observations[set], action.sources[set][choices[set]]};
  }
  return links;
}

/// The range of the differences between corresponding values.
double drift_between(const Vectors& before, const Vectors& now) {
  if (before.size() != now.size()) return kInfinity;
  double least = kInfinity;
  double most = -kInfinity;
  for (Index index = 0; index < now.size(); ++index) {
    for (Index state = 0; state < now.length(); ++state) {
      least = std::min(least, now[index][state] - before[index][state]);
      most = std::max(most, now[index][state] - before[index][state]);
    }
  }
  return most - least;
}

}  // namespace

void sort_vectors(ValueFunction& function) {
  std::vector<Node>& nodes = function.stage.nodes;
  std::vector<Index> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index left, Index right) {
    return nodes[left].values < nodes[right].values;
  });
  ValueFunction sorted{.loss = function.loss};
  sorted.stage.nodes.reserve(nodes.size());
  sorted.witnesses.reserve(nodes.size(), function.witnesses.nonzeros());
  for (const Index node : order) {
    sorted.stage.nodes.push_back(std::move(nodes[node]));
    sorted.witnesses.add_row(function.witnesses.row(node));
  }
  function = std::move(sorted);
}

double start_value(const Stage& stage, const Model& model) {
  const Blocks unused;
  double total = 0;
  for (const Root& root : model.roots()) {
    total += root.probability * best_node(stage, root.belief, unused).value;
  }
  return total;
}

std::uint64_t backup_work(const Model& model, std::size_t nodes) {
  const std::size_t entries =
      model.data().transitions.nonzeros() + model.data().emissions.nonzeros();
  return nodes * (50 + entries / model.actions() + 4 * model.states()) * EffortBudget::kScalar;
}

ExactUpdate::ExactUpdate(const Model& model, EffortBudget& effort, ExactAlgorithm algorithm,
                         IncrementalVariant variant)
    : model_(&model),
      effort_(&effort),
      algorithm_(algorithm),
      variant_(variant),
      projections_(model.actions()) {
  for (Index action = 0; action < model.actions(); ++action) {
    branches_ = std::max(branches_, projectors_.emplace_back(model, action, effort).branches());
  }
}

CrossSums ExactUpdate::sums_of(const Projections& action, double epsilon) const {
  switch (algorithm_) {
    case ExactAlgorithm::kIncrementalPruning:
      return incremental_pruning(action, variant_, epsilon, *effort_);
    case ExactAlgorithm::kWitness:
      return witness_algorithm(action, {}, epsilon, *effort_);
    case ExactAlgorithm::kEnumeration:
      return all_sums(action.sets, *effort_);
    case ExactAlgorithm::kTwoPass:
      return std::move(sweep_regions(std::span(&action, 1), epsilon, *effort_).front());
    case ExactAlgorithm::kOnePass:
    case ExactAlgorithm::kLinearSupport:
      break;  // These take all actions at once.
  }
  return {};
}

std::vector<CrossSums> ExactUpdate::find_sums(const Vectors& later, double epsilon) {
  std::vector<CrossSums> sums(model_->actions());
  const bool small = std::size_t{later.size()} * later.length() < kValuesWorthThreads;
  parallel_for(sums.size(), small ? sums.size() : 1, [&](std::size_t action) {
    projectors_[action].project(later, epsilon, *effort_, projections_[action]);
    sums[action] = sums_of(projections_[action], epsilon);
  });
  if (algorithm_ == ExactAlgorithm::kOnePass) {
    return sweep_regions(projections_, epsilon, *effort_);
  }
  if (algorithm_ == ExactAlgorithm::kLinearSupport) {
    return linear_support(projections_, epsilon, *effort_);
  }
  return sums;
}

ValueFunction ExactUpdate::apply(const Vectors& later, double epsilon) {
  if (precedent_ && precedent_->epsilon <= epsilon) {
    const double drift = drift_between(precedent_->later, later);
    if (drift <= epsilon / 4) return repeat(precedent_->result, later, drift);
  }
  ValueFunction function = solve(later, epsilon);
  if (function.stage.nodes.size() == later.size()) precedent_ = {later, epsilon, function};
  return function;
}

ValueFunction ExactUpdate::repeat(ValueFunction function, const Vectors& later,
                                  double drift) const {
  Stage successors{.nodes = std::vector<Node>(later.size())};
  for (Index index = 0; index < later.size(); ++index) {
    successors.nodes[index].values.assign(later[index].begin(), later[index].end());
  }
  const Blocks blocks(model_->states());
  Backup backup(*model_, blocks);
  for (Node& node : function.stage.nodes) {
    effort_->spend(backup_work(*model_, 1));
    backup.values(node, successors, node.values);
  }
  function.loss += drift;
  sort_vectors(function);
  return function;
}

ValueFunction ExactUpdate::solve(const Vectors& later, double epsilon) {
  const std::vector<CrossSums> sums = find_sums(later, epsilon);
  std::vector<std::size_t> firsts{0};
  for (const CrossSums& action : sums) firsts.push_back(firsts.back() + action.size());
  effort_->make_room(static_cast<double>(firsts.back()) * model_->states());

  ValueFunction function;
  Vectors candidates(model_->states());
  candidates.reserve(firsts.back());
  SparseMatrix hints;
  for (Index action = 0; action < sums.size(); ++action) {
    const Projections& terms = projections_[action];
    function.loss = std::max(function.loss, terms.loss + sums[action].loss);
    add_up(terms.sets, sums[action], terms.rewards, candidates, *effort_);
    for (std::size_t sum = 0; sum < sums[action].size(); ++sum) {
      const SparseView witness = sums[action].witnesses.row(sum);
      if (!witness.empty()) hints.add_row(witness);
    }
  }

  Pruned pruned = prune(candidates, hints, epsilon, *effort_);
  function.loss += pruned.loss;
  function.witnesses = std::move(pruned.witnesses);
  effort_->make_room(static_cast<double>(pruned.kept.size()) * (model_->states() + branches_));
  function.stage.nodes.reserve(pruned.kept.size());
  for (const Index kept : pruned.kept) {
    const auto action =
        static_cast<Index>(std::ranges::upper_bound(firsts, kept) - firsts.begin() - 1);
    const Projections& terms = projections_[action];
    const Index* choices = &sums[action].choices[(kept - firsts[action]) * terms.sets.size()];
    function.stage.nodes.push_back({.action = action,
                                    .values = {candidates[kept].begin(), candidates[kept].end()},
                                    .links = links_of(terms, choices)});
  }
  sort_vectors(function);
  return function;
}

}  // namespace pinch
