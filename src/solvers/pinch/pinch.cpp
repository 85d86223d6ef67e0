#include "solvers/pinch/pinch.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "policy/controller.hpp"
#include "solvers/pinch/search.hpp"
#include "solvers/pinch/total_reward_search.hpp"
#include "solvers/shared/horizon.hpp"

namespace pinch {
namespace pinching {
namespace {

/// `tail` is how far the optimum, and what a policy earns, may lie from the search's own bounds.
Result search_until_stopped(const Model& model, Run& run, SearchStart start,
                            const Handover& handover, double tail = 0) {
  FirstBounds first = first_bounds(model, run, start);
  const auto widened = [&](const Bounds& bounds) {
    return Bounds{*bounds.lower - tail, *bounds.upper + tail};
  };
  if (start.horizon && run.cut_short() && !run.request().certify && start.resumed == nullptr) {
    // Laying out a graph for every step would take as long again.
    keep_reachable(first.blind, start_nodes(first.blind, model));
    const Bounds bounds{start_value(first.blind, model),
                        start_value(to_policy({first.corners.back()}, false), model)};
    run.report({.bounds = bounds});
    return run.finish(std::move(first.blind), bounds);
  }
  Search search(model, run, start, std::move(first));
  SearchState& state = search.state();
  Certifier certifier(state);
  const bool certify = run.request().certify;
  while (true) {
    const Progress progress{state.round, widened(search.promised_bounds()),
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
  Result result = run.finish(std::move(policy), widened(bounds));
  result.certificate = std::move(certificate);
  return result;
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
    return pinching::search_until_stopped(model, run, {}, handover, *tail);
  }
  if (request.terminal_values.size() > 1) {
    throw InputError(
        "method pinch takes only one vector of terminal values; incprune takes any number");
  }
  if (request.horizon) require_room_for_horizon(model, request, pinching::bytes_per_step(model));
  return pinching::search_until_stopped(
      model, run, {.horizon = request.horizon, .resumed = request.resume.get()}, handover);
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
           .certificates = true},
          [](const Model& model, Run& run) { return solve_by_pinching(model, run); }};
}

}  // namespace pinch
