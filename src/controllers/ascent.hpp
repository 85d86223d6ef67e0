// The one way to close and improve a controller: choose nodes, relink them, evaluate, and accept.
//
// A backup moves the lower bound one step, so where a good policy runs for ever or for long,
// backups alone need about 1 / (1 - discount) rounds. Evaluating a controller takes all those steps
// at once, as in policy iteration (Hansen 1998). Its nodes are improved at the beliefs that it
// really holds in them, which its occupancy gives, and split where unlike beliefs meet.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "base/parallel.hpp"
#include "bounds/lower_bound.hpp"
#include "pinch/random.hpp"

namespace pinch {

/// A belief that a controller holds in a node, and the discounted time for which it does.
struct NodeBelief {
  Belief belief;
  double mass = 0;
};

/// Turns the occupancy of each node into its belief.
std::vector<NodeBelief> node_beliefs(std::vector<SparseVector> occupancy);

class Ascent {
 public:
  /// `seeds` are earned nodes of `kWhole` that never change; without any, the blocks must be
  /// undivided. `upper` rules out actions, and must outlive the ascent. `stop` is polled from any
  /// thread, and cuts a move short.
  Ascent(const Model& model, const Blocks& blocks, Policy seeds, const ActionValues& upper,
         std::function<bool()> stop);

  /// How good values must be, and how many nodes there may be beside the seeds.
  struct Aim {
    double tolerance;
    std::size_t most_nodes;
  };

  /// Starts from the nodes of another controller, with the same seeds, that matter most from these
  /// starts. The value may be anything.
  void start_from(const Stage& source, const std::vector<Index>& starts, Aim aim);

  /// The same with a belief given for each node of the source. Those of no mass are left out.
  void start_from(const Stage& source, const std::vector<NodeBelief>& beliefs, Aim aim);

  /// Starts from the source's first steps instead, with their own links. At a high discount each
  /// generation of a search's nodes outweighs the last everywhere, so their vectors are no guide.
  void start_from_first_steps(const Stage& source, const std::vector<Index>& starts, Aim aim);

  /// Takes the controller's own nodes as the source. `jitter` varies the choice by chance.
  void shed_nodes(Aim aim, double jitter = 0);

  /// Tries one improvement, and returns whether the value has risen. It never falls.
  bool step(Aim aim);

  /// An evaluated controller and each node's belief.
  struct Closed {
    Policy policy;
    std::vector<NodeBelief> beliefs;
  };

  /// Relinks and evaluates the nodes that have mass: all of them, or those chosen for `most_nodes`
  /// places. The ascent's own controller stays as it is.
  Closed close(const Stage& source, const std::vector<NodeBelief>& beliefs, double tolerance,
               std::optional<std::size_t> most_nodes = {}, bool keeps_links = false);

  /// Adds the controller to a bound with the same seeds.
  void give_to(LowerBound& bound) const;

  /// Earned, with the seeds first.
  const Policy& controller() const { return current_.policy; }
  const std::vector<NodeBelief>& beliefs() const { return current_.beliefs; }
  double value() const { return value_; }

  /// The nodes beside the seeds.
  std::size_t size() const { return current_.beliefs.size() - seeds_; }

  /// The work since the last `take_work`. The unit is one state of a look-ahead by one action.
  double work() const;
  double take_work();

 private:
  /// A node that could join the pool, for the sake of one belief.
  struct Candidate {
    const Node* node;
    const NodeBelief* at;
  };

  /// A belief at which to back up, and what comes of it.
  struct Proposal {
    NodeBelief at;
    std::optional<Index> owner;  ///< The node whose belief it is.
    std::optional<Node> node;
  };

  Best best_in_pool(SparseView belief);
  std::vector<Index> choose(const std::vector<Candidate>& candidates, std::size_t most,
                            double least_loss);
  std::vector<Index> take_all(const std::vector<Candidate>& candidates);
  std::vector<Index> relink(Node& node, SparseView belief, double margin);
  double link_margin(double tolerance) const;
  int recover(Policy& policy, double tolerance, int most_sweeps);
  void evaluate(Policy& policy, double tolerance);
  void accept(Closed trial);
  std::vector<Index> changeable_starts(Closed& trial) const;
  std::vector<SparseVector> occupancy(const Stage& source, const std::vector<Index>& starts,
                                      double least_mass);

  std::vector<Proposal> propose();
  void back_up(Proposal& proposal);
  Closed grown(Aim aim);
  bool undo_losses(Closed& trial, Index id, Random random);
  bool pays(Closed& trial, double tolerance);

  const Model& model_;
  const Blocks& blocks_;
  const RowTable& upper_;
  std::function<bool()> stop_;
  Index seeds_;
  Closed current_;
  double value_ = -kInfinity;
  LowerBound pool_;  ///< The nodes to link to, for looking up.
  PerThread<LowerBound::Workspace> workspaces_;
  Random random_{0};
  std::atomic<std::size_t> look_aheads_ = 0;  ///< Counted by state.
  std::size_t swept_values_ = 0;
};

}  // namespace pinch
