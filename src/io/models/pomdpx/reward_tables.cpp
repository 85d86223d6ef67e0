#include "io/models/pomdpx/reward_tables.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace pinch::pomdpx {
namespace {

/// A table that is asked by flat indices, and so outlives the document.
class FlatTable {
 public:
  /// The flat index of each `Role`, in the order of that type.
  using Indices = std::array<Index, 4>;

  FlatTable(const Variables& variables, Factor factor)
      : tree_(std::move(factor.tree)), rows_(std::move(factor.rows)) {
    for (const Axis& axis : factor.parents) {
      const Variable& variable = variables[axis.variable];
      digits_.push_back({variable.role, variable.stride, axis.size});
    }
  }

  double at(const Indices& flat) const {
    return sum(rows_.row(tree_.row([&](Index position) {
      const auto& [role, flat_stride, size] = digits_[position];
      return flat[static_cast<std::size_t>(role)] / flat_stride % size;
    })));
  }

 private:
  struct Digit {
    Role role;
    Index flat_stride;
    Index size;
  };

  std::vector<Digit> digits_;
  RowTree tree_;
  SparseMatrix rows_;
};

}  // namespace

RewardTables::RewardTables(Document& document, const Variables& variables,
                           std::vector<Factor> factors)
    : document_(&document), variables_(&variables) {
  for (Factor& factor : factors) {
    const bool by_next_state = has_parent(variables, factor, Role::kCurrent);
    const bool by_observation = has_parent(variables, factor, Role::kObservation);
    terms_.push_back({std::move(factor), by_next_state, by_observation});
  }
}

void RewardTables::add_row(std::vector<Index>& values, ModelData& data) {
  double total = 0;
  bool varies = false;
  for (const Term& term : terms_) {
    RewardRange range;
    total += mean(term, values, data, range);
    if (!range.varies() || total == -kInfinity) continue;
    varies = true;
    outcomes_.largest = std::max(outcomes_.largest, range.largest());
    outcomes_.by_observation = outcomes_.by_observation || term.by_observation;
  }
  data.rewards.push_back(total);
  outcomes_.varies.push_back(varies && total > -kInfinity);
}

double RewardTables::mean(const Term& term, std::vector<Index>& values, const ModelData& data,
                          RewardRange& range) {
  const Factor& factor = term.factor;
  const auto value = [&] {
    const double reward = sum(factor.rows.row(factor.row_at(values)));
    range.add(reward);
    return reward;
  };
  if (!term.by_next_state && !term.by_observation) return value();
  const std::size_t row = data.rewards.size();
  double total = 0;
  for (const auto& [reached, chance] : data.transitions.row(row)) {
    decode_parents(*variables_, factor, Role::kCurrent, reached, values);
    if (!term.by_observation) {
      total += chance * value();
      continue;
    }
    const SparseView seen = data.emissions.row(row - row % data.states.size() + reached);
    document_->spend(static_cast<double>(seen.size()), document_->offset(factor.name));
    for (const Entry& observation : seen) {
      decode_parents(*variables_, factor, Role::kObservation, observation.index, values);
      total += chance * observation.value * value();
    }
  }
  return total;
}

std::shared_ptr<const OutcomeRewards> RewardTables::outcome_rewards() && {
  if (outcomes_.largest == 0) return nullptr;
  std::vector<FlatTable> tables;
  tables.reserve(terms_.size());
  for (Term& term : terms_) tables.emplace_back(*variables_, std::move(term.factor));
  outcomes_.lookup = [kept = std::move(tables)](Index action, Index state, Index next,
                                                Index observation) {
    double total = 0;
    for (const FlatTable& table : kept) total += table.at({state, next, action, observation});
    return total;
  };
  return std::make_shared<const OutcomeRewards>(std::move(outcomes_));
}

}  // namespace pinch::pomdpx
