// The model as a black box that can only be sampled, and how long its episodes need to be.
#pragma once

#include <algorithm>
#include <vector>

#include "model/model.hpp"
#include "model/random.hpp"

namespace pinch {

/// Draws from a long distribution in logarithmic time.
class Sampler {
 public:
  Sampler() = default;
  explicit Sampler(SparseView distribution) { assign(distribution); }

  void assign(SparseView distribution);
  /// For weights that need not sum to one.
  void add(Index index, double weight);

  std::size_t size() const { return running_sums_.size(); }
  Index pick(double quantile) const;

 private:
  std::vector<Entry> running_sums_;
};

/// Draws from the rows of a matrix, by bisection if they tend to be long.
class MatrixSampler {
 public:
  explicit MatrixSampler(const SparseMatrix& matrix);

  /// `row` is a view into the matrix.
  Index draw(SparseView row, Random& random) const {
    if (running_sums_.empty()) return random.sample(row);
    const double* sums = &running_sums_[row.data() - first_entry_];
    return row[std::upper_bound(sums, sums + row.size() - 1, random.uniform()) - sums].index;
  }

 private:
  const Entry* first_entry_;
  std::vector<double> running_sums_;  ///< By entry, within its row.
};

struct Transition {
  Index state;
  Index observation;
  double reward;  ///< The mean reward of the action in the state that was left.
};

class World {
 public:
  explicit World(const Model& model);

  const Model& model() const { return *model_; }

  Index draw_start(Random& random) const { return start_.pick(random.uniform()); }

  /// What the agent believes at first if this is the first state.
  SparseView first_belief(Index state) const;

  /// Always takes two numbers from the stream, so that different agents meet the same luck.
  Transition step(Index state, Index action, Random& random) const {
    const Index next = transitions_.draw(model_->transitions(action, state), random);
    return {next, emissions_.draw(model_->emissions(action, next), random),
            model_->reward(action, state)};
  }

  /// Whether nothing more can be gained or lost from here, whatever is done.
  bool over(Index state) const { return over_[state] != 0; }
  bool over(SparseView belief) const;

 private:
  const Model* model_;
  Sampler start_;
  MatrixSampler transitions_;
  MatrixSampler emissions_;
  std::vector<Index> root_of_visible_;
  std::vector<char> over_;
};

/// The most steps of an undiscounted episode, unless the caller sets another number.
inline constexpr Index kUndiscountedSteps = 100'000;

/// How many steps it takes for the weight of a reward to fall to this share, at most `most`.
Index steps_to_fade(double discount, double share, Index most);

/// The median size of the rewards that are not zero, which a huge penalty does not sway.
double typical_reward(const Model& model);

/// Enough steps that all later rewards together are negligible beside the model's typical one.
Index default_steps(const Model& model);

}  // namespace pinch
