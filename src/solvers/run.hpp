// What every method shares: the request, the limits that stop it, and the result.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "certificate/certificate.hpp"
#include "model/belief.hpp"
#include "value/fixed_point.hpp"
#include "value/policy.hpp"

namespace pinch {

enum class StopReason { kConverged, kTimeLimit, kMemoryLimit, kIterationLimit, kInterrupted };

std::string_view to_string(StopReason reason);

/// Bounds on the optimal value at the start, as maximised. One that is not guaranteed is empty.
struct Bounds {
  std::optional<double> lower;
  std::optional<double> upper;

  std::optional<double> gap() const;
  /// The same bounds as rewards or costs; those on a cost change places.
  Bounds in_own_units(const Model& model) const;
};

struct Progress {
  std::int64_t iteration = 0;
  Bounds bounds;
  std::size_t vectors = 0;
  std::size_t beliefs = 0;
  double seconds = 0;  ///< Filled in by the run.
};

struct Limits {
  std::optional<double> gap;  ///< Absolute; by default it follows the model.
  std::optional<double> seconds;
  std::optional<std::size_t> memory_bytes;  ///< Resident, for the whole process.
  std::optional<std::int64_t> iterations;
  /// Polled from any thread.
  std::function<bool()> interrupted;
};

struct Request {
  Limits limits;
  std::optional<Index> horizon;
  /// The value after the last step is the best of these vectors, or zero if there is none.
  std::vector<std::vector<double>> terminal_values;
  /// For methods that work on a given set of beliefs.
  std::vector<Belief> beliefs;
  std::uint64_t seed = 0;
  bool certify = false;
  /// A verified certificate, of this model and horizon, to carry on from.
  std::shared_ptr<const Certificate> resume;
  /// Gets a certificate at least this often, as far as making one allows.
  double checkpoint_seconds = kInfinity;
  std::function<void(const Certificate&)> on_checkpoint;
  std::function<void(const Progress&)> on_progress;
  /// How long the caller needs to save a policy of this many vectors and values. The time limit
  /// leaves room for it.
  std::function<double(std::size_t, std::size_t)> seconds_to_save;
};

struct Result {
  Policy policy;
  Bounds bounds;
  StopReason stop_reason = StopReason::kConverged;
  std::int64_t iterations = 0;
  std::string_view method;  ///< The method that did the work; filled in by the dispatcher.
  double seconds = 0;       ///< Likewise.
  std::shared_ptr<const Certificate> certificate;  ///< If the request was to certify.
};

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
