#include "solvers/pinch/total_reward_search.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "controllers/policy_value.hpp"
#include "controllers/total_reward.hpp"
#include "model/goals.hpp"
#include "policy/controller.hpp"
#include "solvers/pinch/proof_schedule.hpp"

namespace pinch::pinching {
namespace {

void forget_bounds(Certificate& certificate) {
  std::ranges::fill(certificate.corners, kInfinity);
  for (Certificate::Expansion& expansion : certificate.expansions) expansion.value = kInfinity;
}

/// The same graph and controller, with values that hold for the discounted model.
Certificate rediscounted(Certificate certificate, const Model& discounted, Run& run) {
  // A discount lowers the value only if rewards are never negative.
  if (discounted.min_reward() < 0) forget_bounds(certificate);
  int sweeps = 0;
  evaluate_with_discount(discounted, certificate.policy,
                         {run.precision().tolerance, [&] {
                            return ++sweeps > tuning::kMostSettlingSweeps || run.cut_short();
                          }});
  return certificate;
}

class TotalRewardSearch {
 public:
  TotalRewardSearch(const Model& model, Run& run, const Handover& handover)
      : model_(model), run_(run), handover_(handover) {
    if (const auto& resumed = run.request().resume) {
      carried_ = proof_ = *resumed;
      policy_ = resumed->policy;
      bounds_ = {resumed->lower, resumed->upper};
    }
  }

  Result solve() && {
    if (!approach_one() && !run_.close_enough(bounds_)) {
      // Remainders can hold the bound at 1 well above those just below it.
      run_.note("the search starts again, and adds only whole successors");
      adds_remainders_ = false;
      approach_one();
    }
    Result result = run_.finish(policy_ ? *policy_ : hopeless_policy(model_), bounds_);
    if (run_.request().certify && provable()) {
      result.certificate = std::make_shared<Certificate>(certificate());
    }
    return result;
  }

 private:
  /// Searches at each discount in turn. Returns whether the run is over.
  bool approach_one() {
    return std::ranges::any_of(tuning::kDiscountShortfalls, [&](double shortfall) {
      run_.note(fmt::format("the search runs at discount 1 - {:g}", shortfall));
      const bool nearest = shortfall == tuning::kDiscountShortfalls.back();
      return search_at(with_discount(model_, 1 - shortfall), nearest);
    });
  }

  /// Returns false if a discount nearer to 1 is worth a try.
  bool search_at(const Model& discounted, bool nearest) {
    if (carried_) carried_ = rediscounted(std::move(*carried_), discounted, run_);
    const SearchStart start{.resumed = carried_ ? &*carried_ : nullptr,
                            .folds_corners = false,
                            .adds_remainders = adds_remainders_};
    Search search(discounted, run_, start, first_bounds(discounted, run_, start));
    SearchState& state = search.state();
    if (std::exchange(carried_, {})) search.solve_upper();

    corners_.reset();  // A nearer discount gives a better guess at them.
    for (proofs_.restart();; ++rounds_) {
      const bool closed = run_.close_enough(state.bounds);
      const bool stalled = search.stalled() || state.gap <= 0;
      const bool due = proofs_.due(search, rounds_);
      if (due) prove(search);
      const Progress progress{rounds_, bounds_, state.lower->competing().vectors,
                              state.graph.stored_beliefs()};
      if (run_.report(progress) || (handover_ && handover_(progress))) {
        if (!due && !run_.close_enough(bounds_)) prove(search);
        return true;
      }
      const bool misled =
          due && (lower_is_fresh_ && bounds_.upper ? discount_misleads(state) : closed);
      if (stalled || (misled && (closed || !nearest))) {
        if (!nearest) carry_over(search);
        return false;
      }
      search.play_round();
      proofs_.reserve_last_proof(search);
    }
  }

  /// Whether the search's own gap is small beside the gap at 1, or beside what the discount takes.
  bool discount_misleads(const SearchState& state) const {
    const double taken = std::abs(*bounds_.lower - *state.bounds.lower);
    return tuning::kMostDiscountingError * state.gap < std::max(*bounds_.gap(), taken);
  }

  void carry_over(Search& search) {
    SearchState& state = search.state();
    int sweeps = 0;
    const Precision precision{tuning::kProofError * state.gap + 0.01 * run_.target_gap(),
                              run_.precision().stop};
    if (corners_ && model_.min_reward() >= 0) {
      state.graph.with_total_bounds(*corners_, within_sweeps(precision, sweeps),
                                    [&] { carried_ = upper_half(state); });
    }
    if (!carried_) forget_bounds(carried_.emplace(upper_half(state)));
    carried_->policy = policy_ ? *policy_ : search.present_policy();
  }

  void prove(Search& search) {
    proofs_.prove(search,
                  [&](const std::function<bool()>& overdue) { prove_both(search, overdue); });
    const Bounds& own = search.state().bounds;
    run_.note(fmt::format("{} to {} just below discount 1 is {} to {} at 1, in {:.3f} s",
                          *own.lower, *own.upper, bounds_.lower.value_or(-kInfinity),
                          bounds_.upper.value_or(kInfinity), proofs_.last_seconds()));
    if (run_.request().checkpoint_seconds < kInfinity && provable()) {
      run_.request().on_checkpoint(certificate());
    }
  }

  /// Takes the search's bounds to discount 1.
  void prove_both(Search& search, const std::function<bool()>& overdue) {
    SearchState& state = search.state();
    const double finest = 0.01 * run_.target_gap({state.bounds.upper, state.bounds.upper});
    const double tolerance =
        std::max({finest, tuning::kProofError * state.gap, 1e-12 * std::abs(*state.bounds.upper)});
    if (!corners_) {
      corners_ = total_reward_bound(model_, state.graph.first_corners()[0], StateSeen::kOneStepLate,
                                    {finest, overdue});
    }
    const Precision precision{tolerance, overdue};
    side_by_side([&] { prove_lower(search, precision); }, [&] { prove_upper(state, precision); });
    // The search's own controller ends in blind nodes, which may pay for ever. A closed one need
    // not.
    if (!lower_is_fresh_ && !overdue()) {
      if (const auto closed = state.lower.closed_policy(precision)) offer(*closed, precision);
    }
  }

  static Precision within_sweeps(const Precision& precision, int& sweeps) {
    return {precision.tolerance,
            [&] { return ++sweeps > tuning::kMostProofSweeps || precision.stop(); }};
  }

  /// Takes the policy if it is better at discount 1.
  void offer(const Policy& discounted, const Precision& precision) {
    const bool can_rise = model_.min_reward() >= 0;
    const int most_sweeps = can_rise ? tuning::kMostRisingSweeps : tuning::kMostProofSweeps;
    int sweeps = 0;
    const auto stop = [&] { return ++sweeps > most_sweeps || precision.stop(); };
    Policy policy = discounted;
    if (!evaluate_total_reward(model_, policy.blocks, policy.stages[0],
                               {precision.tolerance, stop})) {
      if (!can_rise) return;
      sweeps = 0;
      raise_towards_total(model_, policy = discounted, stop);
    }
    const std::optional<double> value = finite_start_value(policy, model_);
    if (value && (!bounds_.lower || *value > *bounds_.lower)) {
      keep_reachable(policy, start_nodes(policy, model_));
      bounds_.lower = value;
      policy_ = std::move(policy);
    }
    lower_is_fresh_ = value.has_value();
  }

  void prove_lower(Search& search, const Precision& precision) {
    lower_is_fresh_ = false;
    // The ascent's controller is quicker to evaluate, but the last digits are in the search's.
    if (!run_.close_enough(search.state().bounds)) {
      if (const auto small = search.ascended_policy()) offer(*small, precision);
    }
    if (!lower_is_fresh_) offer(search.present_policy(), precision);
  }

  void prove_upper(SearchState& state, const Precision& precision) {
    if (!corners_) return;
    const double informed = start_value(to_policy({*corners_}, false), model_);
    if (!proof_) bounds_.upper = std::min(bounds_.upper.value_or(kInfinity), informed);
    int sweeps = 0;
    state.graph.with_total_bounds(*corners_, within_sweeps(precision, sweeps), [&] {
      const double upper = state.upper_at_start();
      const bool certify = run_.request().certify;
      if (upper >= *bounds_.upper && (proof_ || !certify)) return;
      bounds_.upper = upper;
      if (certify) proof_ = upper_half(state);
    });
  }

  bool provable() const { return proof_ && policy_; }

  Certificate certificate() const {
    Certificate whole = *proof_;
    whole.lower = *bounds_.lower;
    whole.policy = *policy_;
    return whole;
  }

  const Model& model_;
  Run& run_;
  const Handover& handover_;
  Bounds bounds_;
  std::optional<Policy> policy_;        ///< It earns the lower bound.
  std::optional<Certificate> proof_;    ///< Of the upper bound, if one was asked for.
  std::optional<Certificate> carried_;  ///< From one search to the next.
  std::optional<RowTable> corners_;     ///< The informed bound at discount 1.
  bool lower_is_fresh_ = false;         ///< Whether the last proof of it succeeded.
  bool adds_remainders_ = true;
  std::int64_t rounds_ = 0;
  ProofSchedule proofs_{run_};
};

}  // namespace

Result solve_total_reward(const Model& model, Run& run, const Handover& handover) {
  return TotalRewardSearch(model, run, handover).solve();
}

}  // namespace pinch::pinching
