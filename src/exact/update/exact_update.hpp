// One exact step of dynamic programming: project, sum by the chosen algorithm, and prune.
//
// Adding a constant to every vector changes no choice, and over a long horizon that is soon all
// that a step does. An update whose input is within a fraction of epsilon of such a shift of an
// earlier one repeats that one's choices, and adds the difference to its loss.
#pragma once

#include <optional>
#include <vector>

#include "exact/update/algorithms.hpp"

namespace pinch {

struct ValueFunction {
  /// The vectors ascend lexicographically, and link to those of the step after.
  Stage stage;
  SparseMatrix witnesses;  ///< For each vector, a belief at which it is best.
  double loss = 0;         ///< The most by which it falls short of the true backup.
};

/// Sorts the vectors, and their witnesses with them; links stay as they are.
void sort_vectors(ValueFunction& function);

/// The mean, over the model's roots, of the best vector's value.
double start_value(const Stage& stage, const Model& model);

/// The work of backing up this many nodes from their links, as `EffortBudget` counts it.
std::uint64_t backup_work(const Model& model, std::size_t nodes);

class ExactUpdate {
 public:
  /// Throws `EffortExhausted` if the effort runs out.
  ExactUpdate(const Model& model, EffortBudget& effort,
              ExactAlgorithm algorithm = ExactAlgorithm::kIncrementalPruning,
              IncrementalVariant variant = IncrementalVariant::kGeneralized);

  /// Throws `EffortExhausted` if the effort runs out.
  ValueFunction apply(const Vectors& later, double epsilon);

  /// At most how many times an update loses epsilon.
  double prunings() const { return 2.0 * branches_ + 1; }

 private:
  /// A full update, and what it started from.
  struct Precedent {
    Vectors later;
    double epsilon;
    ValueFunction result;
  };

  ValueFunction solve(const Vectors& later, double epsilon);
  ValueFunction repeat(ValueFunction function, const Vectors& later, double drift) const;
  std::vector<CrossSums> find_sums(const Vectors& later, double epsilon);
  CrossSums sums_of(const Projections& action, double epsilon) const;

  const Model* model_;
  EffortBudget* effort_;
  ExactAlgorithm algorithm_;
  IncrementalVariant variant_;
  Index branches_ = 0;  ///< The most observations that can follow an action.
  std::vector<Projector> projectors_;
  std::vector<Projections> projections_;
  std::optional<Precedent> precedent_;
};

}  // namespace pinch
