// Values states by playing on from them, in any model that can be sampled.
#pragma once

#include <span>
#include <vector>

#include "agents/planning/search.hpp"

namespace pinch {

/// Plays as the options' rollout says or, without one, as the model suggests. Several states are
/// played together, by the action that most of them suggest, so that what they earn is not earned
/// by peeking. Each thread needs its own.
class Rollouts {
 public:
  /// The setup must outlive it.
  explicit Rollouts(const SearchSetup& setup);

  /// The sum of the discounted returns of states that lie end to end, which it overwrites. The one
  /// with this number takes its luck at each depth from `Random(seed + depth, number)`.
  double run(Words states, std::span<const Index> numbers, Word seed, Index depth);

  /// The steps sampled since the last call.
  std::int64_t take_steps() { return std::exchange(steps_, 0); }

 private:
  Words state(Words states, Index position) const {
    return states.subspan(position * words_, words_);
  }
  Index preferred_action(Words states, Random& random);
  Index allowed_action(Words states, Index preferred, Random& random) const;

  const SearchSetup* setup_;
  const GenerativeModel* model_;
  std::size_t words_;
  std::vector<Index> live_;  ///< The positions of the states that are not over.
  std::vector<Index> votes_;
  std::vector<Word> observation_;
  std::int64_t steps_ = 0;
};

/// The action that earns most if it is repeated from the start, by a sample.
Index best_fixed_action(const SearchSetup& setup);

}  // namespace pinch
