// The model as a black box that can only be sampled, and how long its episodes need to be.
#pragma once

#include <vector>

#include "agents/samplers.hpp"
#include "pinch/model.hpp"

namespace pinch {

struct Transition {
  Index state;
  Index observation;
  double reward;  ///< The mean reward of the action in the state that was left.
};

class World {
 public:
  explicit World(const Model& model);

  const Model& model() const { return *model_; }

  Index draw_start(Random& random) const { return start_.pick(random.uniform()); }

  /// What the agent believes at first if this is the first state.
  SparseView first_belief(Index state) const;

  /// Always takes two numbers from the stream, so that different agents meet the same luck.
  Transition step(Index state, Index action, Random& random) const {
    const Index next = transitions_.draw(model_->transitions(action, state), random);
    return {next, emissions_.draw(model_->emissions(action, next), random),
            model_->reward(action, state)};
  }

  /// Whether nothing more can be gained or lost from here, whatever is done.
  bool over(Index state) const { return over_[state]; }
  bool over(SparseView belief) const;

 private:
  const Model* model_;
  Sampler start_;
  MatrixSampler transitions_;
  MatrixSampler emissions_;
  std::vector<Index> root_of_visible_;
  std::vector<bool> over_;
};

/// The most steps of an undiscounted episode, unless the caller sets another number.
inline constexpr Index kUndiscountedSteps = 100'000;

/// How many steps it takes for the weight of a reward to fall to this share, at most `most`.
Index steps_to_fade(double discount, double share, Index most);

/// The median size of the rewards that are not zero, which a huge penalty does not sway.
double typical_reward(const Model& model);

/// Enough steps that all later rewards together are negligible beside the model's typical one.
Index default_steps(const Model& model);

}  // namespace pinch
