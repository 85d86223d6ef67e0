#include "solvers/pinch/pinch.hpp"

#include <algorithm>
#include <utility>

#include "base/memory.hpp"
#include "solvers/pinch/ascent_schedule.hpp"
#include "solvers/pinch/certify.hpp"
#include "solvers/pinch/dive_budget.hpp"
#include "solvers/pinch/growth.hpp"
#include "solvers/pinch/lower_updates.hpp"
#include "solvers/pinch/rollouts.hpp"
#include "solvers/pinch/tuning.hpp"

namespace pinch {
namespace pinching {
namespace {

/// How many choices to expand. A large graph gets a little more, so that its rounds fill the
/// threads.
std::size_t breadth_for(std::size_t occupied, std::size_t stored, double pace) {
  const double usual = tuning::kGrowthRate * static_cast<double>(occupied) +
                       tuning::kStoredGrowthRate * static_cast<double>(stored);
  return tuning::kLeastExpansions + static_cast<std::size_t>(pace * usual);
}

class Search {
 public:
  Search(const Model& model, Run& run) : state_(model, run), first_gap_(state_.gap) { spread(); }

  Result solve(const Handover& handover) {
    Run& run = state_.run;
    Index idle_rounds = 0;
    while (idle_rounds < tuning::kMostIdleRounds) {
      const Progress progress{state_.round, promised_bounds(), state_.lower->competing().vectors,
                              state_.graph.stored_beliefs()};
      if (run.report(progress) || (handover && handover(progress))) break;
      const auto before = std::pair(state_.gap, state_.graph.size());
      ++state_.round;
      play_round();
      if (run.request().certify) certifier_.after_round();
      reserve_ending();
      idle_rounds = before == std::pair(state_.gap, state_.graph.size()) ? idle_rounds + 1 : 0;
    }
    std::optional<Certificate> certificate;
    if (run.request().certify) certificate = certifier_.upper_half();
    Policy policy = final_policy();
    const Bounds bounds{start_value(policy, state_.model), state_.bounds.upper};
    Result result = run.finish(std::move(policy), bounds);
    if (certificate) {
      certificate->lower = *bounds.lower;
      certificate->policy = result.policy;
      result.certificate = std::make_shared<Certificate>(std::move(*certificate));
    }
    return result;
  }

 private:
  /// While the search's own policy is too large to write, the lower bound that is shown leaves room
  /// for what a small one loses.
  Bounds promised_bounds() {
    const bool large = !state_.finite && state_.lower.policy_size().vectors > kMostPolicyNodes;
    if (state_.run.close_enough(state_.bounds)) return state_.bounds;
    const double loss = large ? tuning::kSmallPolicyLoss * state_.gap : 0;
    promised_ = std::max({promised_, ascents_.value(), *state_.bounds.lower - loss});
    return {std::min(promised_, *state_.bounds.lower), state_.bounds.upper};
  }

  Policy final_policy() {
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
    if (!small && (large || (converged && state_.round > 0))) {
      small = state_.lower.smaller_policy(least, tolerance);
    }
    return small ? std::move(*small) : std::move(*state_.lower).release();
  }

  void play_round() {
    BeliefGraph& graph = state_.graph;
    const Bounds before = state_.bounds;
    state_.steps =
        std::min(state_.most_steps, tuning::kStepsPerOccupied * (1 + state_.occupancy.time()));
    graph.set_negligible_weight(tuning::kTrimmingError * state_.gap / first_gap_ / state_.steps);
    state_.occupancy.weigh(graph);
    const std::size_t occupied = state_.occupancy.visits().size();
    const std::size_t breadth = breadth_for(occupied, graph.stored_beliefs(), certifier_.pace());

    std::vector<Site> sites = growth_.find_leaks();
    growth_.remix(sites, tuning::kRemixesPerExpansion * breadth);
    std::vector<Site> grown = growth_.widen(std::move(sites), breadth);
    if (2 * occupied < graph.stored_beliefs()) dive(grown, breadth);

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
  }

  /// Returns how far the ascent and the rollouts have lifted the lower bound.
  double update_bounds(const std::vector<Index>& touched) {
    double lift = 0;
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
  double work_of(const std::vector<Site>& grown, std::size_t backups, std::size_t occupied) const {
    std::size_t states = 1;
    for (const Site& site : grown) states += state_.graph.point(site.point).belief.size();
    const std::size_t look_aheads = 1 + 8 * grown.size() + 2 * backups + occupied;
    return static_cast<double>(look_aheads * states) / static_cast<double>(1 + grown.size());
  }

  void spread() { state_.occupancy.spread(state_.graph, state_.roots, state_.gap); }

  void dive(std::vector<Site>& grown, std::size_t breadth) {
    const std::size_t start = grown.size();
    if (const std::size_t divers = dives_.divers(breadth); divers > 0) growth_.dive(grown, divers);
    dives_.spend(grown.size() - start);
  }

  /// Credits the points that the round has visited or grown, and returns them deepest first.
  std::vector<Index> credit_points(const std::vector<Site>& grown) {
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
  void sweep_upper(const std::vector<Index>& touched) {
    BeliefGraph& graph = state_.graph;
    const double tolerance = tuning::kSolvingError * state_.gap;
    unsolved_visits_ += touched.size();
    const bool solve_all = unsolved_visits_ > tuning::kRoundsPerSolve * graph.stored_beliefs();
    if (solve_all) {
      unsolved_visits_ = 0;
      int sweeps = 0;
      graph.solve({tolerance,
                   [&] { return ++sweeps > tuning::kMostSolveSweeps || state_.run.cut_short(); }});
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

  void reserve_ending() {
    if (state_.run.request().certify) {
      state_.lower.reserve_ending(resident_bytes(),
                                  certifier_.seconds_needed());  // It copies nearly all.
    } else {
      // A table that doubles is briefly held twice.
      state_.lower.reserve_ending(state_.graph.stored_beliefs() * (state_.model.actions() + 8) *
                                  sizeof(double));
    }
  }

  SearchState state_;
  Growth growth_{state_};
  LowerUpdates lower_updates_{state_};
  Certifier certifier_{state_};
  DiveBudget dives_;
  AscentSchedule ascents_{state_};
  Rollouts rollouts_{state_};
  SearchPace pace_;
  double promised_ = -kInfinity;  ///< The highest lower bound shown so far.
  double first_gap_;
  std::vector<Index> listed_in_round_;
  std::size_t unsolved_visits_ = 0;
};

}  // namespace
}  // namespace pinching

Result solve_by_pinching(const Model& model, Run& run, const Handover& handover) {
  return pinching::Search(model, run).solve(handover);
}

Method pinch_method() {
  return {"pinch",
          "Both bounds, closing fastest; the choice for all but the smallest models.",
          {.lower_bound = true,
           .upper_bound = true,
           .closes_gap = true,
           .horizon = true,
           .certificates = true},
          [](const Model& model, Run& run) { return solve_by_pinching(model, run); }};
}

}  // namespace pinch
