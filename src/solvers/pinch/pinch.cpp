#include "solvers/pinch/pinch.hpp"

#include <algorithm>
#include <utility>

#include "base/memory.hpp"
#include "solvers/pinch/ascent_schedule.hpp"
#include "solvers/pinch/certify.hpp"
#include "solvers/pinch/dive_budget.hpp"
#include "solvers/pinch/growth.hpp"
#include "solvers/pinch/lower_updates.hpp"
#include "solvers/shared/upkeep.hpp"

namespace pinch {
namespace pinching {
namespace {

/// A round expands this share of the occupied choices, and does so many LPs and backups for each.
constexpr double kGrowthRate = 0.03;
constexpr std::size_t kRemixesPerExpansion = 4;
constexpr std::size_t kBackupsPerExpansion = 6;

/// Shares of the gap: the most error that trimming a point can cause, and that of solving the
/// graph.
constexpr double kTrimmingError = 0.3;
constexpr double kSolvingError = 0.01;

/// How many choices to expand. A large graph gets a little more, so that its rounds fill the
/// threads.
std::size_t breadth_for(std::size_t occupied, std::size_t stored, double pace) {
  const double usual =
      kGrowthRate * static_cast<double>(occupied) + 0.001 * static_cast<double>(stored);
  return 4 + static_cast<std::size_t>(pace * usual);
}

class Search {
 public:
  Search(const Model& model, Run& run) : state_(model, run), first_gap_(state_.gap) { spread(); }

  Result solve() {
    Run& run = state_.run;
    while (!run.report({state_.round, state_.bounds, state_.lower.competing().vectors,
                        state_.graph.stored_beliefs()})) {
      ++state_.round;
      play_round();
      if (run.request().certify) certifier_.after_round();
      reserve_ending();
    }
    if (run.close_enough(state_.bounds)) {
      upkeep_.tidy(*state_.bounds.upper - std::max(run.target_gap(), state_.gap));
      state_.measure();
    }
    std::shared_ptr<const Certificate> certificate;
    if (run.request().certify) {
      certificate = std::make_shared<Certificate>(certifier_.certificate());
    }
    Result result = run.finish(std::move(state_.lower).release(), state_.bounds);
    result.certificate = std::move(certificate);
    return result;
  }

 private:
  void play_round() {
    BeliefGraph& graph = state_.graph;
    const Bounds before = state_.bounds;
    graph.set_negligible_weight(kTrimmingError * state_.gap / first_gap_ / state_.steps);
    state_.occupancy.weigh(graph);
    const std::size_t occupied = state_.occupancy.visits().size();
    const std::size_t breadth = breadth_for(occupied, graph.stored_beliefs(), certifier_.pace());

    std::vector<Site> sites = growth_.find_leaks();
    growth_.remix(sites, kRemixesPerExpansion * breadth);
    std::vector<Site> grown = growth_.widen(std::move(sites), breadth);
    if (2 * occupied < graph.stored_beliefs()) dive(grown, breadth);

    const std::vector<Index> touched = credit_points(grown);
    const std::size_t backups =
        lower_updates_.plan(touched, kBackupsPerExpansion * breadth + grown.size());
    update_bounds(touched);
    upkeep_.count(backups);
    dives_.observe(
        before, state_.bounds,
        static_cast<double>(grown.size()) / static_cast<double>(1 + graph.stored_beliefs()));
    ascents_.note_round(work_of(grown, backups, occupied), *before.gap() - state_.gap);
  }

  void update_bounds(const std::vector<Index>& touched) {
    const auto raise_lower = [&] {
      lower_updates_.raise();
      lower_updates_.retire_idle(touched);
      ascents_.spend();
      upkeep_.size_up_policy();
    };
    const auto lower_upper = [&] {
      if (!state_.run.cut_short()) sweep_upper(touched);
      if (!state_.run.cut_short()) spread();
    };
    side_by_side(raise_lower, lower_upper);
    state_.measure();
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
    constexpr int kSweepsPerRound = 3;
    constexpr std::size_t kRoundsPerSolve = 8;
    constexpr int kMostSolveSweeps = 60;
    BeliefGraph& graph = state_.graph;
    const double tolerance = kSolvingError * state_.gap;
    unsolved_visits_ += touched.size();
    const bool solve_all = unsolved_visits_ > kRoundsPerSolve * graph.stored_beliefs();
    if (solve_all) {
      unsolved_visits_ = 0;
      int sweeps = 0;
      graph.solve(
          {tolerance, [&] { return ++sweeps > kMostSolveSweeps || state_.run.cut_short(); }});
    }
    for (int sweep = 0; sweep < kSweepsPerRound && !state_.run.cut_short(); ++sweep) {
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
      upkeep_.reserve_ending(resident_bytes(),
                             certifier_.seconds_needed());  // It copies nearly all.
    } else {
      // A table that doubles is briefly held twice.
      upkeep_.reserve_ending(state_.graph.stored_beliefs() * (state_.model.actions() + 8) *
                             sizeof(double));
    }
  }

  SearchState state_;
  Growth growth_{state_};
  LowerUpdates lower_updates_{state_};
  Upkeep upkeep_{state_.model, state_.blocks, state_.lower, state_.run, LowerBound::AtDip::kGiveUp};
  Certifier certifier_{state_};
  DiveBudget dives_;
  AscentSchedule ascents_{state_};
  double first_gap_;
  std::vector<Index> listed_in_round_;
  std::size_t unsolved_visits_ = 0;
};

}  // namespace
}  // namespace pinching

Method pinch_method() {
  return {"pinch",
          "Both bounds, closing fastest; the choice for all but the smallest models.",
          {.lower_bound = true,
           .upper_bound = true,
           .closes_gap = true,
           .horizon = true,
           .certificates = true},
          [](const Model& model, Run& run) { return pinching::Search(model, run).solve(); }};
}

}  // namespace pinch
