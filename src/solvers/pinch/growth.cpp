#include "solvers/pinch/growth.hpp"

#include <utility>

#include "base/worthiest.hpp"
#include "solvers/pinch/tuning.hpp"

namespace pinch::pinching {
namespace {

constexpr std::size_t kLightJobs = 256;

}  // namespace

SparseView Growth::successor(const Site& site) {
  const Index stage = graph_.point(site.point).stage;
  BeliefUpdater& updater =
      state_.lower->workspace_at(stage, state_.workspaces.local().lower).updater;
  const Index observation = choice(site).edges[site.edge].observation;
  return updater.successor(graph_.point(site.point).belief, site.action, observation).belief;
}

double Growth::edge_worth(const Site& site) {
  const Edge& edge = choice(site).edges[site.edge];
  if (edge.mixture.exact) return 0;
  const double gap = edge.upper - choice(site).lookups[site.edge].best.value;
  return site.mass * (state_.occupancy.leak(graph_, edge.mixture, edge.action, gap) +
                      tuning::kEdgeGapShare * gap);
}

std::vector<Site> Growth::find_leaks() {
  std::vector<Site> sites;
  for (const Visit& visit : state_.occupancy.visits()) {
    if (visit.pending == visit.mass) continue;  // Too faint to have been passed on.
    const Choice& visited = graph_.choices(visit.point)[visit.action];
    if (!visited.expanded) {
      sites.push_back({visit.point, visit.action, kNone, visit.mass, visit.gap});
    }
    for (Index edge = 0; edge < visited.edges.size(); ++edge) {
      if (visited.edges[edge].mixture.exact) continue;
      const double chance = state_.model.discount() * visited.edges[edge].probability;
      sites.push_back({visit.point, visit.action, edge, visit.mass * chance});
    }
  }
  parallel_for(sites.size(), kLightJobs, [&](std::size_t index) {
    Site& site = sites[index];
    if (site.edge == kNone) {
      const double gap = site.worth;
      const Mixture& origin = graph_.point(site.point).origin;
      site.worth = site.mass * (state_.occupancy.leak(graph_, origin, site.action, gap) +
                                tuning::kChoiceGapShare * gap);
    } else {
      site.worth = edge_worth(site);
      choice(site).edges[site.edge].credit += site.worth;
    }
  });
  return sites;
}

void Growth::remix(const Site& site) {
  BeliefGraph::Workspace& workspace = state_.workspaces.local();
  const Index stage = graph_.next_stage(graph_.point(site.point));
  Edge& edge = choice(site).edges[site.edge];
  const SparseView next = successor(site);
  const double lower =
      state_.lower->look_up(next, stage, choice(site).lookups[site.edge], workspace.lower);
  Mixture mixture = graph_.mix(next, stage, lower, edge.mixture, tuning::kLaterPasses, workspace);

  // The LP also heeds the other actions, which is worth a slightly higher bound for now.
  const Entry fresh = graph_.value(mixture, workspace.sums);
  const double allowance = tuning::kRemixAllowance * (fresh.value - lower);
  if (mixture.exact ||
      fresh.value <= graph_.value(edge.mixture, workspace.sums).value + allowance) {
    edge.mixture = std::move(mixture);
    edge.action = fresh.index;
    edge.upper = fresh.value;
  }
  edge.credit = 0;
}

void Growth::remix(std::vector<Site>& sites, std::size_t count) {
  struct Job {
    Site* site;
    double worth;
  };
  std::vector<Job> jobs;
  for (Site& site : sites) {
    if (site.edge != kNone) jobs.push_back({&site, choice(site).edges[site.edge].credit});
  }
  keep_worthiest(jobs, count);
  parallel_for(jobs.size(), 2, [&](std::size_t index) {
    if (!state_.run.cut_short()) remix(*jobs[index].site);
  });
  parallel_for(jobs.size(), kLightJobs,
               [&](std::size_t index) { jobs[index].site->worth = edge_worth(*jobs[index].site); });
}

Growth::Arrival Growth::prepare(const Site& site, Purpose purpose) {
  const SparseView next = successor(site);
  Arrival arrival{.successor = {next.begin(), next.end()}};
  const Leak leak{choice(site).edges[site.edge], arrival.successor,
                  graph_.next_stage(graph_.point(site.point)),
                  choice(site).lookups[site.edge].best.value};
  if (purpose == Purpose::kWiden && state_.adds_remainders)
    arrival.part = leaky_remainder(state_, leak);
  if (!arrival.part) arrival.part = without_faint_states(state_, leak);
  return arrival;
}

/// Links the edge to its successor's point, which is added if it is new.
Index Growth::admit(const Site& site, Arrival arrival) {
  const Index stage = graph_.next_stage(graph_.point(site.point));
  Edge& edge = choice(site).edges[site.edge];
  const SparseView belief = arrival.successor;  // Stays valid when the graph takes it.
  std::optional<Newcomer>& part = arrival.part;
  Index id = graph_.find(part ? part->belief : belief, stage);
  if (id == kNone && part) {
    id = graph_.add(std::move(part->belief), stage, std::move(part->origin));
    state_.look_up(id);
  } else if (id == kNone) {
    id = graph_.add(std::move(arrival.successor), stage, std::move(edge.mixture));
    graph_.point(id).lookup = choice(site).lookups[site.edge];
  }
  std::vector<Entry> weights = part ? std::move(part->beside) : std::vector<Entry>();
  weights.push_back({id, part ? part->weight : 1});
  edge.mixture = graph_.mix_from(weights, belief, stage, state_.workspaces.local());
  edge.mixture.exact = !part;
  edge.credit = 0;
  return id;
}

void Growth::expand(const Site& site) {
  BeliefGraph::Workspace& workspace = state_.workspaces.local();
  const Point& point = graph_.point(site.point);
  graph_.expand(point, site.action, choice(site), *state_.lower, workspace,
                [&](const Successor& next, double lower) {
                  return graph_.mix(next.belief, graph_.next_stage(point), lower, {},
                                    tuning::kFirstPasses, workspace);
                });
}

/// Steps across each edge to the best choice at its successor, and expands the choices.
std::vector<Site> Growth::advance(std::vector<Site> sites, Purpose purpose) {
  const auto is_linked = [&](const Site& site) {
    const Mixture& mixture = choice(site).edges[site.edge].mixture;
    return mixture.exact && mixture.points.size() == 1;
  };
  std::vector<Arrival> arrivals(sites.size());
  parallel_for(sites.size(), 2, [&](std::size_t index) {
    const Site& site = sites[index];
    if (site.edge == kNone || is_linked(site) || state_.run.cut_short()) return;
    arrivals[index] = prepare(site, purpose);
  });

  std::vector<Site> fresh;
  for (std::size_t index = 0; index < sites.size(); ++index) {
    if (state_.run.cut_short()) return {};
    Site& site = sites[index];
    if (site.edge != kNone) {
      const Index id = is_linked(site) ? choice(site).edges[site.edge].mixture.points[0].index
                                       : admit(site, std::move(arrivals[index]));
      site = {id, graph_.best_action(id), kNone, site.mass, site.worth};
    }
    if (graph_.choices(site.point)[site.action].claimed) continue;
    choice(site).claimed = true;
    fresh.push_back(site);
  }
  parallel_for(fresh.size(), 1, [&](std::size_t index) {
    if (!state_.run.cut_short()) expand(fresh[index]);
  });
  return sites;
}

std::vector<Site> Growth::widen(std::vector<Site> sites, std::size_t count) {
  std::erase_if(sites, [](const Site& site) { return site.worth <= 0; });
  keep_worthiest(sites, count);
  return advance(std::move(sites), Purpose::kWiden);
}

std::optional<Site> Growth::widest_edge(const Site& head, double floor) {
  std::optional<Site> widest;
  const Choice& chosen = choice(head);
  for (Index edge = 0; edge < chosen.edges.size(); ++edge) {
    const double mass = head.mass * state_.model.discount() * chosen.edges[edge].probability;
    const double worth = mass * (chosen.edges[edge].upper - chosen.lookups[edge].best.value);
    if (worth > floor) widest = {head.point, head.action, edge, mass, worth};
    floor = std::max(floor, worth);
  }
  return widest;
}

/// Expanding a choice lowers its bound, often below another's. Moves each head to the action that
/// is still best once expanded, so that a dive follows a real look-ahead.
void Growth::settle(std::vector<Site>& heads) {
  std::vector<Index> points;
  points.reserve(heads.size());
  for (const Site& head : heads) points.push_back(head.point);
  std::ranges::sort(points, std::greater<>());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  while (!state_.run.cut_short()) {
    graph_.sweep(points);
    for (Site& head : heads) head.action = graph_.best_action(head.point);
    if (std::ranges::all_of(heads, [&](const Site& head) { return choice(head).expanded; })) return;
    advance(heads, Purpose::kDive);
  }
}

/// What a long dive has found at its end would come back one step in each round, since at every
/// step some action that is not yet expanded takes over.
void Growth::settle_backwards(std::span<const Site> path) {
  std::vector<Index> points;
  points.reserve(state_.occupancy.visits().size() + path.size());
  for (const Visit& visit : state_.occupancy.visits()) points.push_back(visit.point);
  for (const Site& site : path) points.push_back(site.point);
  for (; !points.empty() && !state_.run.cut_short(); points.pop_back()) {
    graph_.choices(points.back());
    std::vector<Site> head{{points.back(), 0}};
    settle(head);
  }
}

DiveEnd Growth::dive(std::vector<Site>& path, std::size_t divers) {
  std::vector<Site> heads = path;
  keep_worthiest(heads, divers);
  for (Site& head : heads) head.mass = 1 / std::max(state_.gap_at(head.point), 1e-200);
  const Index points = graph_.size();
  std::size_t depth = 0;
  for (; depth < deepest_dive_ && !heads.empty(); ++depth) {
    std::vector<Site> edges;
    for (const Site& head : heads) {
      const std::optional<Site> widest = widest_edge(head, tuning::kDiveFloor);
      const auto same_edge = [&](const Site& other) {
        return other.point == head.point && other.action == head.action;
      };
      if (widest && std::ranges::none_of(edges, same_edge)) edges.push_back(*widest);
    }
    heads = advance(std::move(edges), Purpose::kDive);
    settle(heads);
    path.insert(path.end(), heads.begin(), heads.end());
  }
  // One that has gone round in circles would gain nothing by going on.
  const std::size_t added = graph_.size() - points;
  const bool went_far = heads.empty()
                            ? depth > tuning::kFirstDiveDepth
                            : added > divers * tuning::kFirstDiveDepth && added < deepest_dive_;
  if (went_far) {
    settle_backwards(path);
    return DiveEnd::kDistant;
  }
  if (heads.empty() || added < deepest_dive_ / 2) return DiveEnd::kNear;
  deepest_dive_ *= 2;
  return DiveEnd::kCutOff;
}

}  // namespace pinch::pinching
