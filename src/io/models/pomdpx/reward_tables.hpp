// The `Func` tables of a POMDPX model, which add up to its rewards.
#pragma once

#include <memory>
#include <vector>

#include "io/models/pomdpx/factor.hpp"
#include "model/outcome_rewards.hpp"

namespace pinch::pomdpx {

class RewardTables {
 public:
  RewardTables(Document& document, const Variables& variables, std::vector<Factor> factors);

  /// Appends the mean reward of the model's newest row of transitions. `values` holds that row's
  /// action and state, and is scratch space for the other variables.
  void add_row(std::vector<Index>& values, ModelData& data);

  /// Null if every outcome earns its row's mean.
  std::shared_ptr<const OutcomeRewards> outcome_rewards() &&;

 private:
  struct Term {
    Factor factor;
    bool by_next_state;
    bool by_observation;
  };

  double mean(const Term& term, std::vector<Index>& values, const ModelData& data,
              RewardRange& range);

  Document* document_;
  const Variables* variables_;
  std::vector<Term> terms_;
  OutcomeRewards outcomes_;
};

}  // namespace pinch::pomdpx
