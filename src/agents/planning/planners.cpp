// Sets the planners up for a flat model.
#include "pinch/planners.hpp"

#include <utility>

#include "agents/planning/bamcp.hpp"
#include "agents/planning/blind_walk.hpp"
#include "agents/planning/flat_space.hpp"
#include "agents/planning/planner.hpp"
#include "agents/rules.hpp"
#include "model/goals.hpp"
#include "model/ordinary_form.hpp"

namespace pinch {

namespace {

std::shared_ptr<const OrdinaryForm> ordinary_form(const Model& model) {
  if (model.ordinary()) return nullptr;
  return std::make_shared<const OrdinaryForm>(
      model, Ending{model.data().horizon, model.data().terminal_values, true});
}

std::unique_ptr<const Model> discounted_if_need_be(const Model& model) {
  if (model.discount() < 1) return nullptr;
  return std::make_unique<const Model>(with_discount(model, search_discount(1)));
}

}  // namespace

struct PlannerContext {
  PlannerContext(const Model& given, PlannerOptions planner_options)
      : options(std::move(planner_options)),
        source(given),
        form(ordinary_form(given)),
        discounted(discounted_if_need_be(ordinary())),
        model(discounted ? *discounted : ordinary()),
        simulator(model) {}

  const Model& ordinary() const { return form ? form->model() : source; }

  PlannerOptions options;
  const Model& source;
  std::shared_ptr<const OrdinaryForm> form;  ///< Null if the source is ordinary.
  std::unique_ptr<const Model> discounted;
  const Model& model;  ///< The one that is searched.
  FlatSimulator simulator;
  std::optional<Guide> guide;
};

namespace {

class FlatPlanner final : public Agent {
 public:
  FlatPlanner(const std::shared_ptr<const SearchSetup>& setup, const PlannerKind& kind)
      : planner_(setup, kind) {}

  void begin(SparseView belief, Random random) override { planner_.begin(belief, random); }
  Index act() override { return planner_.act(); }
  void observe(Index action, Index observation) override {
    planner_.observe(action, std::array{Word{observation}});
  }
  std::vector<std::optional<double>> action_values() override { return planner_.action_values(); }

 private:
  Planner planner_;
};

LeafValue played_by(const Player& player, const World& world, Index last_depth) {
  return [&world, last_depth, agent = std::shared_ptr(player.make_agent())](
             Words words, SparseView belief, Index depth, Random luck) {
    agent->begin(belief, Random(luck()));
    double total = 0;
    double weight = 1;
    for (auto state = static_cast<Index>(words[0]); depth < last_depth && !world.over(state);
         ++depth) {
      const Index action = agent->act();
      const Transition next = world.step(state, action, luck);
      total += weight * next.reward;
      weight *= world.model().discount();
      agent->observe(action, next.observation);
      state = next.state;
    }
    return total;
  };
}

std::function<LeafValue()> flat_rollouts(const Rollout& rollout, const World& world, Index depth) {
  if (rollout.player) {
    return [player = *rollout.player, &world, depth] { return played_by(player, world, depth); };
  }
  return [walk = std::make_shared<const BlindWalk>(world, rollout.action), depth] {
    return [walk, depth](Words state, SparseView, Index reached, Random luck) {
      return walk->run(static_cast<Index>(state[0]), depth - reached, luck);
    };
  };
}

}  // namespace

Planners::Planners(const Model& model, PlannerOptions options)
    : context_(std::make_shared<PlannerContext>(model, std::move(options))) {
  const PlannerOptions& kept = context_->options;
  if (context_->form && !context_->form->is_source() &&
      (kept.leaf || (kept.rollout && kept.rollout->player))) {
    throw InputError(
        "a policy as `leaf` or `rollout` does not go with a horizon or with these forbidden "
        "actions");
  }
}

Player Planners::player(std::string_view name) {
  const PlannerKind& kind = find_planner(name);
  const PlannerOptions& options = context_->options;
  // The setup keeps the whole context alive, through its model.
  const auto setup = std::make_shared<SearchSetup>(
      std::shared_ptr<const GenerativeModel>(context_, &context_->simulator), options);
  if (kind.make == nullptr) return bamcp_player(context_->source, setup);

  const bool guided = !(kind.takes_rollouts && options.rollout);
  if (guided && !context_->guide) {
    context_->guide.emplace(context_->model, GuideOptions{.solve = options.solve_first,
                                                          .timed = options.step_seconds.has_value(),
                                                          .leaf = options.leaf,
                                                          .interrupted = options.interrupted});
  }
  const Guide* guide = context_->guide ? &*context_->guide : nullptr;
  setup->make_space = [&model = context_->model, guide] { return make_flat_space(model, guide); };
  Player player{.make_agent = [setup, &kind] { return std::make_unique<FlatPlanner>(setup, kind); },
                .plans = true};
  if (options.rollout && !guided) {
    setup->make_rollout =
        flat_rollouts(*options.rollout, context_->simulator.world(), setup->depth);
  } else {
    player.make_value = [context = context_, guide] {
      return [context, guide, scratch = Guide::Scratch()](SparseView belief, Index) mutable {
        return guide->lower(belief, scratch);
      };
    };
    player.vectors = guide->vectors();
  }
  return context_->form ? playing_source(context_->form, std::move(player)) : player;
}

Bounds Planners::start_bounds() const {
  if (!context_->guide) return {};
  const ValueBounds start = context_->guide->at_start();
  return {start.lower, start.upper};
}

}  // namespace pinch
