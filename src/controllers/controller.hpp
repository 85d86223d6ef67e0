// Evaluating and trimming finite-state controllers.
#pragma once

#include <vector>

#include "base/fixed_point.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// A value that no policy falls below in so many steps, which may be infinitely many.
double worst_value(const Model& model, double steps);

/// Links that lead to one node whatever is observed.
std::vector<Link> links_to(const Model& model, Index node);

/// The nodes that `starts` can reach without passing one of the first `exits`, each after its
/// successors unless they close a loop. A sweep in this order carries values the length of a chain.
std::vector<Index> successors_first(const Stage& controller, const std::vector<Index>& starts,
                                    Index exits);

/// Replaces the values of a discounted controller, which are a first guess, by earned ones, and
/// returns how far below the truth they can be. The first `earned` nodes link only to each other,
/// and keep the earned values that they have.
double evaluate_controller(const Model& model, const Blocks& blocks, Stage& controller,
                           const Precision& precision, Index earned = 0);

/// The best node at each of the model's roots.
std::vector<Index> start_nodes(const Policy& policy, const Model& model);

/// Which nodes of each stage can be reached from these nodes of the first.
std::vector<std::vector<bool>> reachable_nodes(const Policy& policy,
                                               const std::vector<Index>& starts);

/// The same from some nodes of every stage.
std::vector<std::vector<bool>> reachable_by_stage(const Policy& policy,
                                                  const std::vector<std::vector<Index>>& starts);

/// Drops the nodes that `starts` cannot reach, and renumbers the links; the order stays.
void keep_reachable(Policy& policy, const std::vector<Index>& starts);
/// The same as a copy.
Policy reachable_part(const Policy& policy, const std::vector<Index>& starts);

}  // namespace pinch
