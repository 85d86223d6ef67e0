// The dense inner loops of the forward-backward algorithm. Every row has the stride of a
// `RowTable`.
#pragma once

#include <span>

#include "kernels/rows.hpp"

namespace pinch {

/// Forward weights below this count as zero, which keeps the backward ones finite.
inline constexpr double kFaintestWeight = 1e-280;
/// Forward weights need rescaling once their sum is below this.
inline constexpr double kSmallSum = 1e-50;

/// Some steps of an episode, and the tables that their symbols pick from.
struct MarkovRun {
  std::size_t states;
  std::size_t stride;
  std::span<const Index> symbols;
  const Index* actions;     ///< By symbol.
  const double* matrices;   ///< A square one for each action; transposed for going backward.
  const double* emissions;  ///< A row for each symbol, over the state reached.
  const Index* outcomes;    ///< By step, or null if steps say nothing of the state that they leave.
  const double* evidence;   ///< A row for each outcome, over that state.
  double* weights;          ///< Forward: a row for before each step, and one for after the last.
  double* leaving;          ///< With outcomes: room for weights x evidence, by step.
};

/// Where going backward reads and writes besides.
struct BackwardRows {
  const double* scales;  ///< What each forward step was multiplied by.
  double* backward;      ///< The weights after the steps; they become those before them.
  double*
      arrivals;    ///< By step: scale x emissions x backward, where the forward weight is not zero.
  double* visits;  ///< By symbol: gains the posterior of the state reached.
  double* departures;  ///< By outcome: gains that of the state left.
};

struct MarkovSteps {
  /// Fills the weights from step `first` on. Returns the first step that leaves a small sum, after
  /// which it stops, or else the number of steps. It uses one row of `leaving`.
  std::size_t (*forward)(const MarkovRun& run, std::size_t first);
  void (*backward)(const MarkovRun& run, const BackwardRows& rows);
  /// Adds to the square matrix, for each of the `offsets`, the outer product of the rows of `left`
  /// and `right` that begin there.
  void (*add_outer_products)(const double* left, const double* right,
                             std::span<const std::size_t> offsets, std::size_t states,
                             std::size_t stride, double* matrix);
};

/// The best versions for this processor and stride.
MarkovSteps markov_steps(std::size_t stride);

}  // namespace pinch
