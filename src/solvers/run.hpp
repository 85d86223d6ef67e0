// One run of a method: its clock, its limits and the gap that it aims for.
#pragma once

#include <atomic>
#include <chrono>

#include "base/fixed_point.hpp"
#include "model/belief.hpp"
#include "pinch/certificate.hpp"
#include "pinch/request.hpp"
#include "solvers/default_gap.hpp"

namespace pinch {

/// Its clock starts when it is made.
class Run {
 public:
  Run(const Model& model, Request request);

  const Request& request() const { return request_; }
  double seconds() const;

  /// Whether the caller can take no other form of policy than alpha vectors.
  bool needs_vectors() const { return needs_vectors_; }
  void require_vectors() { needs_vectors_ = true; }

  /// Whether time, memory or an interruption ends the run; once true, it stays so. It is cheap and
  /// thread-safe: call it at least every few milliseconds.
  bool cut_short();

  /// Publishes the state after an iteration, and says whether to stop, for any reason.
  bool report(Progress progress);

  /// Tells a caller who is listening what the method has decided.
  void note(std::string_view decision) const;

  /// The limit that has ended the run, if one has.
  std::optional<StopReason> limit_met() const { return limit_met_; }

  /// The gap to reach, going by the last report.
  double target_gap() const { return target_gap_; }

  /// The gap to reach for a value within these bounds.
  double target_gap(const Bounds& bounds) const;

  /// The same for the value of only the last steps of the horizon.
  double target_gap(const Bounds& bounds, Index last_steps) const;

  /// For equations solved along the way: well within the target gap, and cut short with the run.
  Precision precision();

  /// Whether the bounds are as close as asked, or as rounding lets them come.
  bool close_enough(const Bounds& bounds) const;

  /// Stops early enough to finish and save a policy of this size within the limits.
  void reserve(std::size_t vectors, std::size_t values, double finishing_seconds = 0,
               std::size_t finishing_bytes = 0);

  /// Whether this many more bytes fit under the memory limit.
  bool fits(std::size_t bytes) const;

  /// The result of a run that ends now with this policy. `otherwise` is the reason if neither the
  /// gap nor a limit was met. Throws `CrossedBounds` if they cross by more than rounding.
  Result finish(Policy policy, Bounds bounds, StopReason otherwise = StopReason::kStalled) const;

 private:
  double gap_for_steps(const Bounds& bounds, double steps) const;
  double rounding_of(double value) const;

  Request request_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  double discount_;
  double steps_;  ///< The total weight of the rewards, which may be infinite.
  double largest_reward_;
  DefaultGap default_gap_;
  std::optional<double> first_gap_;
  double target_gap_;
  std::int64_t iterations_ = 0;
  bool needs_vectors_ = false;
  std::atomic<double> reserved_seconds_ = 0;
  std::atomic<std::size_t> reserved_bytes_ = 0;
  std::atomic<double> next_memory_check_ = 0;
  std::atomic<std::optional<StopReason>> limit_met_;
};

}  // namespace pinch
