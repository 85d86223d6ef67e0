// Acting by a table of values: what the agent recalls is the key, and it takes a best choice.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "agents/belief_filter.hpp"
#include "agents/learning/predictive_filter.hpp"
#include "pinch/agent.hpp"
#include "pinch/policy_forms.hpp"

namespace pinch {

using TableKey = std::vector<Index>;

struct TableKeyHash {
  std::size_t operator()(const TableKey& key) const;
};

using RowIndex = std::unordered_map<TableKey, Index, TableKeyHash>;

/// What stands for an observation before the first action: the visible part of the state.
inline Index first_sight(const Model& model, Index state) {
  return model.observations() + model.visible_part(state);
}

/// Boils the history down to a key, as docs/policy-files.md defines it.
class AgentMemory {
 public:
  /// The table, whose rows are not used, must outlive it.
  AgentMemory(const Model& model, const ActionTable& table);

  void begin(SparseView belief);
  void advance(Index choice, Index observation);
  const TableKey& key() const { return key_; }

 private:
  void round_belief();

  const Model* model_;
  Recall recall_;
  BeliefFilter filter_;
  PredictiveFilter predictive_;
  TableKey key_;
};

/// One of the positions of the largest value, each as likely as the others.
Index greedy_choice(std::span<const double> values, Random& random);

/// That, or with the chance `exploration` any position.
inline Index exploring_choice(std::span<const double> values, double exploration, Random& random) {
  return random.uniform() < exploration ? random.below(values.size())
                                        : greedy_choice(values, random);
}

/// About what a learner needs for a row.
inline std::size_t row_bytes(std::size_t key_size, std::size_t choices) {
  constexpr std::size_t kOverhead = 160;
  return kOverhead + key_size * sizeof(Index) + 3 * sizeof(double) * choices;
}

Player table_player(const Model& model, const std::shared_ptr<const ActionTable>& table);

}  // namespace pinch
