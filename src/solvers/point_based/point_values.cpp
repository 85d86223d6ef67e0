#include "solvers/point_based/point_values.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bounds/point_backup.hpp"

namespace pinch {

PointValues::PointValues(const Model& model, const BeliefOptions& options, Run& run)
    : PointValues(model, options, run, blind_policy(model, std::nullopt, run.precision())) {}

PointValues::PointValues(const Model& model, const BeliefOptions& options, Run& run, Policy blind)
    : model_(&model),
      run_(&run),
      beliefs_(model, options, run),
      upper_(qmdp_bound(model, std::nullopt, run.precision())),
      lower_(model, beliefs_.blocks(), std::move(blind), upper_, run) {}

void PointValues::begin_round() {
  lookups_.resize(beliefs_.size());
  values_.resize(beliefs_.size());
  parallel_ranges(beliefs_.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      values_[index] = lower_.look_up(beliefs_[index], lookups_[index]);
    }
  });
  lower_.retire_others([&] {
    for (const Lookup& lookup : lookups_) lower_.keep(lookup);
  });
}

double PointValues::gain(std::size_t index) {
  return lower_.look_up(beliefs_[index], lookups_[index]) - values_[index];
}

double PointValues::negligible_gain(std::size_t index) const {
  return std::max(run_->target_gap() * (1 - model_->discount()) / 4,
                  1e-14 * std::abs(values_[index]));
}

std::optional<Node> PointValues::back_up(std::size_t index) {
  return back_up_above(*lower_, upper_[0], beliefs_[index], values_[index] + negligible_gain(index),
                       lower_.workspace());
}

void PointValues::offer(std::size_t index, Node node) {
  const SparseView belief = beliefs_[index];
  if (value_at(node, belief, beliefs_.blocks(), 0) > lower_.look_up(belief, lookups_[index])) {
    lower_->add(std::move(node), 0, belief);
  }
}

void PointValues::end_round(std::size_t backups, double largest_gain) {
  if (largest_gain > 0 && !run_->cut_short()) {
    begin_round();
    lower_.count_backups(backups);
    lower_.compact_if_due(largest_gain / (1 - model_->discount()));
  }
  lower_.reserve_ending(0);
}

bool PointValues::report(std::int64_t round, std::optional<double> upper) {
  return run_->report(
      {round, {start_value(), upper}, lower_->competing().vectors, beliefs_.size()});
}

Result PointValues::finish(std::optional<double> upper) && {
  return std::move(lower_).finish(upper);
}

}  // namespace pinch
