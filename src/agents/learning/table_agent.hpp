// Acting by a table of values: what the agent recalls is the key, and it takes a best choice.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "agents/belief_filter.hpp"
#include "pinch/agent.hpp"
#include "pinch/policy_forms.hpp"

namespace pinch {

using TableKey = std::vector<Index>;

struct TableKeyHash {
  std::size_t operator()(const TableKey& key) const;
};

using RowIndex = std::unordered_map<TableKey, Index, TableKeyHash>;

/// Boils the history down to a key, as docs/policy-files.md defines it.
class AgentMemory {
 public:
  AgentMemory(const Model& model, Recall recall);

  void begin(SparseView belief);
  void advance(Index choice, Index observation);
  const TableKey& key() const { return key_; }

 private:
  void round_belief();

  const Model* model_;
  Recall recall_;
  BeliefFilter filter_;
  TableKey key_;
};

/// One of the positions of the largest value, each as likely as the others.
Index greedy_choice(std::span<const double> values, Random& random);

Player table_player(const Model& model, const std::shared_ptr<const ActionTable>& table);

}  // namespace pinch
