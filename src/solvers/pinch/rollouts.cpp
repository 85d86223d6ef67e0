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

void Rollouts::plan() {
  constexpr int kStarts = 4;
  starts_.clear();
  if (state_.finite || share_.credit() <= work_) return;
  SparseVector worths;
  const std::span<const Visit> visits = state_.occupancy.visits();
  for (Index place = 0; place < visits.size(); ++place) {
    const double worth = visits[place].mass * visits[place].gap;
    if (worth > 0) worths.push_back({place, worth});
  }
  normalize(worths);
  for (int start = 0; start < kStarts; ++start) {
    const Root& root = state_.model.roots()[random_.below(state_.roots.size())];
    starts_.push_back({root.belief, root.probability});
    if (worths.empty()) continue;
    const Visit& visit = visits[random_.sample(worths)];
    starts_.push_back({state_.graph.point(visit.point).belief, std::min(visit.mass, 1.0)});
  }
}

std::vector<Belief> Rollouts::walk(const Start& start) {
  const Model& model = state_.model;
  const RowTable& informed = state_.graph.first_corners()[0];
  BeliefUpdater& updater = state_.lower.workspace().updater;
  const bool sees_state = random_.below(2) == 0;  // Whether the advice is for it or for the belief.

  Entry state{random_.sample(start.belief), 1};
  std::vector<Belief> path{{start.belief.begin(), start.belief.end()}};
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
    const Index action = sees_state ? informed.best({&state, 1}).index : advice.index;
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
  const double first = state_.lower.start_value();
  while (!starts_.empty() && share_.credit() > work_ && !state_.run.cut_short()) {
    const Start& start = starts_[rollouts_++ % starts_.size()];
    Lookup lookup;
    const double before = state_.lower.look_up(start.belief, lookup);
    work_ = 0;
    const std::size_t most_steps = most_steps_;
    back_up(walk(start));
    const double gain = start.mass * (state_.lower.look_up(start.belief, lookup) - before);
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
