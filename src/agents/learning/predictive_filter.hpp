// Follows a predictive state through actions and observations, as a belief filter does a belief.
#pragma once

#include <span>
#include <vector>

#include "pinch/policy_forms.hpp"

namespace pinch {

/// It may stop adding once the sum has reached `enough`.
inline double squared_distance(std::span<const double> first, std::span<const double> second,
                               double enough) {
  double squares = 0;
  for (std::size_t at = 0; at < first.size() && squares < enough; ++at) {
    squares += (first[at] - second[at]) * (first[at] - second[at]);
  }
  return squares;
}

class PredictiveFilter {
 public:
  /// The model must outlive it.
  explicit PredictiveFilter(const PredictiveModel& model) : model_(&model) {}

  void begin(Index visible) { state_ = model_->starts[visible]; }
  void update(Index action, Index observation);

  const PredictiveModel::State& state() const { return state_; }

  /// The chance of each observation after the action; empty if the action was never tried.
  SparseVector forecast(Index action) const;

  /// The landmark, and the square of its distance; `kNone` if there is none.
  Entry nearest_landmark() const;

 private:
  bool try_step(std::span<const double> from, std::span<const double> matrix);

  const PredictiveModel* model_;
  PredictiveModel::State state_;
  PredictiveModel::State next_;
};

}  // namespace pinch
