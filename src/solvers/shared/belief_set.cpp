#include "solvers/shared/belief_set.hpp"

#include <algorithm>

#include "bounds/informed_bounds.hpp"
#include "bounds/simplex_grid.hpp"

namespace pinch {
namespace {

using Source = BeliefOptions::Source;

/// Beliefs closer than this, in L1, are not worth telling apart.
constexpr double kSameBelief = 1e-10;

}  // namespace

std::vector<MethodOption> BeliefOptions::options() {
  return {choice_option("belief-set", "How to choose the beliefs, unless they are given", source,
                        {"exploratory", "random", "walk", "grid"}),
          count_option("points", "The most beliefs to choose", points, 1, 100'000'000),
          granularity_option(granularity)};
}

MethodOption granularity_option(Index& granularity) {
  return count_option("granularity",
                      "Use the grid of multiples of 1/N; 0 picks a grid of modest size",
                      granularity, 0, static_cast<Index>(SimplexGrid::kMostPoints));
}

BeliefSet::BeliefSet(const Model& model, const BeliefOptions& options, Run& run)
    : model_(&model),
      options_(options),
      run_(&run),
      random_(run.request().seed),
      updater_(model),
      dense_(model.states()) {
  const std::vector<Belief>& given = run.request().beliefs;
  const bool gridded =
      given.empty() && (options.source == Source::kGrid || options.granularity > 0);
  blocks_ = gridded ? Blocks(model.states()) : find_blocks(model);
  by_block_.resize(blocks_.size());
  for (const Root& root : model.roots()) add(root.belief);

  if (!given.empty()) {
    for (const Belief& belief : given) add(belief);
  } else if (gridded) {
    const SimplexGrid grid(model.states(),
                           options.granularity > 0
                               ? options.granularity
                               : SimplexGrid::finest(model.states(), options.points));
    const SparseMatrix points = grid.points([&] { return run.cut_short(); });
    for (Index point = 0; point < grid.size() && !run.cut_short(); ++point) add(points.row(point));
    if (!run.cut_short()) grid_density_ = grid.density();
  } else if (options.source == Source::kWalk) {
    add_walks();
  } else {
    complete_ = !room();
  }
}

void BeliefSet::add(SparseView belief) {
  if (!fingerprints_.insert(fingerprint(belief)).second) return;
  by_block_[blocks_.block_of(belief)].push_back(
      beliefs_.emplace_back(belief.begin(), belief.end()));
}

/// The result lasts until the next update.
SparseView BeliefSet::sample_successor(SparseView belief, Index action) {
  const Index reached = random_.sample(model_->transitions(action, random_.sample(belief)));
  const Index observation = random_.sample(model_->emissions(action, reached));
  const Successor next = updater_.successor(belief, action, observation);
  return next.probability > 0 ? next.belief : belief;
}

/// A walk goes on with the chance of the discount, so beliefs are met as often as they matter.
/// Random actions seldom reach a distant reward, so every other walk mostly acts as if a state
/// drawn from its belief were known (after Shani, Brafman and Shimony 2007).
void BeliefSet::add_walks() {
  constexpr std::size_t kMostStepsPerPoint = 20;
  const double onward = std::clamp(model_->discount(), 0.9, 0.995);
  constexpr double kGuidedShare = 0.9;
  const RowTable guide = qmdp_bound(*model_, std::nullopt, run_->precision())[0];
  bool guided = false;
  Belief belief;
  Belief next;
  for (std::size_t step = 0; step < kMostStepsPerPoint * options_.points && room(); ++step) {
    if (belief.empty() || random_.uniform() > onward ||
        (belief.size() == 1 && model_->absorbing(belief[0].index))) {
      belief = model_->roots()[random_.below(model_->roots().size())].belief;
      guided = !guided;
    }
    Index action = random_.below(model_->actions());
    if (guided && random_.uniform() < kGuidedShare) {
      const std::span<const double> values = guide[random_.sample(belief)];
      action = static_cast<Index>(std::ranges::max_element(values) - values.begin());
    }
    const SparseView reached = sample_successor(belief, action);
    next.assign(reached.begin(), reached.end());
    belief.swap(next);
    add(belief);
  }
}

/// To the nearest belief of the same block, or any distance found that is at most `enough`.
double BeliefSet::distance(SparseView belief, double enough) {
  for (const auto& [state, mass] : belief) dense_[state] = mass;
  // Both sum to one, so the distance is twice what one has over the other.
  double least = 1;
  const std::vector<SparseView>& others = by_block_[blocks_.block_of(belief)];
  for (auto other = others.rbegin(); other != others.rend() && 2 * least > enough; ++other) {
    double excess = 0;
    for (const auto& [state, mass] : *other) {
      excess += mass - std::min(mass, dense_[state]);
      if (excess >= least) break;
    }
    least = std::min(least, excess);
  }
  for (const Entry& entry : belief) dense_[entry.index] = 0;
  return 2 * least;
}

void BeliefSet::add_farthest_successor(SparseView belief) {
  Belief farthest;
  double most = kSameBelief;
  for (Index action = 0; action < model_->actions(); ++action) {
    const SparseView next = sample_successor(belief, action);
    if (fingerprints_.contains(fingerprint(next))) continue;
    const double away = distance(next, most);
    if (away > most) farthest.assign(next.begin(), next.end());
    most = std::max(most, away);
  }
  if (!farthest.empty()) add(farthest);
}

/// Looks at every observation, so that unlucky samples cannot end the expansion.
void BeliefSet::add_missing_successors() {
  const std::size_t known = size();
  for (std::size_t index = 0; index < known && size() < 2 * known && room(); ++index) {
    for (Index action = 0; action < model_->actions(); ++action) {
      for (const Successor& next : updater_.successors(beliefs_[index], action)) {
        if (size() >= std::min<std::size_t>(2 * known, options_.points)) return;
        if (distance(next.belief, kSameBelief) > kSameBelief) add(next.belief);
      }
    }
  }
}

void BeliefSet::expand() {
  const std::size_t known = size();
  for (std::size_t index = 0; index < known && room(); ++index) {
    if (options_.source == Source::kExploratory) {
      add_farthest_successor(beliefs_[index]);
    } else {
      add(sample_successor(beliefs_[index], random_.below(model_->actions())));
    }
  }
  if (size() == known) add_missing_successors();
  complete_ = size() == known || !room();
}

std::optional<double> BeliefSet::density(double useful) {
  if (grid_density_) return grid_density_;
  // The cost is quadratic, so a large set must be nearly closed to be worth measuring.
  constexpr std::size_t kLargeSet = 5000;
  double most = kSameBelief;
  // The newest beliefs are the likeliest to have successors far away.
  for (std::size_t index = size(); index-- > 0;) {
    for (Index action = 0; action < model_->actions(); ++action) {
      for (const Successor& next : updater_.successors(beliefs_[index], action)) {
        if (fingerprints_.contains(fingerprint(next.belief))) continue;
        most = std::max(most, distance(next.belief, most));
        if (most > (size() < kLargeSet ? useful : kSameBelief)) return std::nullopt;
      }
    }
    if (run_->cut_short()) return std::nullopt;
  }
  // Beliefs with one fingerprint agree to 32 bits.
  return most + 0x1p-31;
}

}  // namespace pinch
