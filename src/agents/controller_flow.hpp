// Plays all episodes of a controller at once, by pushing the distribution over nodes and states
// forward step by step. Episodes start and end as the simulator's do.
#pragma once

#include <functional>
#include <vector>

#include "agents/world.hpp"
#include "model/step_updater.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// These two serve deterministic and stochastic controllers alike.
Index start_node(const Policy& controller, SparseView belief);
std::vector<Move> moves_at(const Policy& controller, Index step, Index node);

/// Where the move leads after an observation that can occur. Throws an `InputError` if nowhere.
SparseView successors_of(const Model& model, const Move& move, Index observation);

class ControllerFlow {
 public:
  struct NodeMasses {
    Index node;
    SparseVector states;
  };

  /// Gets each action that a node takes, and the chance of that in each state.
  using OnAction = std::function<void(Index action, double share, SparseView masses)>;

  /// Work counts the masses sent along links. This much takes about a second.
  static constexpr std::size_t kUsualWork = 30'000'000;

  /// A node and state whose chance is below `faintest` is dropped.
  ControllerFlow(const World& world, const Policy& controller, double faintest,
                 std::size_t most_work = kUsualWork);

  /// The chance of each node and state before the next step, ascending by node.
  const std::vector<NodeMasses>& masses() const { return masses_; }
  /// Those of the next step.
  const Model& tables() const { return *tables_; }
  /// The chance that the episode is still going.
  double going() const { return going_; }
  /// The chance that it has stopped in each state.
  const std::vector<double>& stopped() const { return stopped_; }

  /// All episodes stop after the `last` step. Returns false, and is of no more use, if a link is
  /// missing or the work is spent.
  bool step(bool last, const OnAction& on_action);

 private:
  bool play(const Node& node, SparseView masses, bool last, const OnAction& on_action);
  bool play(const StochasticNode& node, SparseView masses, bool last, const OnAction& on_action);
  SparseView advance(SparseView masses, Index action, double share, bool last);
  void send(Index node, Index state, double mass);
  void gather();

  const World& world_;
  const Model& model_;
  const Model* tables_;
  const Policy& controller_;
  double faintest_;
  std::size_t most_work_;
  Index step_ = 0;
  std::vector<NodeMasses> masses_;
  double going_ = 0;
  std::vector<double> stopped_;
  std::size_t work_ = 0;

  StepUpdater updater_;
  SparseAccumulator merged_;
  SparseVector advanced_;
  std::vector<SparseVector> arriving_;  ///< By node, in no order and with repeats.
  std::vector<Index> reached_;
};

}  // namespace pinch
