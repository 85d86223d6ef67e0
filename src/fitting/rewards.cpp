#include "fitting/rewards.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/outcome_rewards.hpp"

namespace pinch {
namespace {

/// Where the log cannot tell two states apart, the model's rewards decide.
constexpr double kLeastPrior = 1e-4;
constexpr double kNegligibleBelief = 1e-9;

/// One of the normal equations. Beliefs of large models are narrow, so it holds just the stretch of
/// states that have shared a belief with its own.
struct Equation {
  std::size_t first = 0;
  std::vector<double> weights;
  double target = 0;

  /// `belief` begins at state `from`.
  void add(double mass, std::size_t from, std::span<const double> belief, double reward) {
    if (weights.empty()) first = from;
    if (from < first) {
      weights.insert(weights.begin(), first - from, 0);
      first = from;
    }
    weights.resize(std::max(weights.size(), from - first + belief.size()));
    double* sums = &weights[from - first];
    for (std::size_t at = 0; at < belief.size(); ++at) sums[at] += mass * belief[at];
    target += mass * reward;
  }
};

/// The least squares of one action.
class Regression {
 public:
  explicit Regression(std::size_t states) : equations_(states), belief_(states) {}

  void add(const double* weights, double reward) {
    const double scale = 1 / std::accumulate(weights, weights + belief_.size(), 0.0);
    std::size_t first = belief_.size();
    std::size_t last = 0;
    for (std::size_t state = 0; state < belief_.size(); ++state) {
      belief_[state] = weights[state] * scale;
      if (belief_[state] < kNegligibleBelief) continue;
      first = std::min(first, state);
      last = state;
    }
    const auto stretch = std::span(belief_).subspan(first, last + 1 - first);
    for (std::size_t state = first; state <= last; ++state) {
      if (belief_[state] < kNegligibleBelief) continue;
      equations_[state].add(belief_[state], first, stretch, reward);
    }
    range_.add(reward);
  }

  /// By projected Gauss-Seidel, from the model's rewards.
  void solve(std::span<double> rewards, const std::vector<bool>& fixed, double prior) const {
    const std::vector<double> given(rewards.begin(), rewards.end());
    RewardRange range = range_;
    for (const double reward : given) range.add(reward);
    constexpr std::size_t kMostProducts = 200'000'000;
    constexpr std::size_t kProductsPerRow = 20;  // What a row costs besides.
    for (std::size_t products = 0; products < kMostProducts;) {
      double change = 0;
      for (std::size_t state = 0; state < rewards.size(); ++state) {
        const auto& [first, weights, target] = equations_[state];
        if (weights.empty() || fixed[state]) continue;
        const double residual =
            target - std::inner_product(weights.begin(), weights.end(), &rewards[first], 0.0) +
            prior * (given[state] - rewards[state]);
        const double moved = std::clamp(
            rewards[state] + residual / (weights[state - first] + prior), range.low, range.high);
        change = std::max(change, std::abs(moved - rewards[state]));
        rewards[state] = moved;
        products += weights.size() + kProductsPerRow;
      }
      if (change <= 1e-13 * range_.largest()) return;
    }
  }

  bool empty() const { return range_.low > range_.high; }

 private:
  std::vector<Equation> equations_;
  std::vector<double> belief_;
  RewardRange range_;
};

}  // namespace

void fit_rewards(ModelData& model, const std::vector<bool>& fixed, double prior,
                 const CodedLog& log, Passes& passes, const Stop& stop) {
  const std::size_t states = model.states.size();
  const double sign = model.objective == Objective::kCost ? -1 : 1;
  std::vector<Regression> regressions(model.actions.size(), Regression(states));
  passes.filter(
      MarkovChain(model, log),
      [&](std::size_t step, const double* weights) {
        regressions[log.log().steps[step].action].add(weights, sign * log.log().rewards[step]);
      },
      stop);
  parallel_for(regressions.size(), 1, [&](std::size_t action) {
    if (regressions[action].empty()) return;
    regressions[action].solve(std::span(model.rewards).subspan(action * states, states), fixed,
                              prior + kLeastPrior);
  });
  model.outcome_rewards.reset();
}

void average_outcome_rewards(ModelData& model) {
  const Index states = model.states.size();
  for (std::size_t row = 0; row < model.rewards.size(); ++row) {
    const auto action = static_cast<Index>(row / states);
    const auto state = static_cast<Index>(row % states);
    if (!reward_varies(model, action, state)) continue;
    double mean = 0;
    for (const auto& [next, moved] : model.transitions.row(row)) {
      for (const auto& [observation, chance] : model.emissions.row(row - state + next)) {
        mean += moved * chance * model.outcome_rewards->lookup(action, state, next, observation);
      }
    }
    model.rewards[row] = mean;
  }
}

}  // namespace pinch
