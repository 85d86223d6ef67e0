// What a planner knows before it starts: bounds on the value of any belief, from the model alone.
//
// The upper bound is the fast informed bound. The lower one, which is also the value of a leaf, is
// the best of the blind policies and, by default, of a short run of the `pinch` method.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "agents/planning/belief_space.hpp"
#include "agents/stage_value.hpp"
#include "kernels/rows.hpp"

namespace pinch {

struct GuideOptions {
  /// Whether to run the `pinch` method, or make do with the blind policies.
  bool solve = true;
  /// Whether the clock ends the set-up, within a second. If not, a fixed amount of work does.
  bool timed = false;
  /// A policy whose values stand in for that run.
  std::shared_ptr<const Policy> leaf;
  std::function<bool()> interrupted;
};

class Guide {
 public:
  /// Each thread needs its own.
  struct Scratch {
    StageValue::Scratch lower;
    std::vector<double> upper;
  };

  /// The model must be discounted, and outlive the guide.
  Guide(const Model& model, const GuideOptions& options);
  Guide(const Guide&) = delete;
  Guide& operator=(const Guide&) = delete;

  ValueBounds bounds_at(SparseView belief, Scratch& scratch) const;

  /// The lower bound alone, and the number of its vectors.
  double lower(SparseView belief, Scratch& scratch) const {
    return lower_->best(belief, scratch.lower).value;
  }
  std::size_t vectors() const { return lower_->stage().nodes.size(); }

  /// An upper bound for each action; it lasts until the scratch is used again.
  std::span<const double> upper_by_action(SparseView belief, Scratch& scratch) const;

  /// The mean of `bounds_at` over the model's roots.
  ValueBounds at_start() const;

 private:
  const Model* model_;
  double tolerance_;  ///< Bounds this close count as equal.
  RowTable upper_{0, 0};
  Policy policy_;
  std::optional<StageValue> lower_;
  /// If the leaf values are themselves optimistic, the upper bound is they plus this much.
  std::optional<double> spread_;
};

}  // namespace pinch
