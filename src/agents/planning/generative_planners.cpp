// Sets the planners up for a factored model or a user's simulator.
#include "pinch/generative_planners.hpp"

#include <utility>

#include <fmt/format.h>

#include "agents/planning/factored/product_guide.hpp"
#include "agents/planning/factored/product_space.hpp"
#include "agents/planning/planner.hpp"
#include "agents/planning/rollouts.hpp"
#include "pinch/errors.hpp"

namespace pinch {

struct GenerativeContext {
  GenerativeContext(const GenerativeModel& sampled, PlannerOptions planner_options)
      : model(sampled),
        factored(dynamic_cast<const FactoredModel*>(&sampled)),
        options(std::move(planner_options)) {
    if (factored != nullptr && factored->tables().forbids_by_hidden()) {
      throw InputError(
          "a factored model may forbid actions only by its visible variables; this one needs the "
          "flat `form`");
    }
  }

  const GenerativeModel& model;
  const FactoredModel* factored;
  PlannerOptions options;
  std::optional<Decomposition> parts;
  std::optional<ProductGuide> guide;
  std::optional<Index> default_action;
};

namespace {

/// The upper bound is far looser than a flat model's, so POMCP explores by less of the gap.
constexpr double kExplorationPerGap = 0.02;

using SharedContext = std::shared_ptr<const GenerativeContext>;

/// The setup keeps the whole context alive, through its model.
std::shared_ptr<SearchSetup> make_setup(const SharedContext& context) {
  return std::make_shared<SearchSetup>(
      std::shared_ptr<const GenerativeModel>(context, &context->model), context->options);
}

void check_step(const GenerativeModel& model, Index action, WordsView observation) {
  if (action >= model.actions()) {
    throw InputError(fmt::format("the model has no action {}", action));
  }
  if (observation.size() != model.traits().observation_words) {
    throw InputError(fmt::format("an observation has {} words, not {}",
                                 model.traits().observation_words, observation.size()));
  }
}

std::vector<Word> whole_observation(const GenerativeModel& model, WordsView first) {
  if (first.empty()) return std::vector<Word>(model.traits().observation_words);
  check_step(model, 0, first);
  return {first.begin(), first.end()};
}

class GenerativePlanner final : public GenerativeAgent {
 public:
  GenerativePlanner(SharedContext context, const std::shared_ptr<const SearchSetup>& setup,
                    const PlannerKind& kind)
      : context_(std::move(context)), planner_(setup, kind) {}

  void begin(WordsView first_observation, Random random) override {
    const std::vector<Word> seen = whole_observation(context_->model, first_observation);
    if (const std::optional<Decomposition>& parts = context_->parts) {
      const Belief first = first_product_belief(*parts, parts->visible_in(seen.data()));
      planner_.begin(SparseView(first), random);
    } else {
      planner_.begin(WordsView(seen), random);
    }
    begun_ = true;
  }
  Index act() override {
    require_begun();
    return planner_.act();
  }
  void observe(Index action, WordsView observation) override {
    require_begun();
    check_step(context_->model, action, observation);
    planner_.observe(action, observation);
  }
  std::vector<std::optional<double>> action_values() override { return planner_.action_values(); }

  std::vector<std::vector<double>> marginals() const override {
    if (context_->factored == nullptr || !begun_) return {};
    std::vector<std::vector<double>> all;
    for (const FactoredVariable& variable : context_->factored->state_variables()) {
      const auto number = static_cast<Index>(all.size());
      fill_marginal(number, all.emplace_back(variable.values.size()));
    }
    return all;
  }

 private:
  void require_begun() const {
    if (!begun_) throw InputError("an agent must `begin` an episode first");
  }

  void fill_marginal(Index variable, std::vector<double>& shares) const {
    const FactoredModel& model = *context_->factored;
    const RootBelief& belief = planner_.belief();
    const Index visible = model.tables().visible_variables;
    if (const std::optional<Particles>& particles = belief.particles()) {
      for (Index number = 0; number < particles->size(); ++number) {
        ++shares[model.value((*particles)[number], variable)];
      }
      for (double& share : shares) share /= particles->size();
    } else if (const std::optional<Decomposition>& parts = context_->parts) {
      const std::array word{parts->word_of(visible_part(belief.belief()))};
      if (variable < visible) {
        shares[model.value(word, variable)] = 1;
        return;
      }
      std::ranges::transform(marginal(*parts, belief.belief(), variable - visible), shares.begin(),
                             &Entry::value);
    }
  }

  SharedContext context_;
  Planner planner_;
  bool begun_ = false;
};

/// Keeps a belief only to know what is allowed.
class Baseline final : public GenerativeAgent {
 public:
  Baseline(std::shared_ptr<const SearchSetup> setup, std::optional<Index> action)
      : setup_(std::move(setup)), action_(action) {
    if (setup_->model->traits().forbids_actions) belief_.emplace(*setup_);
  }

  void begin(WordsView first_observation, Random random) override {
    random_ = random;
    if (!belief_) return;
    const std::vector<Word> seen = whole_observation(*setup_->model, first_observation);
    belief_->reset(WordsView(seen), random_);
  }

  Index act() override {
    const auto draw = [&] { return action_ ? *action_ : random_.below(setup_->model->actions()); };
    if (!belief_) return draw();
    const std::vector<bool> allowed = belief_->root().allowed;
    const Index first = first_allowed(allowed);
    Index action = draw();
    while (!allowed[action]) action = action_ ? first : draw();
    return action;
  }

  void observe(Index action, WordsView observation) override {
    check_step(*setup_->model, action, observation);
    if (belief_) belief_->update(action, observation, random_);
  }

 private:
  std::shared_ptr<const SearchSetup> setup_;
  std::optional<Index> action_;
  std::optional<RootBelief> belief_;
  Random random_{0};
};

/// An observation's luck is the value of the belief that it leads to, less the mean of those.
LuckRemover luck_remover(const SearchSetup& setup, Belief first) {
  return [space = std::shared_ptr(setup.make_space()), belief = std::move(first),
          discount = setup.model->traits().discount](Index action, WordsView observation) mutable {
    double total = space->reward(belief, action);
    for (const Successor& next : space->successors(belief, action)) {
      total += discount * next.probability * space->bounds_at(next.belief).lower;
    }
    space->update(belief, action, observation);
    return total - discount * space->bounds_at(belief).lower;
  };
}

}  // namespace

GenerativePlanners::GenerativePlanners(const GenerativeModel& model, PlannerOptions options)
    : context_(std::make_shared<GenerativeContext>(model, std::move(options))) {
  const PlannerOptions& kept = context_->options;
  if (kept.leaf || (kept.rollout && kept.rollout->player)) {
    throw InputError("a stored policy can value leaves only in a flat model");
  }
  if (context_->factored != nullptr) context_->parts = Decomposition::of(*context_->factored);
}

GenerativePlayer GenerativePlanners::player(std::string_view name) {
  const PlannerKind& kind = find_planner(name);
  if (kind.make == nullptr) throw InputError(fmt::format("{} needs a flat model", name));
  GenerativeContext& context = *context_;
  const PlannerOptions& options = context.options;
  const std::shared_ptr<SearchSetup> setup = make_setup(context_);
  const bool guided = !(kind.takes_rollouts && options.rollout);
  GenerativePlayer player{[shared = context_, setup, &kind] {
    return std::make_unique<GenerativePlanner>(shared, setup, kind);
  }};
  if (context.parts) {
    const Decomposition& parts = *context.parts;
    if (guided && !context.guide) {
      context.guide.emplace(
          parts, setup->discount,
          GuideOptions{.solve = options.solve_first, .interrupted = options.interrupted});
    }
    setup->make_space = [&parts, guide = context.guide ? &*context.guide : nullptr] {
      return make_product_space(parts, guide);
    };
    if (guided && !options.exploration) {
      const ValueBounds start = context.guide->at_start();
      setup->options.exploration = kExplorationPerGap * (start.upper - start.lower);
    }
    if (guided && setup->make_space()->lists_successors() && context.factored->ends_visibly()) {
      player.remove_luck = [setup, &parts](WordsView first) {
        return luck_remover(*setup, first_product_belief(parts, parts.visible_in(first.data())));
      };
    }
  } else if (!options.rollout) {
    if (!context.default_action) context.default_action = best_fixed_action(*setup);
    setup->default_action = *context.default_action;
  }
  if (kind.needs_successors && !(setup->make_space && setup->make_space()->lists_successors())) {
    throw InputError(fmt::format(
        "{} needs exact beliefs and few observations, which this model has only in flat form, if "
        "at all; use despot, pomcp or pomcpow",
        name));
  }
  return player;
}

Bounds GenerativePlanners::start_bounds() const {
  if (!context_->guide) return {};
  const ValueBounds start = context_->guide->at_start();
  return {start.lower, start.upper};
}

GenerativePlayer baseline_player(const GenerativeModel& model, std::optional<Index> action) {
  if (action >= model.actions()) {
    throw InputError(fmt::format("the model has no action {}", *action));
  }
  return {[setup = make_setup(std::make_shared<GenerativeContext>(model, PlannerOptions())),
           action] { return std::make_unique<Baseline>(setup, action); }};
}

}  // namespace pinch
