#include "solvers/shared/rising_bound.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "policy/controller.hpp"

namespace pinch {
namespace {

constexpr std::size_t kBackupsPerCompactedVector = 6;
/// Even compactions that gain nothing are worth trying now and then, for the memory that they free.
constexpr std::size_t kLongestCompactionDelay = 8;
/// Of the time so far: what a large policy gets for shrinking at the end.
constexpr double kShrinkingShare = 0.06;

}  // namespace

RisingBound::RisingBound(const Model& model, const Blocks& blocks, Policy blind,
                         const ActionValues& upper, Run& run)
    : model_(&model),
      blocks_(&blocks),
      upper_(&upper),
      run_(&run),
      bound_(model, blocks, std::move(blind), upper),
      workspaces_([&model, &blocks] { return LowerBound::Workspace(model, blocks); }) {}

void RisingBound::retire_others(const std::function<void()>& choose) {
  ++clock_;
  keep({});  // Sets the bound's clock, even if nothing is chosen.
  choose();
  start_value();
  bound_.retire(clock_);
}

std::unique_ptr<Ascent> RisingBound::make_ascent() const {
  return std::make_unique<Ascent>(*model_, *blocks_, bound_.seeds(), *upper_,
                                  [run = run_] { return run->cut_short(); });
}

double RisingBound::mean_length() const {
  const std::size_t spare_seeds = model_->actions() - 1;
  const LowerBound::Size stored = bound_.stored();
  return static_cast<double>(stored.values - spare_seeds * model_->states()) /
         static_cast<double>(stored.vectors - spare_seeds);
}

bool RisingBound::has_room_for_ascent(std::size_t nodes) const {
  const Node& typical = bound_.node(bound_.starts()[0], 0);
  const double node_bytes = kFixedPointBytesPerValue * mean_length() +
                            3.0 * sizeof(Link) * static_cast<double>(typical.links.size());
  const double seed_bytes = 3.0 * sizeof(double) * model_->actions() * model_->states();
  return run_->fits(static_cast<std::size_t>(static_cast<double>(nodes) * node_bytes + seed_bytes));
}

void RisingBound::replace(const Policy& controller, const std::vector<NodeBelief>& beliefs) {
  bound_.replace(std::move(bound_.seeds().stages[0]));
  bound_.adopt(controller.stages[0], [&](Index id) { return SparseView(beliefs[id].belief); });
  next_size_check_ = 0;
  start_value();
}

void RisingBound::compact_if_due(double unsettled) {
  const std::size_t competing = bound_.competing().vectors;
  const std::size_t due = kBackupsPerCompactedVector * compaction_delay_ * competing;
  if (due == 0 || backups_ - backups_at_compaction_ <= due) return;
  backups_at_compaction_ = backups_;
  const double before = start_value();
  if (run_->cut_short() || !has_room_for_ascent(competing)) return;

  const Stage& source = bound_.stage(0);
  std::vector<NodeBelief> beliefs(source.nodes.size());
  const auto recall = [&](Index id) {
    if (beliefs[id].belief.empty())
      beliefs[id].belief.assign(bound_.witness(id).begin(), bound_.witness(id).end());
  };
  for (const Index id : bound_.competitors()) {
    recall(id);
    beliefs[id].mass = 1;
    for (const Link& link : source.nodes[id].links) recall(link.node);
  }
  const Ascent::Closed closed = make_ascent()->close(source, beliefs, 0.01 * unsettled);
  const double after = pinch::start_value(closed.policy, *model_);
  if (after >= before) replace(closed.policy, closed.beliefs);
  const bool paid = after > before + 0.02 * unsettled;
  compaction_delay_ = paid ? 1 : std::min(2 * compaction_delay_, kLongestCompactionDelay);
}

LowerBound::Size RisingBound::policy_size() {
  if (const std::size_t added = bound_.added(); added >= next_size_check_) {
    start_value();
    // It may grow by a quarter before the next count.
    const LowerBound::Size size = bound_.reachable();
    policy_size_ = {size.vectors + size.vectors / 4, size.values + size.values / 4};
    next_size_check_ = added + bound_.stored().vectors / 4 + 100;
  }
  return policy_size_;
}

void RisingBound::reserve_ending(std::size_t bytes, double seconds) {
  constexpr double kFreeingShare = 0.02;  // Of the time that it took to build.
  const LowerBound::Size size = policy_size();
  const double share = kFreeingShare + (size.vectors > kMostPolicyNodes ? kShrinkingShare : 0);
  run_->reserve(size.vectors, size.values, seconds + share * run_->seconds(),
                bytes + bound_.added() * sizeof(Node));
}

std::optional<Policy> RisingBound::smaller_policy(double least_value, double tolerance) {
  constexpr std::size_t kTrivialValues = 2000;
  if (bound_.finite()) return std::nullopt;
  start_value();
  const LowerBound::Size size = bound_.reachable();
  const LowerBound::Size competing = bound_.competing();
  const bool cheap = kBackupsPerCompactedVector * competing.vectors <= backups_ ||
                     competing.values <= kTrivialValues;
  const bool too_large = size.vectors > kMostPolicyNodes;
  const std::size_t most =
      std::min(size.vectors, kMostPolicyNodes - 1 -
                                 std::min<std::size_t>(model_->actions(), kMostPolicyNodes / 2));
  if ((!too_large && (!cheap || run_->cut_short())) || !has_room_for_ascent(most))
    return std::nullopt;

  // Only a time limit needs the clock to decide.
  const double deadline = run_->cut_short() ? (1 + kShrinkingShare) * run_->seconds() : kInfinity;
  const auto stop = [&] {
    return deadline < kInfinity ? run_->seconds() > deadline : run_->cut_short();
  };
  Ascent ascent(*model_, *blocks_, bound_.seeds(), *upper_, stop);
  std::optional<Policy> smallest;
  std::size_t nodes = size.vectors;
  // Evaluating makes equal what were generations of one node, so that the next pass merges them.
  constexpr int kMostPasses = 4;
  const std::size_t first = too_large ? std::min(most, 500 + competing.vectors / 8) : most;
  ascent.start_from(bound_.stage(0), bound_.starts(), {tolerance, first});
  for (int pass = 1; !stop(); ++pass) {
    if (ascent.value() >= least_value) {
      Policy policy =
          reachable_part(ascent.controller(), start_nodes(ascent.controller(), *model_));
      const std::size_t before =
          std::exchange(nodes, std::min(nodes, policy.stages[0].nodes.size()));
      if (nodes < before) smallest = std::move(policy);
      if (too_large || (pass > 1 && nodes == before) || pass == kMostPasses) break;
      ascent.shed_nodes({tolerance, most});
    } else if (!too_large || pass == kMostPasses || !ascent.step({tolerance, most})) {
      break;
    }
  }
  run_->note(fmt::format("closing the policy takes it from {} nodes to {}", size.vectors, nodes));
  return smallest;
}

std::optional<Policy> RisingBound::closed_policy(const Precision& precision) {
  const std::size_t most = std::min(kMostPolicyNodes / 2, bound_.competing().vectors + 1);
  if (!has_room_for_ascent(most)) return std::nullopt;
  Ascent ascent(*model_, *blocks_, bound_.seeds(), *upper_, precision.stop);
  ascent.start_from(bound_.stage(0), bound_.starts(), {precision.tolerance, most});
  return reachable_part(ascent.controller(), start_nodes(ascent.controller(), *model_));
}

Result RisingBound::finish(std::optional<double> upper) && {
  const double target = run_->target_gap();
  const double value = start_value();
  const bool met = run_->close_enough({value, upper});
  const double least = met ? std::min(value, *upper - target) : value - target / 100;
  std::optional<Policy> policy = smaller_policy(least, 1e-3 * target);
  if (!policy) return run_->finish(std::move(bound_).release(), {value, upper});
  const double lower = pinch::start_value(*policy, *model_);
  return run_->finish(std::move(*policy), {lower, upper});
}

}  // namespace pinch
