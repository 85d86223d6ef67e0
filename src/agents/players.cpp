#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "agents/belief_agent.hpp"
#include "agents/learning/table_agent.hpp"
#include "agents/require_fit.hpp"
#include "agents/rules.hpp"
#include "agents/vector_agent.hpp"
#include "bounds/lookahead.hpp"
#include "pinch/agent.hpp"
#include "pinch/errors.hpp"
#include "policy/forbidden_actions.hpp"

namespace pinch {
namespace {

/// Looks one step ahead onto an upper bound.
class BoundAgent final : public BeliefAgent {
 public:
  BoundAgent(const Model& model, std::shared_ptr<const Policy> policy, ActionValuer value)
      : BeliefAgent(model, 0),
        actions_(model.actions()),
        policy_(std::move(policy)),
        value_(std::move(value)) {}

  std::vector<std::optional<double>> action_values() override {
    std::vector<std::optional<double>> values(actions_);
    for (Index action = 0; action < actions_; ++action) values[action] = value_(belief(), action);
    return values;
  }

 private:
  Index choose() override { return best_action(value_, belief(), actions_); }

  Index actions_;
  std::shared_ptr<const Policy> policy_;  ///< `value_` points into it.
  ActionValuer value_;
};

[[noreturn]] void cannot_follow(const Model& model, Index node, Index action, Index observation) {
  throw InputError(
      fmt::format("node {} of the controller has no successor for action '{}' and observation '{}'",
                  node, model.data().actions[action], model.data().observations[observation]));
}

class ControllerAgent final : public Agent {
 public:
  ControllerAgent(const Model& model, std::shared_ptr<const PolicyValues> values)
      : model_(&model), values_(std::move(values)) {}

  void begin(SparseView belief, Random random) override { resume(belief, 0, random); }

  bool resume(SparseView belief, Index step, Random) override {
    stage_ = values_->first_stage() - std::min(step, values_->first_stage());
    const StageValue& value = values_->stages[stage_];
    Best best = value.best(belief, scratch_);
    if (model_->has_forbidden_actions()) {
      best = best_allowed_node(best, value.stage(), belief, values_->policy->blocks,
                               model_->at_step(step));
    }
    node_ = best.node;
    return true;
  }

  Index act() override { return node().action; }

  void observe(Index action, Index observation) override {
    if (values_->last_step(stage_)) return;
    const Index next = action == node().action ? node().next(observation) : kNone;
    if (next == kNone) cannot_follow(*model_, node_, action, observation);
    node_ = next;
    if (stage_ > 0) --stage_;
  }

 private:
  const Node& node() const { return values_->policy->stages[stage_].nodes[node_]; }

  const Model* model_;
  std::shared_ptr<const PolicyValues> values_;
  StageValue::Scratch scratch_;
  Index stage_ = 0;
  Index node_ = 0;
};

class StochasticAgent final : public Agent {
 public:
  StochasticAgent(const Model& model, std::shared_ptr<const StochasticController> controller)
      : model_(&model), controller_(std::move(controller)) {}

  void begin(SparseView belief, Random random) override {
    random_ = random;
    node_ = best_node(*controller_, belief).node;
  }

  Index act() override {
    double quantile = random_.uniform();
    for (const Move& move : moves()) {
      quantile -= move.probability;
      if (quantile < 0) return move.action;
    }
    return moves().back().action;
  }

  void observe(Index action, Index observation) override {
    const auto move = std::ranges::find(moves(), action, &Move::action);
    const SparseView next = move != moves().end() ? move->next(observation) : SparseView();
    if (next.empty()) cannot_follow(*model_, node_, action, observation);
    node_ = random_.sample(next);
  }

 private:
  const std::vector<Move>& moves() const { return controller_->nodes[node_].moves; }

  const Model* model_;
  std::shared_ptr<const StochasticController> controller_;
  Random random_{0};
  Index node_ = 0;
};

/// Draws each action from a range.
class BlindAgent final : public Agent {
 public:
  BlindAgent(Index first, Index count) : first_(first), count_(count) {}

  void begin(SparseView, Random random) override { random_ = random; }
  Index act() override { return first_ + random_.below(count_); }
  void observe(Index, Index) override {}

 private:
  Index first_;
  Index count_;
  Random random_{0};
};

Policy baseline_policy(const Model& model, std::optional<Index> action) {
  Move move{.probability = action ? 1 : 1.0 / model.actions()};
  for (Index observation = 0; observation < model.observations(); ++observation) {
    move.links.push_back({observation, {{0, 1}}});
  }
  StochasticNode node{.values = std::vector<double>(model.states())};
  for (move.action = 0; move.action < model.actions(); ++move.action) {
    if (!action || action == move.action) node.moves.push_back(move);
  }
  return policy_of_form(model.states(), StochasticController{{std::move(node)}});
}

/// Makes the player for each form of policy.
struct PlayerMaker {
  const Model& model;
  const std::shared_ptr<const Policy>& policy;
  Play play;

  Player operator()(const AlphaVectors&) const {
    if (play == Play::kController && !is_controller(*policy)) {
      throw InputError(
          "the policy has no links between its vectors, so it cannot be played as a controller; "
          "an .alpha file gets them from the .pg file beside it");
    }
    if (play == Play::kController) require_allowed_links(model, *policy);
    const auto values = std::make_shared<const PolicyValues>(policy);
    const auto make = [&model = model, values, way = play]() -> std::unique_ptr<Agent> {
      if (way == Play::kController) return std::make_unique<ControllerAgent>(model, values);
      return make_vector_agent(model, values, way == Play::kLookahead);
    };
    return {.make_agent = make,
            .horizon = policy->finite ? std::optional(values->first_stage() + 1) : std::nullopt,
            .controller = play == Play::kController ? policy : nullptr,
            .make_value =
                [values] {
                  return [values, scratch = StageValue::Scratch()](SparseView belief,
                                                                   Index stage) mutable {
                    return values->stages[stage].best(belief, scratch).value;
                  };
                },
            .vectors = policy->first_stage().nodes.size()};
  }

  Player operator()(const RepeatedController& form) const {
    refuse_lookahead("one controller for every step of a horizon");
    return {.make_agent =
                [&model = model, values = std::make_shared<const PolicyValues>(policy)] {
                  return std::make_unique<ControllerAgent>(model, values);
                },
            .horizon = form.horizon,
            .controller = policy};
  }

  Player operator()(const StochasticController& controller) const {
    refuse_lookahead("a stochastic controller");
    return {.make_agent =
                [&model = model, shared = share(controller)] {
                  return std::make_unique<StochasticAgent>(model, shared);
                },
            .horizon = controller.horizon,
            .controller = model.has_forbidden_actions() ? nullptr : policy};
  }

  Player operator()(const ActionTable& table) const {
    refuse_lookahead("a learned table");
    return table_player(model, share(table));
  }

  Player operator()(const LookaheadValues& values) const {
    if (play == Play::kController) {
      throw InputError("the policy is an upper bound, so it cannot be played as a controller");
    }
    if (!model.ordinary()) {
      throw InputError(
          "looking ahead onto an upper bound takes no forbidden actions, horizon or changes");
    }
    return {[&model = model, kept = policy, make = action_valuers(model, policy->blocks, values)] {
      return std::make_unique<BoundAgent>(model, kept, make());
    }};
  }

  template <typename Form>
  std::shared_ptr<const Form> share(const Form& form) const {
    return {policy, &form};
  }

  void refuse_lookahead(std::string_view what) const {
    if (play != Play::kLookahead) return;
    throw InputError(fmt::format("looking ahead needs alpha vectors, and the policy is {}", what));
  }
};

}  // namespace

void require_fit(const Policy& policy, const Model& model) {
  const auto choice_fits = [&](const auto& choice) {
    return choice.action < model.actions() &&
           (choice.links.empty() || choice.links.back().observation < model.observations());
  };
  const auto stage_fits = [&](const Stage& stage) {
    return std::ranges::all_of(stage.nodes, choice_fits);
  };
  const auto node_fits = [&](const StochasticNode& node) {
    return std::ranges::all_of(node.moves, choice_fits);
  };
  const auto* stochastic = std::get_if<StochasticController>(&policy.form);
  if (policy.stages.empty() || policy.blocks.states(kWhole).size() != model.states() ||
      !std::ranges::all_of(policy.stages, stage_fits) ||
      (stochastic != nullptr && !std::ranges::all_of(stochastic->nodes, node_fits))) {
    throw InputError(
        "the policy was not made for a model with these states and actions, or these observations");
  }
}

Player policy_player(const Model& model, const std::shared_ptr<const Policy>& policy, Play play) {
  require_fit(*policy, model);
  const bool follows_links = (policy->has_vectors() && play == Play::kController) ||
                             std::holds_alternative<RepeatedController>(policy->form) ||
                             std::holds_alternative<StochasticController>(policy->form);
  return keeping_to_allowed(model, std::visit(PlayerMaker{model, policy, play}, policy->form),
                            follows_links ? IfForbidden::kRefuse : IfForbidden::kTakeFirst);
}

Player policy_player(const Model& model, Policy policy, Play play) {
  return policy_player(model, std::make_shared<const Policy>(std::move(policy)), play);
}

Player baseline_player(const Model& model, std::optional<Index> action) {
  if (action >= model.actions())
    throw InputError(fmt::format("the model has no action {}", *action));
  Player player{.make_agent =
                    [first = action.value_or(0), count = action ? 1 : model.actions()] {
                      return std::make_unique<BlindAgent>(first, count);
                    },
                .controller = std::make_shared<const Policy>(baseline_policy(model, action))};
  return keeping_to_allowed(model, std::move(player),
                            action ? IfForbidden::kTakeFirst : IfForbidden::kChooseAgain);
}

}  // namespace pinch
