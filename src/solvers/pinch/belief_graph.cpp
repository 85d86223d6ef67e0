#include "solvers/pinch/belief_graph.hpp"

#include <algorithm>
#include <utility>

#include "base/iteration.hpp"
#include "model/twin_actions.hpp"

namespace pinch::pinching {
namespace {

bool can_lose_track(const Model& model, Index state, BeliefUpdater& updater) {
  const Entry corner{state, 1};
  for (Index action = 0; action < model.actions(); ++action) {
    if (model.transitions(action, state).size() == 1) continue;
    for (const Successor& next : updater.successors({&corner, 1}, action)) {
      if (next.belief.size() > 1) return true;
    }
  }
  return false;
}

std::vector<bool> find_certain_states(const Model& model) {
  const std::vector<const Model*> phases = model.phases();
  std::vector<bool> certain(model.states(), true);
  bool changed = false;
  for (const Model* phase : phases) {
    BeliefUpdater updater(*phase);
    for (Index state = 0; state < model.states(); ++state) {
      certain[state] = certain[state] && !can_lose_track(*phase, state, updater);
      changed = changed || !certain[state];
    }
  }
  const auto is_certain = [&](const Entry& next) -> bool { return certain[next.index]; };
  const auto update = [&](Index state) {
    for (const Model* phase : phases) {
      for (Index action = 0; certain[state] && action < model.actions(); ++action) {
        if (std::ranges::all_of(phase->transitions(action, state), is_certain)) continue;
        certain[state] = false;
        changed = true;
      }
    }
  };
  while (std::exchange(changed, false)) {
    for (Index state = 0; state < model.states(); ++state) update(state);
    for (Index state = model.states(); state-- > 0;) update(state);
  }
  return certain;
}

}  // namespace

BeliefGraph::BeliefGraph(const Model& model, const Blocks& blocks, ActionValues corners,
                         bool finite, bool folds_corners)
    : model_(&model),
      blocks_(&blocks),
      discount_(model.discount()),
      finite_(finite),
      folds_corners_(folds_corners),
      certain_(folds_corners ? find_certain_states(model) : std::vector<bool>()),
      twins_(first_twins(model, blocks)),
      first_corners_(std::move(corners)),
      sources_end_(first_corners_.size() * model.states()),
      values_(first_corners_.size() * model.states(), model.actions()),
      sets_(first_corners_.size() * blocks.size()),
      no_points_(blocks, kWhole, 0) {
  for (Index state = 0; state < model.states(); ++state) corner_beliefs_.push_back({state, 1});
  for (Index stage = 0; stage < first_corners_.size(); ++stage) {
    for (Index state = 0; state < model.states(); ++state) {
      points_.push_back({.belief = {&corner_beliefs_[state], 1},
                         .stage = stage,
                         .block = blocks.block_of(state)});
      std::ranges::copy(first_corners_[stage][state], values_[corner(stage, state)].begin());
    }
  }
}

std::span<Choice> BeliefGraph::choices(Index id) {
  points_[id].choices.resize(model_->actions());
  return points_[id].choices;
}

Index BeliefGraph::best_action(Index id) const {
  return static_cast<Index>(std::max_element(upper(id).begin(), upper(id).end()) -
                            upper(id).begin());
}

Index BeliefGraph::find(SparseView belief, Index stage) const {
  if (belief.size() == 1) return static_cast<Index>(corner(stage, belief[0].index));
  const auto found = by_fingerprint_.find(fingerprint(belief) + stage);
  return found == by_fingerprint_.end() ? kNone : found->second;
}

Index BeliefGraph::add(Belief belief, Index stage, Mixture origin) {
  const Index id = size();
  by_fingerprint_.emplace(fingerprint(belief) + stage, id);
  const SparseView stored = beliefs_.emplace_back(std::move(belief));
  const Index block = blocks_->block_of(stored);
  std::unique_ptr<PointSet>& set = sets_[region(stage, block)];
  if (!set) set = std::make_unique<PointSet>(*blocks_, block, 1 + model_->actions());

  Index& sources_end = sources_end_.emplace_back();
  for (const Entry& term : origin.points) sources_end = std::max(sources_end, term.index + 1);
  values_.resize(id + 1);
  std::vector<double> sums;
  value(origin, sums);
  std::copy_n(sums.begin(), model_->actions(), values_[id].begin());
  points_.push_back({.belief = stored,
                     .stage = stage,
                     .block = block,
                     .slot = set->add(id, stored),
                     .origin = std::move(origin)});
  refresh_depths(id, sums);
  return id;
}

Mixture BeliefGraph::to_mixture(const Decomposition& parts, const PointSet& set, Index stage,
                                Workspace& workspace) const {
  workspace.folded.clear();
  const auto folds = [&](const Entry& part) {
    return folds_corners_ && (part.value < negligible_ || certain_[part.index]);
  };
  for (const Entry& part : parts.corners) {
    if (folds(part)) workspace.folded.push_back(part);
  }
  Mixture mixture;
  mixture.points.reserve(parts.points.size() + parts.corners.size() - workspace.folded.size());
  for (const auto& [slot, weight] : parts.points) mixture.points.push_back({set.id(slot), weight});
  for (const Entry& part : parts.corners) {
    if (folds(part)) continue;
    mixture.points.push_back({static_cast<Index>(corner(stage, part.index)), part.value});
  }
  if (!workspace.folded.empty()) {
    mixture.settled.resize(values_.stride());
    values_.mix(workspace.folded, nullptr, mixture.settled.data(), corner(stage, 0));
  }
  return mixture;
}

Mixture BeliefGraph::mix(SparseView belief, Index stage, double lower, const Mixture& earlier,
                         int passes, Workspace& workspace) const {
  if (const Index id = find(belief, stage); id != kNone) {
    const Entry whole{id, 1};
    Mixture mixture = mix_from({&whole, 1}, belief, stage, workspace);
    mixture.exact = true;
    return mixture;
  }
  const Index block = blocks_->block_of(belief);
  const std::unique_ptr<PointSet>& set = sets_[region(stage, block)];
  workspace.hints.clear();
  for (const Entry& term : earlier.points) {
    const Point& used = points_[term.index];
    if (used.slot != kNone && used.block == block) workspace.hints.push_back(used.slot);
  }
  workspace.sums.resize(values_.stride());
  values_.mix(belief, nullptr, workspace.sums.data(), corner(stage, 0));
  const PointSet& points = set ? *set : no_points_;
  const Decomposition& parts = workspace.interpolator.decompose(
      points,
      {belief, std::span(workspace.sums).first(model_->actions()), lower, workspace.hints, passes});
  return to_mixture(parts, points, stage, workspace);
}

Mixture BeliefGraph::mix_from(SparseView weights, SparseView belief, Index stage,
                              Workspace& workspace) const {
  if (belief.size() == 1) return {.points = {{find(belief, stage), 1}}, .exact = true};
  if (weights.size() == 1 && std::ranges::equal(points_[weights[0].index].belief, belief)) {
    return {.points = {{weights[0].index, 1}}, .exact = true};
  }
  // Points of one mixture share a set: that of the belief's block, or a trimmed belief's.
  const PointSet* set = &no_points_;
  std::vector<Entry> by_slot;
  for (const auto& [id, weight] : weights) {
    const Point& used = points_[id];
    if (used.slot == kNone || used.stage != stage) continue;
    const PointSet* home = sets_[region(stage, used.block)].get();
    if (by_slot.empty()) set = home;
    if (home == set) by_slot.push_back({used.slot, weight});
  }
  return to_mixture(workspace.interpolator.decompose_by(*set, by_slot, belief), *set, stage,
                    workspace);
}

void BeliefGraph::expand(
    const Point& point, Index action, Choice& choice, const LowerBound& lower, Workspace& workspace,
    const std::function<Mixture(const Successor&, double)>& make_mixture) const {
  choice.expanded = true;
  choice.reward = lower.immediate_value(point.belief, point.stage, action);
  if (next_stage(point) == kNone) return;

  BeliefUpdater& updater = lower.workspace_at(point.stage, workspace.lower).updater;
  const auto successors = updater.successors(point.belief, action);
  choice.lookups.resize(successors.size());
  lower.look_up(successors, next_stage(point), choice.lookups, workspace.lower);
  choice.edges.reserve(successors.size());
  for (const Successor& next : successors) {
    const double least = choice.lookups[choice.edges.size()].best.value;
    choice.edges.push_back({.observation = next.observation,
                            .probability = next.probability,
                            .mixture = make_mixture(next, least)});
  }
  value(choice, workspace.sums);
}

Entry BeliefGraph::value(const Mixture& mixture, std::vector<double>& sums) const {
  sums.resize(values_.stride());
  const double* settled = mixture.settled.empty() ? nullptr : mixture.settled.data();
  const Index action = values_.mix(mixture.points, settled, sums.data());
  return {action, sums[action]};
}

double BeliefGraph::value(Choice& choice, std::vector<double>& sums) const {
  double future = 0;
  for (Edge& edge : choice.edges) {
    const Entry best = value(edge.mixture, sums);
    edge.action = best.index;
    edge.upper = best.value;
    future += edge.probability * edge.upper;
  }
  return backed_up(choice.reward, future);
}

double BeliefGraph::backed_up(double reward, double future) const {
  const double total = reward + discount_ * future;
  return discount_ == 1 && !finite_ ? with_margin(total) : total;
}

}  // namespace pinch::pinching
