#include "solvers/pinch/rollouts.hpp"

#include <utility>

#include "bounds/point_backup.hpp"

namespace pinch::pinching {
namespace {

/// What a look-ahead costs beside its states.
constexpr double kFixedWork = 4;

}  // namespace

Rollouts::Rollouts(SearchState& state)
    : state_(state),
      blind_value_(*state.bounds.lower),
      work_(tuning::kFirstRolloutSteps *
            (kFixedWork + static_cast<double>(state.model.roots()[0].belief.size()))) {}

/// A search whose lower bound has not left the blind one gives no pace to compare with.
void Rollouts::earn(double search_work) {
  const bool stuck = *state_.bounds.lower - blind_value_ < tuning::kDiveFloor * state_.gap;
  share_.earn(search_work, stuck ? tuning::kMostShare / (1 + vain_rollouts_) : 0);
}

std::vector<Belief> Rollouts::walk() {
  const Model& model = state_.model;
  const RowTable& informed = state_.graph.first_corners()[0];
  BeliefUpdater& updater = state_.lower.workspace().updater;
  sees_state_ = !sees_state_;

  const Index first = random_.sample(model.start());
  Entry state{first, 1};
  std::vector<Belief> path{std::ranges::find_if(model.roots(), [&](const Root& root) {
                             return value_at(root.belief, first) > 0;
                           })->belief};
  for (double weight = 1; !state_.run.cut_short(); weight *= model.discount()) {
    const SparseView belief = path.back();
    work_ += kFixedWork + static_cast<double>(belief.size());
    const Entry advice = informed.best(belief);
    Lookup lookup;
    const double at_stake = weight * (advice.value - state_.lower.look_up(belief, lookup));
    if (at_stake <= tuning::kDiveFloor * state_.gap) break;
    if (path.size() == most_steps_) {
      most_steps_ *= 2;
      break;
    }
    const Index action = sees_state_ ? informed.best({&state, 1}).index : advice.index;
    state.index = random_.sample(model.transitions(action, state.index));
    const Successor next =
        updater.successor(belief, action, random_.sample(model.emissions(action, state.index)));
    if (next.probability == 0) break;  // The true state has faded from the belief.
    path.emplace_back(next.belief.begin(), next.belief.end());
  }
  return path;
}

void Rollouts::back_up(const std::vector<Belief>& path) {
  const double least_gain = tuning::kLeastGain * state_.gap / state_.steps;
  for (std::size_t step = path.size(); step-- > 0 && !state_.run.cut_short();) {
    const SparseView belief = path[step];
    const auto count_work = [&](Index /*action*/) {
      work_ += kFixedWork + static_cast<double>(belief.size());
      return true;
    };
    Lookup lookup;
    const double bar = state_.lower.look_up(belief, lookup) + least_gain;
    if (std::optional<Node> node =
            back_up_above(*state_.lower, state_.graph.first_corners()[0], belief, bar,
                          state_.lower.workspace(), count_work)) {
      state_.lower->add(std::move(*node), 0, {});
    }
  }
}

double Rollouts::spend(const SearchPace& pace) {
  if (state_.finite) return 0;
  const double first = state_.lower.start_value();
  while (share_.credit() > work_ && !state_.run.cut_short()) {
    const double before = state_.lower.start_value();
    work_ = 0;
    const std::size_t most_steps = most_steps_;
    back_up(walk());
    const double gain = state_.lower.start_value() - before;
    work_ *= state_.lower->scan_cost();
    share_.pay(work_);
    if (gain <= 0 && most_steps < most_steps_) continue;  // It may only have been too short.
    if (gain <= 0) ++vain_rollouts_;
    const double advantage = pace.beaten_by(gain, work_);
    share_.adjust(advantage);
    if (advantage > tuning::kMostShare && gain > tuning::kBreakthrough * state_.gap) {
      share_.grant(tuning::kRolloutsPerBreakthrough * work_);
    }
  }
  return state_.lower.start_value() - first;
}

}  // namespace pinch::pinching
