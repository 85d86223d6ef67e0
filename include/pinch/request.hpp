// What a solver is asked, the limits that stop it, and what it returns.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/errors.hpp"
#include "pinch/model.hpp"
#include "pinch/policy.hpp"

namespace pinch {

struct Certificate;

enum class StopReason {
  kConverged,  ///< The gap was reached, or the method's fixed point has settled.
  kStalled,    ///< The method can gain no more, though the gap is not reached.
  kTimeLimit,
  kMemoryLimit,
  kIterationLimit,
  kInterrupted,
};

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
  double seconds = 0;
};

/// Whichever is met first ends the run, with the best policy so far.
struct Limits {
  std::optional<double> gap;  ///< Absolute; by default it follows the model.
  /// As a share of the larger of the bounds' sizes. With both gaps, reaching either is enough.
  std::optional<double> relative_gap;
  std::optional<double> seconds;
  std::optional<std::size_t> memory_bytes;  ///< Held against `used_bytes`.
  /// What the process holds for other purposes, such as its `resident_bytes` before the solve.
  std::size_t host_bytes = 0;
  std::optional<std::int64_t> iterations;
  /// Polled from any thread; true cancels the run.
  std::function<bool()> interrupted;

  /// What the process holds beyond `host_bytes`.
  std::size_t used_bytes() const;
};

struct Request {
  Limits limits;
  std::optional<Index> horizon;  ///< The number of decisions; by default they never end.
  /// The value after the last step is the best of these vectors, or zero if there is none.
  std::vector<std::vector<double>> terminal_values;
  /// For methods that work on a given set of beliefs.
  std::vector<SparseVector> beliefs;
  std::uint64_t seed = 0;
  bool certify = false;
  /// A verified certificate, of this model and horizon, to carry on from.
  std::shared_ptr<const Certificate> resume;
  /// Gets a certificate at least this often, as far as making one allows.
  double checkpoint_seconds = kInfinity;
  std::function<void(const Certificate&)> on_checkpoint;
  /// Called after each iteration, one call at a time.
  std::function<void(const Progress&)> on_progress;
  /// Gets a line of text whenever the method makes a choice or ends a phase.
  std::function<void(std::string_view)> on_decision;
  /// How long the caller needs to save a policy of this many vectors and values. The time limit
  /// leaves room for it.
  std::function<double(std::size_t, std::size_t)> seconds_to_save;
};

struct Result {
  Policy policy;
  Bounds bounds;
  StopReason stop_reason = StopReason::kConverged;
  std::int64_t iterations = 0;
  std::string_view method;  ///< The method that did the work.
  double seconds = 0;
  std::shared_ptr<const Certificate> certificate;  ///< If the request was to certify.
};

/// The lower bound has passed the upper one, so neither can be trusted.
class CrossedBounds : public InternalError {
 public:
  CrossedBounds(const std::string& message, Result result)
      : InternalError(message), result_(std::make_shared<Result>(std::move(result))) {}

  /// The policy, without bounds.
  const Result& result() const { return *result_; }

 private:
  std::shared_ptr<const Result> result_;
};

}  // namespace pinch
