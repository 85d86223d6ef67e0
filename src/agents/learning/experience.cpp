#include "agents/learning/experience.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/belief.hpp"

namespace pinch {
namespace {

/// Stands in for a discount of one, at which waiting would tie with progress.
constexpr double kLargestDiscount = 0.999;

/// The mean outcome of each action in each row.
struct SampledModel {
  std::vector<std::size_t> counts;
  std::vector<double> rewards;
  SparseMatrix transitions;  ///< What a row lacks of one is the chance that the episode is over.
};

SampledModel sampled_model(const Experience& experience, std::span<const Index> labels, Index rows,
                           std::size_t actions) {
  SampledModel model{std::vector<std::size_t>(rows * actions), std::vector<double>(rows * actions)};
  const auto pair_of = [&](Index moment) {
    return labels[moment] * actions + experience.action(moment);
  };
  for (Index moment = 0; moment < experience.size(); ++moment) {
    if (!experience.acted(moment)) continue;
    ++model.counts[pair_of(moment)];
    model.rewards[pair_of(moment)] += experience.reward(moment);
  }
  std::vector<std::size_t> ends(model.counts.size());
  std::exclusive_scan(model.counts.begin(), model.counts.end(), ends.begin(), std::size_t{0});
  std::vector<Index> successors(experience.size());
  for (Index moment = 0; moment < experience.size(); ++moment) {
    if (!experience.acted(moment)) continue;
    successors[ends[pair_of(moment)]++] = experience.over(moment + 1) ? kNone : labels[moment + 1];
  }

  SparseAccumulator sums(rows);
  SparseVector row;
  for (std::size_t pair = 0; pair < ends.size(); ++pair) {
    const double share = 1 / std::max(1.0, static_cast<double>(model.counts[pair]));
    for (std::size_t at = ends[pair] - model.counts[pair]; at < ends[pair]; ++at) {
      if (successors[at] != kNone) sums.add(successors[at], share);
    }
    sums.drain(row);
    model.transitions.add_row(row);
    model.rewards[pair] *= share;
  }
  return model;
}

/// Returns the row's new value.
double back_up(const SampledModel& model, std::size_t first_pair, double discount,
               std::span<const double> values, std::vector<double>& row) {
  double best = -kInfinity;
  double worst = kInfinity;
  for (std::size_t action = 0; action < row.size(); ++action) {
    const std::size_t pair = first_pair + action;
    if (model.counts[pair] == 0) continue;
    row[action] = model.rewards[pair] + discount * dot(model.transitions.row(pair), values);
    best = std::max(best, row[action]);
    worst = std::min(worst, row[action]);
  }
  if (best < worst) return std::ranges::max(row);
  for (std::size_t action = 0; action < row.size(); ++action) {
    if (model.counts[first_pair + action] == 0) row[action] = worst - 1e-6 * std::abs(worst);
  }
  return best;
}

}  // namespace

void Experience::add(Index action, const Feedback& feedback) {
  symbols_.push_back(action);
  symbols_.push_back(feedback.observation);
  rewards_.push_back(feedback.reward);
  over_ = feedback.over;
}

void Experience::end() {
  symbols_.push_back(over_ ? kOver : kNone);
  rewards_.push_back(0);
}

std::size_t Experience::keep_last(std::size_t moments) {
  if (size() <= moments) return 0;
  std::size_t dropped = size() - moments;
  while (dropped < size() && !first(dropped)) ++dropped;
  if (dropped == size()) {
    while (!first(--dropped)) {
    }
  }
  symbols_.erase(symbols_.begin(), symbols_.begin() + static_cast<std::ptrdiff_t>(2 * dropped));
  rewards_.erase(rewards_.begin(), rewards_.begin() + static_cast<std::ptrdiff_t>(dropped));
  return dropped;
}

bool ReplaySchedule::count_episode() {
  constexpr double kGrowth = 1.2;
  constexpr std::size_t kLongestWait = 2'000'000;
  if (++episodes_ < due_ && steps_ < kLongestWait) return false;
  due_ = kGrowth * episodes_;
  steps_ = 0;
  return true;
}

ReplayValues::ReplayValues(const Task& task, const Experience& experience,
                           std::span<const Index> labels, std::vector<ActionTable::Row>& rows)
    : experience_(&experience),
      labels_(labels),
      discount_(task.discount < 1 ? task.discount : kLargestDiscount) {
  constexpr std::size_t kMostProducts = 50'000'000;
  constexpr double kSettled = 1e-7;
  const SampledModel model =
      sampled_model(experience, labels, static_cast<Index>(rows.size()), task.actions);
  for (const ActionTable::Row& row : rows) values_.push_back(std::ranges::max(row.values));
  const std::size_t products = model.transitions.nonzeros() + 4 * model.transitions.rows();
  for (std::size_t done = 0; done < kMostProducts; done += products) {
    bool settled = true;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double value = back_up(model, row * task.actions, discount_, values_, rows[row].values);
      settled = settled && std::abs(value - values_[row]) <= kSettled * std::abs(value);
      values_[row] = value;
    }
    if (settled) break;
  }
}

}  // namespace pinch
