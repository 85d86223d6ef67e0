// The base of agents whose action is a function of the belief and the steps left.
#pragma once

#include <optional>
#include <vector>

#include "agents/belief_tracker.hpp"
#include "pinch/agent.hpp"

namespace pinch {

class BeliefAgent : public Agent {
 public:
  BeliefAgent(const Model& model, Index first_stage) : tracker_(model, first_stage) {}

  void begin(SparseView belief, Random) final { tracker_.reset(belief); }
  bool resume(SparseView belief, Index step, Random) final {
    tracker_.reset(belief, step);
    return true;
  }
  void observe(Index action, Index observation) final { tracker_.update(action, observation); }

  Index act() final {
    const std::optional<Index> number = tracker_.number();
    if (!number) return choose();
    if (*number >= chosen_.size()) chosen_.resize(*number + 1);
    std::optional<Index>& action = chosen_[*number];
    if (!action) action = choose();
    return *action;
  }

 protected:
  SparseView belief() const { return tracker_.belief(); }
  Index stage() const { return tracker_.stage(); }
  Index step() const { return tracker_.step(); }

 private:
  virtual Index choose() = 0;

  BeliefTracker tracker_;
  std::vector<std::optional<Index>> chosen_;  ///< By the number of the belief.
};

}  // namespace pinch
