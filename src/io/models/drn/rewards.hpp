// An expected reward is infinite for a policy that may miss the target, whereas a model just adds
// up its rewards. The two agree if no policy can miss it, or if missing it costs without end.
#pragma once

#include <vector>

#include "io/models/drn/actions.hpp"

namespace pinch::drn {

/// What each choice earns under the property's reward model, with its state's reward.
std::vector<double> step_rewards(const Process& process, Index reward_model);

/// Makes the undiscounted sum of the rewards answer the property. That may put a cost on free steps
/// which no best policy takes. Throws a `LocatedError` where that is not enough.
void make_total_exact(std::vector<double>& rewards, const Process& process,
                      const Property& property, const StateSet& undecided, const Actions& actions,
                      Diagnostics& diagnostics);

}  // namespace pinch::drn
