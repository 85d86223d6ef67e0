#include "solvers/pinch/ascent.hpp"

#include <unordered_map>
#include <utility>

#include "controllers/busiest_part.hpp"
#include "controllers/controller.hpp"
#include "controllers/controller_flow.hpp"

namespace pinch::pinching {
namespace {

constexpr int kMostValueSweeps = 60;
constexpr int kMostFlowSweeps = 8;
/// Of a trial, each with fewer changes than the last.
constexpr int kMostAttempts = 8;

}  // namespace

Ascent::Ascent(const Model& model, const Blocks& blocks, Policy seeds, const ActionValues& upper,
               Run& run)
    : model_(model),
      blocks_(blocks),
      upper_(upper[0]),
      run_(run),
      seeds_(model.actions()),
      stays_(seeds_),
      pool_(model, blocks, std::move(seeds), upper),
      workspaces_([&model, &blocks] { return LowerBound::Workspace(model, blocks); }) {}

void Ascent::count_sweeps(const Policy& policy, int sweeps) {
  constexpr std::size_t kSweepsPerLookAhead = 4;
  for (const Node& node : std::span(policy.stages[0].nodes).subspan(seeds_)) {
    work_ += sweeps * node.values.size() / kSweepsPerLookAhead;
  }
  work_ += 1 + std::size_t{seeds_} * model_.states() / 32;  // For copying the seeds.
}

void Ascent::evaluate(Policy& policy, double tolerance) {
  int sweeps = 1;
  evaluate_controller(model_, policy.blocks, policy.stages[0],
                      {tolerance, [&] { return ++sweeps > kMostValueSweeps || run_.cut_short(); }},
                      seeds_);
  count_sweeps(policy, sweeps);
}

void Ascent::start_from(const LowerBound& source, std::size_t most, double tolerance) {
  const auto room = [&](Index node, SparseView belief) {
    const double outside = source.stage(0).outside;
    return upper_.best(belief).value - value_at(source.node(node, 0), belief, blocks_, outside);
  };
  const BusiestPart part = busiest_part(model_, blocks_, source.stage(0), source.starts(),
                                        {seeds_, most, room, [&] { return run_.cut_short(); }});

  Policy policy{.blocks = blocks_, .stages = {{.outside = source.stage(0).outside}}};
  std::vector<Node>& nodes = policy.stages[0].nodes;
  std::unordered_map<Index, Index> heirs;
  stays_.clear();
  for (const Index id : part.kept) {
    heirs.emplace(id, nodes.size());
    nodes.push_back(source.node(id, 0));
    stays_.push_back({id < seeds_ ? Belief() : part.belief(id, nodes.back(), blocks_)});
    work_ += 4 * stays_.back().belief.size();
  }
  pool_.replace(policy.stages[0]);
  for (Node& node : nodes) {
    for (Link& link : node.links) {
      const auto [heir, is_new] = heirs.try_emplace(link.node);
      if (is_new) {
        heir->second =
            best_in_pool(part.belief(link.node, source.node(link.node, 0), blocks_)).node;
      }
      link.node = heir->second;
    }
  }
  evaluate(policy, tolerance);
  accept(std::move(policy));
}

void Ascent::give_to(LowerBound& bound) const {
  bound.adopt(controller_.stages[0], [&](Index id) { return SparseView(stays_[id].belief); });
}

Best Ascent::best_in_pool(SparseView belief) {
  Lookup lookup;
  pool_.look_up(belief, 0, lookup, workspaces_.local());
  return lookup.best;
}

/// Links the node to the best in the pool after each observation, where that gains the margin.
void Ascent::relink(Node& node, const Stay& stay, double margin) {
  LowerBound::Workspace& workspace = workspaces_.local();
  work_ += 2 * stay.belief.size();
  const auto successors = workspace.updater.successors(stay.belief, node.action);
  std::vector<Lookup> lookups(successors.size());
  pool_.look_up(successors, 0, lookups, workspace);
  const double outside = controller_.stages[0].outside;
  std::size_t next = 0;
  for (Link& link : node.links) {
    if (next < successors.size() && successors[next].observation == link.observation) {
      const double present =
          value_at(pool_.node(link.node, 0), successors[next].belief, blocks_, outside);
      const Best& best = lookups[next++].best;
      if (best.value > present + margin) link.node = best.node;
    } else if (link.node >= seeds_ && stays_[link.node].mass == 0) {
      // A link that is never taken need not keep an idle node alive.
      link.node = best_in_pool(stays_[link.node].belief).node;
    }
  }
}

/// Without a changed link that the new values show to be a loss, the trial is no worse than the
/// controller, by the performance difference lemma. Changes that lose together may gain apart, so
/// only about half are undone. Returns whether there was a loss.
bool Ascent::undo_losses(Stage& trial, Index id, Random random) {
  Node& node = trial.nodes[id];
  const Node& old = pool_.node(id, 0);
  if (node.links == old.links) return false;
  bool lost = false;
  std::size_t place = 0;
  for (const Successor& next :
       workspaces_.local().updater.successors(stays_[id].belief, node.action)) {
    while (node.links[place].observation != next.observation) ++place;
    const auto value = [&](const Link& link) {
      return value_at(trial.nodes[link.node], next.belief, blocks_, trial.outside);
    };
    if (value(old.links[place]) <= value(node.links[place])) continue;
    lost = true;
    if (random.uniform() < 0.5) node.links[place] = old.links[place];
  }
  return lost;
}

/// Evaluates the trial, and takes back its changes until it beats the controller.
bool Ascent::pays(Policy& trial, double tolerance) {
  for (int attempt = 0; attempt < kMostAttempts && !run_.cut_short(); ++attempt) {
    evaluate(trial, tolerance);
    if (start_value(trial, model_) > value_) return true;
    std::atomic<bool> lost = false;
    const std::uint64_t seed = random_();
    parallel_for(stays_.size(), 2, [&](Index id) {
      if (undo_losses(trial.stages[0], id, Random(seed, id))) lost = true;
    });
    if (!lost) break;
  }
  return false;
}

/// The best node at each root. The seeds never change, so a copy stands in for one that is best.
std::vector<Index> Ascent::changeable_starts(Policy& policy) {
  std::vector<Node>& nodes = policy.stages[0].nodes;
  std::vector<Index> starts = start_nodes(policy, model_);
  std::vector<Index> copies(seeds_, kNone);
  for (Index& start : starts) {
    if (start >= seeds_) continue;
    if (copies[start] == kNone) {
      copies[start] = static_cast<Index>(nodes.size());
      nodes.push_back(nodes[start]);
      nodes.back().links = links_to(model_, copies[start]);
      stays_.push_back({{model_.start().begin(), model_.start().end()}});
    }
    start = copies[start];
  }
  return starts;
}

/// Makes the trial the controller, without the nodes that it cannot reach.
void Ascent::accept(Policy trial) {
  std::vector<Index> wanted = changeable_starts(trial);
  int sweeps = 1;
  std::vector<SparseVector> times = controller_occupancy(model_, trial, wanted, seeds_, [&] {
    return ++sweeps >= kMostFlowSweeps || run_.cut_short();
  });
  count_sweeps(trial, sweeps);

  for (Index seed = 0; seed < seeds_; ++seed) wanted.push_back(seed);
  const std::vector<bool> reached = reachable_nodes(trial, wanted)[0];
  std::vector<Stay> stays;
  for (Index id = 0; id < reached.size(); ++id) {
    if (!reached[id]) continue;
    const double mass = normalize(times[id]);
    stays.push_back({std::move(mass > 0 ? times[id] : stays_[id].belief), mass});
  }
  stays_ = std::move(stays);
  keep_reachable(trial, wanted);
  controller_ = std::move(trial);
  value_ = start_value(controller_, model_);
}

void Ascent::step(double tolerance) {
  pool_.replace(controller_.stages[0]);
  std::vector<Offer> offers = find_sites();
  parallel_for(offers.size(), 1, [&](std::size_t index) { back_up(offers[index]); });
  admit(std::move(offers), tolerance);

  Policy trial = controller_;
  std::vector<Node>& nodes = trial.stages[0].nodes;
  nodes.resize(stays_.size());
  const double margin = 0.01 * tolerance * (1 - model_.discount());
  parallel_for(size(), 1, [&](Index offset) {
    const Index id = seeds_ + offset;
    nodes[id] = pool_.node(id, 0);
    if (!run_.cut_short()) relink(nodes[id], stays_[id], margin);
  });

  if (pays(trial, tolerance)) {
    accept(std::move(trial));
  } else {
    stays_.resize(controller_.stages[0].nodes.size());
  }
}

}  // namespace pinch::pinching
