#include "solvers/point_based/pbvi.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "policy/controller.hpp"
#include "solvers/point_based/point_values.hpp"

namespace pinch {
namespace {

struct PbviOptions {
  BeliefOptions beliefs;
  Index rounds = 10;
};

class Pbvi {
 public:
  Pbvi(const Model& model, Run& run, const PbviOptions& options)
      : model_(model), run_(run), options_(options), points_(model, options.beliefs, run) {}

  Result solve() {
    BeliefSet& beliefs = points_.beliefs();
    if (beliefs.complete()) measure_density();
    bool settled = false;
    Index since_expansion = 0;
    for (std::int64_t round = 0; !points_.report(round, upper_); ++round) {
      if (beliefs.complete() && settled) break;
      if (!beliefs.complete() && (settled || since_expansion == options_.rounds)) {
        beliefs.expand();
        if (beliefs.complete()) measure_density();
        since_expansion = 0;
      }
      settled = !play_round();
      ++since_expansion;
    }
    return std::move(points_).finish(upper_);
  }

 private:
  /// Beyond 1 - discount, the bound says less than the rewards alone do.
  void measure_density() { density_ = points_.beliefs().density(1 - model_.discount()); }

  /// Backs up every belief against the same vectors, and returns whether any has gained.
  bool play_round() {
    points_.begin_round();
    const double start = points_.start_value();
    const std::size_t count = points_.beliefs().size();
    std::vector<std::optional<Node>> nodes(count);
    parallel_for(count, 4, [&](std::size_t index) {
      if (!run_.cut_short()) nodes[index] = points_.back_up(index);
    });
    double largest = 0;
    double residual = 0;
    for (std::size_t index = 0; index < count && !run_.cut_short(); ++index) {
      residual = std::max(residual, points_.negligible_gain(index));
      if (!nodes[index]) continue;
      points_.offer(index, std::move(*nodes[index]));
      largest = std::max(largest, points_.gain(index));
    }
    if (density_ && !run_.cut_short()) bound_from_above(start, std::max(largest, residual));
    points_.end_round(count, largest);
    return largest > 0;
  }

  void bound_from_above(double start, double residual) {
    const double steps = 1 / (1 - model_.discount());
    const double ceiling = model_.max_reward() * steps;
    const double range = ceiling - worst_value(model_, kInfinity);
    upper_ = std::min(upper_.value_or(ceiling), start + (residual + *density_ * range) * steps);
  }

  const Model& model_;
  Run& run_;
  PbviOptions options_;
  PointValues points_;
  std::optional<double> density_;
  std::optional<double> upper_;
};

}  // namespace

Method pbvi_method() {
  const auto options = std::make_shared<PbviOptions>();
  Method method{
      "pbvi",
      "Lower bound from backups at a set of beliefs, and an upper one if the set is dense.",
      {.lower_bound = true, .beliefs = true},
      [options](const Model& model, Run& run) { return Pbvi(model, run, *options).solve(); },
      options->beliefs.options()};
  method.options.push_back(
      count_option("rounds", "Rounds of backups between expansions", options->rounds, 1));
  return method;
}

}  // namespace pinch
