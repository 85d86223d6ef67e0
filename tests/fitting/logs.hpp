// Seeded logs, and Baum-Welch written the slow and obvious way.
#pragma once

#include <cmath>
#include <vector>

#include "pinch/episode_log.hpp"
#include "pinch/random.hpp"

namespace pinch::test {

/// Of random actions, with rewards in the model's own units.
inline EpisodeLog random_log(const Model& model, std::size_t episodes, std::size_t steps,
                             std::uint64_t seed = 0) {
  EpisodeLog log{model.data().actions, model.data().observations};
  Random random(seed);
  for (std::size_t episode = 0; episode < episodes; ++episode) {
    Index state = random.sample(model.start());
    for (std::size_t step = 0; step < steps && !model.terminal(state); ++step) {
      Index action = random.below(model.actions());
      while (model.forbids(action, state)) action = random.below(model.actions());
      log.rewards.push_back(model.in_own_units(model.reward(action, state)));
      state = random.sample(model.transitions(action, state));
      log.steps.push_back({action, random.sample(model.emissions(action, state))});
    }
    log.ends.push_back(log.steps.size());
  }
  return log;
}

/// Expected counts, with a row for each action and state.
struct SlowCounts {
  using Table = std::vector<std::vector<double>>;

  double log_likelihood = 0;
  std::vector<double> start;
  Table transitions;
  Table emissions;

  SlowCounts(const Model& model, const EpisodeLog& log)
      : start(model.states()),
        transitions(model.data().rewards.size(), start),
        emissions(transitions.size(), std::vector<double>(model.observations())) {
    std::size_t begin = 0;
    for (const std::size_t end : log.ends) {
      add_episode(model, std::span(log.steps).subspan(begin, end - begin));
      begin = end;
    }
  }

 private:
  void add_episode(const Model& model, std::span<const EpisodeLog::Step> steps) {
    const Index states = model.states();
    const auto for_each_move = [&](std::size_t step, const auto& visit) {
      const auto [action, observation] = steps[step];
      for (Index from = 0; from < states; ++from) {
        for (const auto& [to, moved] : model.transitions(action, from)) {
          visit(from, to, moved * value_at(model.emissions(action, to), observation));
        }
      }
    };
    Table beliefs{to_dense(model.start(), states)};
    std::vector<double> chances(steps.size());
    for (std::size_t step = 0; step < steps.size(); ++step) {
      std::vector<double> next(states);
      for_each_move(step, [&](Index from, Index to, double chance) {
        next[to] += beliefs[step][from] * chance;
        chances[step] += beliefs[step][from] * chance;
      });
      for (double& mass : next) mass /= chances[step];
      beliefs.push_back(next);
      log_likelihood += std::log(chances[step]);
    }
    std::vector<double> later(states, 1);
    for (std::size_t step = steps.size(); step-- > 0;) {
      std::vector<double> earlier(states);
      for_each_move(step, [&](Index from, Index to, double chance) {
        const double share = chance * later[to] / chances[step];
        earlier[from] += share;
        transitions[steps[step].action * states + from][to] += beliefs[step][from] * share;
        emissions[steps[step].action * states + to][steps[step].observation] +=
            beliefs[step][from] * share;
      });
      later = earlier;
    }
    for (Index state = 0; state < states; ++state) start[state] += beliefs[0][state] * later[state];
  }
};

}  // namespace pinch::test
