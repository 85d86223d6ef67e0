// Plain value iteration an epoch at a time, with pomdp-solve's stopping tests, for callers that
// need every epoch's vectors. It is exact, or backs up at the beliefs of the request if there are
// any.
#pragma once

#include <optional>

#include "solvers/exact/exact_run.hpp"

namespace pinch {

enum class StopCriterion {
  kExact,    ///< The vectors have not changed.
  kWeak,     ///< Each vector is close to one of the epoch before.
  kBellman,  ///< The value has hardly changed at any belief.
};

struct StopRule {
  StopCriterion criterion = StopCriterion::kWeak;
  /// How far from its limit the value may end. By default 1e-9, or less for tiny rewards.
  std::optional<double> delta;
};

class Epochs {
 public:
  /// An epsilon of zero follows the rewards. Throws a `DiscountError` if the
  /// values would grow without end.
  Epochs(const Model& model, ExactRun& exact, const StopRule& stopping);

  /// Throws `EffortExhausted` if the effort runs out, and is then as it was.
  void step();

  Index count() const { return count_; }
  /// The last epoch's vectors, which link to those of the one before.
  const Stage& stage() const { return function_.stage; }
  /// The epoch before; at first, the values that the iteration started from.
  const Stage& previous() const { return previous_; }
  /// The last epoch's vectors, linked to one another.
  Stage closed() const;

  /// The change that the criterion measured; infinite if it did not get close enough to tell.
  double change() const { return change_; }
  bool converged() const { return converged_; }

 private:
  ValueFunction back_up_grid(const Vectors& later) const;
  double measure_change(const Vectors& now, const Vectors& before) const;

  const Model* model_;
  ExactRun* exact_;
  StopCriterion criterion_;
  double epsilon_;
  double threshold_;
  /// Whether the grid's values start low and may only rise, which rules out cycles.
  bool rising_;
  SparseMatrix grid_;
  std::optional<ExactUpdate> update_;
  Stage previous_;
  ValueFunction function_;
  Index count_ = 0;
  double change_ = kInfinity;
  double most_change_ = 0;  ///< What the discount allows, given the first epoch's change.
  bool converged_ = false;
};

}  // namespace pinch
