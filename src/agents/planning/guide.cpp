#include "agents/planning/guide.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include "agents/world.hpp"
#include "bounds/informed_bounds.hpp"
#include "pinch/errors.hpp"
#include "pinch/solve.hpp"

namespace pinch {
namespace {

/// Leaves the rest of a second for closing the policy and laying it out.
constexpr double kSetUpSeconds = 0.8;

/// About the same effort, as `iteration_work` counts it.
constexpr double kSetUpWork = 1e10;
/// A guard for models on which that count is far too low.
constexpr double kLongestSetUpSeconds = 60;

/// Each belief costs a fixed amount, and a scan of its block for each entry of its successors.
std::function<double(const Progress&)> iteration_work(const Model& model) {
  const double blocks = find_blocks(model).size();
  const double entries =
      static_cast<double>(model.data().emissions.nonzeros()) / model.actions() / blocks;
  return [=](const Progress& progress) {
    const double scanned = static_cast<double>(progress.beliefs + 3 * progress.vectors) / blocks;
    return static_cast<double>(progress.beliefs + 100) * (20'000 + entries * scanned);
  };
}

Policy solve_briefly(const Model& model, const GuideOptions& options, double seconds) {
  std::atomic<double> work = 0;
  Request request;
  request.limits.seconds = options.timed ? std::max(seconds, 0.0) : kLongestSetUpSeconds;
  request.limits.interrupted = [&] {
    return work > kSetUpWork || (options.interrupted && options.interrupted());
  };
  if (!options.timed) {
    request.on_progress = [&, count = iteration_work(model)](const Progress& progress) {
      work += count(progress);
    };
  }
  return solve(model, find_method("pinch"), std::move(request)).policy;
}

/// The vectors of the policy's first decision.
Policy leaf_vectors(const Model& model, const Policy& leaf) {
  if (leaf.has_vectors()) return {.blocks = leaf.blocks, .stages = {leaf.first_stage()}};
  const auto* controller = std::get_if<StochasticController>(&leaf.form);
  if (controller == nullptr) {
    throw InputError("a learned table does not value beliefs; give it as `rollout` instead");
  }
  std::vector<Node> nodes;
  for (const StochasticNode& node : controller->nodes) {
    const auto likeliest = std::ranges::max_element(node.moves, {}, &Move::probability);
    nodes.push_back({.action = likeliest->action, .values = node.values});
  }
  return stationary_policy(model.states(), std::move(nodes));
}

}  // namespace

Guide::Guide(const Model& model, const GuideOptions& options)
    : model_(&model), tolerance_(1e-7 * typical_reward(model)) {
  const auto seconds_left = [started = std::chrono::steady_clock::now()] {
    return kSetUpSeconds -
           std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  };
  const Precision precision{.tolerance = tolerance_ / 100, .stop = [&] {
                              return (options.timed && seconds_left() < kSetUpSeconds / 2) ||
                                     (options.interrupted && options.interrupted());
                            }};
  const Policy blind = blind_policy(model, std::nullopt, precision);
  upper_ = std::move(fast_informed_bound(model, std::nullopt, precision).back());

  if (options.leaf) {
    policy_ = leaf_vectors(model, *options.leaf);
  } else {
    policy_ = options.solve ? solve_briefly(model, options, seconds_left())
                            : stationary_policy(model.states(), {});
  }
  // A solution keeps only what its own play can reach, and a search looks beyond that.
  std::vector<Node>& nodes = policy_.stages[0].nodes;
  nodes.insert(nodes.end(), blind.first_stage().nodes.begin(), blind.first_stage().nodes.end());
  lower_.emplace(policy_.stages[0], policy_.blocks);

  if (const ValueBounds start = at_start(); options.leaf && options.leaf->has_vectors() &&
                                            !is_controller(*options.leaf) && start.settled()) {
    spread_ = start.upper - start_value(blind, model);
  }
}

ValueBounds Guide::bounds_at(SparseView belief, Scratch& scratch) const {
  const Best best = lower_->best(belief, scratch.lower);
  const double upper =
      spread_ ? best.value + *spread_ : std::ranges::max(upper_by_action(belief, scratch));
  const bool met = upper - best.value <= tolerance_;
  return {best.value, met ? best.value : upper, lower_->stage().nodes[best.node].action};
}

std::span<const double> Guide::upper_by_action(SparseView belief, Scratch& scratch) const {
  scratch.upper.resize(upper_.stride());
  if (spread_) {
    std::ranges::fill(scratch.upper, bounds_at(belief, scratch).upper);
  } else {
    upper_.mix(belief, nullptr, scratch.upper.data());
  }
  return std::span(scratch.upper).first(upper_.width());
}

ValueBounds Guide::at_start() const {
  Scratch scratch;
  ValueBounds mean;
  for (const auto& [probability, belief] : model_->roots()) {
    const ValueBounds root = bounds_at(belief, scratch);
    mean.lower += probability * root.lower;
    mean.upper += probability * root.upper;
  }
  return mean;
}

}  // namespace pinch
