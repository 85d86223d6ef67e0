#include <algorithm>

#include "base/parallel.hpp"
#include "exact/pruning/witness_lp.hpp"
#include "exact/update/algorithms.hpp"
#include "exact/update/choices.hpp"

namespace pinch {
namespace {

/// How far to step beyond a wall, as a share of the way to the witness behind it.
constexpr double kStep = 1e-5;

/// A region is named by the choices of each action in turn, and then the best action.
std::size_t name_length(std::span<const Projections> actions) {
  std::size_t length = 1;
  for (const Projections& action : actions) length += action.sets.size();
  return length;
}

class RegionSweep {
 public:
  RegionSweep(std::span<const Projections> actions, double epsilon, EffortBudget& effort)
      : chooser_(actions, effort),
        epsilon_(epsilon),
        effort_(&effort),
        states_(chooser_.states().size()),
        walls_(actions.size()),
        regions_(name_length(actions)),
        name_(name_length(actions)),
        region_(states_),
        rival_(states_) {
    for (const Projections& action : actions) {
      found_.emplace_back(action.sets.size());
      for (const Vectors& set : action.sets) walls_ += set.size();
    }
    // Each wall is held as two vectors and their difference, in a table that may double.
    effort.make_room(4.0 * static_cast<double>(walls_) * states_);
  }

  std::vector<CrossSums> run() {
    visit(to_sparse(std::vector<double>(states_, 1.0 / states_)));
    for (std::size_t region = 0; region < regions_.size(); ++region) {
      raise_walls(regions_.choices(region));
      cross_walls(to_dense(regions_.belief(region), states_));
    }
    std::vector<CrossSums> sums;
    sums.reserve(found_.size());
    for (const ChoiceSet& found : found_) sums.push_back(found.sums(chooser_.states(), 0));
    return sums;
  }

 private:
  void visit(SparseView belief) {
    effort_->spend(3 * chooser_.scan_work());
    std::span<Index> rest(name_);
    double best = -kInfinity;
    for (Index action = 0; action < found_.size(); ++action) {
      const std::span<Index> choices = rest.first(chooser_.sets(action).size());
      rest = rest.subspan(choices.size());
      chooser_.choose(action, belief, choices);
      found_[action].add(choices, belief);
      const double value = found_.size() > 1 ? chooser_.value(action, belief) : 0;
      if (value > best) name_.back() = action;
      best = std::max(best, value);
    }
    if (regions_.add(name_, belief)) {
      effort_->make_room_to_grow(regions_.size(), name_.size() + 2 * belief.size());
    }
  }

  void raise_walls(std::span<const Index> name) {
    effort_->spend(chooser_.scan_work() * EffortBudget::kScalar);
    region_.truncate(0);
    winners_ = losers_ = Vectors(states_);
    winners_.reserve(walls_);
    losers_.reserve(walls_);
    DoubleTiles totals(states_);
    std::vector<double> total(states_);
    for (std::size_t action = 0; action < found_.size(); ++action) {
      const std::span<const DoubleTiles> sets = chooser_.sets(action);
      for (std::size_t set = 0; set < sets.size(); ++set) raise_walls(sets[set], name[set]);
      chooser_.add_up(action, name.first(sets.size()), total);
      totals.add(total);
      name = name.subspan(sets.size());
    }
    raise_walls(totals, name.front());
  }

  void raise_walls(const DoubleTiles& set, Index chosen) {
    std::vector<double> winner(states_);
    std::vector<double> loser(states_);
    set.get(chosen, winner);
    region_.prefer(winner, set);
    for (Index other = 0; other < set.size(); ++other) {
      set.get(other, loser);
      winners_.add(winner);
      losers_.add(loser);
    }
  }

  /// A wall bounds the region if some belief breaks it alone. Those that do not stay lifted, so of
  /// walls that coincide the last is crossed.
  void cross_walls(const std::vector<double>& inside) {
    for (Index wall = 0; wall < losers_.size(); ++wall) {
      region_.set_lifted(wall, true);
      rival_.truncate(0);
      rival_.add(winners_[wall]);
      lp_.start(losers_[wall], epsilon_);
      const WitnessLp::Verdict verdict = lp_.search(rival_, region_);
      effort_->spend(lp_.take_work());
      if (verdict == WitnessLp::Verdict::kDominated) continue;
      region_.set_lifted(wall, false);
      if (verdict == WitnessLp::Verdict::kWitness) visit(just_beyond(wall, inside, lp_.witness()));
    }
  }

  SparseVector just_beyond(Index wall, std::vector<double> point, SparseView outside) const {
    double depth = 0;
    for (Index state = 0; state < states_; ++state) {
      depth += point[state] * (winners_[wall][state] - losers_[wall][state]);
    }
    const double reach = dot(outside, losers_[wall]) - dot(outside, winners_[wall]);
    const double stay = (1 - kStep) * reach / (reach + std::max(depth, 0.0));
    for (double& mass : point) mass *= stay;
    for (const auto& [state, mass] : outside) point[state] += (1 - stay) * mass;
    return to_sparse(point);
  }

  SumChooser chooser_;
  double epsilon_;
  EffortBudget* effort_;
  Index states_;
  std::size_t walls_;  ///< Of each region.
  ChoiceSet regions_;
  std::vector<ChoiceSet> found_;
  std::vector<Index> name_;
  BeliefRegion region_;
  Vectors winners_;  ///< With `losers_`, the two vectors that meet at each wall.
  Vectors losers_;
  DoubleTiles rival_;
  WitnessLp lp_;
};

}  // namespace

std::vector<CrossSums> sweep_regions(std::span<const Projections> actions, double epsilon,
                                     EffortBudget& effort) {
  std::vector<CrossSums> sums = RegionSweep(actions, epsilon, effort).run();
  parallel_for(actions.size(), 1, [&](std::size_t action) {
    sums[action] = witness_algorithm(actions[action], sums[action], epsilon, effort);
  });
  return sums;
}

}  // namespace pinch
