// An online planner for any model: the belief at the root, and the searches that start from it.
#pragma once

#include <memory>
#include <string_view>

#include "agents/planning/root_belief.hpp"
#include "agents/planning/search_team.hpp"

namespace pinch {

struct PlannerKind {
  std::string_view name;
  /// Null for a planner that must learn its model.
  std::unique_ptr<Search> (*make)(const std::shared_ptr<const SearchSetup>&);
  bool takes_rollouts = false;
  bool needs_successors = false;
};

/// Throws an `InputError` that lists the names.
const PlannerKind& find_planner(std::string_view name);

class Planner {
 public:
  Planner(const std::shared_ptr<const SearchSetup>& setup, const PlannerKind& kind);

  /// Takes what `RootBelief::reset` does.
  template <typename First>
  void begin(First first, Random random) {
    random_ = random;
    belief_.reset(first, random_);
    team_.advance(std::nullopt);
  }
  Index act();
  void observe(Index action, WordsView observation);

  std::vector<std::optional<double>> action_values() const { return team_.action_values(); }
  const RootBelief& belief() const { return belief_; }

 private:
  std::shared_ptr<const SearchSetup> setup_;
  RootBelief belief_;
  SearchTeam team_;
  Random random_{0};
};

}  // namespace pinch
