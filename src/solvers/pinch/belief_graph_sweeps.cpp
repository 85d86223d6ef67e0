// The part of `BeliefGraph` that lowers the bounds through the weights that it has.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/horizon_sweeps.hpp"
#include "base/iteration.hpp"
#include "base/parallel.hpp"
#include "solvers/pinch/belief_graph.hpp"

namespace pinch::pinching {
namespace {

constexpr std::size_t kPointsPerJob = 64;

void copy_row(std::span<const double> from, std::span<double> to) {
  std::ranges::copy(from, to.begin());
}

void prefetch(const Mixture& mixture) {
  __builtin_prefetch(mixture.points.data());
  __builtin_prefetch(mixture.settled.data());
}

}  // namespace

void BeliefGraph::refresh_depths(Index id, std::vector<double>& sums) {
  const Point& point = points_[id];
  if (point.slot == kNone) return;
  PointSet& set = *sets_[region(point.stage, point.block)];
  sums.resize(values_.stride());
  const Index top = values_.mix(point.belief, nullptr, sums.data(), corner(point.stage, 0));
  set.set_depth(point.slot, 0, sums[top] - std::ranges::max(upper(id)));
  for (Index action = 0; action < model_->actions(); ++action) {
    set.set_depth(point.slot, 1 + action, sums[action] - upper(id)[action]);
  }
}

void BeliefGraph::refresh_depths(std::span<const Index> ids) {
  parallel_ranges(ids.size(), kPointsPerJob, [&](std::size_t begin, std::size_t end) {
    std::vector<double> sums;
    for (const Index id : ids.subspan(begin, end - begin)) refresh_depths(id, sums);
  });
}

void BeliefGraph::refresh_all_depths() {
  std::vector<Index> ids(beliefs_.size());
  std::iota(ids.begin(), ids.end(), corners());
  refresh_depths(ids);
}

Choice* BeliefGraph::expansion(Index id, Index action) {
  Point& point = points_[id];
  if (point.choices.empty()) return nullptr;
  Choice& twin = point.choices[twins_[std::size_t{point.block} * point.choices.size() + action]];
  if (twin.expanded) return &twin;
  return point.choices[action].expanded ? &point.choices[action] : nullptr;
}

/// Newest first.
std::vector<Index> BeliefGraph::changeable_points() const {
  std::vector<Index> ids;
  for (Index id = size(); id-- > 0;) {
    if (points_[id].slot != kNone || !points_[id].choices.empty()) ids.push_back(id);
  }
  return ids;
}

/// A point's terms lie four pointers deep, so each level is fetched a point before the next.
void BeliefGraph::prefetch_edges(std::span<const Index> coming) const {
  if (coming.size() <= 4) return;
  __builtin_prefetch(&points_[coming[4]].choices);
  for (const Choice& choice : points_[coming[3]].choices) __builtin_prefetch(&choice);
  for (const Choice& choice : points_[coming[2]].choices) {
    for (const Edge& edge : choice.edges) __builtin_prefetch(&edge.mixture);
  }
  for (const Choice& choice : points_[coming[1]].choices) {
    for (const Edge& edge : choice.edges) prefetch(edge.mixture);
  }
}

/// A choice that leads straight back to its point would fall by only the discount in each sweep.
/// But waiting is worth either its reward for ever, or that reward once and then the best other
/// choice.
void BeliefGraph::bound_waiting(Index id, std::span<double> bounds) {
  const auto waits = [&](const Choice* choice) {
    return choice != nullptr && !choice->edges.empty() &&
           std::ranges::all_of(choice->edges, [&](const Edge& edge) {
             if (!edge.mixture.exact || edge.mixture.points.empty()) return false;
             const Entry& first = edge.mixture.points[0];
             return first.index == id && first.value > 1 - 1e-14;
           });
  };
  if (std::ranges::none_of(points_[id].choices,
                           [&](const Choice& choice) { return waits(&choice); }))
    return;

  double best = -kInfinity;
  for (Index action = 0; action < bounds.size(); ++action) {
    const Choice* choice = expansion(id, action);
    if (!waits(choice)) {
      best = std::max(best, choice == nullptr ? values_[id][action] : bounds[action]);
    } else if (choice->reward != 0) {
      best = std::max(best, choice->reward / (1 - discount_));
    } else {
      best = std::max(best, 0.0);
    }
  }
  for (Index action = 0; action < bounds.size() && std::isfinite(best); ++action) {
    const Choice* choice = expansion(id, action);
    if (waits(choice)) bounds[action] = backed_up(choice->reward, best);
  }
}

/// Fills each row of `out` with the bounds that one point's own edges give, infinite for a choice
/// that has none. `ids` may run on past the rows.
void BeliefGraph::look_ahead(std::span<const Index> ids, RowTable& out) {
  const auto evaluate = [&](std::size_t begin, std::size_t end, std::vector<double>& sums) {
    for (std::size_t row = begin; row < end; ++row) {
      prefetch_edges(ids.subspan(row));
      std::ranges::fill(out[row], kInfinity);
      std::vector<Choice>& choices = points_[ids[row]].choices;
      for (Index action = 0; action < choices.size(); ++action) {
        const Choice* expanded = expansion(ids[row], action);
        if (expanded == nullptr) continue;
        const auto twin = static_cast<Index>(expanded - choices.data());
        out[row][action] = twin == action ? value(choices[action], sums) : out[row][twin];
      }
      if (!finite_) bound_waiting(ids[row], out[row]);
    }
  };
  const std::size_t count = std::min(ids.size(), out.rows());
  if (count == 1) return evaluate(0, 1, sums_);
  parallel_ranges(count, 4 + count / 64, [&](std::size_t begin, std::size_t end) {
    std::vector<double> sums;
    evaluate(begin, end, sums);
  });
}

/// Many or heavy points are swept in batches that threads share. Others go one at a time, so that a
/// gain runs the whole length of a chain.
std::size_t BeliefGraph::sweep_batch(std::span<const Index> ids) const {
  constexpr std::size_t kTermsPerEdge = 8;  // What an edge costs beside its terms.
  constexpr std::size_t kTermsPerBatch = 6000;
  constexpr std::size_t kFewestBatches = 6;
  constexpr std::size_t kMostBatches = 48;
  const std::size_t step = 1 + ids.size() / 16;
  std::size_t terms = 0;
  for (std::size_t sample = 0; sample < ids.size(); sample += step) {
    for (const Choice& choice : points_[ids[sample]].choices) {
      for (const Edge& edge : choice.edges) {
        terms += step * (kTermsPerEdge + edge.mixture.points.size());
      }
    }
  }
  const std::size_t batches = std::min(terms / kTermsPerBatch, kMostBatches);
  return batches < kFewestBatches ? 1 : 1 + ids.size() / batches;
}

/// Without `caps` no value rises. With them, no value rises above its cap.
double BeliefGraph::sweep(std::span<const Index> ids, const RowTable* caps) {
  double fall = 0;
  RowTable fresh(sweep_batch(ids), model_->actions());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const std::size_t place = row % fresh.rows();
    if (place == 0) look_ahead(ids.subspan(row), fresh);
    const std::span<double> stored = values_[ids[row]];
    const std::span<const double> cap = caps == nullptr ? stored : (*caps)[row];
    for (Index action = 0; action < stored.size(); ++action) {
      if (fresh[place][action] == kInfinity) continue;
      const double value = std::min(fresh[place][action], cap[action]);
      fall = std::max(fall, stored[action] - value);
      stored[action] = value;
    }
  }
  return fall;
}

/// Calls `use(row, bounds)` with what each point's origin gives, or its first bounds if it is a
/// corner. Origins hold no discount, so a sweep contracts only if each sees the new values of its
/// sources: `ids` descend and go last first, and threads share only points that are independent.
template <typename Use>
void BeliefGraph::follow_origins(std::span<const Index> ids, const Use& use) {
  const auto follow = [&](std::size_t row, std::vector<double>& sums) {
    if (row >= 2) prefetch(points_[ids[row - 2]].origin);
    const Point& point = points_[ids[row]];
    if (point.slot == kNone) return use(row, first_corners_[point.stage][point.belief[0].index]);
    value(point.origin, sums);
    use(row, std::span(sums).first(model_->actions()));
  };
  for (std::size_t end = ids.size(), begin = end; end > 0; end = begin) {
    while (begin > 0 && sources_end_[ids[begin - 1]] <= ids[end - 1]) --begin;
    parallel_ranges(end - begin, kPointsPerJob, [&](std::size_t first, std::size_t last) {
      std::vector<double> sums;
      for (std::size_t row = end - first; row-- > end - last;) follow(row, sums);
    });
  }
}

void BeliefGraph::inherit(std::vector<Index> ids) {
  std::erase_if(ids, [&](Index id) { return id < corners(); });
  std::ranges::sort(ids, std::greater<>());
  follow_origins(
      ids, [&](std::size_t row, std::span<const double> bounds) { lower_to(ids[row], bounds); });
}

void BeliefGraph::lower_to(Index id, std::span<const double> bounds) {
  std::ranges::transform(values_[id], bounds, values_[id].begin(), std::ranges::min);
}

RowTable BeliefGraph::rows_of(std::span<const Index> ids) const {
  RowTable rows(ids.size(), model_->actions());
  for (std::size_t row = 0; row < ids.size(); ++row) copy_row(values_[ids[row]], rows[row]);
  return rows;
}

void BeliefGraph::solve_rows(std::span<const Index> ids, const std::function<void()>& sweep,
                             const Precision& precision) {
  RowTable guess = rows_of(ids);
  const auto scatter = [&] {
    for (std::size_t row = 0; row < ids.size(); ++row) copy_row(guess[row], values_[ids[row]]);
  };
  const auto step = [&] {
    scatter();
    sweep();
    for (std::size_t row = 0; row < ids.size(); ++row) copy_row(values_[ids[row]], guess[row]);
  };
  solve_fixed_point(guess.cells(), model_->discount(), Side::kAbove, step, precision);
  scatter();
}

void BeliefGraph::solve(const Precision& precision) {
  std::vector<Index> ids = changeable_points();
  if (finite_) {
    std::ranges::stable_sort(ids, {}, [&](Index id) { return points_[id].stage; });
    sweep(ids);
    inherit(std::move(ids));
    return;
  }
  const RowTable caps = rows_of(ids);
  const auto bound_unexpanded = [&](std::size_t row, std::span<const double> bounds) {
    for (Index action = 0; action < model_->actions(); ++action) {
      if (expansion(ids[row], action) != nullptr) continue;
      values_[ids[row]][action] = std::min(bounds[action], caps[row][action]);
    }
  };
  const auto sweep_all = [&] {
    sweep(ids, &caps);
    follow_origins(ids, bound_unexpanded);
  };
  solve_rows(ids, sweep_all, precision);
  for (std::size_t row = 0; row < ids.size(); ++row) lower_to(ids[row], caps[row]);
}

void BeliefGraph::with_total_bounds(const RowTable& corners, const Precision& precision,
                                    const std::function<void()>& use) {
  const std::vector<Index> ids = changeable_points();
  RowTable totals = rows_of(ids);
  RowTable discounted = values_;
  RowTable first = std::exchange(first_corners_[0], corners);
  discount_ = 1;
  for (Index state = 0; state < model_->states(); ++state) copy_row(corners[state], values_[state]);

  RowTable no_caps(ids.size(), model_->actions());
  std::ranges::fill(no_caps.cells(), kInfinity);
  const auto heed_origin = [&](std::size_t row, std::span<const double> bounds) {
    for (Index action = 0; action < bounds.size(); ++action) {
      double& value = values_[ids[row]][action];
      const bool expanded = expansion(ids[row], action) != nullptr;
      totals[row][action] = value = expanded ? std::min(value, bounds[action]) : bounds[action];
    }
  };
  const auto sweep_all = [&] {
    for (std::size_t row = 0; row < ids.size(); ++row) copy_row(totals[row], values_[ids[row]]);
    sweep(ids, &no_caps);
    follow_origins(ids, heed_origin);
  };
  if (bound_total_from_above(totals.cells(), sweep_all, precision)) use();

  discount_ = model_->discount();
  first_corners_[0] = std::move(first);
  values_ = std::move(discounted);
  look_ahead(ids, no_caps);  // The edges steer the search by their values.
}

void BeliefGraph::with_horizon_bounds(const Model& model, const RepeatedController& ending,
                                      const Precision& precision,
                                      const std::function<void()>& use) {
  std::vector<Index> ids(size());
  std::iota(ids.rbegin(), ids.rend(), 0);
  RowTable discounted = values_;
  RowTable first = first_corners_[0];
  discount_ = model.discount();
  finite_ = true;
  for (const Index id : ids) {
    const std::span<const double> terminal = ending.terminal_values;
    std::ranges::fill(values_[id], terminal.empty() ? 0 : dot(points_[id].belief, terminal));
  }
  RowTable later = values_;
  const auto add_step = [&] {
    later = values_;
    first_corners_[0] = informed_step(model, later);
    recompute(ids);
    StepChange change;
    for (const Index id : ids) change.note(later[id], values_[id]);
    return change;
  };
  const double rest =
      sweep_for_horizon(ending.horizon, model.discount(), Side::kAbove, add_step, precision);
  for (double& value : values_.cells()) value += rest;
  use();

  discount_ = model_->discount();
  finite_ = false;
  first_corners_[0] = std::move(first);
  values_ = std::move(discounted);
  look_ahead(ids, later);  // The edges steer the search by their values.
}

/// Gives each of these points, which descend, the better of its edges' and its origin's bounds.
void BeliefGraph::recompute(std::span<const Index> ids) {
  RowTable own(ids.size(), model_->actions());
  look_ahead(ids, own);
  follow_origins(ids, [&](std::size_t row, std::span<const double> bounds) {
    copy_row(bounds, values_[ids[row]]);
    lower_to(ids[row], own[row]);
  });
}

void BeliefGraph::solve_afresh(const Precision& precision) {
  std::vector<Index> ids = changeable_points();
  if (!finite_) {
    const auto sweep_all = [&] { recompute(ids); };
    solve_rows(ids, sweep_all, precision);
    sweep_all();  // Takes back the safety shift wherever the first bounds allow.
    return;
  }
  const auto stage_of = [&](Index id) { return points_[id].stage; };
  std::ranges::stable_sort(ids, {}, stage_of);
  for (auto first = ids.begin(); first != ids.end();) {
    const auto end = std::ranges::upper_bound(first, ids.end(), stage_of(*first), {}, stage_of);
    recompute({std::exchange(first, end), end});
  }
}

}  // namespace pinch::pinching
