// The belief update. A belief is a sparse vector over the model's states.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pinch/belief.hpp"

namespace pinch {

/// What follows a belief and an action if one observation is made.
struct Successor {
  Index observation;
  double probability;
  SparseView belief;  ///< Sums to one.
};

/// Almost always equal for beliefs that differ only by rounding, and different for others.
std::uint64_t fingerprint(SparseView belief);

/// Adds up sparse contributions, in time that follows the entries touched.
class SparseAccumulator {
 public:
  explicit SparseAccumulator(Index size) : values_(size), touched_(size + 1) {}

  /// The value must not be negative.
  void add(Index index, double value) {
    touched_[count_] = index;
    count_ += static_cast<std::size_t>(values_[index] == 0 && value != 0);
    values_[index] += value;
  }

  /// Moves the sums into `out`, and starts afresh.
  void drain(SparseVector& out);

 private:
  std::vector<double> values_;
  std::vector<Index> touched_;
  std::size_t count_ = 0;
};

/// Holds scratch space, so each thread needs its own. What a call returns lasts until the next
/// call, and must not be passed to it.
class BeliefUpdater {
 public:
  explicit BeliefUpdater(const Model& model);

  /// The distribution of the next state, before anything is observed.
  SparseView predict(SparseView belief, Index action);

  /// One successor for each possible observation, in ascending order.
  std::span<const Successor> successors(SparseView belief, Index action);

  /// The successor for one observation; its probability is zero if that cannot be observed.
  Successor successor(SparseView belief, Index action, Index observation);

 private:
  bool predict_in_order(SparseView belief, Index action);
  void add_successor(Index observation, std::span<Entry> joint);

  const Model* model_;
  SparseAccumulator next_states_;
  SparseVector predicted_;
  std::vector<Index> places_;  ///< By observation.
  SparseVector entries_;       ///< Of all successors, end to end.
  std::vector<Index> observed_;
  std::vector<Successor> successors_;
};

/// Throws an `InputError` unless the model has both, and the observation can follow the action.
Successor possible_successor(BeliefUpdater& updater, const Model& model, SparseView belief,
                             Index action, Index observation);

}  // namespace pinch
