// What a solver yields: alpha vectors, each with its action and, in a controller, its successors.
//
// A policy that comes with a lower bound is a controller whose vectors are *earned*: no vector
// exceeds its action's reward plus the discounted vectors of its successors. Following the links,
// taking the best vector at each belief, and looking one step ahead then all earn at least the
// best vector's value.
#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "pinch/blocks.hpp"
#include "pinch/lookahead_values.hpp"
#include "pinch/policy_forms.hpp"

namespace pinch {

struct Link {
  Index observation;
  Index node;

  friend bool operator==(const Link&, const Link&) = default;
};

struct Node {
  Index action = 0;
  Index block = kWhole;
  std::vector<double> values;  ///< One for each state of the block.
  /// Ascending by observation. Observations that cannot follow from the block may be left out.
  std::vector<Link> links;

  /// The successor after an observation, or `kNone`.
  Index next(Index observation) const;

  friend bool operator==(const Node&, const Node&) = default;
};

/// The nodes to choose from with some number of steps to go.
struct Stage {
  std::vector<Node> nodes;
  /// What a vector counts as outside its block: no policy earns less.
  double outside = 0;

  friend bool operator==(const Stage&, const Stage&) = default;
};

/// The usual form of a policy: its stages are all there is.
struct AlphaVectors {
  friend bool operator==(const AlphaVectors&, const AlphaVectors&) = default;
};

/// One stage for every step of a long horizon. Its vectors are what following the links earns in
/// that many steps, so it is played in no other way.
struct RepeatedController {
  Index horizon = 1;
  std::vector<double> terminal_values;  ///< By state; empty if they are zero.

  friend bool operator==(const RepeatedController&, const RepeatedController&) = default;
};

/// `policy_player` plays every form, and a JSON file holds every form.
using PolicyForm = std::variant<AlphaVectors, StochasticController, ActionTable, LookaheadValues,
                                RepeatedController>;

struct Policy {
  Blocks blocks;
  /// Without a horizon there is one stage, whose links lead back into it. With one, `stages[k]` has
  /// k + 1 steps to go and links into `stages[k - 1]`; `stages[0]` links to terminal values, if
  /// any.
  std::vector<Stage> stages;
  bool finite = false;
  /// A form without alpha vectors stands in place of the stages, of which there is one, empty.
  PolicyForm form;

  bool has_vectors() const { return std::holds_alternative<AlphaVectors>(form); }

  /// The stage of the first decision.
  const Stage& first_stage() const { return stages.back(); }

  friend bool operator==(const Policy&, const Policy&) = default;
};

/// The stage that links lead into, or `kNone` after the last step of a horizon.
inline Index stage_after(Index stage, bool finite) {
  if (!finite) return 0;
  return stage == 0 ? kNone : stage - 1;
}

inline double value_at(const Node& node, Index state, const Blocks& blocks, double outside) {
  return blocks.contains(node.block, state) ? node.values[blocks.position(node.block, state)]
                                            : outside;
}

double value_at(const Node& node, SparseView belief, const Blocks& blocks, double outside);

/// A node and what it is worth at some belief.
struct Best {
  Index node = kNone;
  double value = -kInfinity;
};

/// Tries every node in turn, and takes the first of equals. For a few beliefs only.
Best best_node(const Stage& stage, SparseView belief, const Blocks& blocks);

Best best_node(const StochasticController& controller, SparseView belief);

/// The mean, over the model's roots, of the best vector's or stochastic node's value.
double start_value(const Policy& policy, const Model& model);

/// Whether the nodes have links to follow; the vectors of an upper bound, for one, have none.
bool is_controller(const Policy& policy);

/// A policy without horizon or blocks.
Policy stationary_policy(Index states, std::vector<Node> nodes);

Policy policy_of_form(Index states, PolicyForm form);

}  // namespace pinch
