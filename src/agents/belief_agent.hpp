// The base of agents whose action is a function of the belief and the steps left.
//
// Episodes meet the same beliefs again and again, so one that is met twice is remembered with its
// action and its successors, and from then on costs a look-up. The memory is bounded, and changes
// no result: remembered or not, a belief is the same bit for bit.
#pragma once

#include <cstdint>
#include <vector>

#include "agents/agent.hpp"
#include "agents/belief_filter.hpp"
#include "pinch/policy.hpp"

namespace pinch {

class BeliefAgent : public Agent {
 public:
  /// Starts each episode at `first_stage`, and counts down to stage 0, where it stays.
  BeliefAgent(const Model& model, Index first_stage);

  void begin(SparseView belief, Random random) final;
  Index act() final;
  void observe(Index action, Index observation) final;

 protected:
  SparseView belief() const {
    return current_ == kNone ? filter_.belief() : memos_[current_].belief;
  }
  Index stage() const { return stage_; }

 private:
  struct Memo {
    Belief belief;
    Index stage;
    Index action = kNone;
    std::vector<Link> successors;  ///< Those met so far after `action`, as memos.
  };
  struct Sighting {
    std::uint32_t check = 0;
    Index memo = kNone;
  };

  virtual Index choose() = 0;

  /// The memo for the filter's belief, or `kNone`.
  Index recognize();

  BeliefFilter filter_;
  Index first_stage_;
  Index stage_ = 0;
  Index current_ = kNone;  ///< If there is no memo, the filter has the belief.
  std::vector<Memo> memos_;
  std::vector<Sighting> sightings_;
  std::size_t bytes_ = 0;
};

}  // namespace pinch
