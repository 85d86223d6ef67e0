// A belief as equally likely states, for any model that can be sampled.
#pragma once

#include <vector>

#include "agents/planning/belief_space.hpp"

namespace pinch {

/// Particles move by sampling, are weighed by the observation, and are resampled.
class Particles {
 public:
  /// With `only_live`, a state that is over is never stepped, as the episode would have ended.
  Particles(const GenerativeModel& model, Index count, bool only_live);

  Index size() const { return count_; }
  WordsView states() const { return states_; }
  WordsView operator[](std::size_t number) const {
    return states().subspan(number * words_, words_);
  }

  void fill(const DrawState& draw, Random& random);
  /// Draws first states that would have given this first observation.
  void start(WordsView observation, Random& random);

  /// Returns false, and changes nothing, if none of them explains the observation.
  bool update(Index action, WordsView observation, Random& random);
  /// Moves them without weighing, and then makes them agree with what is certain.
  void force(Index action, WordsView observation, Random& random);

 private:
  template <typename Weigh>
  bool gather(const Weigh& weigh, int rounds, Random& random);
  void resample(Random& random);

  const GenerativeModel* model_;
  Index count_;
  bool only_live_;
  std::size_t words_;
  std::vector<Word> states_;
  std::vector<Word> candidates_;
  std::vector<double> weights_;
  std::vector<Word> drawn_;
};

/// The chance of the observation or, if the model cannot say, whether it is the one that was drawn.
double observation_weight(const GenerativeModel& model, Index action, WordsView reached,
                          WordsView observation, WordsView drawn);

}  // namespace pinch
