// `Player`: policies played one way or another, baselines and online planners.
#include "players.hpp"

#include <array>

#include <fmt/format.h>

#include "bindings.hpp"
#include "job.hpp"
#include "pinch/planners.hpp"
#include "policies.hpp"

namespace pinch::python {
namespace {

constexpr std::array kPlayWords{"vector", "lookahead", "controller"};
constexpr std::array kSetupWords{"solve", "bounds"};

bool same_model(const Model& model, const Model& other) {
  return &model == &other || model.data() == other.data();
}

/// Vectors give an action at any belief, so they can be tried in another model of the same sizes.
void require_portable(const BoundPolicy& policy, const Model& model) {
  const Model& own = *policy.model();
  if (own.states() != model.states() || own.actions() != model.actions()) {
    throw InputError("the policy was not made for a model with these states and actions");
  }
  if (policy.policy()->has_vectors()) return;
  throw InputError("only a policy of alpha vectors can be played in another model than its own");
}

BoundPlayer follow(nb::handle_t<BoundPolicy> object, const std::string& way) {
  const auto& policy = nb::cast<const BoundPolicy&>(object);
  const auto play = to_play(way);
  BoundPlayer bound{.model = policy.model()};
  bound.player = play == Play::kVector ? policy.usual_player()
                                       : policy_player(*bound.model, policy.policy(), play);
  bound.name = play == Play::kVector ? "policy" : fmt::format("policy ({})", way);
  bound.recipe = as_call("follow", nb::make_tuple(object, way));
  bound.remembers = play == Play::kController || !chooses_by_belief(*policy.policy());
  return bound;
}

BoundPlayer baseline(const SharedModel& model, const std::optional<NameOrIndex>& action) {
  std::optional<Index> fixed;
  if (action) fixed = to_index(*action, model->data().actions, "action");
  BoundPlayer bound{.model = model, .remembers = !fixed};
  bound.player = baseline_player(*model, fixed);
  bound.name = fixed ? fmt::format("fixed:{}", model->data().actions[*fixed]) : "random";
  bound.recipe = as_call("baseline", nb::make_tuple(model, fixed));
  return bound;
}

using Count = std::optional<std::int64_t>;
using Real = std::optional<double>;

BoundPlayer planner(const SharedModel& model, const std::string& name, Count simulations,
                    Real step_time, Count depth, Count particles, const std::string& setup,
                    const std::optional<nb::handle_t<BoundPolicy>>& leaf,
                    const std::optional<PolicyOrPlayer>& rollout, Real exploration, Real widening,
                    Count scenarios, Real regularization, Real prior) {
  if (simulations && step_time) throw InputError("give `simulations` or `step_time`, not both");
  PlannerOptions options;
  options.simulations =
      within<std::int64_t>(simulations.value_or(options.simulations), "simulations", 1, 1e15);
  options.step_seconds = within<double>(step_time, "step_time", 0, 1e6);
  options.depth = within<Index>(depth, "depth", 1, 2000);
  options.particles = within<Index>(particles, "particles", 1, 1e7);
  options.solve_first = one_of(kSetupWords, setup, "setup") == 0;
  options.exploration = within<double>(exploration, "exploration", 0, 1e150);
  options.widening = within<double>(widening.value_or(options.widening), "widening", 0, 1e150);
  options.scenarios = within<Index>(scenarios.value_or(options.scenarios), "scenarios", 1, 1e6);
  options.regularization = within<double>(regularization, "regularization", 0, 1e150);
  options.prior = within<double>(prior.value_or(options.prior), "prior", 0, 1e150);
  if (leaf) {
    const auto& policy = nb::cast<const BoundPolicy&>(*leaf);
    if (!same_model(*policy.model(), *model)) throw InputError("`leaf` is for another model");
    options.leaf = policy.policy();
  }
  if (rollout) options.rollout.emplace().player = to_player(*rollout, model).player;

  BoundPlayer bound{.model = model, .name = name};
  // The recipe also keeps alive whatever the rollouts use.
  bound.recipe = as_call(
      "planner", nb::make_tuple(model, name),
      make_dict("simulations"_a = simulations, "step_time"_a = step_time, "depth"_a = depth,
                "particles"_a = particles, "setup"_a = setup, "leaf"_a = leaf,
                "rollout"_a = rollout, "exploration"_a = exploration, "widening"_a = widening,
                "scenarios"_a = scenarios, "regularization"_a = regularization, "prior"_a = prior));
  options.interrupted = [flag = bound.interrupted] { return flag->load(); };
  run_job([&](const Interrupted&) { bound.player = Planners(*model, options).player(name); },
          {.on_interrupt = [&] { *bound.interrupted = true; }});
  return bound;
}

}  // namespace

Play to_play(std::string_view word) { return static_cast<Play>(one_of(kPlayWords, word, "play")); }

BoundPlayer to_player(nb::handle policy_or_player, const SharedModel& model) {
  if (nb::isinstance<BoundPlayer>(policy_or_player)) {
    const auto& bound = nb::cast<const BoundPlayer&>(policy_or_player);
    if (model && !same_model(*bound.model, *model)) {
      throw InputError("the player was made for another model");
    }
    return bound;
  }
  if (!nb::isinstance<BoundPolicy>(policy_or_player)) {
    throw nb::type_error(fmt::format("expected a Policy or a Player, not {}",
                                     nb::inst_name(policy_or_player).c_str())
                             .c_str());
  }
  const auto& policy = nb::cast<const BoundPolicy&>(policy_or_player);
  if (!model || same_model(*policy.model(), *model)) return follow(policy_or_player, "vector");
  require_portable(policy, *model);
  return follow(nb::cast(BoundPolicy(model, policy.policy())), "vector");
}

void bind_players(nb::module_& module) {
  nb::class_<BoundPlayer>(module, "Player", nb::is_final(),
                          "A way to act, for `Agent` and `simulate`. Get one from `follow`, "
                          "`planner` or `baseline`.")
      .def_ro("model", &BoundPlayer::model)
      .def_prop_ro("name", [](const BoundPlayer& bound) { return to_text(bound.name); })
      .def("__reduce__", [](const BoundPlayer& bound) -> Reduced { return bound.recipe; })
      .def("__repr__", [](const BoundPlayer& bound) {
        return to_text(fmt::format("<Player: {}>", bound.name));
      });

  module.def("follow", follow, "policy"_a, "play"_a = "vector", R"(Plays a policy in a chosen way.

'vector' takes the action of the best vector at the belief, 'lookahead' looks one step ahead, and
'controller' follows the links and needs no belief.)");
  module.def("baseline", baseline, "model"_a, "action"_a = nb::none(),
             "Repeats the action or, without one, draws each at random.");
  module.def("planner", planner, "model"_a, "name"_a, nb::kw_only(), "simulations"_a = nb::none(),
             "step_time"_a = nb::none(), "depth"_a = nb::none(), "particles"_a = nb::none(),
             "setup"_a = "solve", "leaf"_a = nb::none(), "rollout"_a = nb::none(),
             "exploration"_a = nb::none(), "widening"_a = nb::none(), "scenarios"_a = nb::none(),
             "regularization"_a = nb::none(), "prior"_a = nb::none(),
             R"(An online planner, which searches before each action.

Args:
    name: 'pomcp', 'pomcpow', 'despot' or 'aems'; or 'bamcp', which learns an MDP's transitions.
    simulations: The budget for each step, which is repeatable; by default 1000.
    step_time: The budget in seconds instead.
    depth: How far to look; by default until a reward weighs 1%.
    particles: Keeps the belief as this many samples; by default it is exact.
    setup: Values leaves by solving for up to a second, or with 'bounds' by the blind bound.
    leaf: Values leaves by this policy's vectors instead.
    rollout: POMCP and POMCPOW value leaves by playing this.
    exploration: Their UCB constant; by default it follows the model.
    widening: POMCPOW's k: n visits allow k n^(1/4) observations; by default 4.
    scenarios: How many DESPOT draws; by default 500.
    regularization: DESPOT's price of a policy node; by default it follows the model.
    prior: The weight of BAMCP's prior in each row of transitions, in steps.)");
}

}  // namespace pinch::python
