// Policies that are not sets of alpha vectors with one action each.
#pragma once

#include <optional>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

struct StochasticLink {
  Index observation;
  SparseVector nodes;  ///< A distribution over successors.

  friend bool operator==(const StochasticLink&, const StochasticLink&) = default;
};

/// An action that a node may take, and what follows it.
struct Move {
  Index action = 0;
  double probability = 1;
  /// Ascending by observation. Observations that cannot follow the action may be left out.
  std::vector<StochasticLink> links;

  /// The successors after an observation; empty if there is no link.
  SparseView next(Index observation) const;

  friend bool operator==(const Move&, const Move&) = default;
};

struct StochasticNode {
  std::vector<Move> moves;     ///< Their probabilities sum to one.
  std::vector<double> values;  ///< What the node earns from each state of the model.

  friend bool operator==(const StochasticNode&, const StochasticNode&) = default;
};

/// A controller that draws its actions and successors. It starts in the node that
/// is worth most at the first belief.
struct StochasticController {
  std::vector<StochasticNode> nodes;
  std::optional<Index> horizon;  ///< The steps that its values are for, if they end.

  friend bool operator==(const StochasticController&, const StochasticController&) = default;
};

/// What a learner keeps of its history.
struct Recall {
  enum Kind {
    kWindow,  ///< The last `size` observations.
    kBits,    ///< The last observation, and `size` bits that each choice overwrites.
    kBelief,  ///< The belief, rounded to multiples of 1 / `size`.
    /// The longest end of the history that has a row, of at most `size` observations and actions.
    kSuffix,
    kPredictive,  ///< The landmark nearest to a predictive state of `size` numbers.
  };
  static constexpr Index kMostBits = 8;
  static constexpr Index kLargestSize = 1'000'000;

  Kind kind = kWindow;
  Index size = 1;

  /// Choice c takes action c % `actions` and writes the bits c / `actions`.
  Index choices(Index actions) const { return kind == kBits ? actions << size : actions; }

  friend bool operator==(const Recall&, const Recall&) = default;
};

/// A linear predictive state representation. Its states are row vectors, all of one length.
struct PredictiveModel {
  using State = std::vector<double>;

  /// The state times the matrix is the next state, times the chance of the observation.
  struct Operator {
    Index action = 0;
    Index observation = 0;
    std::vector<double> matrix;  ///< Row after row.

    friend bool operator==(const Operator&, const Operator&) = default;
  };

  std::vector<State> starts;        ///< One for each value of the state's visible part.
  std::vector<Operator> operators;  ///< Ascending by action, then by observation.
  std::vector<double> normalizer;   ///< Its product with any state is one.
  /// Learned operators are not exact. If one gives the observation no chance, or leads to a state
  /// longer than `reach`, it is applied to the `mean` state instead.
  State mean;
  double reach = 0;
  std::vector<State> landmarks;

  friend bool operator==(const PredictiveModel&, const PredictiveModel&) = default;
};

/// Learned values of each choice, by what the agent recalls. It takes a best choice at random, and
/// any choice at a key without a row.
struct ActionTable {
  struct Row {
    std::vector<Index> key;
    std::vector<double> values;

    friend bool operator==(const Row&, const Row&) = default;
  };

  Recall recall;
  std::vector<Row> rows;
  PredictiveModel predictive;  ///< Empty unless that is what it recalls.

  friend bool operator==(const ActionTable&, const ActionTable&) = default;
};

}  // namespace pinch
