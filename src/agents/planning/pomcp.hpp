// POMCP (Silver and Veness 2010): UCT over histories. Each simulation draws a state from the root's
// belief, descends by UCB1 and sampled observations, adds one node, values it, and averages the
// return into the actions on its way. The subtree of the step really taken is kept.
//
// With a rollout, that is all, and the action of the best value is played. With the guide instead,
// each node also holds its exact belief, and the guide takes the place of the paper's hand-written
// knowledge: its lower bound values a new node and gives the actions their first estimates, its
// upper bound rules actions out, and rewards are the belief's mean.
//
// POMCPOW (Sunberg and Kochenderfer 2018) limits how fast an action's observations may multiply.
// Past the limit a simulation joins an existing observation, leaves its state there as a weighted
// particle, and goes on from one drawn by weight. Unlike in the paper, a state that produced the
// observation itself has weight one, as its likelihood would otherwise count twice; but where
// observations are continuous, one is no weight beside densities.
#pragma once

#include <memory>

#include "agents/planning/search.hpp"

namespace pinch {

std::unique_ptr<Search> make_pomcp(const std::shared_ptr<const SearchSetup>& setup);
std::unique_ptr<Search> make_pomcpow(const std::shared_ptr<const SearchSetup>& setup);

}  // namespace pinch
