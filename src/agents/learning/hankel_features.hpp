// The rows and columns of the Hankel matrix: classes of histories, and tests of the future.
#pragma once

#include <array>
#include <vector>

#include "agents/learning/experience.hpp"
#include "agents/learning/sequence_tree.hpp"

namespace pinch {

class HankelFeatures {
 public:
  /// Chooses them by how often the experience, which must outlive it, has each.
  HankelFeatures(const Task& task, const Experience& experience);
  HankelFeatures(const HankelFeatures&) = delete;  // The trees point into it.
  HankelFeatures& operator=(const HankelFeatures&) = delete;

  /// Those with an action, and so early that no test of the next moment is cut short.
  const std::vector<Index>& moments() const { return moments_; }

  Index classes() const { return suffixes_.size() + changes_.size(); }
  Index tests() const { return tests_.size(); }

  /// A history is in two classes: that of its last steps, and that of its last few different
  /// observations. The second reaches far back, where any one suffix would be too rare to count.
  std::array<Index, 2> classes_of(Index moment);

  /// A test that ends in an observation scores one if the future begins with it. One that ends in
  /// an action scores that action's reward, so that the state keeps what only rewards reveal.
  SparseView scores(Index moment);

 private:
  using Recent = std::array<Index, 3>;

  static std::vector<Recent> recent_observations(const Experience& experience);
  Index change(Index moment, Index depth) const;

  const Experience* experience_;
  Index test_steps_;
  std::vector<Index> moments_;
  std::vector<Recent> recent_;  ///< By moment; different observations, the newest first.
  SequenceTree suffixes_;
  SequenceTree changes_;
  SequenceTree tests_;
  std::vector<Index> path_;
  SparseVector scores_;
};

}  // namespace pinch
