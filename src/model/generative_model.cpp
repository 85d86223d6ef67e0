#include "pinch/generative_model.hpp"

#include <cmath>

#include "pinch/errors.hpp"

namespace pinch {

GenerativeModel::GenerativeModel(GenerativeTraits traits) : traits_(std::move(traits)) {
  if (actions() == 0) throw InputError("a simulator needs at least one of `actions`");
  if (std::isnan(traits_.discount) || traits_.discount < 0 || traits_.discount > 1) {
    throw InputError("a simulator's `discount` must be from 0 to 1");
  }
  if (!std::isfinite(traits_.max_reward - traits_.min_reward) ||
      traits_.min_reward > traits_.max_reward) {
    throw InputError("a simulator's `min_reward` and `max_reward` must be finite and in order");
  }
  if (traits_.state_words == 0 || traits_.observation_words == 0) {
    throw InputError("a simulator's states and observations cannot be empty");
  }
}

}  // namespace pinch
