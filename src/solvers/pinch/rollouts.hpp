// Finds long plans: follows the informed bound's advice through one sampled episode, and backs the
// lower bound up along it from the end, as FSVI does (Shani, Brafman and Shimony 2007).
//
// A distant reward is likely on no single path, so occupancy and dives never get there. A rollout
// costs no LP and stores no point.
#pragma once

#include <vector>

#include "pinch/random.hpp"
#include "solvers/pinch/search_state.hpp"
#include "solvers/pinch/work_share.hpp"

namespace pinch::pinching {

class Rollouts {
 public:
  explicit Rollouts(SearchState& state);

  void earn(double search_work);

  /// Chooses where the next rollouts start: at the start, and where occupancy times gap is high.
  void plan();

  /// Spends what has been earned, and returns how far it has lifted the lower bound. The upper
  /// bound may be swept meanwhile.
  double spend(const SearchPace& pace);

 private:
  struct Start {
    SparseView belief;
    double mass;
  };

  std::vector<Belief> walk(const Start& start);
  void back_up(const std::vector<Belief>& path);

  SearchState& state_;
  WorkShare share_{tuning::kFirstRolloutShare};
  std::vector<Start> starts_;
  std::size_t rollouts_ = 0;
  double blind_value_;
  int vain_rollouts_ = 0;  ///< That were not cut off, and gained nothing.
  Random random_{0, 1};
  std::size_t most_steps_ = tuning::kFirstRolloutSteps;
  double work_;  ///< Of the last rollout, as a guess at that of the next.
};

}  // namespace pinch::pinching
