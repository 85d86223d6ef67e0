#include "solvers/pinch/long_horizon_search.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "controllers/repeated_controller.hpp"
#include "model/goals.hpp"
#include "policy/controller.hpp"
#include "solvers/pinch/proof_schedule.hpp"
#include "solvers/shared/horizon.hpp"

namespace pinch::pinching {
namespace {

class LongHorizonSearch {
 public:
  LongHorizonSearch(const Model& model, Run& run, const Handover& handover)
      : model_(model), run_(run), handover_(handover), form_(*ending_of(run.request())) {}

  Incumbent solve(bool can_go_on_by_stage) && {
    const auto horizon = static_cast<double>(form_.horizon);
    for (double steps = std::min(horizon, tuning::kFirstLookAhead); !best_.run_is_over;) {
      const bool farthest = tuning::kLeastLookAheadGrowth * steps > horizon;
      const double discount = discount_for_horizon(model_, steps);
      run_.note(fmt::format("one controller serves every step, and is sought at discount {:g}",
                            discount));
      search_at(with_discount(model_, discount), farthest && !can_go_on_by_stage);
      if (farthest) break;
      steps = std::min(horizon, tuning::kLookAheadGrowth * steps);
    }
    // Where it is cheap, a stage for each step suits every file and every way of playing.
    if (values_in_stages(best_.policy) <= tuning::kMostValuesInStages) {
      best_.policy = in_stages(model_, best_.policy);
      best_.bounds.lower = std::max(*best_.bounds.lower, start_value(best_.policy, model_));
    }
    return std::move(best_);
  }

 private:
  void search_at(const Model& discounted, bool last_resort) {
    const SearchStart start{.folds_corners = false};
    Search search(discounted, run_, start, first_bounds(discounted, run_, start));
    SearchState& state = search.state();
    first_gap_ = state.gap;
    // The search's gap counts once for each of its look-aheads that fit in the horizon.
    const double repeats =
        std::max(1.0, discounted_steps(model_.discount(), form_.horizon) / state.most_steps);
    for (proofs_.restart();; ++best_.rounds) {
      const bool due = proofs_.due(search, best_.rounds);
      if (due) prove(search, repeats);
      const Progress progress{best_.rounds, best_.bounds, state.lower->competing().vectors,
                              state.graph.stored_beliefs()};
      if (run_.report(progress) || (handover_ && handover_(progress))) {
        if (!due && !run_.close_enough(best_.bounds)) prove(search, repeats);
        best_.run_is_over = true;
        return;
      }
      const bool misled =
          due && tuning::kMostDiscountingError * repeats * state.gap < *best_.bounds.gap();
      if (search.stalled() || state.gap <= 0 || (misled && !last_resort)) return;
      search.play_round();
      proofs_.reserve_last_proof(search);
    }
  }

  void prove(Search& search, double repeats) {
    SearchState& state = search.state();
    proofs_.prove(search, [&](const std::function<bool()>& overdue) {
      const double gap = std::max(repeats * state.gap, best_.bounds.gap().value_or(0) / 4);
      const double tolerance = std::max(tuning::kHorizonError * gap, 0.01 * run_.target_gap());
      std::optional<Policy> small = search.ascended_policy();
      Policy controller = small ? std::move(*small) : search.present_policy();
      // An early controller ends in blind loops, so it would need every sweep, to little purpose.
      const bool early = !small && !run_.cut_short() && state.gap > first_gap_ / 4;
      int sweeps = 0;
      const auto enough = [&] {
        return (early && ++sweeps > tuning::kMostRisingSweeps) || overdue();
      };
      side_by_side(
          [&] {
            prove_lower(std::move(controller), {tolerance, enough});
          },
          [&] {
            prove_upper(state, {tolerance, overdue});
          });
    });
    run_.note(fmt::format("{} to {} without the horizon is {} to {} with it, in {:.3f} s",
                          *state.bounds.lower, *state.bounds.upper, *best_.bounds.lower,
                          *best_.bounds.upper, proofs_.last_seconds()));
  }

  void prove_lower(Policy controller, const Precision& precision) {
    Policy policy = repeated(model_, std::move(controller), form_, precision);
    const double value = start_value(policy, model_);
    if (best_.bounds.lower && value <= *best_.bounds.lower) return;
    keep_reachable(policy, start_nodes(policy, model_));
    best_.bounds.lower = value;
    best_.policy = std::move(policy);
  }

  void prove_upper(SearchState& state, const Precision& precision) {
    int sweeps = 0;
    const auto stop = [&] { return ++sweeps > tuning::kMostProofSweeps || precision.stop(); };
    state.graph.with_horizon_bounds(model_, form_, {precision.tolerance, stop}, [&] {
      best_.bounds.upper = std::min(best_.bounds.upper.value_or(kInfinity), state.upper_at_start());
    });
  }

  const Model& model_;
  Run& run_;
  const Handover& handover_;
  RepeatedController form_;
  ProofSchedule proofs_{run_};
  Incumbent best_;
  double first_gap_ = 0;  ///< Of the present search.
};

}  // namespace

Incumbent search_all_steps_at_once(const Model& model, Run& run, const Handover& handover,
                                   bool can_go_on_by_stage) {
  return LongHorizonSearch(model, run, handover).solve(can_go_on_by_stage);
}

}  // namespace pinch::pinching
