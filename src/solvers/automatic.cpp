#include "solvers/automatic.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "pinch/errors.hpp"
#include "solvers/exact/exact_methods.hpp"
#include "solvers/pinch/pinch.hpp"
#include "solvers/shared/horizon.hpp"

namespace pinch {
namespace {

constexpr std::uint64_t kMillisecond = 10'000'000;  // Of exact work.

Result run_exact(const Model& model, Run& run, const ExactOptions& options) {
  Result result = solve_exactly(model, run, options);
  result.method = "incprune";
  return result;
}

Result run_pinch(const Model& model, Run& run, const Handover& handover = {}) {
  run.note("auto runs pinch");
  Result result = solve_by_pinching(model, run, handover);
  result.method = "pinch";
  return result;
}

/// Returns the result if it converges within this much work. A try keeps its progress back, so
/// that one that fails leaves no trace.
std::optional<Result> try_exactly(const Model& model, Run& run, std::uint64_t work,
                                  std::vector<Progress>& history) {
  // Hundreds of updates would be needed, and each projects vectors through every observation.
  const double least_work = 1e4 * model.states() * model.actions() * model.observations();
  if (least_work > static_cast<double>(work)) return std::nullopt;

  Request request = run.request();
  request.on_progress = [&](const Progress& progress) { history.push_back(progress); };
  if (auto& seconds = request.limits.seconds) *seconds = (*seconds - run.seconds()) / 4;
  Run trial(model, std::move(request));
  std::optional<Result> result = run_exact(model, trial, {.work_limit = work});
  const bool converged = result->stop_reason == StopReason::kConverged;
  run.note(fmt::format("auto gave incprune {:.3f} s, and it {}", trial.seconds(),
                       converged ? "converged" : "did not finish"));
  if (converged) return result;
  result->policy = {};
  release_free_memory();
  return std::nullopt;
}

/// The search soon settles the models in which few beliefs can be reached. If this is not one, it
/// pauses for a longer exact try, and goes on from where it was if that fails.
Result search_around_exact_try(const Model& model, Run& run, std::uint64_t work) {
  constexpr std::size_t kFewSteps = 1500;
  bool tried = false;
  std::vector<Progress> history;
  std::optional<Result> exact;
  const auto pause = [&](const Progress& progress) {
    const std::size_t steps = progress.beliefs + static_cast<std::size_t>(progress.iteration);
    if (steps > kFewSteps && !std::exchange(tried, true))
      exact = try_exactly(model, run, work, history);
    return exact.has_value();
  };
  Result searched = run_pinch(model, run, pause);
  if (!exact) return searched;
  exact->iterations += searched.iterations;
  return std::move(*exact);
}

Result solve_automatically(const Model& model, Run& run) {
  const Request& request = run.request();
  const bool needs_pinch = request.certify || request.resume || negligible_tail(model, request);
  if (request.terminal_values.size() > 1 && !needs_pinch) return run_exact(model, run, {});
  if (needs_pinch) return run_pinch(model, run);

  // An exact policy is small, readable and right at every belief, so it gets the first try. A
  // caller who names a gap wants that gap soon, and there is then only a very brief one.
  const bool hurried = request.limits.gap || request.limits.relative_gap;
  std::vector<Progress> history;
  if (auto exact = try_exactly(model, run, kMillisecond * (hurried ? 1 : 10), history)) {
    if (request.on_progress) std::ranges::for_each(history, request.on_progress);
    return std::move(*exact);
  }
  if (hurried) return run_pinch(model, run);
  return search_around_exact_try(model, run, kMillisecond * (request.horizon ? 1000 : 100));
}

}  // namespace

Method automatic_method() {
  return {"auto", "The default: incprune where that is quick or needed, and otherwise pinch.",
          pinch_method().traits, solve_automatically};
}

}  // namespace pinch
