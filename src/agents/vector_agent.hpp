// Plays alpha vectors at the exact belief: by the best of them, or by looking one step ahead.
#pragma once

#include <memory>
#include <vector>

#include "agents/stage_value.hpp"
#include "pinch/agent.hpp"

namespace pinch {

/// What all agents of one policy of alpha vectors share.
struct PolicyValues {
  explicit PolicyValues(std::shared_ptr<const Policy> played);

  Index first_stage() const { return static_cast<Index>(stages.size() - 1); }
  bool last_step(Index stage) const { return policy->finite && stage == 0; }
  const StageValue& after(Index stage) const { return stages[stage > 0 ? stage - 1 : 0]; }

  std::shared_ptr<const Policy> policy;
  std::vector<StageValue> stages;
};

std::unique_ptr<Agent> make_vector_agent(const Model& model,
                                         std::shared_ptr<const PolicyValues> values,
                                         bool look_ahead);

}  // namespace pinch
