// Follows the belief and the steps left through episode after episode.
//
// Episodes meet the same beliefs again and again, so one that is met twice is remembered with its
// successors, and from then on costs a look-up. The memory is bounded, and changes no result:
// remembered or not, a belief is the same bit for bit.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "agents/belief_filter.hpp"

namespace pinch {

class BeliefTracker {
 public:
  /// Starts each episode at `first_stage`, and counts down to stage 0, where it stays.
  BeliefTracker(const Model& model, Index first_stage);

  void reset(SparseView belief, Index step = 0);
  void update(Index action, Index observation);

  SparseView belief() const { return current_ ? known_[*current_].belief : filter_.belief(); }
  Index stage() const { return stage_; }
  Index step() const { return step_; }

  /// Remembered beliefs are numbered from zero, so that callers can cache their own results.
  std::optional<Index> number() const { return current_; }

 private:
  struct KnownSuccessor {
    Index action;
    Index observation;
    Index number;
  };
  struct KnownBelief {
    Belief belief;
    Index time;
    std::vector<KnownSuccessor> successors;
  };
  struct Sighting {
    std::uint32_t check = 0;
    std::optional<Index> number;
  };

  /// All that matters of the time: equal beliefs at equal times have the same future.
  Index time() const { return changes_ ? step_ : stage_; }
  /// The number of the filter's belief.
  std::optional<Index> recognize();

  BeliefFilter filter_;
  Index first_stage_;
  bool changes_;
  Index stage_ = 0;
  Index step_ = 0;
  std::optional<Index> current_;  ///< If empty, the filter has the belief.
  std::vector<KnownBelief> known_;
  std::vector<Sighting> sightings_;
  std::size_t bytes_ = 0;
};

}  // namespace pinch
