#include "solvers/interpolating/sawtooth_iteration.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "base/parallel.hpp"
#include "bounds/informed_bounds.hpp"
#include "bounds/sawtooth.hpp"
#include "solvers/interpolating/point_mdp.hpp"
#include "solvers/shared/belief_set.hpp"

namespace pinch {
namespace {

struct SawtoothOptions {
  enum class Corners { kBackedUp, kFixed };

  BeliefOptions beliefs;
  Corners corners = Corners::kBackedUp;
};

/// Points are numbered with the corners first.
class SawtoothIteration {
 public:
  SawtoothIteration(const Model& model, Run& run, const SawtoothOptions& options)
      : model_(model),
        run_(run),
        held_(options.corners == SawtoothOptions::Corners::kFixed ? model.states() : 0),
        informed_(fast_informed_bound(model, std::nullopt, run.precision())[0]) {
    collect_points(options.beliefs);
    lay_out();
  }

  Result solve() {
    bool settled = false;
    for (std::int64_t iteration = 0;
         !run_.report({iteration, {.upper = start_value()}, 0, values_.size()}) && !settled;
         ++iteration) {
      settled = !tighten();
    }
    SawtoothValues stored{.corners = {values_.begin(), values_.begin() + model_.states()},
                          .values = {values_.begin() + model_.states(), values_.end()}};
    stored.points.reserve(stored.values.size(), points_.nonzeros());
    for (std::size_t point = model_.states(); point < values_.size(); ++point) {
      stored.points.add_row(points_.row(point));
    }
    Policy policy = policy_of_form(model_.states(), std::move(stored));
    policy.blocks = blocks_;
    return run_.finish(std::move(policy), {.upper = start_value()}, StopReason::kConverged);
  }

 private:
  /// A run that is cut short keeps the roots, and the other beliefs that it has taken so far.
  void collect_points(const BeliefOptions& options) {
    BeliefSet beliefs(model_, options, run_);
    while (!beliefs.complete()) beliefs.expand();
    blocks_ = beliefs.blocks();
    std::size_t entries = model_.states();
    for (std::size_t index = 0; index < beliefs.size(); ++index) entries += beliefs[index].size();
    points_.reserve(model_.states() + beliefs.size(), entries);
    for (Index state = 0; state < model_.states(); ++state) points_.add_row(Belief{{state, 1}});
    values_ = best_by_state(informed_);

    std::size_t bytes_to_come = 0;
    for (std::size_t index = 0; index < beliefs.size(); ++index) {
      if (index >= model_.roots().size() && run_.cut_short()) return;
      const SparseView belief = beliefs[index];
      if (belief.size() == 1) continue;
      points_.add_row(belief);
      values_.push_back(informed_value(belief));
      // A column of floats, in a table that may double, and a copy in the policy.
      const std::size_t column = blocks_.states(blocks_.block_of(belief)).size() + 32;
      bytes_to_come += 2 * sizeof(float) * column + belief.size_bytes();
      run_.reserve(values_.size(), points_.nonzeros(), 0, bytes_to_come);
    }
  }

  double informed_value(SparseView belief) { return informed_.best(belief).value; }

  void lay_out() {
    bound_.emplace(blocks_, std::vector(values_.begin(), values_.begin() + model_.states()));
    for (std::size_t point = model_.states(); point < values_.size(); ++point) {
      bound_->add(points_.row(point), values_[point]);
    }
  }

  SawtoothBound::Lookup look_up(SparseView belief) {
    SawtoothBound::Lookup lookup;
    bound_->look_up(belief, lookup, scratch_.local());
    return lookup;
  }

  double start_value() {
    double total = 0;
    for (const auto& [probability, belief] : model_.roots()) {
      total += probability * look_up(belief).value;
    }
    return total;
  }

  double interpolate(const Successor& next, SparseAccumulator& weights) {
    const SawtoothBound::Lookup lookup = look_up(next.belief);
    if (held_ == 0) {
      const double informed = informed_value(next.belief);
      if (informed < lookup.value - least_fall(informed)) return informed;
    }
    SparseView tooth;
    double ratio = 0;
    if (const Index point = lookup.point; point != kNone) {
      tooth = points_.row(model_.states() + point);
      ratio = fitting_ratio(tooth, next.belief);
      weights.add(model_.states() + point, next.probability * ratio);
    }
    for (auto [state, mass] : next.belief) {
      if (!tooth.empty() && tooth[0].index == state) {
        mass -= ratio * tooth[0].value;
        tooth = tooth.subspan(1);
      }
      if (mass > 0) weights.add(state, next.probability * mass);
    }
    return 0;
  }

  double least_fall(double value) const {
    return std::max(run_.target_gap() / 4, 1e-11 * std::abs(value));
  }

  /// Returns whether any value has fallen by enough to matter.
  bool tighten() {
    const auto solved = solve_point_mdp(
        model_, points_, std::span(values_).first(held_),
        [&](const Successor& next, SparseAccumulator& weights) {
          return interpolate(next, weights);
        },
        run_);
    if (!solved) return false;
    bool fell = false;
    for (std::size_t point = held_; point < values_.size(); ++point) {
      if ((*solved)[point] < values_[point] - least_fall(values_[point])) fell = true;
      values_[point] = std::min(values_[point], (*solved)[point]);
    }
    lay_out();
    return fell;
  }

  const Model& model_;
  Run& run_;
  Index held_;  ///< How many of the first points keep their values.
  RowTable informed_;
  Blocks blocks_;
  SparseMatrix points_;
  std::vector<double> values_;
  std::optional<SawtoothBound> bound_;
  PerThread<SawtoothBound::Scratch> scratch_;
};

}  // namespace

Method sawtooth_method() {
  const auto options = std::make_shared<SawtoothOptions>();
  Method method{"sawtooth",
                "Upper bound from sawtooth interpolation on a set of beliefs; tighter than fib.",
                {.upper_bound = true, .beliefs = true, .other_form = true},
                [options](const Model& model, Run& run) {
                  return SawtoothIteration(model, run, *options).solve();
                },
                options->beliefs.options()};
  method.options.push_back(choice_option("corners", "Whether the corners improve on fib's values",
                                         options->corners, {"backed-up", "fixed"}));
  return method;
}

}  // namespace pinch
