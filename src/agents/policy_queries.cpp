#include "pinch/policy_queries.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include <fmt/format.h>

#include "agents/require_fit.hpp"
#include "agents/vector_agent.hpp"
#include "base/parallel.hpp"
#include "kernels/batch_scan.hpp"
#include "policy/forbidden_actions.hpp"

namespace pinch {
namespace {

/// A scan of every vector at every state beats the tree, unless beliefs or vectors are sparse.
bool worth_scanning(std::span<const double> beliefs, const Stage& stage, std::size_t states) {
  constexpr std::size_t kSamples = 4;
  const std::size_t count = beliefs.size() / states;
  if (count < kSamples) return false;
  std::size_t filled = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const std::span belief = beliefs.subspan(sample * count / kSamples * states, states);
    filled += states - std::ranges::count(belief, 0.0);
  }
  constexpr std::size_t kTreeCost = 16;  // For each state of a belief, beside the scan's.
  if (filled * kTreeCost < kSamples * states) return false;

  std::size_t stored = 0;
  for (const Node& node : stage.nodes) stored += node.values.size();
  const std::size_t cells = stage.nodes.size() * states;
  constexpr std::size_t kFewVectorsInBatch =
      1024;  // Cheaper than sorting a belief into its blocks.
  constexpr std::size_t kMostCells = 1 << 24;
  return cells <= 2 * stored || (stage.nodes.size() <= kFewVectorsInBatch && cells <= kMostCells);
}

/// Its winners are actions if that is all that is wanted, and otherwise nodes.
BatchScan scan_of(const Stage& stage, const Blocks& blocks, bool actions_only) {
  std::vector<Index> labels;
  std::vector<std::vector<double>> widened(stage.nodes.size());
  std::vector<std::span<const double>> vectors;
  for (const Node& node : stage.nodes) {
    labels.push_back(actions_only ? node.action : static_cast<Index>(vectors.size()));
    std::vector<double>& values = widened[vectors.size()];
    for (const Index state : blocks.states(kWhole)) {
      if (node.block != kWhole) values.push_back(value_at(node, state, blocks, stage.outside));
    }
    vectors.emplace_back(node.block == kWhole ? node.values : values);
  }
  return {vectors, labels};
}

}  // namespace

struct PolicyQueries::Shared {
  const Model* model;
  std::shared_ptr<const Policy> policy;
  std::shared_ptr<const PolicyValues> values;  ///< Of alpha vectors.
  std::function<std::unique_ptr<Agent>()> make_agent;
  bool has_rules = false;  ///< Whether actions can be forbidden, so that the best may not do.

  /// The layout of a stage, which is kept until another is asked for.
  std::shared_ptr<const BatchScan> scan(const Stage& stage, bool actions_only) const {
    const std::lock_guard lock(mutex_);
    const std::pair wanted(&stage, actions_only);
    if (scanned_ != wanted) {
      scan_ = std::make_shared<BatchScan>(scan_of(stage, policy->blocks, actions_only));
    }
    scanned_ = wanted;
    return scan_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::pair<const Stage*, bool> scanned_;
  mutable std::shared_ptr<const BatchScan> scan_;
};

/// What one thread needs. It trusts the beliefs.
class PolicyQueries::Worker {
 public:
  explicit Worker(const Shared& shared) : shared_(&shared) {}

  Index action(SparseView belief, Index step) {
    if (!shared_->values || shared_->has_rules) return agent_at(belief, step).act();
    const StageValue& stage = stage_value(step);
    return stage.stage().nodes[stage.best(belief, scratch_).node].action;
  }

  double value(SparseView belief, Index step) {
    const Model& model = *shared_->model;
    if (shared_->values) {
      const StageValue& stage = stage_value(step);
      Best best = stage.best(belief, scratch_);
      if (shared_->has_rules) {
        best = best_allowed_node(best, stage.stage(), belief, shared_->policy->blocks,
                                 model.at_step(step));
      }
      return model.in_own_units(best.value);
    }
    if (const auto* controller = std::get_if<StochasticController>(&shared_->policy->form)) {
      return model.in_own_units(best_node(*controller, belief).value);
    }
    return action_values(belief, step)[action(belief, step)];
  }

  std::vector<double> action_values(SparseView belief, Index step) {
    Agent& agent = agent_at(belief, step);
    agent.act();
    std::vector<double> values;
    for (const std::optional<double>& value : agent.action_values()) {
      values.push_back(shared_->model->in_own_units(value.value_or(-kInfinity)));
    }
    return values;
  }

  /// Answers the beliefs from `begin` up to `end`, by the scan wherever that is sure.
  void answer(const BeliefBatch& batch, std::size_t begin, std::size_t end, const BatchScan* scan) {
    const Index states = shared_->model->states();
    const std::span beliefs = batch.beliefs.subspan(begin * states, (end - begin) * states);
    winners_.assign(end - begin, kNone);
    if (scan != nullptr) scan->find_winners(beliefs, winners_, scan_scratch_);
    const Stage& stage = shared_->policy->stages[stage_at_step(*shared_->policy, batch.step)];
    for (std::size_t row = begin; row < end; ++row) {
      const std::span belief = batch.beliefs.subspan(row * states, states);
      const Index winner = winners_[row - begin];
      if (winner == kNone) {
        answer_one(batch, row, checked(belief, row));
      } else if (!batch.values.empty()) {
        const Node& node = stage.nodes[winner];
        if (!batch.actions.empty()) batch.actions[row] = node.action;
        batch.values[row] = shared_->model->in_own_units(
            value_at(node, checked(belief, row), shared_->policy->blocks, stage.outside));
      } else if (!batch.actions.empty()) {
        batch.actions[row] = winner;
      }
    }
  }

 private:
  const StageValue& stage_value(Index step) const {
    return shared_->values->stages[stage_at_step(*shared_->policy, step)];
  }

  Agent& agent_at(SparseView belief, Index step) {
    if (!chooses_by_belief(*shared_->policy)) {
      throw InputError(
          "this policy acts on its own memory and not on a belief, so play it instead");
    }
    stage_at_step(*shared_->policy, step);
    if (!agent_) agent_ = shared_->make_agent();
    agent_->resume(belief, step, Random(0));
    return *agent_;
  }

  SparseView checked(std::span<const double> dense, std::size_t row) {
    belief_.clear();
    for (Index state = 0; state < dense.size(); ++state) {
      if (dense[state] != 0) belief_.push_back({state, dense[state]});
    }
    try {
      check_belief(*shared_->model, belief_, "");
    } catch (const InputError& error) {
      throw InputError(fmt::format("beliefs[{}]{}", row, error.what()));
    }
    return belief_;
  }

  void answer_one(const BeliefBatch& batch, std::size_t row, SparseView belief) {
    if (!batch.actions.empty()) batch.actions[row] = action(belief, batch.step);
    if (!batch.values.empty()) batch.values[row] = value(belief, batch.step);
    if (batch.action_values.empty()) return;
    std::ranges::copy(action_values(belief, batch.step),
                      &batch.action_values[row * shared_->model->actions()]);
  }

  const Shared* shared_;
  std::unique_ptr<Agent> agent_;
  StageValue::Scratch scratch_;
  Belief belief_;
  std::vector<Index> winners_;
  BatchScan::Scratch scan_scratch_;
};

PolicyQueries::PolicyQueries(const Model& model, const std::shared_ptr<const Policy>& policy) {
  auto shared = std::make_unique<Shared>();
  shared->model = &model;
  shared->policy = policy;
  shared->has_rules = model.has_forbidden_actions();
  require_fit(*policy, model);
  if (policy->has_vectors()) shared->values = std::make_shared<const PolicyValues>(policy);
  if (policy->has_vectors() && !shared->has_rules) {
    shared->make_agent = [&model, values = shared->values] {
      return make_vector_agent(model, values, false);
    };
  } else {
    shared->make_agent = policy_player(model, policy).make_agent;
  }
  worker_ = std::make_unique<Worker>(*shared);
  shared_ = std::move(shared);
}

PolicyQueries::~PolicyQueries() = default;

Index PolicyQueries::action(SparseView belief, Index step) {
  check_belief(*shared_->model, belief);
  return worker_->action(belief, step);
}

double PolicyQueries::value(SparseView belief, Index step) {
  check_belief(*shared_->model, belief);
  return worker_->value(belief, step);
}

std::vector<double> PolicyQueries::action_values(SparseView belief, Index step) {
  check_belief(*shared_->model, belief);
  return worker_->action_values(belief, step);
}

void PolicyQueries::answer(const BeliefBatch& batch) const {
  const Model& model = *shared_->model;
  const std::size_t count = batch.beliefs.size() / model.states();
  const auto fits = [&](std::size_t size, std::size_t each) {
    return size == 0 || size == count * each;
  };
  if (!fits(batch.beliefs.size(), model.states()) || !fits(batch.actions.size(), 1) ||
      !fits(batch.values.size(), 1) || !fits(batch.action_values.size(), model.actions())) {
    throw InputError("a batch needs a number for each state of each belief, and room to match");
  }
  const Policy& policy = *shared_->policy;
  const Stage& stage = policy.stages[stage_at_step(policy, batch.step)];
  const bool scans = policy.has_vectors() && !shared_->has_rules && batch.action_values.empty() &&
                     worth_scanning(batch.beliefs, stage, model.states());
  const std::shared_ptr<const BatchScan> scan =
      scans ? shared_->scan(stage, batch.values.empty()) : nullptr;
  const std::size_t piece = std::clamp<std::size_t>(4096 / model.states() / 64 * 64, 64, 1024);
  PerThread<Worker> workers([&] { return Worker(*shared_); });
  parallel_for((count + piece - 1) / piece, 1, [&](std::size_t index) {
    if (batch.interrupted && batch.interrupted()) return;
    workers.local().answer(batch, index * piece, std::min(count, (index + 1) * piece), scan.get());
  });
}

bool chooses_by_belief(const Policy& policy) {
  return policy.has_vectors() || std::holds_alternative<LookaheadValues>(policy.form);
}

Index stage_at_step(const Policy& policy, Index step) {
  if (!policy.finite) return 0;
  const auto horizon = static_cast<Index>(policy.stages.size());
  if (step < horizon) return horizon - 1 - step;
  throw InputError(fmt::format("`step` must be below the horizon of {}, not {}", horizon, step));
}

}  // namespace pinch
