// The links of a finite-state controller: ordering, following and trimming them.
#pragma once

#include <vector>

#include "pinch/policy.hpp"

namespace pinch {

/// What files and arithmetic have for minus infinity: the value at discount 1 of a node in a state
/// from which its rewards may never stop.
inline constexpr double kEndlessLoss = -1e30;

/// A value that no policy falls below in so many steps, which may be infinitely many.
double worst_value(const Model& model, double steps);
/// The same with these values, if any, after the last step.
double worst_value(const Model& model, double steps, std::span<const double> terminal_values);

/// Links that lead to one node whatever is observed.
std::vector<Link> links_to(const Model& model, Index node);

/// The nodes that `starts` can reach without passing one of the first `exits`, each after its
/// successors unless they close a loop. A sweep in this order carries values the length of a chain.
std::vector<Index> successors_first(const Stage& controller, const std::vector<Index>& starts,
                                    Index exits);

/// The same for all nodes.
std::vector<Index> successors_first(const Stage& controller, Index exits);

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
