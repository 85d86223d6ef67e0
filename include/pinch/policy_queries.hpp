// Asks a policy about any beliefs, one at a time or in batches, with no episode around them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "pinch/belief.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Beliefs, and room for what is asked of them. An empty span asks nothing.
struct BeliefBatch {
  std::span<const double> beliefs;  ///< [belief][state]
  Index step = 0;
  std::span<std::int64_t> actions;
  std::span<double> values;
  std::span<double> action_values;  ///< [belief][action]
  /// Polled from any thread; true leaves the rest unanswered.
  std::function<bool()> interrupted;
};

/// Answers as `policy_player` would act, and gives values as rewards or costs. `step` counts the
/// decisions already made. The model must outlive it. Throws an `InputError` for what is no belief,
/// for a step past the horizon, and for a question that the policy's form has no answer to.
class PolicyQueries {
 public:
  PolicyQueries(const Model& model, const std::shared_ptr<const Policy>& policy);
  ~PolicyQueries();

  // These three are for one thread at a time.
  Index action(SparseView belief, Index step = 0);
  double value(SparseView belief, Index step = 0);
  /// By looking one step ahead.
  std::vector<double> action_values(SparseView belief, Index step = 0);

  /// Gives the same answers, on the threads of the caller. Any number of threads may call it.
  void answer(const BeliefBatch& batch) const;

 private:
  struct Shared;
  class Worker;

  std::unique_ptr<const Shared> shared_;
  std::unique_ptr<Worker> worker_;
};

/// Whether the policy's action follows from the belief and the step, and not from its own memory.
bool chooses_by_belief(const Policy& policy);

/// Which of the policy's stages decides at this step. Throws an `InputError` past the horizon.
Index stage_at_step(const Policy& policy, Index step);

}  // namespace pinch
