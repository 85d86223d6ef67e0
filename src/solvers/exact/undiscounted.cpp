// Exact value iteration at discount 1, for models with a goal. No residual bounds the value here,
// so the iteration starts above it and stays there: what pruning loses is added back. The lower
// bound is the total reward of the best controller met. Where steps cost little or nothing, updates
// from above see no reason to act, so half the work goes to controllers for slight discounts.
#include <algorithm>
#include <cmath>
#include <utility>

#include "controllers/total_reward.hpp"
#include "model/goals.hpp"
#include "policy/controller.hpp"
#include "solvers/exact/discounted.hpp"
#include "solvers/exact/exact_run.hpp"
#include "solvers/exact/point_backups.hpp"
#include "solvers/shared/total_bound.hpp"

namespace pinch {
namespace {

struct Goals {
  std::vector<bool> reached;
  std::vector<double> ceiling;  ///< By state, at least the value to an agent that sees the state.
};

Goals find_goals(const Model& model, const Run& run) {
  return {goal_states(model),
          best_by_state(*total_upper_bound(model, run, StateSeen::kAtOnce, {}))};
}

/// The iteration from above.
class Descent {
 public:
  Descent(const Model& model, const Goals& goals, ExactRun& exact)
      : model_(&model),
        goals_(&goals),
        exact_(&exact),
        update_(exact.make_update(model)),
        vectors_(model.states()),
        upper_(dot(model.start(), goals.ceiling)),
        epsilon_(exact.run().target_gap()) {
    vectors_.add(goals.ceiling);
  }

  double upper() const { return upper_; }
  bool stalled() const { return idle_ > 100 + model_->states(); }

  /// Returns the update as a controller.
  Stage step() {
    epsilon_ = std::max(epsilon_, exact_->options().epsilon);
    ValueFunction function = update_.apply(vectors_, epsilon_);
    add_back_loss(function);
    Stage closed = close_graph(*model_, function, vectors_, epsilon_, exact_->effort());
    vectors_ = vectors_of(function.stage);

    const double value = start_value(function.stage, *model_);
    const double fall = upper_ - value;
    upper_ = std::min(upper_, value);
    idle_ = fall > 1e-14 * std::abs(upper_) ? 0 : idle_ + 1;
    // Pruning may give back a small part of what an epoch gains.
    const double wanted = fall / update_.prunings() / 4;
    epsilon_ = fall < 4 * function.loss ? epsilon_ / 2 : std::max(epsilon_, wanted);
    return closed;
  }

 private:
  /// Vectors agree on the goals, so nothing is lost there, and an old loss fades as runs end.
  void add_back_loss(ValueFunction& function) const {
    for (Node& node : function.stage.nodes) {
      for (Index state = 0; state < model_->states(); ++state) {
        if (!goals_->reached[state]) node.values[state] += function.loss;
      }
    }
  }

  const Model* model_;
  const Goals* goals_;
  ExactRun* exact_;
  ExactUpdate update_;
  Vectors vectors_;
  double upper_;
  double epsilon_;
  Index idle_ = 0;
};

Model discounted_within(EffortBudget& effort, const Model& model, double discount) {
  const std::size_t entries =
      model.data().transitions.nonzeros() + model.data().emissions.nonzeros();
  effort.make_room(2.0 * static_cast<double>(entries + model.data().rewards.size()));
  return with_discount(model, discount);
}

/// Solves the model at a discount just below 1.
class Discounting {
 public:
  Discounting(const Model& model, double discount, ExactRun& exact)
      : exact_(&exact),
        model_(discounted_within(exact.effort(), model, discount)),
        iteration_(model_, exact) {}

  bool finished() const {
    return iteration_.settled() || iteration_.upper() - iteration_.lower() <= target();
  }
  std::uint64_t work() const { return work_; }

  const Stage& step() {
    const std::uint64_t before = exact_->effort().spent();
    iteration_.step(target());
    work_ += exact_->effort().spent() - before;
    return iteration_.controller();
  }

 private:
  double target() const { return exact_->run().target_gap() / (1 - model_.discount()); }

  ExactRun* exact_;
  Model model_;
  DiscountedIteration iteration_;
  std::uint64_t work_ = 0;
};

class Undiscounted {
 public:
  Undiscounted(const Model& model, ExactRun& exact)
      : model_(&model),
        exact_(&exact),
        goals_(find_goals(model, exact.run())),
        bounds_{.upper = dot(model.start(), goals_.ceiling)},
        controller_(hopeless_policy(model).stages[0]) {}

  Result solve() {
    exact_->attempt([&] { iterate(); });
    return exact_->finish(stationary_policy(model_->states(), controller_.nodes), bounds_);
  }

 private:
  void iterate() {
    // Enough for the descent to settle easy models.
    constexpr std::uint64_t kHeadStart = 10'000'000;
    if (report(0)) return;
    Descent descent(*model_, goals_, *exact_);
    // The lower discount is quicker, but may prefer a cheap step for ever to a dear way out.
    Discounting quick(*model_, 0.99, *exact_);
    Discounting patient(*model_, 0.9999, *exact_);
    std::int64_t epoch = 0;
    do {
      Discounting& due = patient.finished() || (!quick.finished() && quick.work() <= patient.work())
                             ? quick
                             : patient;
      if (descent.stalled() && due.finished()) return;
      const bool behind =
          exact_->effort().spent() <= 2 * (quick.work() + patient.work()) + kHeadStart;
      if (due.finished() || (!descent.stalled() && behind)) {
        Stage controller = descent.step();
        bounds_.upper = descent.upper();
        offer(std::move(controller));
      } else {
        offer(due.step());
      }
    } while (!report(++epoch));
  }

  /// Says whether the run is over.
  bool report(std::int64_t epoch) {
    const std::size_t nodes = controller_.nodes.size();
    exact_->run().reserve(nodes, nodes * model_->states());
    return exact_->report({.iteration = epoch, .bounds = bounds_, .vectors = nodes}) ||
           exact_->run().close_enough(bounds_);
  }

  void offer(Stage controller) {
    Policy policy = stationary_policy(model_->states(), std::move(controller.nodes));
    Stage& stage = policy.stages[0];
    exact_->effort().make_room(kFixedPointBytesPerValue / 8.0 * model_->states() *
                               stage.nodes.size());
    const auto spend = [&] {
      exact_->effort().spend(backup_work(*model_, stage.nodes.size()));
      return false;
    };
    evaluate_total_reward(*model_, policy.blocks, stage, {exact_->run().target_gap() / 100, spend});
    const std::optional<double> value = finite_start_value(policy, *model_);
    if (!value || (bounds_.lower && *value <= *bounds_.lower)) return;
    bounds_.lower = value;
    controller_ = std::move(stage);
  }

  const Model* model_;
  ExactRun* exact_;
  Goals goals_;
  Bounds bounds_;
  Stage controller_;
};

}  // namespace

Result solve_undiscounted(const Model& model, ExactRun& exact) {
  return Undiscounted(model, exact).solve();
}

}  // namespace pinch
