#include "agents/learning/learner.hpp"

#include <algorithm>
#include <utility>

#include "agents/learning/table_agent.hpp"
#include "agents/world.hpp"
#include "model/outcome_rewards.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

class Learner {
 public:
  Learner(const Model& model, const LearningOptions& options)
      : options_(options),
        world_(model),
        table_{options.recall},
        memory_(model, table_),
        choices_(options.recall.choices(model.actions())),
        values_(choices_),
        // The simulator's streams count up from zero, so its episodes are new to the learner.
        random_(options.seed, Random::max()) {}

  /// Learns from one episode, and returns its return.
  double train(Index steps) {
    const Model& model = world_.model();
    Index state = world_.draw_start(random_);
    memory_.begin(world_.first_belief(state));
    for (Index row = current_row(); visits_.size() < steps;) {
      const Index choice = random_.uniform() < options_.exploration
                               ? random_.below(choices_)
                               : greedy_choice(values_of(row), random_);
      const Index action = choice % model.actions();
      Transition next = world_.step(state, action, random_);
      next.reward = drawn_reward(model, action, state, next.state, next.observation);
      visits_.push_back({row, choice, next.reward});
      state = next.state;
      const bool over = world_.over(state);
      if (!over) memory_.advance(choice, next.observation);
      row = over ? kBlank : current_row();
      if (options_.update == LearningRule::kQLearning) {
        nudge(visits_.back(), next.reward + model.discount() * std::ranges::max(values_of(row)));
      }
      if (over) break;
    }

    double later = 0;
    for (; !visits_.empty(); visits_.pop_back()) {
      later = visits_.back().reward + model.discount() * later;
      if (options_.update == LearningRule::kMonteCarlo) nudge(visits_.back(), later);
    }
    return later;
  }

  bool episodes_can_end() const {
    for (Index state = 0; state < world_.model().states(); ++state) {
      if (world_.over(state)) return true;
    }
    return false;
  }

  bool full() const { return bytes_ >= options_.table_bytes; }

  ActionTable take_table() {
    ActionTable table = table_;
    while (!rows_.empty()) {
      auto row = rows_.extract(rows_.begin());
      const std::span<const double> values = values_of(row.mapped());
      table.rows.push_back({std::move(row.key()), {values.begin(), values.end()}});
    }
    std::ranges::sort(table.rows, {}, &ActionTable::Row::key);
    return table;
  }

 private:
  /// A row that stays all zeros: the end of an episode, and any key for which there is no room.
  static constexpr Index kBlank = 0;

  struct Experience {
    Index row;
    Index choice;
    double reward;
  };

  std::span<double> values_of(Index row) {
    return std::span(values_).subspan(std::size_t{row} * choices_, choices_);
  }

  Index current_row() {
    const TableKey& key = memory_.key();
    if (const auto found = rows_.find(key); found != rows_.end()) return found->second;
    if (full()) return kBlank;
    constexpr std::size_t kOverhead = 160;
    bytes_ += kOverhead + key.size() * sizeof(Index) + 3 * sizeof(double) * choices_;
    values_.resize(values_.size() + choices_);
    return rows_.emplace(key, rows_.size() + 1).first->second;
  }

  void nudge(const Experience& visit, double target) {
    if (visit.row == kBlank) return;
    double& value = values_of(visit.row)[visit.choice];
    value += options_.step_size * (target - value);
  }

  const LearningOptions& options_;
  World world_;
  ActionTable table_;
  AgentMemory memory_;
  Index choices_;
  RowIndex rows_;
  std::vector<double> values_;
  std::size_t bytes_ = 0;
  std::vector<Experience> visits_;
  Random random_;
};

}  // namespace

LearnedTable learn(const Model& model, const LearningOptions& options) {
  Learner learner(model, options);
  if (model.discount() == 1 && !options.steps && !learner.episodes_can_end()) {
    throw InputError(
        "at discount 1 no episode of this model ever ends; give `steps` or a `discount` below 1");
  }
  LearnedTable learned{.steps = options.steps ? *options.steps : default_steps(model)};
  while (learned.episodes < options.episodes && !(options.interrupted && options.interrupted())) {
    const double earned = learner.train(learned.steps);
    ++learned.episodes;
    if (options.on_episode) options.on_episode(model.in_own_units(earned));
  }
  learned.table_full = learner.full();
  learned.table = learner.take_table();
  return learned;
}

}  // namespace pinch
