// The value of information: the same process, solved with other observations.
#include <utility>

#include "pinch/explanation.hpp"
#include "pinch/solve.hpp"

namespace pinch {
namespace {

enum class Seen { kState, kNothing };

Model seeing(const Model& model, Seen seen) {
  ModelData data = model.data();
  const bool all = seen == Seen::kState;
  data.visible_values = all ? model.states() : 1;
  data.observations = Names(data.visible_values);
  data.outcome_rewards = nullptr;  // They may go by the old observations, and their means stay.
  data.emissions = {};
  for (Index action = 0; action < model.actions(); ++action) {
    for (Index state = 0; state < model.states(); ++state) {
      const Entry observation{all ? state : 0, 1};
      data.emissions.add_row({&observation, 1});
    }
  }
  for (Change& change : data.changes) {
    change.model = std::make_shared<const Model>(seeing(*change.model, seen));
  }
  return Model(std::move(data));
}

AlteredOptimum optimum(const Model& model, Seen seen, const Request& request) {
  AlteredOptimum found;
  try {
    const Result result = solve(seeing(model, seen), request);
    if (result.bounds.lower) found.value = model.in_own_units(*result.bounds.lower);
    found.bounds = result.bounds.in_own_units(model);
    found.converged = result.stop_reason == StopReason::kConverged;
  } catch (const InputError& error) {
    // What is refused of the model itself is the caller's mistake.
    check_request(model, find_method("auto"), request);
    found.why_not = error.what();
  }
  return found;
}

}  // namespace

Information value_of_information(const Model& model, const Request& request) {
  return {optimum(model, Seen::kState, request), optimum(model, Seen::kNothing, request)};
}

}  // namespace pinch
