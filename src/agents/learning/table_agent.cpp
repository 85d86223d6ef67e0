#include "agents/learning/table_agent.hpp"

#include <algorithm>
#include <utility>

#include "agents/learning/suffix_tree.hpp"

namespace pinch {
namespace {

struct IndexedTable {
  std::shared_ptr<const ActionTable> table;
  RowIndex rows;
  SuffixTree suffixes;  ///< In place of `rows`, for a table of suffixes.

  Index find(const TableKey& key) const {
    if (table->recall.kind == Recall::kSuffix) return suffixes.longest(key);
    const auto found = rows.find(key);
    return found == rows.end() ? kNone : found->second;
  }
};

class TableAgent final : public Agent {
 public:
  TableAgent(const Model& model, std::shared_ptr<const IndexedTable> indexed)
      : actions_(model.actions()), indexed_(std::move(indexed)), memory_(model, *indexed_->table) {}

  void begin(SparseView belief, Random random) override {
    random_ = random;
    memory_.begin(belief);
  }

  Index act() override {
    const std::span<const double> values = row();
    choice_ = values.empty() ? random_.below(indexed_->table->recall.choices(actions_))
                             : greedy_choice(values, random_);
    return choice_ % actions_;
  }

  void observe(Index action, Index observation) override {
    memory_.advance(choice_ - choice_ % actions_ + action, observation);
  }

  std::vector<std::optional<double>> action_values() override {
    std::vector<std::optional<double>> best(actions_);
    Index choice = 0;
    for (const double value : row()) {
      std::optional<double>& slot = best[choice++ % actions_];
      slot = std::max(slot.value_or(value), value);
    }
    return best;
  }

 private:
  std::span<const double> row() const {
    const Index found = indexed_->find(memory_.key());
    if (found == kNone) return {};
    return indexed_->table->rows[found].values;
  }

  Index actions_;
  std::shared_ptr<const IndexedTable> indexed_;
  AgentMemory memory_;
  Random random_{0};
  Index choice_ = 0;
};

}  // namespace

std::size_t TableKeyHash::operator()(const TableKey& key) const {
  std::uint64_t bits = key.size();
  for (const Index part : key) bits = (bits + part) * 0x9e3779b97f4a7c15;
  return Random::mix(bits);
}

AgentMemory::AgentMemory(const Model& model, const ActionTable& table)
    : model_(&model), recall_(table.recall), filter_(model), predictive_(table.predictive) {}

void AgentMemory::begin(SparseView belief) {
  if (recall_.kind == Recall::kBelief) {
    filter_.reset(belief);
    return round_belief();
  }
  key_.assign(1, first_sight(*model_, belief[0].index));
  if (recall_.kind == Recall::kBits) key_.push_back(0);
  if (recall_.kind == Recall::kPredictive) {
    predictive_.begin(model_->visible_part(belief[0].index));
    key_[0] = predictive_.nearest_landmark().index;
  }
}

void AgentMemory::advance(Index choice, Index observation) {
  switch (recall_.kind) {
    case Recall::kWindow:
      if (key_.size() == recall_.size) key_.erase(key_.begin());
      key_.push_back(observation);
      break;
    case Recall::kBits:
      key_ = {observation, choice / model_->actions()};
      break;
    case Recall::kBelief:
      filter_.update(choice, observation);
      round_belief();
      break;
    case Recall::kSuffix:
      key_.push_back(choice);
      key_.push_back(observation);
      if (key_.size() > recall_.size) key_.erase(key_.begin(), key_.end() - recall_.size);
      break;
    case Recall::kPredictive:
      predictive_.update(choice, observation);
      key_[0] = predictive_.nearest_landmark().index;
      break;
  }
}

// Rounding the running sum, not each mass, keeps the total, so a diffuse belief does not vanish.
void AgentMemory::round_belief() {
  key_.clear();
  double total = 0;
  Index dealt = 0;
  for (const auto& [state, mass] : filter_.belief()) {
    total += mass;
    // The offset keeps rounding errors from deciding sums that land on a half.
    const auto units = static_cast<Index>(total * recall_.size + 0.499999);
    if (units > dealt) key_.insert(key_.end(), {state, units - dealt});
    dealt = units;
  }
}

Index greedy_choice(std::span<const double> values, Random& random) {
  Index chosen = 0;
  Index equals = 1;
  for (Index choice = 1; choice < values.size(); ++choice) {
    if (values[choice] > values[chosen]) equals = 0;
    if (values[choice] >= values[chosen] && random.below(++equals) == 0) chosen = choice;
  }
  return chosen;
}

Player table_player(const Model& model, const std::shared_ptr<const ActionTable>& table) {
  const auto indexed = std::make_shared<IndexedTable>(IndexedTable{table});
  for (Index row = 0; row < table->rows.size(); ++row) {
    if (table->recall.kind == Recall::kSuffix) {
      indexed->suffixes.add(table->rows[row].key, row);
    } else {
      indexed->rows[table->rows[row].key] = row;
    }
  }
  return {[&model, indexed] { return std::make_unique<TableAgent>(model, indexed); }};
}

}  // namespace pinch
