// Shares work between the search and a side task, by which is closing the gap faster. Work is
// counted, not timed, so that runs repeat. Its unit is one state of a look-ahead by one action.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/pinch/tuning.hpp"

namespace pinch::pinching {

/// How fast the search itself has been closing the gap. Old rounds fade as the work grows.
class SearchPace {
 public:
  void note_round(double work, double narrowing) {
    total_work_ += work;
    const double kept = std::exp(-3 * work / total_work_);
    recent_work_ = kept * recent_work_ + work;
    recent_narrowing_ = kept * recent_narrowing_ + narrowing;
  }

  double total_work() const { return total_work_; }

  /// How many times faster it is to gain this much for this work.
  double beaten_by(double gain, double work) const {
    return gain > 0 ? gain / work * recent_work_ / std::max(recent_narrowing_, 1e-300) : 0;
  }

 private:
  double total_work_ = 0;
  double recent_work_ = 0;
  double recent_narrowing_ = 0;
};

/// A side task's account.
class WorkShare {
 public:
  explicit WorkShare(double share) : share_(share) {}

  void earn(double search_work, double least_share = 0) {
    credit_ += std::max(share_, least_share) * search_work;
  }
  double credit() const { return credit_; }
  void pay(double work) { credit_ -= work; }

  void grant(double least) { credit_ = std::max(credit_, least); }

  /// Keeps an idle task from saving up for a burst.
  void cap_credit(double most) { credit_ = std::min(credit_, most); }

  /// Sets the share to the task's advantage over the search. One failure says little, so it only
  /// halves the share.
  void adjust(double advantage, double most = tuning::kMostShare) {
    const double share = std::max({std::min(advantage, most), share_ / 2, tuning::kLeastShare});
    cap_credit(credit_ * share / share_);
    share_ = share;
  }

 private:
  double share_;  ///< The task's work for each unit of the search's.
  double credit_ = 0;
};

}  // namespace pinch::pinching
