#include "controllers/ascent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/worthiest.hpp"
#include "controllers/occupancy.hpp"
#include "controllers/policy_value.hpp"
#include "kernels/tiles.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

constexpr int kMostOccupancySweeps = 8;
/// A sweep of one node costs this much less than a look-ahead.
constexpr double kSweepsPerLookAhead = 4;
/// Of the tolerance for each step. Few states are near this, and their errors seldom add up.
constexpr double kNegligibleInScans = 10;
/// Of a source's busiest nodes, so many compete for each place.
constexpr std::size_t kCandidatesPerPlace = 5;

Belief uniform_over(std::span<const Index> states) {
  Belief belief;
  for (const Index state : states) belief.push_back({state, 1});
  normalize(belief);
  return belief;
}

}  // namespace

std::vector<NodeBelief> node_beliefs(std::vector<SparseVector> occupancy) {
  std::vector<NodeBelief> beliefs;
  beliefs.reserve(occupancy.size());
  for (SparseVector& time : occupancy) {
    const double mass = normalize(time);
    beliefs.push_back({std::move(time), mass});
  }
  return beliefs;
}

Ascent::Ascent(const Model& model, const Blocks& blocks, Policy seeds, const ActionValues& upper,
               std::function<bool()> stop)
    : model_(model),
      blocks_(blocks),
      upper_(upper[0]),
      stop_(std::move(stop)),
      seeds_(static_cast<Index>(seeds.stages[0].nodes.size())),
      current_{.beliefs = std::vector<NodeBelief>(seeds_)},
      pool_(model, blocks, std::move(seeds), upper),
      workspaces_([&model, &blocks] { return LowerBound::Workspace(model, blocks); }) {}

Best Ascent::best_in_pool(SparseView belief) {
  Lookup lookup;
  pool_.look_up(belief, 0, lookup, workspaces_.local());
  return lookup.best;
}

/// Farthest first: adds to the pool, one by one, the candidate whose time would lose most under the
/// best node already there. Returns those added, in order.
std::vector<Index> Ascent::choose(const std::vector<Candidate>& candidates, std::size_t most,
                                  double least_loss) {
  std::vector<double> own(candidates.size());
  std::vector<Lookup> lookups(candidates.size());
  const auto loss = [&](Index place) {
    const NodeBelief& at = *candidates[place].at;
    if (pool_.added() == 0) return 2 * least_loss + at.mass;
    return at.mass *
           (own[place] - pool_.look_up(at.belief, 0, lookups[place], workspaces_.local()));
  };
  std::vector<std::pair<double, Index>> heap(candidates.size());
  for (Index place = 0; place < heap.size(); ++place) {
    const auto& [node, at] = candidates[place];
    own[place] = value_at(*node, at->belief, blocks_, pool_.stage(0).outside);
    heap[place].second = place;
    look_aheads_ += at->belief.size() / 4;
  }

  // Losses only fall as the pool grows, so one need be renewed only when it comes to the top. Now
  // and then the threads renew them all.
  std::vector<Index> chosen;
  for (std::size_t renewal = 0; chosen.size() < most;) {
    if (chosen.size() == renewal) {
      if (!chosen.empty() && stop_()) break;
      parallel_for(heap.size(), 32,
                   [&](std::size_t at) { heap[at].first = loss(heap[at].second); });
      std::erase_if(heap, [&](const auto& entry) { return entry.first <= least_loss; });
      std::ranges::make_heap(heap);
      renewal += pool_.added() == 0 ? 1 : 2 * kTileColumns + renewal / 4;
    }
    if (heap.empty()) break;
    std::ranges::pop_heap(heap);
    const Index place = heap.back().second;
    const double now = heap.back().first = loss(place);
    if (now > least_loss && now < heap.front().first) {
      std::ranges::push_heap(heap);
      continue;
    }
    heap.pop_back();
    if (now <= least_loss) continue;
    pool_.add(*candidates[place].node, 0, {});
    chosen.push_back(place);
  }
  return chosen;
}

double Ascent::link_margin(double tolerance) const {
  return 0.01 * tolerance * (1 - model_.discount());
}

/// Links the node to the best in the pool after each observation, unless its present link, which
/// may be `kNone`, is within the margin. Returns the places of the links that the belief never
/// takes.
std::vector<Index> Ascent::relink(Node& node, SparseView belief, double margin) {
  LowerBound::Workspace& workspace = workspaces_.local();
  look_aheads_ += 2 * belief.size();
  const auto successors = workspace.updater.successors(belief, node.action);
  std::vector<Lookup> lookups(successors.size());
  pool_.look_up(successors, 0, lookups, workspace);

  const auto value = [&](Index id, SparseView next) {
    return value_at(pool_.node(id, 0), next, blocks_, pool_.stage(0).outside);
  };
  std::vector<Index> untaken;
  std::size_t next = 0;
  for (Index place = 0; place < node.links.size(); ++place) {
    Link& link = node.links[place];
    if (next == successors.size() || successors[next].observation != link.observation) {
      untaken.push_back(place);
      continue;
    }
    const Best& best = lookups[next].best;
    if (link.node == kNone || best.value > value(link.node, successors[next].belief) + margin)
      link.node = best.node;
    ++next;
  }
  return untaken;
}

/// Sweeps for as long as the start gains, and returns how often.
int Ascent::recover(Policy& policy, double tolerance, int most_sweeps) {
  constexpr int kSweepsPerLook = 8;
  int sweeps = 0;
  double value = -kInfinity;
  raise_earned_values(model_, blocks_, policy.stages[0], seeds_, [&] {
    if (sweeps++ % kSweepsPerLook != 0) return stop_();
    const double before = std::exchange(value, start_value(policy, model_));
    return value - before < tolerance / 4 || sweeps > most_sweeps || stop_();
  });
  return sweeps;
}

void Ascent::evaluate(Policy& policy, double tolerance) {
  // What is left of the error is charged for every step to come, so a high discount needs more.
  const int most_sweeps = 10 + static_cast<int>(-10 * std::log1p(-model_.discount()));
  int sweeps = 1;
  const double error =
      evaluate_controller(model_, blocks_, policy.stages[0],
                          {tolerance, [&] { return ++sweeps > most_sweeps || stop_(); }}, seeds_);
  if (error > tolerance) sweeps += recover(policy, tolerance, 3 * most_sweeps);
  for (const Node& node : std::span(policy.stages[0].nodes).subspan(seeds_)) {
    swept_values_ += sweeps * node.values.size();
  }
  swept_values_ += 4 + std::size_t{seeds_} * model_.states() / 8;  // For copying the seeds.
}

std::vector<SparseVector> Ascent::occupancy(const Stage& source, const std::vector<Index>& starts,
                                            double least_mass) {
  std::vector<SparseVector> times = controller_occupancy(
      model_, blocks_, source, starts, {seeds_, least_mass, kMostOccupancySweeps, stop_});
  for (const SparseVector& time : times) swept_values_ += 4 * time.size();
  return times;
}

std::vector<Index> Ascent::take_all(const std::vector<Candidate>& candidates) {
  std::vector<Index> places;
  places.reserve(candidates.size());
  for (const Candidate& candidate : candidates)
    places.push_back(pool_.add(*candidate.node, 0, {}) - seeds_);
  return places;
}

Ascent::Closed Ascent::close(const Stage& source, const std::vector<NodeBelief>& beliefs,
                             double tolerance, std::optional<std::size_t> most_nodes,
                             bool keeps_links) {
  struct Busy {
    Index id;
    double worth;
  };
  std::vector<Busy> busiest;
  for (Index id = seeds_; id < beliefs.size(); ++id) {
    if (beliefs[id].mass > 0) busiest.push_back({id, beliefs[id].mass});
  }
  if (most_nodes) keep_worthiest(busiest, kCandidatesPerPlace * *most_nodes);
  std::vector<Candidate> candidates;
  candidates.reserve(busiest.size());
  for (const Busy& busy : busiest)
    candidates.push_back({&source.nodes[busy.id], &beliefs[busy.id]});

  pool_.replace({{source.nodes.begin(), source.nodes.begin() + seeds_}, source.outside});
  pool_.set_negligible(kNegligibleInScans * tolerance * (1 - model_.discount()));
  std::vector<Index> heirs(source.nodes.size(), kNone);
  std::iota(heirs.begin(), heirs.begin() + seeds_, 0);
  Closed closed{.policy = {.blocks = blocks_}, .beliefs = std::vector<NodeBelief>(seeds_)};
  // A loss that closes a loop is suffered at every step to come.
  const double least_loss = tolerance * std::min(1 - model_.discount(), 1.0 / (1 + busiest.size()));
  for (const Index place :
       most_nodes ? choose(candidates, *most_nodes, least_loss) : take_all(candidates)) {
    heirs[busiest[place].id] = static_cast<Index>(closed.beliefs.size());
    closed.beliefs.push_back(*candidates[place].at);
  }

  std::vector<Node>& nodes = closed.policy.stages.emplace_back(pool_.stage(0)).nodes;
  parallel_for(nodes.size() - seeds_, 1, [&](std::size_t offset) {
    const auto id = static_cast<Index>(seeds_ + offset);
    Node& node = nodes[id];
    for (Link& link : node.links) link.node = heirs[link.node];
    const SparseView belief = stop_() ? SparseView() : closed.beliefs[id].belief;
    for (const Index place :
         relink(node, belief, keeps_links ? kInfinity : link_margin(tolerance))) {
      Index& next = node.links[place].node;
      if (next != kNone) continue;
      const Index lost = pool_.node(id, 0).links[place].node;
      if (belief.empty()) {
        next = 0;
      } else if (beliefs[lost].belief.empty()) {
        next = best_in_pool(uniform_over(blocks_.states(source.nodes[lost].block))).node;
      } else {
        next = best_in_pool(beliefs[lost].belief).node;
      }
    }
  });
  evaluate(closed.policy, tolerance);
  return closed;
}

void Ascent::start_from(const Stage& source, const std::vector<NodeBelief>& beliefs, Aim aim) {
  accept(close(source, beliefs, aim.tolerance, aim.most_nodes));
}

void Ascent::start_from(const Stage& source, const std::vector<Index>& starts, Aim aim) {
  // A controller that fits is followed to its faintest ends, since a long plan's are its rewards.
  const double least_mass =
      source.nodes.size() <= aim.most_nodes ? 0 : 1e-3 / static_cast<double>(aim.most_nodes);
  start_from(source, node_beliefs(occupancy(source, starts, least_mass)), aim);
}

void Ascent::start_from_first_steps(const Stage& source, const std::vector<Index>& starts,
                                    Aim aim) {
  const std::vector<NodeBelief> held =
      node_beliefs(occupancy(source, starts, 1e-3 / static_cast<double>(aim.most_nodes)));
  std::vector<NodeBelief> beliefs(held.size());
  std::vector<Index> kept;
  const auto keep = [&](Index id) {
    if (!beliefs[id].belief.empty()) return;
    beliefs[id].belief = held[id].belief;
    if (held[id].mass == 0 || kept.size() == aim.most_nodes) return;
    beliefs[id].mass = held[id].mass;
    kept.push_back(id);
  };
  for (const Index start : starts) keep(start);
  for (std::size_t done = 0; done < kept.size();) {
    for (const Link& link : source.nodes[kept[done++]].links) keep(link.node);
  }
  accept(close(source, beliefs, aim.tolerance, {}, true));
}

void Ascent::shed_nodes(Aim aim, double jitter) {
  Closed source = std::move(current_);
  for (NodeBelief& at : source.beliefs) at.mass *= std::exp(jitter * random_.uniform());
  start_from(source.policy.stages[0], source.beliefs, aim);
}

/// The best node at each root. The seeds never change, so a copy stands in for one that is best.
std::vector<Index> Ascent::changeable_starts(Closed& trial) const {
  std::vector<Node>& nodes = trial.policy.stages[0].nodes;
  std::vector<Index> starts = start_nodes(trial.policy, model_);
  std::vector<Index> copies(seeds_, kNone);
  for (Index& start : starts) {
    if (start >= seeds_) continue;
    if (copies[start] == kNone) {
      copies[start] = static_cast<Index>(nodes.size());
      nodes.push_back(nodes[start]);
      nodes.back().links = links_to(model_, copies[start]);
      trial.beliefs.push_back({{model_.start().begin(), model_.start().end()}});
    }
    start = copies[start];
  }
  return starts;
}

/// Makes the trial the controller, without the nodes that it cannot reach.
void Ascent::accept(Closed trial) {
  std::vector<Index> wanted = changeable_starts(trial);
  std::vector<NodeBelief> held = node_beliefs(occupancy(trial.policy.stages[0], wanted, 0));
  for (Index seed = 0; seed < seeds_; ++seed) wanted.push_back(seed);

  const std::vector<bool> reached = reachable_nodes(trial.policy, wanted)[0];
  current_.beliefs.clear();
  for (Index id = 0; id < reached.size(); ++id) {
    if (held[id].mass == 0) held[id].belief = std::move(trial.beliefs[id].belief);
    if (reached[id]) current_.beliefs.push_back(std::move(held[id]));
  }
  keep_reachable(trial.policy, wanted);
  current_.policy = std::move(trial.policy);
  value_ = start_value(current_.policy, model_);
}

double Ascent::work() const {
  return static_cast<double>(look_aheads_) * pool_.scan_cost() +
         static_cast<double>(swept_values_) / kSweepsPerLookAhead;
}

double Ascent::take_work() {
  const double done = work();
  look_aheads_ = swept_values_ = 0;
  return done;
}

void Ascent::give_to(LowerBound& bound) const {
  bound.adopt(current_.policy.stages[0],
              [&](Index id) { return SparseView(current_.beliefs[id].belief); });
}

}  // namespace pinch
