#include "solvers/exact/exact_run.hpp"

#include <new>
#include <utility>

namespace pinch {

ExactRun::ExactRun(Run& run, const ExactOptions& options)
    : run_(&run),
      options_(options),
      effort_([&run] { return run.cut_short(); },
              [&run](std::size_t bytes) { return run.fits(bytes); },
              options.work_limit.value_or(EffortBudget::kUnlimited)) {}

void ExactRun::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const EffortExhausted& exhausted) {
    if (exhausted.cause == EffortExhausted::Cause::kWork) reason_ = StopReason::kIterationLimit;
    if (exhausted.cause == EffortExhausted::Cause::kMemory) reason_ = StopReason::kMemoryLimit;
  } catch (const std::bad_alloc&) {
    reason_ = StopReason::kMemoryLimit;
  }
}

bool ExactRun::report(const Progress& progress) {
  run_->report(progress);
  const std::optional<std::int64_t> limit = run_->request().limits.iterations;
  if (run_->cut_short()) return true;
  if (!limit || progress.iteration < *limit) return false;
  reason_ = StopReason::kIterationLimit;
  return true;
}

Result ExactRun::finish(Policy policy, const Bounds& bounds) const {
  return run_->finish(std::move(policy), bounds, stop_reason());
}

}  // namespace pinch
