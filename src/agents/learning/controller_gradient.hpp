// A stochastic controller as softmax weights, and the gradient of the chance of what it did.
//
// A node draws the action, and the node and the observation draw the next node. The nodes are
// summed over instead of drawn (Shelton 2001): that gives the same episodes and the same mean
// gradient, with less noise.
#pragma once

#include <span>
#include <vector>

#include "agents/learning/learner.hpp"

namespace pinch {

class SoftController {
 public:
  /// `weights` then has a row over actions for each node, a row over nodes for each observation and
  /// node, and a row over first nodes for each visible value.
  SoftController(const Task& task, Index nodes);

  std::size_t size() const { return chances_.size(); }
  /// Where a node's row of successors begins.
  std::size_t successors(Index observation, Index node) const {
    return nodes_ * (actions_ + std::size_t{observation} * nodes_ + node);
  }
  void set_weights(std::span<const double> weights);

  void begin(Index visible);
  /// The chance of each action, given the episode so far.
  std::span<const double> action_chances();
  /// Follows `action_chances`.
  void advance(Index action, Index observation);

  /// Adds the gradient, by the chances, of the sum over the episode's steps of the step's factor
  /// times the logarithm of the chance of its action.
  void add_gradient(std::span<const double> factors, std::span<double> gradient) const;
  /// Turns a gradient by the chances into one by the weights.
  void through_softmax(std::span<double> gradient) const;

  /// Leaves out the moves and links that are hardly ever drawn.
  StochasticController controller() const;

 private:
  struct Step {
    Index action;
    Index observation;
    double chance;
  };

  template <typename Visit>
  void for_each_row(const Visit& visit) const;
  std::size_t first_nodes() const { return successors(observations_, visible_); }
  SparseVector likely(std::size_t first, std::size_t size) const;

  std::size_t nodes_;
  std::size_t actions_;
  Index observations_;
  std::vector<double> chances_;
  Index visible_ = 0;
  std::vector<Step> steps_;
  std::vector<double> beliefs_;  ///< Over the nodes, before each step and after the last.
  std::vector<double> action_chances_;
};

}  // namespace pinch
