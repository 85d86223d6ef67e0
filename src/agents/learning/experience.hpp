// The episodes that a learner keeps, and the action values that they imply.
#pragma once

#include <span>
#include <vector>

#include "agents/learning/learner.hpp"

namespace pinch {

/// A *moment* is an observation and what was done next. An episode's first moment has its
/// `first_sight`, and its last has no action.
class Experience {
 public:
  explicit Experience(const Task& task) : observations_(task.observations) {}

  void begin(Index visible) { symbols_.push_back(observations_ + visible); }
  void add(Index action, const Feedback& feedback);
  void end();

  /// Between episodes, drops the oldest until at most this many moments, or one episode, are left.
  /// Returns how many went.
  std::size_t keep_last(std::size_t moments);

  /// Of the episodes that have ended.
  Index size() const { return static_cast<Index>(rewards_.size()); }
  Index observation(std::size_t moment) const { return symbols_[2 * moment]; }
  Index action(std::size_t moment) const { return symbols_[2 * moment + 1]; }
  double reward(std::size_t moment) const { return rewards_[moment]; }

  bool first(std::size_t moment) const { return observation(moment) >= observations_; }
  bool acted(std::size_t moment) const { return action(moment) < kOver; }
  /// Whether the episode came to its own end here, and was not cut.
  bool over(std::size_t moment) const { return action(moment) == kOver; }

  /// Observations and actions in turn, up to the moment's observation. Earlier episodes come first.
  std::span<const Index> history(std::size_t moment) const {
    return {symbols_.data(), 2 * moment + 1};
  }
  std::span<const Index> history() const { return symbols_; }

  /// The symbol so far back in the history, or `kNone` just before the episode's first.
  Index past(std::size_t moment, std::size_t depth) const {
    return depth % 2 == 1 && first(moment - depth / 2) ? kNone : symbols_[2 * moment - depth];
  }
  /// The symbol so far after the moment's observation, or `kNone` just after the episode's last.
  Index future(std::size_t moment, std::size_t depth) const {
    const Index symbol = symbols_[2 * moment + 1 + depth];
    return symbol < kOver ? symbol : kNone;
  }

 private:
  static constexpr Index kOver = kNone - 1;

  Index observations_;
  std::vector<Index> symbols_;
  std::vector<double> rewards_;
  bool over_ = false;
};

/// When to think again: whenever the episodes have grown by a fixed share, or after many steps.
class ReplaySchedule {
 public:
  explicit ReplaySchedule(double first_episodes = 10) : due_(first_episodes) {}

  void count_step() { ++steps_; }
  /// Returns whether it is time.
  bool count_episode();

 private:
  double episodes_ = 0;
  double due_;
  std::size_t steps_ = 0;  ///< Since the last time.
};

/// Value iteration in the Markov decision process that the experience shows, if each moment's label
/// is taken for its state (certainty equivalence).
class ReplayValues {
 public:
  /// Starts from the values of the rows and replaces them. An action that a row never tried goes
  /// below all that it did, and a row that tried none stays as it is.
  ReplayValues(const Task& task, const Experience& experience, std::span<const Index> labels,
               std::vector<ActionTable::Row>& rows);

  /// The moment's reward, and the discounted value of what followed.
  double target(std::size_t moment) const {
    const double later = experience_->over(moment + 1) ? 0 : values_[labels_[moment + 1]];
    return experience_->reward(moment) + discount_ * later;
  }

 private:
  const Experience* experience_;
  std::span<const Index> labels_;
  double discount_;
  std::vector<double> values_;
};

}  // namespace pinch
