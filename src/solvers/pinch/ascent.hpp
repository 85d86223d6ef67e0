// Grows a small closed controller by policy iteration, beside the search.
//
// A backup moves the lower bound one step, so where a good policy runs for ever or for long,
// backups alone need about 1 / (1 - discount) rounds. Evaluating a controller takes all those steps
// at once. Its nodes are improved at the beliefs that it really holds in them, which its occupancy
// gives, and split where unlike beliefs meet.
#pragma once

#include <atomic>
#include <vector>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "bounds/lower_bound.hpp"
#include "solvers/run.hpp"

namespace pinch::pinching {

class Ascent {
 public:
  /// `seeds` are the blind nodes. `upper` rules out actions, and must outlive the ascent.
  Ascent(const Model& model, const Blocks& blocks, Policy seeds, const ActionValues& upper,
         Run& run);

  /// Starts from the `most` busiest nodes of a bound with the same seeds. Values are good to
  /// about `tolerance`.
  void start_from(const LowerBound& source, std::size_t most, double tolerance);

  /// Tries one improvement. The value never falls.
  void step(double tolerance);

  /// Adds the controller to a bound with the same seeds.
  void give_to(LowerBound& bound) const;

  /// Earned, with the seeds first.
  const Policy& controller() const { return controller_; }
  double value() const { return value_; }
  /// The nodes beside the seeds.
  std::size_t size() const { return stays_.size() - seeds_; }

  /// The work since the last call. The unit is one state of a look-ahead by one action.
  double take_work() { return static_cast<double>(work_.exchange(0)); }

 private:
  /// A belief that the controller holds, and the discounted time for which it does.
  struct Stay {
    Belief belief;
    double mass = 0;
  };
  struct Offer {
    Stay stay;
    Index skipped = kNone;  ///< An action that relinking covers.
    Node node;
    double worth = 0;
  };

  Best best_in_pool(SparseView belief);
  std::vector<Offer> find_sites();
  void back_up(Offer& offer);
  void admit(std::vector<Offer> offers, double tolerance);
  void relink(Node& node, const Stay& stay, double margin);
  bool undo_losses(Stage& trial, Index id, Random random);
  bool pays(Policy& trial, double tolerance);
  std::vector<Index> changeable_starts(Policy& policy);
  void accept(Policy trial);
  void evaluate(Policy& policy, double tolerance);
  void count_sweeps(const Policy& policy, int sweeps);

  const Model& model_;
  const Blocks& blocks_;
  const RowTable& upper_;
  Run& run_;
  Index seeds_;
  Policy controller_;
  double value_ = -kInfinity;
  std::vector<Stay> stays_;  ///< By node.
  LowerBound pool_;          ///< The controller's nodes, and those on offer, for looking up.
  PerThread<LowerBound::Workspace> workspaces_;
  Random random_{0};
  std::atomic<std::size_t> work_ = 0;
};

}  // namespace pinch::pinching
