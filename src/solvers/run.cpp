#include "solvers/run.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/memory.hpp"

namespace pinch {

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

std::size_t Limits::used_bytes() const {
  return std::max(resident_bytes(), host_bytes) - host_bytes;
}

Run::Run(const Model& model, Request request)
    : request_(std::move(request)),
      discount_(model.discount()),
      steps_(discounted_steps(discount_, request_.horizon ? *request_.horizon : kInfinity)),
      largest_reward_(std::max(model.max_reward(), -model.min_reward())),
      default_gap_(model),
      target_gap_(target_gap({})) {}

double Run::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
}

bool Run::cut_short() {
  if (limit_met()) return true;
  constexpr double kMemoryCheckSeconds = 5e-4;
  const Limits& limits = request_.limits;
  const double now = seconds();
  if (limits.interrupted && limits.interrupted()) {
    limit_met_ = StopReason::kInterrupted;
  } else if (limits.seconds && now + reserved_seconds_ >= *limits.seconds) {
    limit_met_ = StopReason::kTimeLimit;
  } else if (now >= next_memory_check_) {
    next_memory_check_ = now + kMemoryCheckSeconds;
    if (!fits(reserved_bytes_)) limit_met_ = StopReason::kMemoryLimit;
  }
  return limit_met().has_value();
}

bool Run::report(Progress progress) {
  iterations_ = progress.iteration;
  progress.seconds = seconds();
  if (request_.on_progress) request_.on_progress(progress);
  if (!first_gap_) first_gap_ = progress.bounds.gap();
  target_gap_ = target_gap(progress.bounds);

  if (close_enough(progress.bounds) || cut_short()) return true;
  const std::optional<std::int64_t> most = request_.limits.iterations;
  if (most && iterations_ >= *most) limit_met_ = StopReason::kIterationLimit;
  return limit_met().has_value();
}

void Run::note(std::string_view decision) const {
  if (request_.on_decision) request_.on_decision(decision);
}

double Run::gap_for_steps(const Bounds& bounds, double steps) const {
  const Limits& limits = request_.limits;
  if (limits.gap || limits.relative_gap) {
    return std::max(limits.gap.value_or(0), limits.relative_gap.value_or(0) * least_size(bounds));
  }
  // Where rare events decide the value, policies differ by far less than it.
  const double gap = default_gap_.at(bounds, steps);
  return std::clamp(1e-6 * first_gap_.value_or(kInfinity), 1e-4 * gap, gap);
}

double Run::target_gap(const Bounds& bounds) const { return gap_for_steps(bounds, steps_); }

double Run::target_gap(const Bounds& bounds, Index last_steps) const {
  return gap_for_steps(bounds, discounted_steps(discount_, last_steps));
}

Precision Run::precision() {
  const bool may_tighten = !request_.limits.gap && !first_gap_;
  const double gap =
      request_.limits.relative_gap && !first_gap_ ? default_gap_.at({}, steps_) : target_gap_;
  return {.tolerance = (may_tighten ? 1e-7 : 1e-3) * gap, .stop = [this] { return cut_short(); }};
}

double Run::rounding_of(double value) const {
  constexpr double kStepsToAGoal = 1e3;  // A guess, where neither discount nor horizon says.
  return 1e-14 * (std::isfinite(steps_) ? steps_ : kStepsToAGoal) * std::abs(value);
}

bool Run::close_enough(const Bounds& bounds) const {
  const std::optional<double> gap = bounds.gap();
  if (!gap || !std::isfinite(*gap)) return false;
  const double size = std::max(std::abs(*bounds.lower), std::abs(*bounds.upper));
  return *gap <= std::max({target_gap(bounds), request_.limits.relative_gap.value_or(0) * size,
                           rounding_of(*bounds.upper)});
}

void Run::reserve(std::size_t vectors, std::size_t values, double finishing_seconds,
                  std::size_t finishing_bytes) {
  const double saving = request_.seconds_to_save ? request_.seconds_to_save(vectors, values) : 0;
  reserved_seconds_ = finishing_seconds + saving;
  reserved_bytes_ = finishing_bytes;
}

bool Run::fits(std::size_t bytes) const {
  const std::optional<std::size_t>& limit = request_.limits.memory_bytes;
  return !limit || request_.limits.used_bytes() + bytes <= working_bytes(*limit);
}

Result Run::finish(Policy policy, Bounds bounds, StopReason otherwise) const {
  Result result{.policy = std::move(policy), .iterations = iterations_};
  if (bounds.lower && bounds.upper) {
    const double rounding = 100 * rounding_of(std::abs(*bounds.lower) + largest_reward_);
    if (!(*bounds.lower <= *bounds.upper + rounding)) {
      throw CrossedBounds(fmt::format("the lower bound {} has passed the upper bound {}",
                                      *bounds.lower, *bounds.upper),
                          std::move(result));
    }
    bounds.upper = std::max(*bounds.lower, *bounds.upper);
  }
  result.bounds = bounds;
  // A default gap that has been tightened is worth trying for, but missing that is no failure.
  const bool by_default = !request_.limits.gap && !request_.limits.relative_gap;
  const bool reached =
      close_enough(bounds) || (by_default && !limit_met() && otherwise == StopReason::kStalled &&
                               bounds.gap().value_or(kInfinity) <= default_gap_.at(bounds, steps_));
  result.stop_reason = reached ? StopReason::kConverged : limit_met().value_or(otherwise);
  return result;
}

}  // namespace pinch
