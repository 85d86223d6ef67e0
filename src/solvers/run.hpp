// One run of a method: its clock, its limits and the gap that it aims for.
#pragma once

#include <atomic>
#include <chrono>

#include "base/fixed_point.hpp"
#include "certificate/certificate.hpp"
#include "model/belief.hpp"
#include "pinch/request.hpp"

namespace pinch {

/// One run of a method. Its clock starts when it is made.
class Run {
 public:
  Run(const Model& model, Request request);

  const Request& request() const { return request_; }
  double seconds() const;

  /// Whether time, memory or an interruption ends the run; once true, it stays so. It is cheap and
  /// thread-safe: call it at least every few milliseconds.
  bool cut_short();

  /// Publishes the state after an iteration, and says whether to stop, for any reason.
  bool report(Progress progress);

  /// Why the run should stop; `kConverged` if nothing has cut it short.
  StopReason stop_reason() const { return reason_; }

  /// The gap to reach. The default tightens with the first report that has both bounds.
  double target_gap() const { return target_gap_; }

  /// For equations solved along the way: well within the target gap, and cut short with the run.
  Precision precision();

  /// Whether the bounds are as close as asked, or as rounding lets them come.
  bool close_enough(const Bounds& bounds) const;

  /// Stops early enough to finish and save a policy of this size within the limits.
  void reserve(std::size_t vectors, std::size_t values, double finishing_seconds = 0,
               std::size_t finishing_bytes = 0);

  /// Whether this many more bytes fit under the memory limit.
  bool fits(std::size_t bytes) const;

  /// The result of a run that ends now with this policy.
  Result finish(Policy policy, Bounds bounds) const;

 private:
  Request request_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  double steps_;
  double target_gap_;
  bool gap_seen_ = false;
  std::int64_t iterations_ = 0;
  std::atomic<double> reserved_seconds_ = 0;
  std::atomic<std::size_t> reserved_bytes_ = 0;
  std::atomic<double> next_memory_check_ = 0;
  std::atomic<StopReason> reason_ = StopReason::kConverged;
};

}  // namespace pinch
