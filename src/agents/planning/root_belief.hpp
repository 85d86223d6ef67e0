// The belief that a planner starts each search from: exact, or a set of particles.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "agents/planning/particles.hpp"
#include "agents/planning/search.hpp"

namespace pinch {

/// When no particle explains an observation, new ones are drawn from the exact belief, which first
/// catches up with the history. If there is none, a larger set goes through the history afresh; and
/// if that fails too, the observation is heeded only in what it makes certain.
class RootBelief {
 public:
  /// The setup must outlive it.
  explicit RootBelief(const SearchSetup& setup);

  /// In the setup's `BeliefSpace`; for particles, what they amount to.
  SparseView belief() const { return particles_ ? summary_ : exact_; }
  const std::optional<Particles>& particles() const { return particles_; }
  /// Lasts until the belief next changes.
  SearchRoot root() const;

  /// The first is for a setup with a `BeliefSpace`, and the second for one without.
  void reset(SparseView belief, Random& random);
  void reset(WordsView first_observation, Random& random);

  /// Returns false if the particles had to be drawn anew, and so may be in any state.
  bool update(Index action, WordsView observation, Random& random);

 private:
  struct PastStep {
    Index action;
    std::vector<Word> observation;
  };

  bool allows(Index action) const;
  void catch_up();
  bool replay(Particles& particles, Random& random) const;

  const GenerativeModel* model_;
  std::unique_ptr<BeliefSpace> space_;
  Belief exact_;
  std::optional<Particles> particles_;
  Belief summary_;
  std::vector<Word> first_observation_;
  std::vector<PastStep> history_;  ///< Since the exact belief, or else since the start.
};

}  // namespace pinch
