#include "agents/learning/predictive_filter.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pinch {
namespace {

double product(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

void multiply(std::span<const double> state, std::span<const double> matrix,
              std::vector<double>& result) {
  const std::size_t rank = state.size();
  result.assign(rank, 0);
  for (std::size_t row = 0; row < rank; ++row) {
    for (std::size_t at = 0; at < rank; ++at) result[at] += state[row] * matrix[row * rank + at];
  }
}

}  // namespace

void PredictiveFilter::update(Index action, Index observation) {
  const auto key = [](const auto& each) { return std::pair(each.action, each.observation); };
  const std::pair wanted(action, observation);
  const auto found = std::ranges::lower_bound(model_->operators, wanted, {}, key);
  const bool known = found != model_->operators.end() && key(*found) == wanted;
  if (known && (try_step(state_, found->matrix) || try_step(model_->mean, found->matrix))) {
    state_.swap(next_);
  } else {
    state_ = model_->mean;
  }
}

bool PredictiveFilter::try_step(std::span<const double> from, std::span<const double> matrix) {
  multiply(from, matrix, next_);
  const double chance = product(next_, model_->normalizer);
  if (!(chance > 0)) return false;
  for (double& part : next_) part /= chance;
  return product(next_, next_) <= model_->reach * model_->reach;
}

SparseVector PredictiveFilter::forecast(Index action) const {
  SparseVector chances;
  std::vector<double> next;
  for (const PredictiveModel::Operator& each : model_->operators) {
    if (each.action != action) continue;
    multiply(state_, each.matrix, next);
    const double chance = product(next, model_->normalizer);
    if (chance > 0) chances.push_back({each.observation, chance});
  }
  normalize(chances);
  return chances;
}

Entry PredictiveFilter::nearest_landmark() const {
  Entry nearest{kNone, kInfinity};
  for (Index index = 0; index < model_->landmarks.size(); ++index) {
    const double squares = squared_distance(state_, model_->landmarks[index], nearest.value);
    if (squares < nearest.value) nearest = {index, squares};
  }
  return nearest;
}

}  // namespace pinch
