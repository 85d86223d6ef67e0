#include "solvers/pinch/pinch.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "policy/controller.hpp"
#include "solvers/pinch/long_horizon_search.hpp"
#include "solvers/pinch/search.hpp"
#include "solvers/pinch/total_reward_search.hpp"
#include "solvers/shared/horizon.hpp"

namespace pinch {
namespace pinching {
namespace {

/// What stands beside a search's own bounds.
struct Background {
  double tail = 0;  ///< How far the optimum, and what a policy earns, may lie from them.
  std::optional<Incumbent> incumbent;

  Bounds promised(const Bounds& own) const {
    const Bounds wide{*own.lower - tail, *own.upper + tail};
    if (!incumbent) return wide;
    return {std::max(wide.lower, incumbent->bounds.lower),
            std::min(wide.upper, incumbent->bounds.upper)};
  }

  Result finish(const Run& run, Policy policy, const Bounds& own) && {
    if (incumbent && incumbent->bounds.lower > own.lower) policy = std::move(incumbent->policy);
    return run.finish(std::move(policy), promised(own));
  }
};

Result search_until_stopped(const Model& model, Run& run, SearchStart start,
                            const Handover& handover, Background background = {}) {
  const std::int64_t earlier_rounds = background.incumbent ? background.incumbent->rounds : 0;
  FirstBounds first = first_bounds(model, run, start);
  if (start.horizon && run.cut_short() && !run.request().certify && start.resumed == nullptr) {
    // Laying out a graph for every step would take as long again.
    keep_reachable(first.blind, start_nodes(first.blind, model));
    const Bounds bounds{start_value(first.blind, model),
                        start_value(to_policy({first.corners.back()}, false), model)};
    run.report({earlier_rounds, background.promised(bounds)});
    return std::move(background).finish(run, std::move(first.blind), bounds);
  }
  Search search(model, run, start, std::move(first));
  SearchState& state = search.state();
  Certifier certifier(state);
  const bool certify = run.request().certify;
  while (true) {
    const Progress progress{earlier_rounds + state.round,
                            background.promised(search.promised_bounds()),
                            state.lower->competing().vectors, state.graph.stored_beliefs()};
    if (run.report(progress) || search.stalled() || (handover && handover(progress))) break;
    search.play_round(certifier.pace());
    if (certify) {
      certifier.after_round([&] { return search.present_policy(); });
      search.reserve_ending(certifier.seconds_needed(), 0,
                            run.request().limits.used_bytes());  // It copies nearly all.
    } else {
      search.reserve_ending(0, sizeof(double));
    }
  }

  std::shared_ptr<Certificate> certificate;
  if (certify) certificate = std::make_shared<Certificate>(certifier.proven_upper_half());
  const std::optional<double> upper = state.bounds.upper;
  Policy policy = std::move(search).final_policy();
  const Bounds bounds{start_value(policy, model), upper};
  if (certificate) {
    certificate->lower = *bounds.lower;
    certificate->policy = policy;
  }
  Result result = std::move(background).finish(run, std::move(policy), bounds);
  result.certificate = std::move(certificate);
  return result;
}

Result solve_horizon(const Model& model, Run& run, const Handover& handover) {
  const Request& request = run.request();
  const SearchStart start{.horizon = request.horizon, .resumed = request.resume.get()};
  if (run.needs_vectors() || !may_repeat_controller(model, request)) {
    require_room_for_horizon(model, request, bytes_per_step(model));
    return search_until_stopped(model, run, start, handover);
  }
  const double bytes = tuning::kRoomForStages * bytes_per_step(model) * *request.horizon;
  const bool stages_fit = bytes < static_cast<double>(room_for_horizon(request));
  Incumbent best = search_all_steps_at_once(model, run, handover, stages_fit);
  if (best.run_is_over || !stages_fit) return run.finish(std::move(best.policy), best.bounds);
  run.note("the last steps now matter most, so each step gets its own vectors and points");
  release_free_memory();
  ++best.rounds;
  return search_until_stopped(model, run, start, handover, {.incumbent = std::move(best)});
}

}  // namespace
}  // namespace pinching

Result solve_by_pinching(const Model& model, Run& run, const Handover& handover) {
  const Request& request = run.request();
  if (model.discount() == 1 && !request.horizon)
    return pinching::solve_total_reward(model, run, handover);
  if (const std::optional<double> tail = negligible_tail(model, request)) {
    run.note(fmt::format(
        "what follows the horizon is worth at most {:g}, so one controller serves every step",
        *tail));
    return pinching::search_until_stopped(model, run, {}, handover, {.tail = *tail});
  }
  if (request.terminal_values.size() > 1) {
    throw InputError(
        "method pinch takes only one vector of terminal values; incprune takes any number");
  }
  if (request.horizon) return pinching::solve_horizon(model, run, handover);
  return pinching::search_until_stopped(model, run, {.resumed = request.resume.get()}, handover);
}

Method pinch_method() {
  return {"pinch",
          "Both bounds, closing fastest; the choice for all but the smallest models.",
          {.lower_bound = true,
           .upper_bound = true,
           .closes_gap = true,
           .horizon = true,
           .terminal_values = true,
           .undiscounted = true,
           .certificates = true,
           .changes = true},
          [](const Model& model, Run& run) { return solve_by_pinching(model, run); }};
}

}  // namespace pinch
