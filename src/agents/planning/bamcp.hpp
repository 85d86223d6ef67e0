// BAMCP (Guez, Silver and Dayan 2012): acts in an MDP whose rewards it knows, but not its
// transitions. It is POMCP in which the hidden state is the model: each simulation follows one
// model from the posterior, so the search itself weighs what an action earns against what it
// teaches. Three steps in four of a rollout are greedy for the mean of the posterior, where the
// paper uses Q-learning.
//
// Each row of transitions has a symmetric Dirichlet prior. A simulation's model is sampled lazily,
// and more so than in the paper: the row is never written down. Its draws come from a Polya urn,
// which gives them exactly the joint distribution that sampling the row first would.
#pragma once

#include <memory>

#include "agents/planning/search.hpp"

namespace pinch {

/// The setup samples the true model, of which only the traits are used.
/// Throws an `InputError` unless the state is fully observed.
Player bamcp_player(const Model& model, const std::shared_ptr<const SearchSetup>& setup);

}  // namespace pinch
