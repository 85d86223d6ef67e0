#include "agents/rules.hpp"

#include <utility>

#include <fmt/format.h>

#include "agents/belief_tracker.hpp"
#include "model/ordinary_form.hpp"
#include "model/unroll.hpp"

namespace pinch {
namespace {

class AllowedAgent final : public Agent {
 public:
  AllowedAgent(const Model& model, const Player& player, IfForbidden remedy)
      : model_(&model),
        agent_(player.make_agent()),
        remedy_(remedy),
        has_horizon_(player.horizon.has_value()),
        tracker_(model, 0) {}

  void begin(SparseView belief, Random random) override { resume(belief, 0, random); }

  bool resume(SparseView belief, Index step, Random random) override {
    if (step == 0 || !agent_->resume(belief, step, random)) {
      if (step > 0 && has_horizon_) return false;
      agent_->begin(belief, random);
    }
    tracker_.reset(belief, step);
    history_.clear();
    return true;
  }

  Index act() override {
    Index action = agent_->act();
    if (allows(action)) return action;
    const Index first = first_allowed();
    if (remedy_ == IfForbidden::kTakeFirst) return first;
    if (remedy_ == IfForbidden::kRefuse) {
      throw InputError(fmt::format("the controller takes action '{}' where it is forbidden",
                                   model_->data().actions[action]));
    }
    while (!allows(action)) action = agent_->act();
    return action;
  }

  void observe(Index action, Index observation) override {
    agent_->observe(action, observation);
    tracker_.update(action, observation);
    history_.push_back({action, observation});
  }

  std::vector<std::optional<double>> action_values() override {
    std::vector<std::optional<double>> values = agent_->action_values();
    for (Index action = 0; action < values.size(); ++action) {
      if (!allows(action)) values[action].reset();
    }
    return values;
  }

 private:
  bool allows(Index action) const {
    return model_->at_step(tracker_.step()).allows(tracker_.belief(), action);
  }

  Index first_allowed() const {
    for (Index action = 0; action < model_->actions(); ++action) {
      if (allows(action)) return action;
    }
    DeadEnd dead_end{history_};
    for (const Entry& entry : tracker_.belief()) dead_end.states.push_back(entry.index);
    throw InputError(
        fmt::format("the agent is left with no action: {}", describe(dead_end, *model_)));
  }

  const Model* model_;
  std::unique_ptr<Agent> agent_;
  IfForbidden remedy_;
  bool has_horizon_;
  BeliefTracker tracker_;
  std::vector<DeadEnd::Step> history_;
};

class SourceAgent final : public Agent {
 public:
  SourceAgent(std::shared_ptr<const OrdinaryForm> form, std::unique_ptr<Agent> agent)
      : form_(std::move(form)), agent_(std::move(agent)) {}

  void begin(SparseView belief, Random random) override { resume(belief, 0, random); }

  bool resume(SparseView belief, Index step, Random random) override {
    const OrdinaryForm::Start start = form_->start_from(belief, step);
    agent_->begin(start.belief, random);
    situation_ = start.situation;
    step_ = step;
    return true;
  }

  Index act() override { return safe_action(agent_->act()); }

  void observe(Index action, Index observation) override {
    if (safe_action(action) != action) {
      throw InputError(fmt::format("action '{}' may leave the agent with no action later",
                                   form_->source().data().actions[action]));
    }
    agent_->observe(action, observation);
    if (situation_ != kNone) situation_ = form_->shield().next(situation_, action, observation);
    ++step_;
  }

  std::vector<std::optional<double>> action_values() override {
    const double scale = unrolled_scale(form_->source(), form_->model().discount(), step_);
    const std::vector<std::optional<double>> own = agent_->action_values();
    std::vector<std::optional<double>> values(own.size());
    for (Index action = 0; action < own.size(); ++action) {
      const std::optional<double>& value = own[action];
      if (value)
        values[safe_action(action)] = std::max(values[safe_action(action)], {*value / scale});
    }
    return values;
  }

 private:
  Index safe_action(Index action) const {
    return situation_ == kNone ? action : form_->shield().safe_action(situation_, action);
  }

  std::shared_ptr<const OrdinaryForm> form_;
  std::unique_ptr<Agent> agent_;
  Index situation_ = kNone;  ///< `kNone` if nothing is forbidden.
  Index step_ = 0;
};

}  // namespace

Player keeping_to_allowed(const Model& model, Player player, IfForbidden remedy) {
  if (!model.has_forbidden_actions()) return player;
  player.make_agent = [&model, remedy, free = player] {
    return std::make_unique<AllowedAgent>(model, free, remedy);
  };
  if (remedy != IfForbidden::kRefuse) player.controller = nullptr;
  return player;
}

Player playing_source(std::shared_ptr<const OrdinaryForm> form, Player player) {
  if (!form->is_source()) player.make_value = nullptr;
  player.horizon = form->unrolled_steps();
  player.controller = nullptr;
  player.make_agent = [form = std::move(form), make = std::move(player.make_agent)] {
    return std::make_unique<SourceAgent>(form, make());
  };
  return player;
}

}  // namespace pinch
