// What a `LowerBound` needs over a long run of backups: a step of policy iteration now and then, a
// tidy controller at the end, and the time and memory to save it.
#pragma once

#include "bounds/lower_bound.hpp"
#include "solvers/run.hpp"

namespace pinch {

class Upkeep {
 public:
  Upkeep(const Model& model, const Blocks& blocks, LowerBound& bound, Run& run,
         LowerBound::AtDip at_dip);

  void count(std::size_t backups) { backups_ += backups; }

  /// Counts some backups and, once they outweigh its cost, takes a step of policy iteration. That
  /// moves the bound far at a high discount, and sheds the retired vectors. `unsettled` is about
  /// how far the start's value may yet rise.
  void compact_if_due(std::size_t backups, double unsettled);

  /// Makes the controller as small as it cheaply can, while the start stays worth `least_value`.
  void tidy(double least_value);

  /// Counts the nodes that the policy has, if many have been added since the last count.
  void size_up_policy();

  /// Keeps back what it takes to end the run, with this much time and memory beside the bound's
  /// own.
  void reserve_ending(std::size_t bytes, double seconds = 0);

 private:
  double start_value() { return bound_->start_value(workspace_); }
  bool compact(double tolerance, double least_value, LowerBound::Keep keep);

  LowerBound* bound_;
  Run* run_;
  LowerBound::AtDip at_dip_;
  LowerBound::Workspace workspace_;
  std::size_t backups_ = 0;
  std::size_t backups_at_compaction_ = 0;
  std::size_t reluctance_ = 1;  ///< Grows while compacting does not pay.
  LowerBound::Size policy_size_;
  std::size_t next_size_check_ = 0;
};

}  // namespace pinch
