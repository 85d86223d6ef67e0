#include "agents/planning/bamcp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "agents/planning/pomcp.hpp"
#include "agents/planning/search_team.hpp"
#include "model/outcome_rewards.hpp"
#include "pinch/errors.hpp"
#include "pinch/statistics.hpp"

namespace pinch {
namespace {

/// Of value iteration, before each search; the values carry over from step to step.
constexpr int kSweeps = 4;

/// The rewards as the file states them. Their means would give away the true transitions.
class KnownRewards {
 public:
  explicit KnownRewards(const Model& model) : model_(&model) {
    constexpr double kLargestTable = 1e7;
    const Index states = model.states();
    if (!model.data().outcome_rewards) return;
    const bool fits = 1.0 * model.actions() * states * states <= kLargestTable;
    // Where the table would be too large, its rows' means come from evenly spaced states.
    const Index stride = fits ? 1 : (states + 99) / 100;
    for (Index row = 0; row < model.actions() * states; ++row) {
      Statistics rewards;
      for (Index next = 0; next < states; next += stride) {
        const double reward = mean_over_observations(row / states, row % states, next);
        rewards.add(reward);
        if (fits) table_.push_back(reward);
      }
      means_.push_back(rewards.mean());
    }
  }

  /// If every next state is as likely.
  double over_all_states(Index action, Index state) const {
    return means_.empty() ? model_->reward(action, state)
                          : means_[std::size_t{action} * model_->states() + state];
  }

  double operator()(Index action, Index state, Index next) const {
    const std::size_t states = model_->states();
    if (!table_.empty()) return table_[(action * states + state) * states + next];
    if (!model_->data().outcome_rewards) return model_->reward(action, state);
    return mean_over_observations(action, state, next);
  }

 private:
  double mean_over_observations(Index action, Index state, Index next) const {
    double mean = 0;
    for (const auto& [observation, chance] : model_->emissions(action, next)) {
      mean += chance * model_->data().outcome_rewards->lookup(action, state, next, observation);
    }
    return mean;
  }

  const Model* model_;
  std::vector<double> table_;
  std::vector<double> means_;
};

/// What the agent has seen in this episode.
struct Experience {
  /// By row of the model, each next state as often as it followed.
  std::vector<std::vector<Index>> outcomes;
  /// By state, for the mean of the posterior.
  std::vector<double> values;
  std::vector<Index> greedy;
};

/// The MDP of one simulation, for one thread. A state is its index, and in a second word whether
/// the simulation starts there, and so in another model.
class SampledMdp final : public GenerativeModel {
 public:
  SampledMdp(const Model& model, const SearchSetup& setup, const KnownRewards& rewards,
             const Experience& experience)
      : GenerativeModel(traits_for(model, setup)),
        model_(&model),
        setup_(&setup),
        rewards_(&rewards),
        experience_(&experience),
        prior_(setup.options.prior),
        imagined_(std::size_t{model.actions()} * model.states()) {}

  static void start_at(Index index, Words state) {
    state[0] = index;
    state[1] = 1;
  }

  void draw_start(Words state, Random& random) const override {
    start_at(random.sample(model_->start()), state);
  }

  double step(Words state, Index action, Words observation, Random& random) const override {
    if (std::exchange(state[1], 0) != 0) {
      for (const std::size_t row : touched_) imagined_[row].clear();
      touched_.clear();
    }
    const auto from = static_cast<Index>(state[0]);
    const Index next = draw(from, action, random.uniform());
    observation[0] = state[0] = next;
    return (*rewards_)(action, from, next);
  }

  bool allowed(WordsView state, Index action) const override {
    return !model_->forbids(action, static_cast<Index>(state[0]));
  }

  double roll_out(Index state, Index depth, Random luck) const {
    double total = 0;
    for (double weight = 1; depth < setup_->depth; ++depth, weight *= setup_->discount) {
      const Word bits = luck();
      const auto any = static_cast<Index>((bits & 0x3fffffff) * actions() >> 30);
      Index action = (bits >> 30 & 3) == 0 ? any : experience_->greedy[state];
      for (Index tried = 0; model_->forbids(action, state); action = (action + 1) % actions()) {
        if (++tried == actions()) return total + weight * setup_->worst_value();
      }
      const Index next = draw(state, action, static_cast<double>(bits >> 32) * 0x1p-32);
      total += weight * (*rewards_)(action, state, next);
      state = next;
    }
    return total;
  }

 private:
  static GenerativeTraits traits_for(const Model& model, const SearchSetup& setup) {
    GenerativeTraits traits = setup.model->traits();
    traits.state_words = 2;
    traits.forbids_actions = model.has_forbidden_actions();
    return traits;
  }

  /// The urn holds the real outcomes, this simulation's, and the prior's share of every state.
  Index draw(Index state, Index action, double quantile) const {
    const std::size_t row = std::size_t{action} * model_->states() + state;
    const std::vector<Index>& real = experience_->outcomes[row];
    std::vector<Index>& imagined = imagined_[row];
    const auto balls = static_cast<double>(std::ssize(real) + std::ssize(imagined));
    const double place = quantile * (balls + prior_);
    Index next = 0;
    if (place >= balls) {
      next = static_cast<Index>((place - balls) / prior_ * model_->states());
      next = std::min(next, model_->states() - 1);
    } else {
      const auto ball = static_cast<Index>(place);
      next = ball < real.size() ? real[ball] : imagined[ball - real.size()];
    }
    if (imagined.empty()) touched_.push_back(row);
    imagined.push_back(next);
    return next;
  }

  const Model* model_;
  const SearchSetup* setup_;
  const KnownRewards* rewards_;
  const Experience* experience_;
  double prior_;
  mutable std::vector<std::vector<Index>> imagined_;
  mutable std::vector<std::size_t> touched_;
};

class Bamcp final : public Agent {
 public:
  Bamcp(const Model& model, std::shared_ptr<const SearchSetup> setup,
        std::shared_ptr<const KnownRewards> rewards)
      : model_(&model),
        setup_(std::move(setup)),
        rewards_(std::move(rewards)),
        team_(*setup_, [this] { return make_search(); }) {}

  void begin(SparseView belief, Random random) override {
    const std::size_t rows = std::size_t{model_->actions()} * model_->states();
    experience_.outcomes.assign(rows, {});
    experience_.values.assign(model_->states(), 0);
    experience_.greedy.assign(model_->states(), 0);
    state_ = belief[0].index;
    random_ = random;
    team_.advance(std::nullopt);
  }

  Index act() override {
    const Budget::Clock::time_point started = Budget::Clock::now();
    for (int sweep = 0; sweep < kSweeps; ++sweep) sweep_mean_model();
    SearchRoot root{
        .draw = [this](double, Words state, Random&) { SampledMdp::start_at(state_, state); }};
    for (Index action = 0; action < model_->actions(); ++action) {
      root.allowed.push_back(!model_->forbids(action, state_));
    }
    return team_.decide(root, started, random_);
  }

  void observe(Index action, Index observation) override {
    const Index next = state_seen(action, observation);
    experience_.outcomes[std::size_t{action} * model_->states() + state_].push_back(next);
    team_.advance(std::nullopt);
    state_ = next;
  }

  std::vector<std::optional<double>> action_values() override { return team_.action_values(); }

 private:
  std::unique_ptr<Search> make_search() const {
    const auto mdp = std::make_shared<const SampledMdp>(*model_, *setup_, *rewards_, experience_);
    const auto setup = std::make_shared<SearchSetup>(mdp, setup_->options);
    setup->make_rollout = [mdp] {
      return [mdp](Words state, SparseView, Index depth, Random luck) {
        return mdp->roll_out(static_cast<Index>(state[0]), depth, luck);
      };
    };
    return make_pomcp(setup);
  }

  Index state_seen(Index action, Index observation) const {
    for (const Entry& next : model_->transitions(action, state_)) {
      if (value_at(model_->emissions(action, next.index), observation) > 0) return next.index;
    }
    throw InputError("an observation was made that the model rules out");
  }

  void sweep_mean_model() {
    std::vector<double>& values = experience_.values;
    const double anywhere = std::accumulate(values.begin(), values.end(), 0.0) / model_->states();
    for (Index state = 0; state < model_->states(); ++state) {
      Entry best{0, setup_->worst_value()};
      for (Index action = 0; action < model_->actions(); ++action) {
        if (model_->forbids(action, state)) continue;
        const double value = mean_backup(action, state, anywhere);
        if (value > best.value) best = {action, value};
      }
      experience_.greedy[state] = best.index;
      values[state] = best.value;
    }
  }

  /// `anywhere` is the mean value of all states.
  double mean_backup(Index action, Index state, double anywhere) const {
    const double prior = setup_->options.prior;
    const std::vector<Index>& seen =
        experience_.outcomes[std::size_t{action} * model_->states() + state];
    double total = prior * (rewards_->over_all_states(action, state) + setup_->discount * anywhere);
    for (const Index next : seen) {
      total += (*rewards_)(action, state, next) + setup_->discount * experience_.values[next];
    }
    return total / (prior + static_cast<double>(seen.size()));
  }

  const Model* model_;
  std::shared_ptr<const SearchSetup> setup_;
  std::shared_ptr<const KnownRewards> rewards_;
  Experience experience_;
  SearchTeam team_;
  Index state_ = 0;
  Random random_{0};
};

}  // namespace

Player bamcp_player(const Model& model, const std::shared_ptr<const SearchSetup>& setup) {
  if (model.hidden_values() > 1) {
    throw InputError(
        "bamcp needs an MDP, whose state is fully observed: a file that declares no observations");
  }
  if (model.changes() || model.data().horizon || !model.data().terminal_values.empty()) {
    throw InputError("bamcp takes no horizon, terminal values or changes by step");
  }
  if (!std::isfinite(setup->options.prior) || setup->options.prior <= 0) {
    throw InputError("the `prior` must be above 0");
  }
  return {.make_agent =
              [&model, setup, rewards = std::make_shared<const KnownRewards>(model)] {
                return std::make_unique<Bamcp>(model, setup, rewards);
              },
          .plans = true};
}

}  // namespace pinch
