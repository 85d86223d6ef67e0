// A `LowerBound` that starts from the blind policies, with what it needs over a long run: a step of
// policy iteration now and then, a small controller at the end, and the time and memory to save it.
#pragma once

#include <functional>
#include <optional>

#include "base/parallel.hpp"
#include "bounds/lower_bound.hpp"
#include "controllers/ascent.hpp"
#include "solvers/run.hpp"

namespace pinch {

/// A policy that can be deployed and passed to other programs. Only one that would lose much by it
/// is left larger.
inline constexpr std::size_t kMostPolicyNodes = 4800;

class RisingBound {
 public:
  /// `blind` is `blind_policy`, which is quick: make it first, so that a short run has one. `upper`
  /// must outlive the bound.
  RisingBound(const Model& model, const Blocks& blocks, Policy blind, const ActionValues& upper,
              Run& run);

  LowerBound& operator*() { return bound_; }
  LowerBound* operator->() { return &bound_; }
  const LowerBound* operator->() const { return &bound_; }
  LowerBound::Workspace& workspace() { return workspaces_.local(); }

  /// Brings a lookup up to date, and returns its value. May run in parallel.
  double look_up(SparseView belief, Lookup& lookup) {
    return bound_.look_up(belief, 0, lookup, workspace());
  }
  double start_value() { return bound_.start_value(workspace()); }

  /// Keeps in the scans only the start's vectors, and those that `choose` passes to `keep`.
  void retire_others(const std::function<void()>& choose);
  void keep(const Lookup& lookup) { bound_.touch(lookup, 0, clock_); }

  /// An ascent with the same seeds, which stops when the run is cut short.
  std::unique_ptr<Ascent> make_ascent() const;

  /// Whether an ascent of so many nodes fits in memory.
  bool has_room_for_ascent(std::size_t nodes) const;

  /// The mean length of the vectors, with the seeds counted once.
  double mean_length() const;

  /// Starts afresh from this controller, and so sheds all history.
  void replace(const Policy& controller, const std::vector<NodeBelief>& beliefs);

  void count_backups(std::size_t backups) { backups_ += backups; }

  /// Once the backups outweigh its cost, closes the competing vectors into a controller. That
  /// moves the bound far at a high discount, and sheds the history. `unsettled` is about how far
  /// the start's value may yet rise.
  void compact_if_due(double unsettled);

  /// About the size of the policy; it is counted again once many nodes have been added.
  LowerBound::Size policy_size();

  /// Keeps back what it takes to end the run, with this much time and memory beside the bound's
  /// own.
  void reserve_ending(std::size_t bytes, double seconds = 0);

  /// A smaller controller than the bound's own that is worth `least_value`, if one is soon found.
  /// It may use the time that was reserved for the ending.
  std::optional<Policy> smaller_policy(double least_value, double tolerance);

  /// The busiest nodes, closed into a controller of whatever value.
  std::optional<Policy> closed_policy(const Precision& precision);

  Result finish(std::optional<double> upper) &&;

 private:
  const Model* model_;
  const Blocks* blocks_;
  const ActionValues* upper_;
  Run* run_;
  LowerBound bound_;
  PerThread<LowerBound::Workspace> workspaces_;
  Index clock_ = 0;
  std::size_t backups_ = 0;
  std::size_t backups_at_compaction_ = 0;
  std::size_t compaction_delay_ = 1;  ///< Grows while compacting does not pay.
  LowerBound::Size policy_size_;
  std::size_t next_size_check_ = 0;
};

}  // namespace pinch
