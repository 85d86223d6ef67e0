// An agent that is told, in the model's names, what happened, and asked what to do next.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agents/agent.hpp"
#include "agents/belief_filter.hpp"

namespace pinch::app {

/// Whatever throws an `InputError` leaves the session as it was.
class QuerySession {
 public:
  /// A planner is not made to search at steps whose action is already given.
  QuerySession(const Model& model, const Player& player, bool plans, Belief first,
               std::uint64_t seed);

  void restart();
  void advance(Index action, Index observation);

  Index action();
  std::string as_text();
  std::string as_json();

 private:
  std::vector<std::optional<double>> action_values();

  const Model* model_;
  std::unique_ptr<Agent> agent_;
  std::optional<Index> horizon_;
  bool plans_;
  Belief first_;
  std::uint64_t seed_;
  std::uint64_t episode_ = 0;
  BeliefFilter filter_;
  Index steps_ = 0;
  std::optional<Index> action_;
};

}  // namespace pinch::app
