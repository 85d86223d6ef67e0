#include "solvers/pinch/lower_updates.hpp"

#include <algorithm>
#include <utility>

#include "base/worthiest.hpp"
#include "pinch/random.hpp"
#include "solvers/pinch/tuning.hpp"

namespace pinch::pinching {

/// The upper bound's greedy action, the other expanded one that was best when last looked up, and
/// one more by chance, so that none is overlooked for ever. Trying all costs more than it gains.
std::vector<Index> LowerUpdates::promising_actions(std::size_t job, double bar) const {
  const std::vector<Choice>& choices = state_.graph.point(jobs_[job].point).choices;
  const std::span<const double> upper = uppers_[job];
  const auto greedy = static_cast<Index>(std::ranges::max_element(upper) - upper.begin());
  Random random(state_.round, jobs_[job].point);
  const bool any_action = random.below(2) == 0;  // Most unexpanded ones are of no use.
  Entry runner_up{kNone, -kInfinity};
  std::vector<Index> others;
  for (Index action = 0; action < choices.size(); ++action) {
    if (action == greedy || upper[action] <= bar) continue;
    if (choices[action].expanded || any_action) others.push_back(action);
    if (!choices[action].expanded) continue;
    const double lower = choices[action].lower(state_.model.discount());
    if (lower > runner_up.value) runner_up = {action, lower};
  }
  std::vector<Index> actions{greedy};
  if (std::erase(others, runner_up.index) > 0) actions.push_back(runner_up.index);
  if (!others.empty()) actions.push_back(others[random.below(others.size())]);
  return actions;
}

std::optional<Node> LowerUpdates::back_up(std::size_t job) {
  LowerBound::Workspace& workspace = state_.workspaces.local().lower;
  Point& point = state_.graph.point(jobs_[job].point);
  Index best = kNone;
  double bar = state_.look_up(jobs_[job].point) + tuning::kLeastGain * state_.gap / state_.steps;
  for (const Index action : promising_actions(job, bar)) {
    if (uppers_[job][action] <= bar) continue;
    const double value = state_.lower->action_value(point.belief, point.stage, action,
                                                    point.choices[action].lookups, workspace);
    if (value > bar) best = action;
    bar = std::max(bar, value);
  }
  if (best == kNone) return std::nullopt;
  return state_.lower->make_node(point.belief, point.stage, best, point.choices[best].lookups,
                                 workspace);
}

void LowerUpdates::keep_in_use(Index id) {
  Point& point = state_.graph.point(id);
  state_.lower->revive(point.lookup, point.stage, point.belief, state_.workspaces.local().lower);
  state_.lower->touch(point.lookup, point.stage, state_.round);
}

void LowerUpdates::record(Index id, std::optional<Node> node) {
  Point& point = state_.graph.point(id);
  point.credit = 0;
  // Another job of the batch may have made as good a node.
  if (node && value_at(*node, point.belief, state_.blocks, 0) > state_.look_up(id)) {
    state_.lower->add(std::move(*node), point.stage, point.belief);
    state_.look_up(id);
  }
  keep_in_use(id);
  for (Choice& choice : point.choices) {
    for (const Lookup& lookup : choice.lookups) {
      state_.lower->touch(lookup, state_.graph.next_stage(point), state_.round);
    }
    if (!choice.expanded) choice.lookups = std::vector<Lookup>();  // Seldom needed again.
  }
}

std::size_t LowerUpdates::plan(std::span<const Index> points, std::size_t count) {
  jobs_.clear();
  for (const Index id : points) jobs_.push_back({id, state_.graph.point(id).credit});
  keep_worthiest(jobs_, count);
  uppers_.resize(jobs_.size());
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    state_.graph.choices(jobs_[job].point);
    std::ranges::copy(state_.graph.upper(jobs_[job].point), uppers_[job].begin());
  }
  return jobs_.size();
}

void LowerUpdates::raise() {
  // Each batch builds on the vectors of those before it.
  const std::size_t batch =
      std::exchange(in_chain_, false) ? 1 : std::clamp<std::size_t>(jobs_.size() / 32, 2, 64);
  std::vector<std::optional<Node>> nodes(batch);
  for (std::size_t first = 0; first < jobs_.size() && !state_.run.cut_short(); first += batch) {
    const std::size_t count = std::min(batch, jobs_.size() - first);
    parallel_for(count, 1, [&](std::size_t job) { nodes[job] = back_up(first + job); });
    for (std::size_t job = 0; job < count; ++job) {
      record(jobs_[first + job].point, std::move(nodes[job]));
    }
  }
}

void LowerUpdates::retire_idle(std::span<const Index> points) {
  if (state_.round % 4 != 0 || state_.round <= tuning::kIdleRounds) return;
  for (const Index id : points) keep_in_use(id);
  state_.lower->retire(state_.round - tuning::kIdleRounds);
  if (state_.lower->stored().vectors > next_collection_) {
    state_.lower->collect();
    next_collection_ = state_.lower->stored().vectors * 4 / 3;
  }
}

}  // namespace pinch::pinching
