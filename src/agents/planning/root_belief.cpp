#include "agents/planning/root_belief.hpp"

#include <algorithm>

#include "pinch/errors.hpp"

namespace pinch {
namespace {

constexpr Index kUsualParticles = 2000;
/// The most steps of particles that going through the history again may take.
constexpr std::size_t kMostReplayedSteps = 2'000'000;

DrawState sampler_of(const Particles& particles) {
  return [&particles](double quantile, Words state, Random&) {
    const auto number = static_cast<Index>(quantile * particles.size());
    std::ranges::copy(particles[std::min(number, particles.size() - 1)], state.begin());
  };
}

}  // namespace

RootBelief::RootBelief(const SearchSetup& setup)
    : model_(setup.model.get()), space_(setup.make_space ? setup.make_space() : nullptr) {
  if (setup.options.particles || !space_) {
    particles_.emplace(*model_, setup.options.particles.value_or(kUsualParticles), !space_);
  }
}

SearchRoot RootBelief::root() const {
  SearchRoot root{belief(), particles_ ? sampler_of(*particles_) : space_->sampler(exact_),
                  std::vector<bool>(model_->actions(), true)};
  for (Index action = 0; model_->traits().forbids_actions && action < model_->actions(); ++action) {
    root.allowed[action] = allows(action);
  }
  return root;
}

bool RootBelief::allows(Index action) const {
  if (space_ || !particles_) return space_->allows(belief(), action);
  for (Index number = 0; number < particles_->size(); ++number) {
    const WordsView state = (*particles_)[number];
    if (!model_->over(state) && !model_->allowed(state, action)) return false;
  }
  return true;
}

void RootBelief::reset(SparseView belief, Random& random) {
  exact_.assign(belief.begin(), belief.end());
  history_.clear();
  if (!particles_) return;
  particles_->fill(space_->sampler(exact_), random);
  summary_ = space_->summarize(particles_->states());
}

void RootBelief::reset(WordsView first_observation, Random& random) {
  first_observation_.assign(first_observation.begin(), first_observation.end());
  history_.clear();
  if (particles_) particles_->start(first_observation, random);
}

bool RootBelief::update(Index action, WordsView observation, Random& random) {
  if (!particles_) {
    space_->update(exact_, action, observation);
    return true;
  }
  history_.push_back({action, {observation.begin(), observation.end()}});
  const bool explained = particles_->update(action, observation, random);
  if (!explained && space_) {
    catch_up();
    particles_->fill(space_->sampler(exact_), random);
  } else if (!explained && !replay(*particles_, random)) {
    particles_->force(action, observation, random);
  }
  if (space_) summary_ = space_->summarize(particles_->states());
  return explained;
}

void RootBelief::catch_up() {
  Belief belief = exact_;
  try {
    for (const PastStep& step : history_) space_->update(belief, step.action, step.observation);
  } catch (const InputError&) {
    history_.pop_back();  // The particles explained all the others.
    throw;
  }
  exact_ = std::move(belief);
  history_.clear();
}

bool RootBelief::replay(Particles& particles, Random& random) const {
  for (std::size_t count = 2 * std::size_t{particles.size()};
       count * history_.size() <= kMostReplayedSteps &&
       count <= 128 * std::size_t{particles.size()};
       count *= 4) {
    Particles more(*model_, static_cast<Index>(count), true);
    more.start(first_observation_, random);
    if (std::ranges::all_of(history_, [&](const PastStep& step) {
          return more.update(step.action, step.observation, random);
        })) {
      particles.fill(sampler_of(more), random);
      return true;
    }
  }
  return false;
}

}  // namespace pinch
