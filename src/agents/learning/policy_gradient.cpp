#include "agents/learning/policy_gradient.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "agents/learning/controller_gradient.hpp"

namespace pinch {
namespace {

constexpr std::int64_t kBatchEpisodes = 4;
/// The first weight of the bonus, in deviations of the return. It is gone after the share of the
/// episodes below.
constexpr double kFirstBonus = 0.4;
constexpr double kShareWithBonus = 0.7;
/// While the bonus lasts, each step also moves the weights this share of the way back to the first
/// ones. A node that has fallen out of use can then return.
constexpr double kDecay = 0.001;
/// Added to the first weight of staying in a node, so that memories last long enough to pay.
constexpr double kStaying = 1;
/// The steps shrink to nothing over this last share of the episodes.
constexpr double kShareSlowing = 1.0 / 3;
/// How fast the baselines and the deviation follow the episodes.
constexpr double kTracking = 0.01;

class Adam {
 public:
  explicit Adam(std::size_t size) : means_(size), squares_(size) {}

  void ascend(std::span<double> weights, std::span<const double> gradient, double step_size) {
    constexpr double kMeanDecay = 0.9;
    constexpr double kSquareDecay = 0.99;
    constexpr double kLeastDeviation = 1e-6;
    ++steps_;
    const double mean_share = 1 - std::pow(kMeanDecay, steps_);
    const double square_share = 1 - std::pow(kSquareDecay, steps_);
    for (std::size_t at = 0; at < weights.size(); ++at) {
      means_[at] += (1 - kMeanDecay) * (gradient[at] - means_[at]);
      squares_[at] += (1 - kSquareDecay) * (gradient[at] * gradient[at] - squares_[at]);
      weights[at] += step_size * means_[at] / mean_share /
                     (std::sqrt(squares_[at] / square_share) + kLeastDeviation);
    }
  }

 private:
  std::vector<double> means_;
  std::vector<double> squares_;
  double steps_ = 0;
};

/// A plain mean at first, and then one that forgets.
struct RunningMean {
  double mean = 0;
  double count = 0;

  void add(double value) { mean += std::max(kTracking, 1 / ++count) * (value - mean); }
};

class PolicyGradientLearner final : public Learner {
 public:
  PolicyGradientLearner(const Task& task, Index nodes)
      : task_(task),
        controller_(task, nodes),
        weights_(controller_.size()),
        gradient_(controller_.size()),
        adam_(controller_.size()) {
    for (double& weight : weights_) weight = 2 * task.random.uniform() - 1;
    for (Index observation = 0; observation < task.observations; ++observation) {
      for (Index node = 0; node < nodes; ++node) {
        weights_[controller_.successors(observation, node) + node] += kStaying;
      }
    }
    first_weights_ = weights_;
    controller_.set_weights(weights_);
  }

  void begin(Index visible) override { controller_.begin(visible); }

  Index act() override {
    const std::span<const double> chances = controller_.action_chances();
    double quantile = task_.random.uniform();
    for (action_ = 0; action_ + 1 < task_.actions; ++action_) {
      quantile -= chances[action_];
      if (quantile < 0) break;
    }
    surprises_.push_back(-std::log(chances[action_] * task_.actions));
    return action_;
  }

  void observe(const Feedback& feedback) override {
    controller_.advance(action_, feedback.observation);
    factors_.push_back(feedback.reward);
  }

  void end() override {
    weigh_steps();
    controller_.add_gradient(factors_, gradient_);
    factors_.clear();
    surprises_.clear();
    if (++episodes_ % kBatchEpisodes != 0) return;
    controller_.through_softmax(gradient_);
    adam_.ascend(weights_, gradient_,
                 task_.options.step_size * std::min(1.0, (1 - progress()) / kShareSlowing));
    for (std::size_t at = 0; at < weights_.size(); ++at) {
      weights_[at] += kDecay * warmth() * (first_weights_[at] - weights_[at]);
    }
    controller_.set_weights(weights_);
    std::ranges::fill(gradient_, 0);
  }

  PolicyForm finish() override { return controller_.controller(); }

 private:
  double progress() const {
    return static_cast<double>(episodes_) / static_cast<double>(task_.options.episodes);
  }
  double warmth() const { return std::max(0.0, 1 - progress() / kShareWithBonus); }

  /// Turns each step's reward into the discounted advantage of its action.
  void weigh_steps() {
    const double deviation = std::sqrt(variance_.mean);
    const double bonus = kFirstBonus * warmth() * deviation;
    baselines_.resize(std::max(baselines_.size(), factors_.size()));
    double later = 0;
    double earned = 0;
    for (std::size_t step = factors_.size(); step-- > 0;) {
      earned = factors_[step] + task_.discount * earned;
      later = factors_[step] + bonus * surprises_[step] + task_.discount * later;
      factors_[step] = baselines_[step].count > 0 ? later - baselines_[step].mean : 0;
      baselines_[step].add(later);
    }
    returns_.add(earned);
    variance_.add(std::pow(earned - returns_.mean, 2));
    scale_ = std::max(scale_, std::sqrt(variance_.mean));
    double weight = scale_ > 0 ? 1 / scale_ : 0;
    for (double& factor : factors_) {
      factor *= weight;
      weight *= task_.discount;
    }
  }

  const Task& task_;
  SoftController controller_;
  std::vector<double> weights_;
  std::vector<double> first_weights_;
  std::vector<double> gradient_;
  Adam adam_;
  std::vector<RunningMean> baselines_;  ///< By step.
  RunningMean returns_;
  RunningMean variance_;
  double scale_ = 0;  ///< Keeps the gradient free of the rewards' unit.
  std::vector<double> factors_;
  std::vector<double> surprises_;  ///< Of each action taken, beyond that of a random one.
  std::int64_t episodes_ = 0;
  Index action_ = 0;
};

}  // namespace

std::unique_ptr<Learner> make_policy_gradient_learner(const Task& task, Index nodes) {
  // Six tables while it learns, and then a copy of the links for each action.
  const double bytes = (6.0 * sizeof(double) + static_cast<double>(task.actions * sizeof(Entry))) *
                       nodes * nodes * task.observations;
  if (bytes > static_cast<double>(task.options.table_bytes)) {
    throw InputError(
        fmt::format("{} nodes could take {:.0f} MB with this model's {} observations; "
                    "give `memory` fewer",
                    nodes, bytes / 1e6, task.observations));
  }
  return std::make_unique<PolicyGradientLearner>(task, nodes);
}

}  // namespace pinch
