#include "agents/planning/particles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pinch/errors.hpp"

namespace pinch {

double observation_weight(const GenerativeModel& model, Index action, WordsView reached,
                          WordsView observation, WordsView drawn) {
  const std::optional<double> weight = model.likelihood(action, reached, observation);
  if (!weight && model.traits().continuous_observations) {
    throw InputError("a simulator with continuous observations must give their `likelihood`");
  }
  if (!weight) return std::ranges::equal(observation, drawn) ? 1 : 0;
  if (!std::isfinite(*weight) || *weight < 0) {
    throw InputError("a simulator's `likelihood` must be finite, and not negative");
  }
  return *weight;
}

Particles::Particles(const GenerativeModel& model, Index count, bool only_live)
    : model_(&model),
      count_(count),
      only_live_(only_live),
      words_(model.traits().state_words),
      states_(count * words_),
      drawn_(model.traits().observation_words) {}

void Particles::fill(const DrawState& draw, Random& random) {
  const double offset = random.uniform();
  for (Index number = 0; number < count_; ++number) {
    draw((number + offset) / count_, Words(states_).subspan(number * words_, words_), random);
  }
}

/// `weigh` turns a copy of a particle into a candidate. Where it rejects many, they all try again.
template <typename Weigh>
bool Particles::gather(const Weigh& weigh, int rounds, Random& random) {
  candidates_.clear();
  weights_.clear();
  std::vector<Word> state(words_);
  for (; rounds > 0 && 2 * weights_.size() < count_; --rounds) {
    for (Index number = 0; number < count_; ++number) {
      std::ranges::copy((*this)[number], state.begin());
      const double weight = weigh(Words(state));
      if (weight == 0) continue;
      candidates_.insert(candidates_.end(), state.begin(), state.end());
      weights_.push_back(weight);
    }
  }
  if (!weights_.empty()) resample(random);
  return !weights_.empty();
}

// Systematic resampling: evenly spaced draws lose fewer states than independent ones.
void Particles::resample(Random& random) {
  std::partial_sum(weights_.begin(), weights_.end(), weights_.begin());
  std::size_t chosen = 0;
  fill(
      [&](double quantile, Words state, Random&) {
        while (chosen + 1 < weights_.size() && weights_[chosen] / weights_.back() <= quantile) {
          ++chosen;
        }
        std::copy_n(&candidates_[chosen * words_], words_, state.begin());
      },
      random);
}

void Particles::start(WordsView observation, Random& random) {
  constexpr int kRounds = 256;
  const auto matches = [&](Words state) {
    model_->draw_start(state, random);
    std::ranges::fill(drawn_, 0);
    model_->first_observation(state, drawn_);
    return std::ranges::equal(observation, drawn_) ? 1.0 : 0.0;
  };
  if (gather(matches, kRounds, random)) return;
  fill(
      [&](double, Words state, Random&) {
        model_->draw_start(state, random);
        model_->reconcile(state, observation);
      },
      random);
}

bool Particles::update(Index action, WordsView observation, Random& random) {
  constexpr int kRounds = 16;
  const auto weigh = [&](Words state) {
    if (only_live_ && model_->over(state)) return 0.0;
    model_->step(state, action, drawn_, random);
    return observation_weight(*model_, action, state, observation, drawn_);
  };
  return gather(weigh, kRounds, random);
}

void Particles::force(Index action, WordsView observation, Random& random) {
  for (Index number = 0; number < count_; ++number) {
    const Words state = Words(states_).subspan(number * words_, words_);
    if (!model_->over(state)) model_->step(state, action, drawn_, random);
    model_->reconcile(state, observation);
  }
}

}  // namespace pinch
