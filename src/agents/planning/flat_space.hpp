// The flat model as the planners see it. A state or an observation is its index, in one word.
#pragma once

#include <memory>

#include "agents/planning/belief_space.hpp"
#include "agents/planning/guide.hpp"
#include "agents/world.hpp"

namespace pinch {

/// A step earns the mean reward of its state and action. Every action is allowed, since planners
/// work on the ordinary form of a model.
class FlatSimulator final : public GenerativeModel {
 public:
  explicit FlatSimulator(const Model& model);

  const World& world() const { return world_; }

  void draw_start(Words state, Random& random) const override;
  double step(Words state, Index action, Words observation, Random& random) const override;
  bool over(WordsView state) const override;
  std::optional<double> likelihood(Index action, WordsView reached,
                                   WordsView observation) const override;

 private:
  World world_;
};

/// Its beliefs are the usual ones. Without a guide it has no bounds. Both must outlive it.
std::unique_ptr<BeliefSpace> make_flat_space(const Model& model, const Guide* guide);

}  // namespace pinch
