#include "solvers/pinch/occupancy.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "solvers/pinch/tuning.hpp"

namespace pinch::pinching {
namespace {

double choice_gap(const BeliefGraph& graph, Index id, Index action, double discount) {
  const Point& point = graph.point(id);
  const double upper = graph.upper(id)[action];
  if (point.choices.empty() || !point.choices[action].expanded) {
    return std::max(0.0, upper - point.lookup.best.value);
  }
  return std::max(0.0, upper - point.choices[action].lower(discount));
}

}  // namespace

inline void Occupancy::deliver(Index point, Index action, double mass) {
  auto& [index, gap] = memos_[place_of(point, action)];
  if (index == kNone) {
    index = static_cast<Index>(visits_.size());
    visits_.push_back({.point = point, .action = action, .gap = gap * unit_});
  }
  Visit& visit = visits_[index];
  visit.mass += mass;
  visit.pending += mass;
  if (!visit.queued && visit.pending > tuning::kShareWorthPassing * visit.mass &&
      visit.pending * visit.gap > faint_) {
    visit.queued = true;
    queue_.push_back(index);
  }
}

void Occupancy::spread(const BeliefGraph& graph, std::span<const Entry> roots, double gap) {
  for (const Visit& visit : visits_) {
    memos_[place_of(visit.point, visit.action)].visit = kNone;
  }
  if (unit_ == 0) unit_ = gap;
  memos_.resize(place_of(graph.size(), 0), {.gap = static_cast<float>(2 * gap / unit_)});
  // However thinly the mass is spread, most of the gap must lie above the cut.
  faint_ = gap * std::min(tuning::kFaintestVisit, 0.1 / static_cast<double>(1 + visits_.size()));
  visits_.clear();
  double time = 0;
  double unfinished = 0;
  const auto share_left = [&](const Visit& visit) { return std::min(1.0, visit.gap / gap); };
  for (const auto& [root, mass] : roots) deliver(root, graph.best_action(root), mass);

  while (!queue_.empty()) {
    for (const Index index : std::exchange(queue_, {})) {
      Visit& visit = visits_[index];
      visit.queued = false;
      const double mass = model_->discount() * std::exchange(visit.pending, 0);
      const Point& point = graph.point(visit.point);
      const Index action = visit.action;
      if (point.choices.empty() || !point.choices[action].expanded) {
        if (point.origin.points.empty()) unfinished += mass * share_left(visit);
        // No time passes here, but the discount does no harm to a rough figure.
        for (const auto& [next, weight] : point.origin.points) deliver(next, action, mass * weight);
        continue;
      }
      time += mass;
      for (const Edge& edge : point.choices[action].edges) {
        for (const auto& [next, weight] : edge.mixture.points) {
          deliver(next, edge.action, mass * edge.probability * weight);
        }
      }
    }
  }
  for (const Visit& visit : visits_) unfinished += visit.pending * share_left(visit);
  // What is unfinished goes on as the whole did. Its gaps are rough, so half may be nearly all.
  steps_ = unfinished < 0.5 ? (1 + time) / (1 - 2 * unfinished) : kInfinity;
}

void Occupancy::weigh(const BeliefGraph& graph) {
  parallel_for(visits_.size(), 256, [&](std::size_t index) {
    Visit& visit = visits_[index];
    visit.gap = choice_gap(graph, visit.point, visit.action, model_->discount());
    memos_[place_of(visit.point, visit.action)].gap =
        static_cast<float>(std::min(visit.gap / unit_, 1e30));
  });
}

double Occupancy::leak(const BeliefGraph& graph, const Mixture& mixture, Index action,
                       double gap) const {
  double explained = 0;
  for (const auto& [point, weight] : mixture.points) {
    const std::size_t key = place_of(point, action);
    const bool visited = key < memos_.size() && memos_[key].visit != kNone;
    explained += weight * (visited ? visits_[memos_[key].visit].gap
                                   : choice_gap(graph, point, action, model_->discount()));
  }
  return std::max(0.0, gap - explained);
}

}  // namespace pinch::pinching
