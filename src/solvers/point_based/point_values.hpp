// What PBVI and Perseus share: a set of beliefs, and the best vector at each.
#pragma once

#include <optional>
#include <vector>

#include "solvers/shared/belief_set.hpp"
#include "solvers/shared/rising_bound.hpp"

namespace pinch {

class PointValues {
 public:
  PointValues(const Model& model, const BeliefOptions& options, Run& run);

  BeliefSet& beliefs() { return beliefs_; }
  double start_value() { return lower_.start_value(); }

  /// Begins a round of backups: finds each belief's value, and keeps only the vectors that are best
  /// at one.
  void begin_round();
  /// How far a belief's value has risen in this round.
  double gain(std::size_t index);

  /// A gain that, made in every round, would add up to well within the target gap.
  double negligible_gain(std::size_t index) const;

  /// The best backup at a belief, if it gains more than a negligible amount in this round. It may
  /// run in parallel.
  std::optional<Node> back_up(std::size_t index);
  /// Adds a belief's backup, unless a vector added since is as good there.
  void offer(std::size_t index, Node node);

  /// Ends a round in which no belief gained more than `largest_gain`.
  void end_round(std::size_t backups, double largest_gain);

  /// Publishes the state after a round, and says whether to stop.
  bool report(std::int64_t round, std::optional<double> upper = {});
  Result finish(std::optional<double> upper = {}) &&;

 private:
  PointValues(const Model& model, const BeliefOptions& options, Run& run, Policy blind);

  const Model* model_;
  Run* run_;
  BeliefSet beliefs_;
  ActionValues upper_;  ///< Spares the backups of actions that cannot be best.
  RisingBound lower_;
  std::vector<Lookup> lookups_;
  std::vector<double> values_;  ///< As the round began.
};

}  // namespace pinch
