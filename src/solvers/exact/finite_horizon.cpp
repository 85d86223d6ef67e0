// Backs up once for each step. If only some steps get solved, they become the first ones, and the
// safest action fills the rest; its worst reward and the best reward bound what the rest are worth.
// Where the model changes, the solved steps must stay the last ones, and the fillers come first.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "bounds/safest_action.hpp"
#include "solvers/exact/exact_run.hpp"

namespace pinch {
namespace {

class FiniteHorizon {
 public:
  FiniteHorizon(const Model& model, ExactRun& exact)
      : model_(&model),
        exact_(&exact),
        horizon_(exact.run().request().horizon.value_or(0)),
        safest_(model),
        terminal_(model.states()) {
    for (const auto& vector : exact.run().request().terminal_values) terminal_.add(vector);
    if (terminal_.size() == 0) terminal_ = Vectors(model.states(), 1);
    least_terminal_ = std::ranges::min(terminal_[0]);
    for (Index index = 0; index < terminal_.size(); ++index) {
      most_terminal_ = std::max(most_terminal_, std::ranges::max(terminal_[index]));
    }
  }

  Result solve() {
    exact_->attempt([&] { iterate(); });
    const Bounds final_bounds = bounds();
    if (stages_.size() < horizon_) model_->changes() ? fill_before() : fill();
    if (exact_->run().request().terminal_values.empty()) {
      for (Node& node : stages_.front().nodes) node.links.clear();
    }
    return exact_->finish(
        {.blocks = Blocks(model_->states()), .stages = std::move(stages_), .finite = true},
        final_bounds);
  }

 private:
  void iterate() {
    if (report()) return;
    const Model* tables = nullptr;
    std::optional<ExactUpdate> update;
    do {
      const Model& now = model_->at_step(horizon_ - 1 - static_cast<Index>(stages_.size()));
      if (std::exchange(tables, &now) != &now)
        update.emplace(now, exact_->effort(), exact_->options().algorithm,
                       exact_->options().variant);
      const double asked = exact_->options().epsilon;
      const double epsilon = asked > 0 ? asked : loss_per_step() / update->prunings();
      ValueFunction function =
          update->apply(stages_.empty() ? terminal_ : vectors_of(stages_.back()), epsilon);
      stages_.push_back(std::move(function.stage));
      loss_ = function.loss + model_->discount() * loss_;
      vectors_ += stages_.back().nodes.size();
    } while (!report() && stages_.size() < horizon_);
  }

  /// The whole value is known only at the end, so that of the solved steps stands in for it. A
  /// power of two seldom changes, which lets an update repeat the last one's choices.
  double loss_per_step() const {
    const Run& run = exact_->run();
    const double discount = model_->discount();
    if (run.request().limits.gap || stages_.empty()) {
      return run.target_gap({}) / discounted_steps(discount, horizon_);
    }
    const double value = start_value(stages_.back(), *model_);
    const auto solved = static_cast<Index>(stages_.size());
    const double loss = run.target_gap({value, value}, solved) / discounted_steps(discount, solved);
    return std::exp2(std::floor(std::log2(loss)) - 1);
  }

  bool report() {
    const std::size_t unsolved = horizon_ - stages_.size();
    const std::size_t bytes = unsolved * filler_bytes();
    exact_->run().reserve(vectors_ + unsolved, (vectors_ + unsolved) * model_->states(),
                          1e-9 * static_cast<double>(bytes), bytes);
    return exact_->report({.iteration = static_cast<std::int64_t>(stages_.size()),
                           .bounds = bounds(),
                           .vectors = stages_.empty() ? 0 : stages_.back().nodes.size()});
  }

  std::size_t filler_bytes() const {
    return sizeof(Stage) + 2 * sizeof(Node) + model_->states() * sizeof(double) +
           model_->observations() * sizeof(Link);
  }

  /// What the last `steps` steps are worth if each pays `reward`.
  double tail(double steps, double reward, double terminal) const {
    return reward * discounted_steps(model_->discount(), steps) +
           std::pow(model_->discount(), steps) * terminal;
  }

  Bounds bounds() const {
    if (model_->changes() && stages_.size() < horizon_) return bounds_before_solved_steps();
    const auto solved = static_cast<double>(stages_.size());
    const double low = tail(horizon_ - solved, safest_.reward, least_terminal_);
    const double high = tail(horizon_ - solved, model_->max_reward(), most_terminal_);
    if (stages_.empty()) return {low, high};
    const double value = start_value(stages_.back(), *model_);
    if (stages_.size() == horizon_) return {value, value + loss_};
    // The solved steps counted on the terminal values, where the tail now stands.
    const double weight = std::pow(model_->discount(), solved);
    return {value + weight * (low - most_terminal_),
            value + loss_ + weight * (high - least_terminal_)};
  }

  /// The range of the first solved vector from below, and of them all from above.
  std::pair<double, double> solved_range() const {
    if (stages_.empty()) return {least_terminal_, most_terminal_};
    double most = -kInfinity;
    for (const Node& node : stages_.back().nodes)
      most = std::max(most, std::ranges::max(node.values));
    return {std::ranges::min(stages_.back().nodes[0].values), most + loss_};
  }

  Bounds bounds_before_solved_steps() const {
    const auto unsolved = static_cast<double>(horizon_ - stages_.size());
    const auto [least, most] = solved_range();
    return {tail(unsolved, model_->min_reward(), least),
            tail(unsolved, model_->max_reward(), most)};
  }

  void fill_before() {
    const double least = solved_range().first;
    for (Index steps = 1; stages_.size() < horizon_; ++steps) {
      const SafestAction safest(model_->at_step(horizon_ - 1 - static_cast<Index>(stages_.size())));
      stages_.push_back({{safest.node(*model_, tail(steps, model_->min_reward(), least))}});
    }
  }

  void fill() {
    const auto unsolved = static_cast<Index>(horizon_ - stages_.size());
    double shift = tail(unsolved, safest_.reward, least_terminal_) - most_terminal_;
    std::vector<Stage> stages(unsolved);
    stages.reserve(horizon_);
    for (Index steps = 1; steps <= unsolved; ++steps) {
      stages[steps - 1].nodes = {
          safest_.node(*model_, tail(steps, safest_.reward, least_terminal_))};
    }
    for (Stage& stage : stages_) {
      shift *= model_->discount();
      for (Node& node : stage.nodes) {
        for (double& value : node.values) value += shift;
        if (stages.size() > unsolved) continue;
        for (Link& link : node.links) link.node = 0;
      }
      stages.push_back(std::move(stage));
    }
    stages_ = std::move(stages);
  }

  const Model* model_;
  ExactRun* exact_;
  Index horizon_;
  SafestAction safest_;
  Vectors terminal_;
  double least_terminal_ = 0;  ///< Of the first terminal vector, which a filler links to.
  double most_terminal_ = -kInfinity;
  std::vector<Stage> stages_;
  std::size_t vectors_ = 0;
  double loss_ = 0;
};

}  // namespace

Result solve_finite_horizon(const Model& model, ExactRun& exact) {
  return FiniteHorizon(model, exact).solve();
}

}  // namespace pinch
