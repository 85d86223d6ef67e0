// A search that runs at another discount than the problem's must prove its bounds for the problem.
// This says when, and keeps back the time for it.
#pragma once

#include <functional>

#include "solvers/pinch/search.hpp"

namespace pinch::pinching {

class ProofSchedule {
 public:
  explicit ProofSchedule(Run& run) : run_(run) {}

  /// The next proof is of a new search.
  void restart();

  /// Whether the search has grown or closed enough since the last proof, or is about to end.
  bool due(Search& search, std::int64_t round) const;

  /// Calls `work` with a function that says when to stop, which is a little after the run does.
  void prove(Search& search, const std::function<void(const std::function<bool()>&)>& work);

  /// To be called after each round.
  void reserve_last_proof(Search& search) const;

  double last_seconds() const { return proving_seconds_; }

 private:
  Run& run_;
  double proven_size_ = 0;
  double proven_gap_ = kInfinity;
  double proving_seconds_ = 0;
  double proved_at_ = 0;
};

}  // namespace pinch::pinching
