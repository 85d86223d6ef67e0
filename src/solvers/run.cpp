#include "solvers/run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/memory.hpp"

namespace pinch {
namespace {

constexpr double kMostTightening = 1e-4;

/// The range of the rewards, judged by their finer differences so that a huge penalty, meant only
/// to forbid an action, does not count. It ignores a shift and follows a scaling.
double reward_spread(const Model& model) {
  std::vector<double> rewards;
  std::unique_copy(model.data().rewards.begin(), model.data().rewards.end(),
                   std::back_inserter(rewards));
  std::sort(rewards.begin(), rewards.end());
  std::vector<double> steps;
  for (std::size_t next = 1; next < rewards.size(); ++next) {
    const double step = rewards[next] - rewards[next - 1];
    const bool only_rounding = step <= 1e-13 * std::abs(rewards[next]);
    if (!only_rounding) steps.push_back(step);
  }
  if (steps.empty()) return 0;
  std::sort(steps.begin(), steps.end());
  return steps[steps.size() / 4] * static_cast<double>(steps.size());
}

/// How many rewards add up to a value; at discount 1 without a horizon, that is not known.
double effective_steps(const Model& model, const Request& request) {
  const double steps =
      discounted_steps(model.discount(), request.horizon ? *request.horizon : kInfinity);
  return std::isfinite(steps) ? steps : 1;
}

}  // namespace

std::string_view to_string(StopReason reason) {
  switch (reason) {
    case StopReason::kStalled:
      return "stalled";
    case StopReason::kTimeLimit:
      return "time_limit";
    case StopReason::kMemoryLimit:
      return "memory_limit";
    case StopReason::kIterationLimit:
      return "iteration_limit";
    case StopReason::kInterrupted:
      return "interrupted";
    case StopReason::kConverged:
      break;
  }
  return "converged";
}

std::optional<double> Bounds::gap() const {
  if (!lower || !upper) return std::nullopt;
  return std::max(0.0, *upper - *lower);
}

Bounds Bounds::in_own_units(const Model& model) const {
  Bounds own;
  if (lower) own.lower = model.in_own_units(*lower);
  if (upper) own.upper = model.in_own_units(*upper);
  if (model.data().objective == Objective::kCost) std::swap(own.lower, own.upper);
  return own;
}

Run::Run(const Model& model, Request request)
    : request_(std::move(request)),
      steps_(effective_steps(model, request_)),
      target_gap_(request_.limits.gap ? *request_.limits.gap
                                      : 1e-7 * reward_spread(model) * steps_) {}

double Run::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

bool Run::cut_short() {
  if (reason_ != StopReason::kConverged) return true;
  constexpr double kMemoryCheckSeconds = 5e-4;
  const Limits& limits = request_.limits;
  const double now = seconds();
  if (limits.interrupted && limits.interrupted()) {
    reason_ = StopReason::kInterrupted;
  } else if (limits.seconds && now + reserved_seconds_ >= *limits.seconds) {
    reason_ = StopReason::kTimeLimit;
  } else if (now >= next_memory_check_) {
    next_memory_check_ = now + kMemoryCheckSeconds;
    if (!fits(reserved_bytes_)) reason_ = StopReason::kMemoryLimit;
  }
  return reason_ != StopReason::kConverged;
}

bool Run::report(Progress progress) {
  iterations_ = progress.iteration;
  progress.seconds = seconds();
  if (request_.on_progress) request_.on_progress(progress);

  const Limits& limits = request_.limits;
  if (const auto gap = progress.bounds.gap(); gap && !std::exchange(gap_seen_, true)) {
    // Where rare events decide the value, it varies far less than the rewards suggest.
    if (!limits.gap)
      target_gap_ = std::clamp(1e-6 * *gap, kMostTightening * target_gap_, target_gap_);
  }
  if (close_enough(progress.bounds) || cut_short()) return true;
  if (limits.iterations && iterations_ >= *limits.iterations) reason_ = StopReason::kIterationLimit;
  return reason_ != StopReason::kConverged;
}

Precision Run::precision() {
  const bool may_tighten = !request_.limits.gap && !gap_seen_;
  return {.tolerance = 1e-3 * target_gap_ * (may_tighten ? kMostTightening : 1),
          .stop = [this] { return cut_short(); }};
}

bool Run::close_enough(const Bounds& bounds) const {
  const std::optional<double> gap = bounds.gap();
  if (!gap || !std::isfinite(*gap)) return false;
  const double rounding = 1e-14 * steps_ * std::abs(*bounds.upper);
  return *gap <= std::max(target_gap_, rounding);
}

void Run::reserve(std::size_t vectors, std::size_t values, double finishing_seconds,
                  std::size_t finishing_bytes) {
  const double saving = request_.seconds_to_save ? request_.seconds_to_save(vectors, values) : 0;
  reserved_seconds_ = finishing_seconds + saving;
  reserved_bytes_ = finishing_bytes;
}

bool Run::fits(std::size_t bytes) const {
  const std::optional<std::size_t>& limit = request_.limits.memory_bytes;
  return !limit || resident_bytes() + bytes <= working_bytes(*limit);
}

Result Run::finish(Policy policy, Bounds bounds) const {
  // Bounds that have met can cross by a rounding error.
  if (bounds.lower && bounds.upper) bounds.upper = std::max(*bounds.lower, *bounds.upper);
  return {.policy = std::move(policy),
          .bounds = bounds,
          .stop_reason = close_enough(bounds) ? StopReason::kConverged : stop_reason(),
          .iterations = iterations_};
}

}  // namespace pinch
