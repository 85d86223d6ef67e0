// Slow, obvious versions of what the library computes, and seeded models to compare them on.
#pragma once

#include <cstdint>
#include <vector>

#include "pinch/model.hpp"
#include "pinch/policy.hpp"
#include "pinch/random.hpp"

namespace pinch::test {

struct Shape {
  Index states = 4;
  Index actions = 3;
  Index observations = 2;
  double discount = 0.5;
  double density = 0.6;  ///< The share of each distribution that is not zero.
  /// Above one, it multiplies the states and observations by a part that the agent sees.
  Index visible_values = 1;
};

/// Rewards lie in [-1, 1].
ModelData random_model_data(std::uint64_t seed, const Shape& shape = {});
Model random_model(std::uint64_t seed, const Shape& shape = {});

SparseVector random_distribution(Random& random, Index size, double density = 1);

/// P(next state, observation | belief, action), by next state.
std::vector<double> joint_successor(const Model& model, const std::vector<double>& belief,
                                    Index action, Index observation);

/// The optimal value of `steps` decisions, by trying every history.
double brute_force_value(const Model& model, const std::vector<double>& belief, Index steps);
/// The same at the model's start.
double brute_force_value(const Model& model, Index steps);

/// The most by which a vector exceeds the backup of its successors, taken over all states; infinite
/// if a link that can be needed from the node's block is missing. The vectors of a controller are
/// earned if this is zero up to rounding.
double largest_unearned_value(const Model& model, const Policy& policy);

}  // namespace pinch::test
