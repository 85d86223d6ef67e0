#include "agents/planning/pomcp.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "agents/planning/planner.hpp"

namespace pinch {
namespace {

// With a guide, the gap between a node's bounds says how much there is to find out.
constexpr double kExplorationPerGap = 0.4;
/// How far the first estimates of the other actions start below that of the guide's own.
constexpr double kPessimismPerGap = 0.2;
/// The guide's own action has a value that is earned, so it counts as this many visits.
constexpr double kPriorVisits = 10;

struct HistoryNode;

struct Child {
  Index observation;
  double draws = 0;  ///< How often the observation was sampled.
  std::unique_ptr<HistoryNode> history;
};

struct Arm {
  double mean = 0;
  double visits = 0;               ///< With those that a first estimate counts as.
  double inverse_sqrt_visits = 1;  ///< Read far more often than it changes.
  double tries = 0;
  double reward = 0;            ///< The belief's mean, if there is a guide.
  std::vector<Child> children;  ///< Ascending by observation.

  std::vector<Child>::iterator place_of(Index observation) {
    return std::ranges::lower_bound(children, observation, {}, &Child::observation);
  }
};

struct HistoryNode {
  Belief belief;  ///< Only if the guide or the rollout needs it.
  ValueBounds bounds;
  double visits = 0;
  float sqrt_log_visits = 0;  ///< Of visits + 1; kept ready so that a descent need not wait for it.
  std::vector<Arm> arms;      ///< Empty until a simulation passes through.
  Sampler particles;          ///< For POMCPOW.
};

std::size_t own_bytes(const HistoryNode& history) {
  return 2 * sizeof(HistoryNode) + history.belief.size() * sizeof(Entry) +
         history.arms.size() * sizeof(Arm) + history.particles.size() * sizeof(Entry);
}

std::size_t tree_bytes(const HistoryNode& history) {
  std::size_t bytes = own_bytes(history);
  for (const Arm& arm : history.arms) {
    for (const Child& child : arm.children) bytes += tree_bytes(*child.history);
  }
  return bytes;
}

class Pomcp final : public Planner {
 public:
  Pomcp(const std::shared_ptr<const PlannerContext>& context, bool widens)
      : Planner(context),
        options_(context->options),
        widens_(widens),
        blind_(context->walk.has_value()) {
    if (options_.rollout && options_.rollout->player) {
      rollout_ = options_.rollout->player->make_agent();
    }
  }

  std::vector<std::optional<double>> action_values() override {
    std::vector<std::optional<double>> values(model().actions());
    for (Index action = 0; action < root_->arms.size(); ++action) {
      if (root_->arms[action].tries > 0) values[action] = root_->arms[action].mean;
    }
    if (root_->arms.empty()) values[root_->bounds.action] = root_->bounds.lower;
    return values;
  }

 private:
  struct PathStep {
    HistoryNode* history;
    Arm* arm;
    double reward;
  };

  bool guided() const { return !options_.rollout; }

  Index search(std::optional<Edge> edge) override {
    move_root(edge);
    if (guided() && root_->bounds.settled()) return root_->bounds.action;
    if (root_->arms.empty()) open(*root_);
    states_.assign(belief());
    while (may_continue()) simulate(states_.pick(random().uniform()));

    // The paper plays the best value. A guide's first estimates are no samples, so with one an
    // action must prove itself by visits.
    const auto merit = [&](const Arm& arm) {
      return std::pair(guided() ? arm.visits : std::min(arm.visits, 1.0), arm.mean);
    };
    return static_cast<Index>(std::ranges::max_element(root_->arms, {}, merit) -
                              root_->arms.begin());
  }

  void move_root(std::optional<Edge> edge) {
    std::unique_ptr<HistoryNode> kept;
    if (edge && !root_->arms.empty()) {
      Arm& arm = root_->arms[edge->action];
      const auto child = arm.place_of(edge->observation);
      if (child != arm.children.end() && child->observation == edge->observation) {
        kept = std::move(child->history);
      }
    }
    root_ = kept ? std::move(kept) : std::make_unique<HistoryNode>();
    if (!blind_) set_belief(*root_, belief());
    bytes_ = tree_bytes(*root_);
  }

  void set_belief(HistoryNode& history, SparseView belief) {
    history.belief.assign(belief.begin(), belief.end());
    if (guided()) history.bounds = bounds_at(belief);
  }

  void open(HistoryNode& history) {
    history.arms.resize(model().actions());
    bytes_ += history.arms.size() * sizeof(Arm);
    if (!guided()) return;
    const auto [lower, upper, favoured] = history.bounds;
    const std::span<const double> ceilings = upper_by_action(history.belief);
    for (Index action = 0; action < ceilings.size(); ++action) {
      Arm& arm = history.arms[action];
      if (action == favoured) {
        arm = {.mean = lower,
               .visits = kPriorVisits,
               .inverse_sqrt_visits = 1 / std::sqrt(kPriorVisits)};
      } else if (ceilings[action] > lower) {
        arm = {.mean = lower - (upper - ceilings[action]) - kPessimismPerGap * (upper - lower),
               .visits = 1};
      } else {
        arm = {.mean = -kInfinity, .visits = 1};
      }
    }
  }

  void simulate(Index state) {
    path_.clear();
    double value = 0;
    for (HistoryNode* history = root_.get();;) {
      const Index action = select(*history);
      Arm& arm = history->arms[action];
      Transition next = context().world.step(state, action, random());
      if (guided() && arm.tries == 0) arm.reward = dot(history->belief, model().rewards(action));
      path_.push_back({history, &arm, guided() ? arm.reward : next.reward});

      const auto [child, is_new] = descend(*history, action, next);
      state = next.state;
      const bool ends = guided() ? child->bounds.settled() : context().world.over(state);
      if (is_new || ends || path_.size() == context().depth || (child->arms.empty() && full())) {
        value = guided() ? child->bounds.lower : roll_out(*child, state);
        break;
      }
      history = child;
      if (history->arms.empty()) open(*history);
    }
    back_up(value);
  }

  void back_up(double value) {
    for (; !path_.empty(); path_.pop_back()) {
      const auto [history, arm, reward] = path_.back();
      value = reward + model().discount() * value;
      history->sqrt_log_visits = std::sqrt(std::log(static_cast<float>(++history->visits + 1)));
      ++arm->tries;
      const double share = 1 / ++arm->visits;
      arm->mean += share * (value - arm->mean);
      arm->inverse_sqrt_visits = std::sqrt(share);
    }
  }

  Index select(const HistoryNode& history) {
    const double spread = guided()
                              ? kExplorationPerGap * (history.bounds.upper - history.bounds.lower)
                              : model().max_reward() - model().min_reward();
    const double bonus = options_.exploration.value_or(spread) * history.sqrt_log_visits;
    Index chosen = 0;
    double highest = -kInfinity;
    for (Index action = 0; action < history.arms.size(); ++action) {
      const Arm& arm = history.arms[action];
      if (arm.visits == 0) return action;
      const double score = arm.mean + bonus * arm.inverse_sqrt_visits;
      chosen += (action - chosen) * static_cast<Index>(score > highest);  // Too close to predict.
      highest = std::max(highest, score);
    }
    return chosen;
  }

  /// The history that the step leads to, and whether it is new. POMCPOW may change the step.
  std::pair<HistoryNode*, bool> descend(HistoryNode& parent, Index action, Transition& next) {
    Arm& arm = parent.arms[action];
    if (widens_ && static_cast<double>(arm.children.size()) >
                       options_.widening * std::sqrt(std::sqrt(arm.tries))) {
      Child& child = drawn_child(arm);
      const double weight = value_at(model().emissions(action, next.state), child.observation);
      next.state = exchange_particle(*child.history, next.state, weight);
      return {child.history.get(), false};
    }
    auto child = arm.place_of(next.observation);
    const bool is_new = child == arm.children.end() || child->observation != next.observation;
    HistoryNode* history = is_new ? &passing_ : child->history.get();
    if (is_new && !full()) {
      child = arm.children.insert(child, {next.observation, 0, std::make_unique<HistoryNode>()});
      history = child->history.get();
    }
    if (is_new && !blind_) {
      set_belief(*history, updater().successor(parent.belief, action, next.observation).belief);
    }
    if (history == &passing_) return {history, true};
    if (is_new) bytes_ += own_bytes(*history);
    ++child->draws;
    if (widens_) next.state = exchange_particle(*history, next.state, 1);
    return {history, is_new};
  }

  Child& drawn_child(Arm& arm) {
    double draws = 0;
    for (const Child& child : arm.children) draws += child.draws;
    draws *= random().uniform();
    for (Child& child : arm.children) {
      draws -= child.draws;
      if (draws < 0) return child;
    }
    return arm.children.back();
  }

  Index exchange_particle(HistoryNode& history, Index state, double weight) {
    if (weight > 0 && (history.particles.size() == 0 || !full())) {
      history.particles.add(state, weight);
      bytes_ += sizeof(Entry);
    }
    return history.particles.pick(random().uniform());
  }

  double roll_out(const HistoryNode& history, Index state) {
    const World& world = context().world;
    Random luck(random()());
    if (const auto& walk = context().walk) {
      return walk->run(state, context().depth - path_.size(), luck);
    }
    rollout_->begin(history.belief, Random(luck()));
    double total = 0;
    double weight = 1;
    for (std::size_t depth = path_.size(); depth < context().depth && !world.over(state); ++depth) {
      const Index action = rollout_->act();
      total += weight * model().reward(action, state);
      weight *= model().discount();
      const Transition next = world.step(state, action, luck);
      rollout_->observe(action, next.observation);
      state = next.state;
    }
    return total;
  }

  bool full() const { return bytes_ > kTreeBytes; }

  const PlannerOptions& options_;
  bool widens_;
  bool blind_;  ///< Whether the nodes do without beliefs.
  std::unique_ptr<Agent> rollout_;
  std::unique_ptr<HistoryNode> root_;
  HistoryNode passing_;  ///< Stands in for a new node once the tree is full.
  std::size_t bytes_ = 0;
  Sampler states_;
  std::vector<PathStep> path_;
};

}  // namespace

std::unique_ptr<Agent> make_pomcp(const std::shared_ptr<const PlannerContext>& context) {
  return std::make_unique<Pomcp>(context, false);
}

std::unique_ptr<Agent> make_pomcpow(const std::shared_ptr<const PlannerContext>& context) {
  return std::make_unique<Pomcp>(context, true);
}

}  // namespace pinch
