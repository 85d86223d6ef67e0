#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "agents/learning/policy_gradient.hpp"
#include "agents/learning/predictive_learner.hpp"
#include "agents/learning/table_learner.hpp"
#include "agents/learning/utile_suffix.hpp"
#include "agents/world.hpp"
#include "base/number_range.hpp"
#include "controllers/policy_value.hpp"
#include "model/goals.hpp"
#include "model/outcome_rewards.hpp"
#include "pinch/learning.hpp"

namespace pinch {
namespace {

using MakeLearner = std::unique_ptr<Learner> (*)(const Task&, Index size);

struct MemoryKind {
  std::string_view word;
  Index usual_size;  ///< Zero if one must be given.
  Index largest_size;
  Recall::Kind recall;  ///< Of a table learner, which is meant if `make` is null.
  MakeLearner make;
};

constexpr std::array<MemoryKind, 6> kMemoryKinds{{
    {"window", 0, Recall::kLargestSize, Recall::kWindow, nullptr},
    {"bits", 0, Recall::kMostBits, Recall::kBits, nullptr},
    {"belief", 20, Recall::kLargestSize, Recall::kBelief, nullptr},
    {"suffix", 50, 1000, {}, make_utile_suffix_learner},
    {"nodes", 0, 256, {}, make_policy_gradient_learner},
    {"predictive", 40, 200, {}, make_predictive_learner},
}};

std::pair<MemoryKind, Index> parse_memory(std::string_view text) {
  if (text == "observation") return {kMemoryKinds[0], 1};
  const std::string_view word = text.substr(0, text.find(':'));
  const auto* kind = std::ranges::find(kMemoryKinds, word, &MemoryKind::word);
  if (kind == kMemoryKinds.end()) {
    throw InputError(
        fmt::format("`memory` must be observation, window:N, bits:N, belief[:N], suffix[:N], "
                    "nodes:N or predictive[:K], not '{}'",
                    text));
  }
  if (word == text && kind->usual_size > 0) return {*kind, kind->usual_size};
  const NumberRange<std::int64_t> sizes{1, static_cast<double>(kind->largest_size)};
  const std::string_view size = text.substr(std::min(text.size(), word.size() + 1));
  return {*kind, static_cast<Index>(sizes.require(fmt::format("`memory` {}:N", word), size))};
}

void require_learnable(const Model& model) {
  if (model.has_forbidden_actions()) {
    throw InputError(
        "this model has forbidden actions, which a learner would have to try; give them a penalty "
        "instead");
  }
  if (model.changes() || !model.data().terminal_values.empty()) {
    throw InputError(
        fmt::format("this model {}, and a learned policy does not count steps",
                    model.changes() ? "changes with the step" : "has terminal values"));
  }
}

Index episode_steps(const Model& model, const LearningOptions& options) {
  if (options.steps) return *options.steps;
  if (const std::optional<Index> horizon = model.data().horizon) return *horizon;
  if (model.discount() == 1 && std::ranges::count(goal_states(model), true) == 0) {
    throw InputError(
        "at discount 1 no episode of this model ever ends; give `steps` or a `discount` below 1");
  }
  return default_steps(model);
}

/// Returns what the episode earned.
double play_episode(const World& world, const Task& task, Learner& learner) {
  const Model& model = world.model();
  Index state = world.draw_start(task.random);
  learner.begin(model.visible_part(state));
  double earned = 0;
  double weight = 1;
  for (Index step = 0; step < task.steps; ++step) {
    const Index action = learner.act();
    const Transition next = world.step(state, action, task.random);
    const double reward = drawn_reward(model, action, state, next.state, next.observation);
    state = next.state;
    learner.observe({next.observation, reward, world.over(state)});
    earned += weight * reward;
    weight *= task.discount;
    if (world.over(state)) break;
  }
  learner.end();
  return earned;
}

/// Its file must say what each node earns, and this is the one use of the model's numbers.
void add_values(const Model& model, StochasticController& controller,
                const std::function<bool()>& interrupted) {
  constexpr double kAlmostOne = 1 - 1e-6;
  constexpr int kSweepsWhenInterrupted = 100;
  const Precision precision{
      .tolerance = 1e-6 * typical_reward(model), .stop = [&, sweeps = 0]() mutable {
        return interrupted && interrupted() && ++sweeps > kSweepsWhenInterrupted;
      }};
  if (model.discount() < 1) {
    evaluate_controller(model, controller, precision);
  } else {
    evaluate_controller(with_discount(model, kAlmostOne), controller, precision);
  }
}

}  // namespace

void check_learning(const LearningOptions& options) {
  const MemoryKind kind = parse_memory(options.memory).first;
  if (kind.make != nullptr && options.update) {
    throw InputError(
        fmt::format("`memory` {} has its own way to learn, so it takes no `method`", kind.word));
  }
  if (!(options.step_size > 0) || options.step_size > 1) {
    throw InputError("`step-size` must be above 0, and at most 1");
  }
  if (!(options.exploration >= 0) || options.exploration > 1) {
    throw InputError("`exploration` must be from 0 to 1");
  }
  if (options.episodes < 1) throw InputError("`episodes` must be at least 1");
  if (options.steps == 0) throw InputError("`steps` must be at least 1");
}

Learned learn(const Model& model, const LearningOptions& options) {
  check_learning(options);
  require_learnable(model);
  const World world(model);
  Learned learned;
  learned.steps = episode_steps(model, options);
  // The simulator's streams count up from zero, so its episodes are new to the learner.
  Random random(options.seed, Random::max());
  const Task task{model.actions(),
                  model.observations(),
                  model.data().visible_values,
                  model.discount(),
                  learned.steps,
                  options,
                  random};
  const auto [kind, size] = parse_memory(options.memory);
  const std::unique_ptr<Learner> learner =
      kind.make != nullptr ? kind.make(task, size)
                           : make_table_learner(task, {kind.recall, size}, world);

  while (learned.episodes < options.episodes && !(options.interrupted && options.interrupted())) {
    const double earned = play_episode(world, task, *learner);
    ++learned.episodes;
    if (options.on_episode) options.on_episode(model.in_own_units(earned));
  }
  learned.table_full = learner->full();
  PolicyForm form = learner->finish();
  if (auto* controller = std::get_if<StochasticController>(&form)) {
    add_values(model, *controller, options.interrupted);
    learned.rows = controller->nodes.size();
  } else {
    learned.rows = std::get<ActionTable>(form).rows.size();
  }
  learned.policy = policy_of_form(model.states(), std::move(form));
  return learned;
}

}  // namespace pinch
