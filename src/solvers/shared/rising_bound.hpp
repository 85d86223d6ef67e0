// A `LowerBound` without horizon that starts from the blind policies, with its scratch and upkeep.
#pragma once

#include <functional>
#include <optional>

#include "base/parallel.hpp"
#include "bounds/lower_bound.hpp"
#include "solvers/run.hpp"
#include "solvers/shared/upkeep.hpp"

namespace pinch {

class RisingBound {
 public:
  /// `blind` is `blind_policy`, which is quick: make it first, so that a short run has one.
  RisingBound(const Model& model, const Blocks& blocks, Policy blind, const ActionValues& upper,
              Run& run);

  LowerBound& operator*() { return bound_; }
  LowerBound* operator->() { return &bound_; }
  LowerBound::Workspace& workspace() { return workspaces_.local(); }

  /// Brings a lookup up to date, and returns its value. May run in parallel.
  double look_up(SparseView belief, Lookup& lookup) {
    return bound_.look_up(belief, 0, lookup, workspace());
  }
  double start_value() { return bound_.start_value(workspace()); }

  /// Keeps in the scans only the start's vectors, and those that `choose` passes to `keep`.
  void retire_others(const std::function<void()>& choose);
  void keep(const Lookup& lookup) { bound_.touch(lookup, 0, clock_); }

  // See `Upkeep`.
  void compact_if_due(std::size_t backups, double unsettled) {
    upkeep_.compact_if_due(backups, unsettled);
  }
  void reserve_ending(std::size_t bytes) { upkeep_.reserve_ending(bytes); }

  /// Unless the run was cut short, first merges the nodes that it can within the target gap.
  Result finish(std::optional<double> upper) &&;

 private:
  Run* run_;
  LowerBound bound_;
  PerThread<LowerBound::Workspace> workspaces_;
  Upkeep upkeep_;
  Index clock_ = 0;
};

}  // namespace pinch
