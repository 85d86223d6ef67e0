// Exact beliefs and bounds on their values, for the models that have them.
#pragma once

#include <functional>
#include <span>

#include "model/belief.hpp"
#include "pinch/generative_model.hpp"

namespace pinch {

struct ValueBounds {
  double lower = 0;
  double upper = 0;
  Index action = 0;  ///< The one that earns the lower bound.

  /// Whether no search could do better than that action.
  bool settled() const { return upper <= lower; }
};

/// Draws a state from a belief, on any thread. Evenly spaced quantiles may spread the draws evenly.
using DrawState = std::function<void(double quantile, Words state, Random& random)>;

/// A belief is a list of entries that only its space can read. Each thread needs its own space, and
/// what a call returns lasts until the next call of the same kind.
class BeliefSpace {
 public:
  virtual ~BeliefSpace() = default;

  /// Empty if the observation cannot follow.
  virtual SparseView successor(SparseView belief, Index action, WordsView observation) = 0;
  /// For a step that really was taken. Throws an `InputError`, and changes nothing, if it cannot
  /// be.
  virtual void update(Belief& belief, Index action, WordsView observation) = 0;

  /// Whether observations are few enough for `successors`, which gives each as its one word.
  virtual bool lists_successors() const = 0;
  virtual std::span<const Successor> successors(SparseView belief, Index action) = 0;

  virtual double reward(SparseView belief, Index action) const = 0;
  virtual bool allows(SparseView belief, Index action) const = 0;

  virtual ValueBounds bounds_at(SparseView belief) = 0;
  /// Minus infinity for an action that is forbidden.
  virtual std::span<const double> upper_by_action(SparseView belief) = 0;

  /// The belief must outlive the result.
  virtual DrawState sampler(SparseView belief) const = 0;
  /// The belief that equally likely states, laid end to end, amount to.
  virtual Belief summarize(WordsView states) const = 0;
};

}  // namespace pinch
