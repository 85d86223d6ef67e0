#include "solvers/pinch/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "policy/controller.hpp"
#include "solvers/pinch/self_check.hpp"

namespace pinch::pinching {
namespace {

/// How many choices to expand. A large graph gets a little more, so that its rounds fill the
/// threads.
std::size_t breadth_for(std::size_t occupied, std::size_t stored, double pace) {
  const double usual = tuning::kGrowthRate * static_cast<double>(occupied) +
                       tuning::kStoredGrowthRate * static_cast<double>(stored);
  return tuning::kLeastExpansions + static_cast<std::size_t>(pace * usual);
}

}  // namespace

Search::Search(const Model& model, Run& run, const SearchStart& start, FirstBounds first)
    : state_(model, run, start, std::move(first)), first_gap_(state_.gap) {
  spread();
}

void Search::play_round(double pace) {
  ++state_.round;
  const Index points = state_.graph.size();
  BeliefGraph& graph = state_.graph;
  const Bounds before = state_.bounds;
  state_.steps = std::min(state_.most_steps, tuning::kStepsPerOccupied * state_.occupancy.steps());
  graph.set_negligible_weight(tuning::kTrimmingError * state_.gap / first_gap_ / state_.steps);
  state_.lower->set_negligible(tuning::kNegligibleInScans * state_.gap / state_.steps);
  state_.occupancy.weigh(graph);
  const std::size_t occupied = state_.occupancy.visits().size();
  const std::size_t breadth = breadth_for(occupied, graph.stored_beliefs(), pace);

  std::vector<Site> sites = growth_.find_leaks();
  growth_.remix(sites, tuning::kRemixesPerExpansion * breadth);
  std::vector<Site> grown = growth_.widen(std::move(sites), breadth);
  // Widening alone goes one step deeper a round, which is slow where there is little to widen.
  const bool narrow = 2 * occupied < graph.stored_beliefs() || 4 * grown.size() < breadth;
  if (narrow) dive(grown, breadth);

  const std::vector<Index> touched = credit_points(grown);
  const std::size_t backups =
      lower_updates_.plan(touched, tuning::kBackupsPerExpansion * breadth + grown.size());
  const double lift = update_bounds(touched);

  state_.lower.count_backups(backups);
  dives_.observe(
      before, state_.bounds,
      static_cast<double>(grown.size()) / static_cast<double>(1 + graph.stored_beliefs()));
  const double work = work_of(grown, backups, occupied) * state_.lower->scan_cost();
  pace_.note_round(work, std::max(0.0, *before.gap() - state_.gap - lift));
  ascents_.earn(work);
  rollouts_.earn(work);
  const bool idle = graph.size() == points && state_.gap == *before.gap();
  idle_rounds_ = idle ? idle_rounds_ + 1 : 0;
#ifndef NDEBUG
  if (std::has_single_bit(state_.round)) check_invariants(state_);
#endif
}

/// Returns how far the ascent and the rollouts have lifted the lower bound.
double Search::update_bounds(const std::vector<Index>& touched) {
  double lift = 0;
  rollouts_.plan();
  const auto raise_lower = [&] {
    lower_updates_.raise();
    lower_updates_.retire_idle(touched);
    lift += rollouts_.spend(pace_);
    lift += ascents_.spend(pace_);
    ascents_.shed_history(promised_);
    state_.lower.policy_size();
  };
  const auto lower_upper = [&] {
    if (!state_.run.cut_short()) sweep_upper(touched);
    if (!state_.run.cut_short()) spread();
  };
  side_by_side(raise_lower, lower_upper);
  state_.measure();
  return lift;
}

/// About what a round has cost, in the unit of `Ascent::take_work`.
double Search::work_of(const std::vector<Site>& grown, std::size_t backups,
                       std::size_t occupied) const {
  std::size_t states = 1;
  for (const Site& site : grown) states += state_.graph.point(site.point).belief.size();
  const std::size_t look_aheads = 1 + 8 * grown.size() + 2 * backups + occupied;
  return static_cast<double>(look_aheads * states) / static_cast<double>(1 + grown.size());
}

void Search::dive(std::vector<Site>& grown, std::size_t breadth) {
  const std::size_t start = grown.size();
  const std::size_t divers = dives_.divers(breadth);
  if (divers == 0) return;
  const DiveEnd end = growth_.dive(grown, divers);
  // Any other is on the track of a long plan, so the next need not wait.
  if (end == DiveEnd::kNear) dives_.spend(grown.size() - start);
  if (end == DiveEnd::kDistant) lower_updates_.expect_chain();
}

/// Credits the points that the round has visited or grown, and returns them deepest first.
std::vector<Index> Search::credit_points(const std::vector<Site>& grown) {
  std::vector<Index> points;
  listed_in_round_.resize(state_.graph.size());
  const auto credit = [&](Index id, double amount) {
    state_.graph.point(id).credit += amount;
    if (std::exchange(listed_in_round_[id], state_.round) != state_.round) points.push_back(id);
  };
  for (const Visit& visit : state_.occupancy.visits()) {
    credit(visit.point, visit.mass * state_.gap_at(visit.point));
  }
  for (const Site& site : grown) credit(site.point, kInfinity);
  std::reverse(points.begin(), points.end());
  return points;
}

/// Sweeps the touched points a few times, and now and then solves for all.
void Search::sweep_upper(const std::vector<Index>& touched) {
  BeliefGraph& graph = state_.graph;
  const double tolerance = tuning::kSolvingError * state_.gap;
  unsolved_visits_ += touched.size();
  const bool solve_all = unsolved_visits_ > tuning::kRoundsPerSolve * graph.stored_beliefs();
  if (solve_all) {
    unsolved_visits_ = 0;
    int sweeps = 0;
    graph.solve(
        {tolerance, [&] { return ++sweeps > tuning::kMostSolveSweeps || state_.run.cut_short(); }});
  }
  for (int sweep = 0; sweep < tuning::kSweepsPerRound && !state_.run.cut_short(); ++sweep) {
    const double fall = graph.sweep(touched);
    if (sweep == 0) graph.inherit(touched);
    if (fall * state_.steps < tolerance) break;
  }
  if (solve_all || 8 * touched.size() > graph.stored_beliefs()) {
    graph.refresh_all_depths();
  } else {
    graph.refresh_depths(touched);
  }
}

void Search::solve_upper() {
  int sweeps = 0;
  state_.graph.solve({state_.run.target_gap(), [&] {
                        return ++sweeps > tuning::kMostSettlingSweeps || state_.run.cut_short();
                      }});
  state_.graph.refresh_all_depths();
  state_.measure();
  spread();
}

void Search::reserve_ending(double seconds, std::size_t bytes_per_bound, std::size_t bytes) {
  // A table that doubles is briefly held twice.
  const std::size_t bounds = state_.graph.stored_beliefs() * (state_.model.actions() + 8);
  state_.lower.reserve_ending(bytes + bounds * bytes_per_bound, seconds);
}

Bounds Search::promised_bounds() {
  if (state_.run.close_enough(state_.bounds)) return state_.bounds;
  const bool large = !state_.finite && state_.lower.policy_size().vectors > kMostPolicyNodes;
  const double loss = large ? tuning::kSmallPolicyLoss * state_.gap : 0;
  promised_ = std::max({promised_, ascents_.value(), *state_.bounds.lower - loss});
  return {std::min(promised_, *state_.bounds.lower), state_.bounds.upper};
}

Policy Search::present_policy() {
  std::optional<Policy> small;
  if (state_.lower->reachable().vectors > kMostPolicyNodes)
    small = ascents_.policy(*promised_bounds().lower);
  return small ? std::move(*small) : state_.lower->policy();
}

std::optional<Policy> Search::ascended_policy() {
  return ascents_.policy(*state_.bounds.lower - tuning::kCatchUpLag * state_.gap);
}

Policy Search::final_policy() && {
  const auto [lower, upper] = state_.bounds;
  const bool converged = state_.run.close_enough(state_.bounds);
  const bool large = state_.lower->reachable().vectors > kMostPolicyNodes;
  const double rounding = 1e-9 * std::abs(*lower);
  const double tolerance = tuning::kAscentError * state_.gap + rounding;
  double least = *promised_bounds().lower;
  if (converged) {
    const double loss = large ? tuning::kSmallPolicyLoss * state_.gap : 2 * tolerance;
    least = std::clamp(*upper - state_.run.target_gap(state_.bounds), *lower - loss, *lower);
  }
  std::optional<Policy> small;
  if (large) small = ascents_.policy(least);
  const bool lags =
      !small || (!converged && *lower - ascents_.value() > tuning::kCatchUpLag * state_.gap);
  if (lags && (large || (converged && state_.round > 0))) {
    if (auto closed = state_.lower.smaller_policy(small ? ascents_.value() : least, tolerance))
      small = std::move(closed);
  }
  return small ? std::move(*small) : std::move(*state_.lower).release();
}

}  // namespace pinch::pinching
