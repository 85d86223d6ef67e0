// What the planners' searches share: what they start from, their budget, and what they report.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "agents/planning/belief_space.hpp"
#include "pinch/planners.hpp"

namespace pinch {

/// A tree stops growing at about this size.
inline constexpr std::size_t kTreeBytes = 256 << 20;

/// The discounted return of playing on from a state, which it may overwrite, at a depth of the
/// tree. Each thread needs its own.
using LeafValue = std::function<double(Words state, SparseView belief, Index depth, Random luck)>;

struct SearchSetup {
  SearchSetup(std::shared_ptr<const GenerativeModel> sampled, PlannerOptions planner_options);

  std::shared_ptr<const GenerativeModel> model;
  PlannerOptions options;
  double discount;
  Index depth;

  /// Empty if beliefs can only be particles.
  std::function<std::unique_ptr<BeliefSpace>()> make_space;
  /// Empty if the model is only to be played as it suggests, or else by `default_action`.
  std::function<LeafValue()> make_rollout;
  Index default_action = 0;

  /// The least that can be earned from any state, which stands for the value of a dead end.
  double worst_value() const { return std::min(model->traits().min_reward, 0.0) / (1 - discount); }
};

/// Bounds need a discount, so an undiscounted model is searched with this one.
inline double search_discount(double discount) { return discount < 1 ? discount : 0.999; }

/// An observation's one word, or a hash of its words.
inline Word key_of(WordsView observation) {
  Word key = observation[0];
  for (const Word word : observation.subspan(1)) key = Random::mix(key) + word;
  return key;
}

/// The step that led from one search to the next.
struct Edge {
  Index action;
  Word observation;  ///< Its key.
};

struct SearchRoot {
  SparseView belief;  ///< Empty if there is no `BeliefSpace`.
  DrawState draw;
  std::vector<bool> allowed;  ///< By action.
};

/// What one thread may spend on one step.
class Budget {
 public:
  using Clock = std::chrono::steady_clock;

  Budget(const PlannerOptions& options, Clock::time_point started)
      : options_(&options), started_(started) {}

  /// Counts more simulations, and says whether the budget allows them. It always allows the first.
  bool may_continue(std::int64_t more = 1);
  /// Whether as much work as lay between the last calls would overrun the time for a step.
  bool out_of_time();

 private:
  const PlannerOptions* options_;
  Clock::time_point started_;
  std::int64_t simulations_ = 0;
  std::optional<double> last_asked_;
  double pace_ = 0;  ///< The longest recent time between two calls.
};

/// One thread's part in a step.
struct SearchTask {
  const SearchRoot& root;
  std::optional<Edge> edge;  ///< If set, the subtree that it leads to may be searched further.
  Budget budget;
  Random random;
  Index member;
  Index members;
};

struct ActionEstimate {
  double value = 0;
  double weight = 0;  ///< Of the value, beside those of other threads; zero if there is none.
  double votes = 0;   ///< The action with the most is taken, and values only break ties.
};

struct Findings {
  std::vector<ActionEstimate> actions;
  Index favoured = 0;  ///< Is taken unless another is better.
};

class Search {
 public:
  virtual ~Search() = default;
  virtual Findings run(SearchTask& task) = 0;
};

}  // namespace pinch
