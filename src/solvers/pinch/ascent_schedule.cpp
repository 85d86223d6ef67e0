#include "solvers/pinch/ascent_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinch::pinching {
namespace {

constexpr double kLeastShare = 0.025;
constexpr double kMostShare = 2;

/// A gain is of use if this many like it would catch up with the search.
constexpr double kStepsToCatchUp = 5;
/// After so many useless steps, the ascent starts again from the search's controller or, if that is
/// no better, waits until it is.
constexpr int kStallsBeforeRestart = 2;
constexpr int kStallsBeforeWaiting = 5;

}  // namespace

double AscentSchedule::tolerance() const { return 0.007 * state_.gap; }

double AscentSchedule::lower() { return state_.lower.start_value(state_.workspaces.local().lower); }

/// The mean length of the search's vectors, with the seeds counted once.
double AscentSchedule::node_states() const {
  const std::size_t spare_seeds = state_.model.actions() - 1;
  const LowerBound::Size stored = state_.lower.stored();
  return static_cast<double>(stored.values - spare_seeds * state_.model.states()) /
         static_cast<double>(stored.vectors - spare_seeds);
}

/// Evaluating a few nodes, and copying the seeds.
double AscentSchedule::first_price() const {
  constexpr double kMostSweeps = 100;
  return 4 * std::min(state_.steps, kMostSweeps) * node_states() +
         0.25 * state_.model.actions() * state_.model.states();
}

/// A move may double the controller, and evaluates it.
bool AscentSchedule::fits() const {
  const double nodes =
      2.0 * static_cast<double>(std::max(start_size_, ascent_ ? ascent_->size() : 0));
  const double seed_values = 1.0 * state_.model.actions() * state_.model.states();
  const Node& typical = state_.lower.node(state_.lower.starts()[0], 0);
  const double node_bytes = kFixedPointBytesPerValue * node_states() +
                            3.0 * sizeof(Link) * static_cast<double>(typical.links.size());
  const double bytes = nodes * node_bytes + 3 * sizeof(double) * seed_values;
  return state_.run.fits(static_cast<std::size_t>(bytes));
}

void AscentSchedule::pay() {
  price_ = ascent_->take_work();
  credit_ -= price_;
}

void AscentSchedule::restart() {
  if (!ascent_) {
    ascent_.emplace(state_.model, state_.blocks, state_.lower.seeds(), state_.graph.first_corners(),
                    state_.run);
  }
  ascent_->start_from(state_.lower, start_size_, tolerance());
  pay();
  start_size_ = std::max(start_size_, std::min(2 * start_size_, state_.lower.competing().vectors));
  stalls_ = 0;
  ++vain_starts_;
}

void AscentSchedule::step() {
  const double before = ascent_->value();
  ascent_->step(tolerance());
  pay();
  const double gain = ascent_->value() - before;
  const double behind = lower() - ascent_->value();
  const bool useful = kStepsToCatchUp * gain > std::max(behind, tolerance() / 3);
  stalls_ = useful ? 0 : stalls_ + 1;

  // The share follows the ascent's gain for its work, over the search's. Catching up counts
  // for less each time that it ends without a lead.
  const double pace =
      useful ? gain / std::max(recent_narrowing_, 1e-300) * recent_work_ / price_ : 0;
  const double most = std::min(4 * share_, kMostShare / std::max(1, 2 * vain_starts_ - 1));
  const double share = std::max({std::min(pace, most), share_ / 2, kLeastShare});
  credit_ = std::min(credit_, credit_ * share / share_);
  share_ = share;
}

void AscentSchedule::hand_over() {
  const double lead = ascent_->value() - lower();
  if (lead < 1e-6 * tolerance()) return;
  ascent_->give_to(state_.lower);
  lift_ += lead;
  if (lead > tolerance()) vain_starts_ = 0;
}

void AscentSchedule::note_round(double work, double narrowing) {
  total_work_ += work;
  const double kept = std::exp(-3 * work / total_work_);
  recent_work_ = kept * recent_work_ + work;
  recent_narrowing_ = kept * recent_narrowing_ + narrowing - std::exchange(lift_, 0);
  credit_ += share_ * work;
}

void AscentSchedule::spend() {
  if (state_.finite) return;
  if (!ascent_) price_ = first_price();
  while (credit_ > price_ && !state_.run.cut_short() &&
         !state_.run.close_enough({lower(), state_.bounds.upper})) {
    if (!fits()) return;
    const bool overtaken = ascent_ && lower() > ascent_->value() + tolerance();
    if (!ascent_ || (overtaken && stalls_ >= kStallsBeforeRestart)) {
      restart();
    } else if (stalls_ < kStallsBeforeWaiting) {
      step();
    } else {
      credit_ = price_;
      return;
    }
    hand_over();
  }
}

}  // namespace pinch::pinching
