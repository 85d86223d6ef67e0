#include "solvers/search/trials.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace pinch::search {
namespace {

/// A gain counts if it is this share of the gap per step; smaller vectors only slow the scans.
constexpr double kLeastGain = 0.02;
/// After each idle trial, ten times less counts. After this many, nothing is left to gain.
constexpr int kMostIdleTrials = 12;

/// A chance so small that all such together move a value by far less than `least_gain`. It falls in
/// wide steps, since each step makes new nodes.
double negligible_chance(const Model& model, double least_gain) {
  const double range = (model.max_reward() - model.min_reward()) / (1 - model.discount());
  if (range == 0) return 0;
  const double chance = 0.1 * std::min(least_gain / range, 1e-3) / model.states();
  return std::pow(1e3, std::floor(std::log10(chance) / 3));
}

}  // namespace

Result TrialSearch::solve() {
  RisingBound& lower = tree_.lower();
  Bounds bounds = tree_.measure();
  int idle = 0;
  for (std::int64_t trial = 0;
       !run_.report({trial, bounds, lower->competing().vectors, tree_.size()}) &&
       idle < kMostIdleTrials;
       ++trial) {
    const double gap = *bounds.gap();
    const double least_gain = kLeastGain * gap * (1 - model_.discount()) * std::pow(0.1, idle);
    const double fall = descend(aim(gap, idle), negligible_chance(model_, least_gain));
    idle = std::max(fall, ascend(least_gain)) > least_gain ? 0 : idle + 1;
    if (!run_.cut_short()) {
      if (tree_.vectors_due()) prune_vectors();
      tree_.prune_points_if_due();
      lower.count_backups(path_.size());
      lower.compact_if_due(gap);
    }
    lower.reserve_ending(std::size_t{64} * tree_.size());
    bounds = tree_.measure();
  }
  return std::move(lower).finish(bounds.upper);
}

Index TrialSearch::choose_root(double allowed) {
  return std::ranges::max(tree_.roots(), {},
                          [&](const Entry& root) {
                            return root.value * (tree_.node(root.index).gap() - allowed);
                          })
      .index;
}

double TrialSearch::descend(double allowed, double negligible) {
  path_.assign(1, choose_root(allowed));
  double largest = 0;
  for (Index depth = 0; !run_.cut_short(); ++depth) {
    const Index id = path_.back();
    const auto [action, branch] = step(id, depth, allowed);
    if (action == kNone) break;
    path_.push_back(tree_.child(id, action, branch, negligible));
    // A trial that comes round to a belief again should not repeat its steps from there.
    largest = std::max(largest, tree_.back_up_upper(id));
    allowed /= model_.discount();
  }
  return largest;
}

double TrialSearch::ascend(double least_gain) {
  double largest = 0;
  for (std::size_t depth = path_.size(); depth-- > 0 && !run_.cut_short();) {
    largest = std::max(largest, tree_.back_up(path_[depth], least_gain));
    backed_up(path_[depth]);
  }
  return largest;
}

void TrialSearch::prune_vectors() {
  std::vector<Index> all(tree_.size());
  std::iota(all.begin(), all.end(), 0);
  tree_.prune_vectors(all);
}

MethodOption trial_gap_option(double& share) {
  return number_option("trial-gap", "The share of the present gap that a trial aims for", share,
                       0.001, 0.999);
}

}  // namespace pinch::search
