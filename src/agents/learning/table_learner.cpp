#include "agents/learning/table_learner.hpp"

#include <algorithm>
#include <utility>

#include "agents/learning/table_agent.hpp"

namespace pinch {
namespace {

class TableLearner final : public Learner {
 public:
  TableLearner(const Task& task, Recall recall, const World& world)
      : task_(task),
        world_(world),
        monte_carlo_(task.options.update == LearningRule::kMonteCarlo),
        table_{recall},
        memory_(world.model(), table_),
        choices_(recall.choices(task.actions)),
        values_(choices_) {}

  void begin(Index visible) override {
    memory_.begin(world_.first_belief(visible * world_.model().hidden_values()));
    row_ = current_row();
  }

  Index act() override {
    choice_ = exploring_choice(values_of(row_), task_.options.exploration, task_.random);
    return choice_ % task_.actions;
  }

  void observe(const Feedback& feedback) override {
    const Visit visit{row_, choice_, feedback.reward};
    if (!feedback.over) memory_.advance(choice_, feedback.observation);
    row_ = feedback.over ? kBlank : current_row();
    if (monte_carlo_) return visits_.push_back(visit);
    nudge(visit, visit.reward + task_.discount * std::ranges::max(values_of(row_)));
  }

  void end() override {
    for (double later = 0; !visits_.empty(); visits_.pop_back()) {
      later = visits_.back().reward + task_.discount * later;
      nudge(visits_.back(), later);
    }
  }

  PolicyForm finish() override {
    while (!rows_.empty()) {
      auto row = rows_.extract(rows_.begin());
      const std::span<const double> values = values_of(row.mapped());
      table_.rows.push_back({std::move(row.key()), {values.begin(), values.end()}});
    }
    std::ranges::sort(table_.rows, {}, &ActionTable::Row::key);
    return std::move(table_);
  }

  bool full() const override { return bytes_ >= task_.options.table_bytes; }

 private:
  /// A row that stays all zeros: the end of an episode, and any key for which there is no room.
  static constexpr Index kBlank = 0;

  struct Visit {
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
    bytes_ += row_bytes(key.size(), choices_);
    values_.resize(values_.size() + choices_);
    return rows_.emplace(key, rows_.size() + 1).first->second;
  }

  void nudge(const Visit& visit, double target) {
    if (visit.row == kBlank) return;
    double& value = values_of(visit.row)[visit.choice];
    value += task_.options.step_size * (target - value);
  }

  const Task& task_;
  const World& world_;
  bool monte_carlo_;
  ActionTable table_;
  AgentMemory memory_;
  Index choices_;
  RowIndex rows_;
  std::vector<double> values_;
  std::size_t bytes_ = 0;
  Index row_ = kBlank;
  Index choice_ = 0;
  std::vector<Visit> visits_;
};

}  // namespace

std::unique_ptr<Learner> make_table_learner(const Task& task, Recall recall, const World& world) {
  return std::make_unique<TableLearner>(task, recall, world);
}

}  // namespace pinch
