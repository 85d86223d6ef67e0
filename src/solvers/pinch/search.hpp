// The rounds of the pinch method. Both bounds are valid after each.
#pragma once

#include <optional>
#include <vector>

#include "solvers/pinch/ascent_schedule.hpp"
#include "solvers/pinch/certify.hpp"
#include "solvers/pinch/dive_budget.hpp"
#include "solvers/pinch/growth.hpp"
#include "solvers/pinch/lower_updates.hpp"
#include "solvers/pinch/rollouts.hpp"
#include "solvers/pinch/search_state.hpp"

namespace pinch::pinching {

class Search {
 public:
  Search(const Model& model, Run& run, const SearchStart& start, FirstBounds first);

  SearchState& state() { return state_; }

  /// `pace` is the share of its usual work that the round should do.
  void play_round(double pace = 1);

  /// Sweeps the whole graph to its fixed point.
  void solve_upper();

  /// Whether many rounds have neither grown the graph nor moved a bound.
  bool stalled() const { return idle_rounds_ >= tuning::kMostIdleRounds; }

  /// Keeps back this much time and memory, beside what it takes to save the policy.
  void reserve_ending(double seconds, std::size_t bytes_per_bound, std::size_t bytes = 0);

  /// While the search's own policy is too large to write, the lower bound leaves room for what a
  /// small one loses.
  Bounds promised_bounds();

  /// A policy that keeps that promise, and is small if a small one is at hand.
  Policy present_policy();

  /// The ascent's controller, if it is about as good as the search's.
  std::optional<Policy> ascended_policy();

  /// As `present_policy`, but it may take some work to make a smaller one.
  Policy final_policy() &&;

 private:
  double update_bounds(const std::vector<Index>& touched);
  double work_of(const std::vector<Site>& grown, std::size_t backups, std::size_t occupied) const;
  void spread() { state_.occupancy.spread(state_.graph, state_.roots, state_.gap); }
  void dive(std::vector<Site>& grown, std::size_t breadth);
  std::vector<Index> credit_points(const std::vector<Site>& grown);
  void sweep_upper(const std::vector<Index>& touched);

  SearchState state_;
  Growth growth_{state_};
  LowerUpdates lower_updates_{state_};
  DiveBudget dives_;
  AscentSchedule ascents_{state_};
  Rollouts rollouts_{state_};
  SearchPace pace_;
  double first_gap_;
  double promised_ = -kInfinity;  ///< The highest lower bound shown so far.
  Index idle_rounds_ = 0;
  std::vector<Index> listed_in_round_;
  std::size_t unsolved_visits_ = 0;
};

}  // namespace pinch::pinching
