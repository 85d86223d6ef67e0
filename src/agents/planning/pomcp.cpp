#include "agents/planning/pomcp.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "agents/planning/particles.hpp"
#include "agents/planning/rollouts.hpp"
#include "agents/samplers.hpp"

namespace pinch {
namespace {

// With a guide, the gap between a node's bounds says how much there is to find out.
constexpr double kUcbPerGap = 0.4;
/// How far the first estimates of the other actions start below that of the guide's own.
constexpr double kPessimismPerGap = 0.2;
/// The guide's own action has a value that is earned, so it counts as this many visits.
constexpr double kPriorVisits = 10;

struct HistoryNode;

struct Child {
  Word observation;  ///< Its key.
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

  std::vector<Child>::iterator place_of(Word observation) {
    return std::ranges::lower_bound(children, observation, {}, &Child::observation);
  }
};

/// What POMCPOW keeps of the simulations that arrive at a history.
struct Arrivals {
  std::vector<Word> observation;
  std::vector<Word> states;  ///< End to end.
  Sampler weights;           ///< Of their positions.
};

struct HistoryNode {
  Belief belief;  ///< Only if the guide or the rollout needs it.
  ValueBounds bounds;
  double visits = 0;
  float sqrt_log_visits = 0;  ///< Of visits + 1; kept ready so that a descent need not wait for it.
  std::vector<Arm> arms;      ///< Empty until a simulation passes through.
  std::unique_ptr<Arrivals> arrivals;
};

std::size_t own_bytes(const HistoryNode& history) {
  std::size_t bytes = 2 * sizeof(HistoryNode) + history.belief.size() * sizeof(Entry) +
                      history.arms.size() * sizeof(Arm);
  if (const Arrivals* arrivals = history.arrivals.get()) {
    bytes += 2 * sizeof(Arrivals) + arrivals->states.size() * sizeof(Word) +
             arrivals->weights.size() * sizeof(Entry);
  }
  return bytes;
}

std::size_t tree_bytes(const HistoryNode& history) {
  std::size_t bytes = own_bytes(history);
  for (const Arm& arm : history.arms) {
    for (const Child& child : arm.children) bytes += tree_bytes(*child.history);
  }
  return bytes;
}

LeafValue leaf_value(const SearchSetup& setup) {
  if (setup.make_rollout) return setup.make_rollout();
  return [rollouts = Rollouts(setup)](Words state, SparseView, Index depth, Random luck) mutable {
    return rollouts.run(state, std::array{Index{0}}, luck(), depth);
  };
}

class Pomcp final : public Search {
 public:
  Pomcp(const std::shared_ptr<const SearchSetup>& setup, bool widens)
      : setup_(setup),
        model_(setup->model.get()),
        options_(setup->options),
        widens_(widens),
        guided_(setup->make_space && !options_.rollout),
        forbids_(!guided_ && model_->traits().forbids_actions),
        state_(model_->traits().state_words),
        observation_(model_->traits().observation_words) {
    if (setup->make_space && (!options_.rollout || options_.rollout->player)) {
      space_ = setup->make_space();
    }
    if (!guided_) roll_out_ = leaf_value(*setup);
  }

  Findings run(SearchTask& task) override {
    task_ = &task;
    random_ = task.random;
    move_root(task.edge);
    Findings findings{std::vector<ActionEstimate>(model_->actions()), root_->bounds.action};
    if (guided_ && root_->bounds.settled()) {
      findings.actions[root_->bounds.action] = {root_->bounds.lower, 1};
      return findings;
    }
    if (root_->arms.empty()) open(*root_);
    while (task.budget.may_continue()) {
      task.root.draw(random_.uniform(), state_, random_);
      if (guided_ || !model_->over(state_)) simulate();
    }
    task.random = random_;
    // The paper plays the best value. A guide's first estimates are no samples, so with one an
    // action must prove itself by visits.
    for (Index action = 0; action < model_->actions(); ++action) {
      const Arm& arm = root_->arms[action];
      findings.actions[action] = {arm.mean, arm.tries, guided_ ? arm.visits : 0};
    }
    return findings;
  }

 private:
  struct PathStep {
    HistoryNode* history;
    Arm* arm;
    double reward;
  };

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
    if (space_) set_belief(*root_, task_->root.belief);
    bytes_ = tree_bytes(*root_);
  }

  void set_belief(HistoryNode& history, SparseView belief) {
    history.belief.assign(belief.begin(), belief.end());
    if (guided_) history.bounds = space_->bounds_at(belief);
  }

  void open(HistoryNode& history) {
    history.arms.resize(model_->actions());
    bytes_ += history.arms.size() * sizeof(Arm);
    if (!guided_) return;
    const auto [lower, upper, favoured] = history.bounds;
    const std::span<const double> ceilings = space_->upper_by_action(history.belief);
    for (Index action = 0; action < ceilings.size(); ++action) {
      Arm& arm = history.arms[action];
      if (action == favoured && ceilings[action] > -kInfinity) {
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

  void simulate() {
    double value = 0;
    path_.clear();
    for (HistoryNode* history = root_.get();;) {
      const Index action = select(*history);
      if (action == kNone) return back_up(setup_->worst_value());
      Arm& arm = history->arms[action];
      const double reward = model_->step(state_, action, observation_, random_);
      if (guided_ && arm.tries == 0) arm.reward = space_->reward(history->belief, action);
      path_.push_back({history, &arm, guided_ ? arm.reward : reward});

      const auto [child, is_new] = descend(*history, action);
      const auto depth = static_cast<Index>(path_.size());
      if (!guided_ && model_->over(state_)) break;
      if (is_new || (guided_ && child->bounds.settled()) || depth == setup_->depth ||
          (child->arms.empty() && full())) {
        value = guided_ ? child->bounds.lower
                        : roll_out_(state_, child->belief, depth, Random(random_()));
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
      value = reward + setup_->discount * value;
      history->sqrt_log_visits = std::sqrt(std::log(static_cast<float>(++history->visits + 1)));
      ++arm->tries;
      const double share = 1 / ++arm->visits;
      arm->mean += share * (value - arm->mean);
      arm->inverse_sqrt_visits = std::sqrt(share);
    }
  }

  /// Without a guide, only the root knows what its belief forbids; below it the state decides.
  bool allowed(Index action) const {
    return path_.empty() ? task_->root.allowed[action] : model_->allowed(state_, action);
  }

  /// `kNone` at a dead end.
  Index select(const HistoryNode& history) {
    const double spread = guided_ ? kUcbPerGap * (history.bounds.upper - history.bounds.lower)
                                  : model_->traits().max_reward - model_->traits().min_reward;
    const double bonus = options_.exploration.value_or(spread) * history.sqrt_log_visits;
    Index chosen = kNone;
    double highest = -kInfinity;
    for (Index action = 0; action < history.arms.size(); ++action) {
      const Arm& arm = history.arms[action];
      if (forbids_ && !allowed(action)) continue;
      if (arm.visits == 0) return action;
      const double score = arm.mean + bonus * arm.inverse_sqrt_visits;
      chosen += (action - chosen) * static_cast<Index>(score > highest);  // Too close to predict.
      highest = std::max(highest, score);
    }
    return chosen;
  }

  /// The history that the step leads to, and whether it is new. POMCPOW may change the state.
  std::pair<HistoryNode*, bool> descend(HistoryNode& parent, Index action) {
    Arm& arm = parent.arms[action];
    if (widens_ && static_cast<double>(arm.children.size()) >
                       options_.widening * std::sqrt(std::sqrt(arm.tries))) {
      HistoryNode& history = *drawn_child(arm).history;
      exchange_particle(history, weight_of(action, history.arrivals->observation));
      return {&history, false};
    }
    const Word key = key_of(observation_);
    auto child = arm.place_of(key);
    const bool is_new = child == arm.children.end() || child->observation != key;
    HistoryNode* history = is_new ? &passing_ : child->history.get();
    if (is_new && !full()) {
      child = arm.children.insert(child, {key, 0, std::make_unique<HistoryNode>()});
      history = child->history.get();
      if (widens_) history->arrivals = std::make_unique<Arrivals>(Arrivals{observation_});
    }
    if (is_new && space_) {
      set_belief(*history, space_->successor(parent.belief, action, observation_));
    }
    if (history == &passing_) return {history, true};
    if (is_new) bytes_ += own_bytes(*history);
    ++child->draws;
    if (widens_) {
      const bool by_density = model_->traits().continuous_observations;
      exchange_particle(*history, by_density ? weight_of(action, observation_) : 1);
    }
    return {history, is_new};
  }

  double weight_of(Index action, WordsView observation) const {
    return observation_weight(*model_, action, state_, observation, observation_);
  }

  Child& drawn_child(Arm& arm) {
    double draws = 0;
    for (const Child& child : arm.children) draws += child.draws;
    draws *= random_.uniform();
    for (Child& child : arm.children) {
      draws -= child.draws;
      if (draws < 0) return child;
    }
    return arm.children.back();
  }

  void exchange_particle(HistoryNode& history, double weight) {
    Arrivals& arrivals = *history.arrivals;
    if (arrivals.states.empty() || (weight > 0 && !full())) {
      arrivals.weights.add(static_cast<Index>(arrivals.states.size()), weight);
      arrivals.states.insert(arrivals.states.end(), state_.begin(), state_.end());
      bytes_ += sizeof(Entry) + state_.size() * sizeof(Word);
    }
    std::copy_n(&arrivals.states[arrivals.weights.pick(random_.uniform())], state_.size(),
                state_.begin());
  }

  bool full() const { return bytes_ > kTreeBytes; }

  std::shared_ptr<const SearchSetup> setup_;
  const GenerativeModel* model_;
  const PlannerOptions& options_;
  bool widens_;
  bool guided_;
  bool forbids_;
  std::unique_ptr<BeliefSpace> space_;  ///< Null if the nodes do without beliefs.
  LeafValue roll_out_;
  SearchTask* task_ = nullptr;
  Random random_{0};
  std::unique_ptr<HistoryNode> root_;
  HistoryNode passing_;  ///< Stands in for a new node once the tree is full.
  std::size_t bytes_ = 0;
  std::vector<Word> state_;
  std::vector<Word> observation_;
  std::vector<PathStep> path_;
};

}  // namespace

std::unique_ptr<Search> make_pomcp(const std::shared_ptr<const SearchSetup>& setup) {
  return std::make_unique<Pomcp>(setup, false);
}

std::unique_ptr<Search> make_pomcpow(const std::shared_ptr<const SearchSetup>& setup) {
  return std::make_unique<Pomcp>(setup, true);
}

}  // namespace pinch
