#include "solvers/automatic.hpp"

#include <atomic>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "pinch/errors.hpp"
#include "solvers/exact/exact_methods.hpp"
#include "solvers/pinch/pinch.hpp"

namespace pinch {
namespace {

constexpr std::uint64_t kMillisecond = 10'000'000;  // Of exact work.

Result run_exact(const Model& model, Run& run, const ExactOptions& options) {
  Result result = solve_exactly(model, run, options);
  result.method = "incprune";
  return result;
}

Result run_pinch(const Model& model, Run& run) {
  Result result = pinch_method().solve(model, run);
  result.method = "pinch";
  return result;
}

/// Returns the result if it converges before its beliefs and rounds add up to so many. A try keeps
/// its progress back, so that a trace is that of one method.
std::optional<Result> try_out(const Model& model, Run& run,
                              const std::function<Result(Run&)>& solve,
                              std::size_t most_steps = kNone) {
  std::vector<Progress> history;
  std::atomic<bool> outgrown = false;
  Request request = run.request();
  request.on_progress = [&](const Progress& progress) {
    history.push_back(progress);
    outgrown = progress.beliefs + static_cast<std::size_t>(progress.iteration) > most_steps;
  };
  const std::function<bool()>& interrupted = run.request().limits.interrupted;
  request.limits.interrupted = [&] { return outgrown || (interrupted && interrupted()); };
  if (auto& seconds = request.limits.seconds) *seconds = (*seconds - run.seconds()) / 2;
  Run trial(model, std::move(request));
  Result result = solve(trial);
  run.note(
      fmt::format("auto tried {} for {:.3f} s, and it {}", result.method, trial.seconds(),
                  result.stop_reason == StopReason::kConverged ? "converged" : "did not finish"));
  if (result.stop_reason != StopReason::kConverged) {
    result = {};
    release_free_memory();
    return std::nullopt;
  }
  if (run.request().on_progress) {
    for (const Progress& progress : history) run.request().on_progress(progress);
  }
  return result;
}

std::optional<Result> try_exactly(const Model& model, Run& run, std::uint64_t work) {
  return try_out(model, run,
                 [&](Run& trial) { return run_exact(model, trial, {.work_limit = work}); });
}

/// An exact policy is small, readable and right at every belief, so it gets the first try. A caller
/// who names a gap wants that gap soon, and the try is then brief.
std::optional<Result> try_quick_ways(const Model& model, Run& run) {
  // Hundreds of updates would be needed, and each projects vectors through every observation.
  const double least_work = 1e4 * model.states() * model.actions() * model.observations();
  const Request& request = run.request();
  const std::uint64_t work = kMillisecond * (request.limits.gap ? 1 : request.horizon ? 1000 : 100);
  if (least_work > static_cast<double>(work)) return std::nullopt;

  if (!request.limits.gap && !request.horizon) {
    // Where few beliefs can be reached, the search is done long before a full try gives up.
    if (auto result = try_exactly(model, run, work / 10)) return result;
    constexpr std::size_t kFewSteps = 1500;
    const auto search = [&](Run& trial) { return run_pinch(model, trial); };
    if (auto result = try_out(model, run, search, kFewSteps)) return result;
  }
  return try_exactly(model, run, work);
}

Result solve_automatically(const Model& model, Run& run) {
  const Request& request = run.request();
  const bool needs_exact =
      !request.terminal_values.empty() || (model.discount() == 1 && !request.horizon);
  const bool needs_pinch = request.certify || request.resume;
  if (needs_exact && needs_pinch) {
    throw InputError("a certificate cannot cover terminal values, or discount 1 without a horizon");
  }

  if (needs_exact) return run_exact(model, run, {});
  if (!needs_pinch) {
    if (auto result = try_quick_ways(model, run)) return std::move(*result);
  }
  return run_pinch(model, run);
}

}  // namespace

Method automatic_method() {
  Traits traits = pinch_method().traits;
  traits.terminal_values = traits.undiscounted = true;
  return {"auto", "The default: incprune where that is quick or needed, and otherwise pinch.",
          traits, solve_automatically};
}

}  // namespace pinch
