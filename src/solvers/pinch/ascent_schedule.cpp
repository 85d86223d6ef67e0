#include "solvers/pinch/ascent_schedule.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "controllers/block_controller.hpp"
#include "controllers/policy_value.hpp"
#include "policy/controller.hpp"

namespace pinch::pinching {

/// Leaves room for the seeds. A policy for very many blocks cannot be so small.
std::size_t AscentSchedule::most_nodes() const {
  const std::size_t seeds = std::min<std::size_t>(state_.model.actions(), kMostPolicyNodes / 2);
  return std::max(kMostPolicyNodes - seeds, tuning::kMostNodesPerBlock * block_nodes_);
}

void AscentSchedule::try_block_nodes() {
  Policy policy = state_.lower->seeds();
  const auto seeds = static_cast<Index>(policy.stages[0].nodes.size());
  add_block_nodes(state_.model, state_.graph.first_corners()[0], policy);
  int sweeps = 0;
  const auto stop = [&] {
    return ++sweeps > tuning::kMostSettlingSweeps || state_.run.cut_short();
  };
  evaluate_controller(state_.model, state_.blocks, policy.stages[0], {tolerance(), stop}, seeds);
  if (start_value(policy, state_.model) <= state_.lower.start_value()) return;
  state_.lower->adopt(policy.stages[0], [](Index /*id*/) { return SparseView(); });
  block_nodes_ = policy.stages[0].nodes.size() - seeds;
  state_.run.note(
      fmt::format("a controller with a node for each of {} blocks takes the lead", block_nodes_));
}

/// Evaluating a few nodes, and copying the seeds.
double AscentSchedule::first_price() const {
  constexpr double kMostSweeps = 100;
  return 4 * std::min(state_.most_steps, kMostSweeps) * state_.lower.mean_length() +
         0.25 * state_.model.actions() * state_.model.states();
}

bool AscentSchedule::must_catch_up() {
  return state_.lower.policy_size().vectors > kMostPolicyNodes &&
         -lead() > tuning::kCatchUpLag * state_.gap;
}

void AscentSchedule::earn(double search_work) {
  if (state_.finite) return;
  const double urgency = 1 / (1 + vain_starts_ / tuning::kVainStartsPerHalving);
  share_.earn(search_work, must_catch_up() ? urgency * tuning::kCatchUpShare : 0);
}

void AscentSchedule::restart(const SearchPace& pace) {
  if (!ascent_) {
    if (state_.blocks.size() > tuning::kManyBlocks) try_block_nodes();
    state_.lower.start_value();
    ascent_ = state_.lower.make_ascent();
  }
  const Ascent::Aim aim{tolerance(), start_size()};
  // Choosing by vectors is the better way, unless it collapses to a few nodes that lag.
  const bool by_first_steps = first_steps_lag_ < choice_lag_;
  if (by_first_steps) {
    ascent_->start_from_first_steps(state_.lower->stage(0), state_.lower->starts(), aim);
  } else {
    ascent_->start_from(state_.lower->stage(0), state_.lower->starts(), aim);
  }
  // Most of what a fresh start loses is in a few links that close a loop, which steps soon mend.
  for (int step = 0; step < tuning::kMostMendingSteps && -lead() > tuning::kCatchUpLag * state_.gap;
       ++step) {
    if (ascent_->work() > pace.total_work()) break;
    const double before = value();
    ascent_->step({tolerance(), aim.most_nodes});
    if (tuning::kStepsToCatchUp * (value() - before) < -lead()) break;
  }
  const bool collapsed = ascent_->size() * tuning::kVectorsPerAscentNode < aim.most_nodes;
  (by_first_steps ? first_steps_lag_ : choice_lag_) = by_first_steps || collapsed ? -lead() : 0;
  state_.run.note(
      fmt::format("the ascent starts again with {} nodes, {:+.1f}% of the gap from the search",
                  ascent_->size(), 100 * lead() / state_.gap));
  least_start_size_ = lead() > 0 ? aim.most_nodes : aim.most_nodes * 3 / 2;
  stalls_ = 0;
  ++vain_starts_;
}

/// Enough nodes to stand a chance against the search's, and more each time.
std::size_t AscentSchedule::start_size() const {
  const std::size_t competing = state_.lower->competing().vectors;
  const std::size_t wanted =
      std::clamp(least_start_size_, competing / tuning::kVectorsPerAscentNode, competing);
  return std::clamp(wanted, std::max(tuning::kFirstAscentNodes, 2 * block_nodes_),
                    most_nodes() * 3 / 4);
}

void AscentSchedule::move(bool afresh, const SearchPace& pace) {
  const double before = afresh ? state_.lower.start_value() : value();
  if (afresh) {
    restart(pace);
  } else {
    ascent_->step(
        {tolerance(), std::min(most_nodes(), std::max(2 * start_size(), ascent_->size()))});
  }
  price_ = ascent_->take_work();
  share_.pay(price_);
  const double gain = value() - before;
  const bool useful = tuning::kStepsToCatchUp * gain > std::max(-lead(), tolerance() / 3);
  if (!afresh) stalls_ = useful ? 0 : stalls_ + 1;
  if (pace.beaten_by(gain, price_) > 1 && lead() > 0) {
    least_start_size_ = std::max(least_start_size_, ascent_->size());
  }
  last_gain_ = afresh ? tuning::kFreshStartLag * state_.gap : gain;
  // Catching up counts for less each time that it ends without a lead.
  if (useful || !afresh) {
    share_.adjust(useful ? pace.beaten_by(gain, price_) : 0,
                  tuning::kMostShare / std::max(1, 2 * vain_starts_ - 1));
  }
}

double AscentSchedule::hand_over() {
  const double gained = lead();
  if (gained < 1e-6 * tolerance()) return 0;
  ascent_->give_to(*state_.lower);
  if (gained > tolerance()) vain_starts_ = 0;
  return gained;
}

double AscentSchedule::spend(const SearchPace& pace) {
  if (state_.finite) return 0;
  if (!ascent_) price_ = first_price();
  double lift = 0;
  while (share_.credit() > price_ && !state_.run.cut_short() &&
         !state_.run.close_enough({state_.lower.start_value(), state_.bounds.upper})) {
    // A move may double the controller.
    const std::size_t nodes = std::max(start_size(), ascent_ ? ascent_->size() : 0);
    if (!state_.lower.has_room_for_ascent(2 * nodes)) break;
    // At a high discount the search leads by only a few steps' worth, however much it has found.
    const bool stuck =
        stalls_ >= tuning::kStallsBeforeRestart && -lead() > tolerance() / state_.most_steps;
    const bool afresh = !ascent_ || stuck || -lead() > std::max(tolerance(), last_gain_);
    if (!afresh && stalls_ >= tuning::kStallsBeforeWaiting) {
      share_.cap_credit(price_);
      break;
    }
    move(afresh, pace);
    lift += hand_over();
  }
  return lift;
}

void AscentSchedule::shed_history(double least_value) {
  const std::size_t stored = state_.lower->stored().vectors;
  if (stored < tuning::kHistoryLimit * kMostPolicyNodes || value() < least_value ||
      -lead() > tolerance()) {
    return;
  }
  state_.lower.replace(ascent_->controller(), ascent_->beliefs());
  state_.run.note(fmt::format("the ascent's {} nodes replace {} vectors", ascent_->size(), stored));
}

std::optional<Policy> AscentSchedule::policy(double least_value) const {
  if (value() < least_value) return std::nullopt;
  return reachable_part(ascent_->controller(), start_nodes(ascent_->controller(), state_.model));
}

}  // namespace pinch::pinching
