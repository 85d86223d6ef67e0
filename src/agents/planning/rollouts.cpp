#include "agents/planning/rollouts.hpp"

#include <algorithm>
#include <numeric>

namespace pinch {

Rollouts::Rollouts(const SearchSetup& setup)
    : setup_(&setup),
      model_(setup.model.get()),
      words_(model_->traits().state_words),
      observation_(model_->traits().observation_words) {}

double Rollouts::run(Words states, std::span<const Index> numbers, Word seed, Index depth) {
  double total = 0;
  live_.clear();
  for (Index position = 0; position < numbers.size(); ++position) {
    if (model_->over(state(states, position))) continue;
    const std::optional<double> known =
        setup_->options.rollout ? std::nullopt : model_->lower_bound(state(states, position));
    total += known.value_or(0);
    if (!known) live_.push_back(position);
  }
  for (double weight = 1; depth < setup_->depth && !live_.empty(); ++depth) {
    Random choosing(seed + depth, kNone);
    const Index action = allowed_action(states, preferred_action(states, choosing), choosing);
    if (action == kNone) {
      return total + weight * static_cast<double>(live_.size()) * setup_->worst_value();
    }
    steps_ += std::ssize(live_);
    std::size_t kept = 0;
    for (const Index position : live_) {
      Random luck(seed + depth, numbers[position]);
      total += weight * model_->step(state(states, position), action, observation_, luck);
      if (!model_->over(state(states, position))) live_[kept++] = position;
    }
    live_.resize(kept);
    weight *= setup_->discount;
  }
  return total;
}

Index Rollouts::preferred_action(Words states, Random& random) {
  if (const std::optional<Rollout>& rollout = setup_->options.rollout) {
    return rollout->action ? *rollout->action : random.below(model_->actions());
  }
  Index best = setup_->default_action;
  for (const Index position : live_) {
    const std::optional<Index> action = model_->default_action(state(states, position));
    if (!action || *action >= model_->actions()) break;
    if (position == live_[0]) votes_.assign(model_->actions(), 0);
    if (++votes_[*action] > votes_[best]) best = *action;
  }
  return best;
}

/// The preferred action or another, or `kNone` if each is forbidden in one of the states.
Index Rollouts::allowed_action(Words states, Index preferred, Random& random) const {
  const auto allowed = [&](Index action) {
    return std::ranges::all_of(
        live_, [&](Index position) { return model_->allowed(state(states, position), action); });
  };
  if (!model_->traits().forbids_actions || allowed(preferred)) return preferred;
  const Index first = random.below(model_->actions());
  for (Index offset = 0; offset < model_->actions(); ++offset) {
    if (const Index action = (first + offset) % model_->actions(); allowed(action)) return action;
  }
  return kNone;
}

Index best_fixed_action(const SearchSetup& setup) {
  constexpr Index kSample = 64;
  const std::size_t words = setup.model->traits().state_words;
  std::vector<Word> first(kSample * words);
  Random random(0);
  for (Index each = 0; each < kSample; ++each) {
    setup.model->draw_start(Words(first).subspan(each * words, words), random);
  }
  std::vector<Index> numbers(kSample);
  std::iota(numbers.begin(), numbers.end(), 0);
  SearchSetup fixed = setup;
  std::vector<double> returns;
  for (Index action = 0; action < setup.model->actions(); ++action) {
    fixed.options.rollout = Rollout{.action = action};
    std::vector<Word> states = first;
    returns.push_back(Rollouts(fixed).run(states, numbers, 0, 0));
  }
  return static_cast<Index>(std::ranges::max_element(returns) - returns.begin());
}

}  // namespace pinch
