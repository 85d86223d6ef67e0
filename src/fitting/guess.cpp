#include "fitting/guess.hpp"

#include <algorithm>
#include <cmath>

namespace pinch {
namespace {

/// Far from uniform, since equal states are a saddle that the iteration leaves only slowly.
SparseVector uneven_distribution(Index size, Random& random) {
  constexpr double kLeastWeight = 0.05;
  SparseVector chances;
  for (Index index = 0; index < size; ++index) {
    chances.push_back({index, kLeastWeight + std::pow(std::log(1 - random.uniform()), 2)});
  }
  normalize(chances);
  return chances;
}

std::vector<double> mean_rewards(const EpisodeLog& log, Objective objective) {
  std::vector<double> means(log.actions.size());
  std::vector<double> counts(log.actions.size());
  for (std::size_t step = 0; step < log.rewards.size(); ++step) {
    const Index action = log.steps[step].action;
    const double reward = objective == Objective::kCost ? 0 - log.rewards[step] : log.rewards[step];
    means[action] += (reward - means[action]) / ++counts[action];
  }
  return means;
}

/// The distribution, given that the observation ends the episode or that it does not.
SparseVector given(SparseVector chances, const std::vector<bool>& ends, bool ending) {
  std::erase_if(chances, [&](const Entry& entry) { return ends[entry.index] != ending; });
  if (chances.empty()) return {{0, 1}};
  normalize(chances);
  return chances;
}

}  // namespace

Guesser::Guesser(const CodedLog& log, const FromGuesses& shape)
    : log_(&log),
      shape_(&shape),
      sequels_(log.log().actions.size(), {std::vector<bool>(log.log().observations.size())}),
      rewards_(mean_rewards(log.log(), shape.objective)) {
  find_endings();
}

void Guesser::find_endings() {
  constexpr double kTooRareForChance = 1e-6;
  const EpisodeLog& log = log_->log();
  std::vector<double> counts(log_->actions().size());
  std::vector<double> last(counts.size());
  for (const StepRange& episode : log_->episodes()) {
    for (const Index symbol : log_->symbols(episode)) ++counts[symbol];
    ++last[log_->symbols(episode).back()];
  }
  const double usual =
      static_cast<double>(log_->episodes().size()) / static_cast<double>(log.steps.size());
  for (Index action = 0; action < sequels_.size(); ++action) {
    Sequels& sequels = sequels_[action];
    Index seen = 0;
    for (Index observation = 0; observation < sequels.ends.size(); ++observation) {
      const Index symbol = log_->symbol(action, observation);
      if (symbol == kNone) continue;
      ++seen;
      if (last[symbol] < counts[symbol] || std::pow(usual, last[symbol]) > kTooRareForChance)
        continue;
      sequels.ends[observation] = has_end_ = true;
      ++sequels.endings;
    }
    sequels.can_go_on = sequels.endings == 0 || sequels.endings < seen;
  }
}

// A state means the same under every action only if they start alike: each guess mostly stays where
// it is, and has one table of observations for all actions.
ModelData Guesser::guess(Random random) const {
  ModelData guess;
  guess.states = Names(shape_->states + (has_end_ ? 1 : 0));
  guess.actions = log_->log().actions;
  guess.observations = log_->log().observations;
  guess.discount = shape_->discount;
  guess.objective = shape_->objective;
  std::vector<SparseVector> emissions;
  for (Index state = 0; state < shape_->states; ++state) {
    guess.start.push_back({state, 1.0 / shape_->states});
    emissions.push_back(uneven_distribution(guess.observations.size(), random));
  }
  const double staying = 0.3 + 0.6 * random.uniform();
  for (Index action = 0; action < sequels_.size(); ++action) {
    add_rows(guess, action, emissions, staying, random);
  }
  return guess;
}

void Guesser::add_rows(ModelData& guess, Index action, const std::vector<SparseVector>& emissions,
                       double staying, Random& random) const {
  const Sequels& sequels = sequels_[action];
  const SparseVector end{{shape_->states, 1}};
  for (Index state = 0; state < shape_->states; ++state) {
    SparseVector moves =
        uneven_distribution(shape_->states + std::min<Index>(sequels.endings, 1), random);
    for (Entry& move : moves) move.value *= 1 - staying;
    moves[state].value += staying;
    guess.transitions.add_row(sequels.can_go_on ? moves : end);
    guess.emissions.add_row(given(emissions[state], sequels.ends, false));
    guess.rewards.push_back(rewards_[action]);
  }
  if (!has_end_) return;
  guess.transitions.add_row(end);
  guess.emissions.add_row(given(emissions[0], sequels.ends, true));
  guess.rewards.push_back(0);
}

}  // namespace pinch
