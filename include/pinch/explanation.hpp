// What a policy does and why: its thresholds, its first decisions, where it leads, and what
// observing is worth. Values are in the model's own units, and steps count from 0.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pinch/agent.hpp"
#include "pinch/belief.hpp"
#include "pinch/request.hpp"
#include "pinch/statistics.hpp"

namespace pinch {

struct ActionRange {
  double from;
  double to;
  Index action;
};

/// What the policy does where only two states are in doubt.
struct Thresholds {
  std::optional<Index> step;  ///< If the policy has a horizon.
  Index state;
  Index other;
  std::vector<ActionRange> ranges;  ///< Cover the probability of `state`, from 0 to 1.
};

/// One history, and what the policy does after it.
struct Branch {
  Index step = 0;
  /// The last observation; several if they all come to the same, and none at the start.
  std::vector<Index> observations;
  double chance = 1;       ///< Given the history before it.
  double probability = 1;  ///< Of the whole history.
  Belief belief;
  Index action = kNone;  ///< None once nothing more can be gained or lost.
  double omitted = 0;    ///< The chance of the branches from here that were too unlikely to list.
};

/// Means over the episodes that `simulate` plays.
struct Outcomes {
  Index most_steps = 0;
  std::int64_t episodes = 0;  ///< Zero if the figures are exact, and not sampled.
  /// The mean discounted return; empty if undiscounted rewards may never stop.
  std::optional<Estimate> value;
  double steps = 0;
  std::vector<double> actions;  ///< How often each is taken.
  SparseVector endings;         ///< The chance of stopping in each absorbing state.
  /// For the first steps, the chance of each action. Only exact outcomes have it.
  std::vector<SparseVector> schedule;
};

/// The optimal value if the agent saw more, or less, than it does.
struct AlteredOptimum {
  std::optional<double> value;  ///< What the best policy that was found earns.
  Bounds bounds;
  bool converged = false;
  std::string why_not;  ///< If there are no bounds.
};

struct Information {
  AlteredOptimum perfect;  ///< With the state seen, from the start.
  AlteredOptimum none;     ///< With nothing seen.
};

struct Explanation {
  Play play = Play::kVector;
  std::size_t nodes = 0;  ///< Of a controller, those that its links lead to from the start.
  std::optional<Index> horizon;
  /// The policy was solved for terminal values that the model does not have. Its outcomes do not
  /// count them, and there is no `information`.
  bool other_terminal_values = false;
  std::vector<Thresholds> thresholds;
  /// Each branch is followed by those that grow from it, the likeliest first.
  std::vector<Branch> tree;
  /// The history in which the likeliest observation always comes.
  std::vector<Branch> course;
  std::optional<Index> course_repeats_from;  ///< The step to which its end leads back.
  Outcomes outcomes;
  std::optional<Information> information;
};

struct ExplainOptions {
  /// By default a policy with links is played as a controller, whose outcomes are exact.
  std::optional<Play> play;
  Index depth = 4;                  ///< The number of decisions in the tree.
  double least_probability = 0.01;  ///< Of a history in the tree.

  std::optional<Index> steps;    ///< The length of an episode, as for `simulate`.
  std::int64_t episodes = 1000;  ///< If outcomes must be sampled.
  std::uint64_t seed = 0;

  bool information = true;
  std::optional<double> seconds = 2;  ///< For each of its two solves.
  /// Polled from any thread; true ends sampling and solving with what they have.
  std::function<bool()> interrupted;
};

/// Throws an `InputError` if the policy does not fit the model, or cannot be played that way.
Explanation explain(const Model& model, const std::shared_ptr<const Policy>& policy,
                    const ExplainOptions& options = {});

/// Solves the model with the state seen and with nothing seen, each within the request's limits.
Information value_of_information(const Model& model, const Request& request);

/// By name: for a terminal, as one JSON object, and as a page that needs no other file.
std::string explanation_text(const Model& model, const Explanation& explanation);
std::string explanation_json(const Model& model, const Explanation& explanation);
std::string explanation_html(const Model& model, const Explanation& explanation);

inline constexpr Index kDefaultGraphNodes = 20;

/// The nodes of a controller that are nearest to its start, in Graphviz's language. It has only the
/// edges that can occur, with their chances, and gives the mean belief at each node. Throws an
/// `InputError` unless the policy is a controller that fits the model.
std::string policy_graph(const Model& model, const std::shared_ptr<const Policy>& policy,
                         Index most_nodes = kDefaultGraphNodes);

}  // namespace pinch
