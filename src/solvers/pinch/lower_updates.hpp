// Raises the lower bound at the points where the upper bound's policy spends its time.
#pragma once

#include <optional>
#include <span>

#include "solvers/pinch/search_state.hpp"
#include "solvers/pinch/tuning.hpp"

namespace pinch::pinching {

class LowerUpdates {
 public:
  explicit LowerUpdates(SearchState& state) : state_(state) {}

  /// Chooses the `count` points with most credit, and notes their upper bounds. Returns how many
  /// there are.
  std::size_t plan(std::span<const Index> points, std::size_t count);

  /// The next points lie along a chain, so each backup must wait for the one before it.
  void expect_chain() { in_chain_ = true; }

  /// Backs up the chosen points in order. The upper bound may be swept meanwhile.
  void raise();

  /// Now and then takes out of the scans the vectors that neither these points nor any backup use,
  /// and frees those that nothing leads to.
  void retire_idle(std::span<const Index> points);

 private:
  struct Job {
    Index point;
    double worth;
  };

  std::vector<Index> promising_actions(std::size_t job, double bar) const;
  std::optional<Node> back_up(std::size_t job);
  void keep_in_use(Index id);
  void record(Index id, std::optional<Node> node);

  SearchState& state_;
  std::size_t next_collection_ = tuning::kFewestCollected;  ///< In stored vectors.
  std::vector<Job> jobs_;
  bool in_chain_ = false;
  RowTable uppers_{0, state_.model.actions()};  ///< By job.
};

}  // namespace pinch::pinching
